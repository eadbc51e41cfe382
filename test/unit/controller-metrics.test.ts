import { X509Certificate } from 'node:crypto';
import { Registry } from 'prom-client';
import { expect, test, vi } from 'vitest';
import { createController } from '../../src/app/controller/controller.ts';
import { ControllerMetrics } from '../../src/app/controller/metrics.ts';
import { nodeChooser } from '../../src/app/controller/metrics/cluster-metrics.ts';
import { nextCaExpiries } from '../../src/core/bundles/ca-expiry.ts';
import { planBundles } from '../../src/core/bundles/plan.ts';
import { createLog } from '../../src/io/runtime/log.ts';
import { surveyGpuNodes } from '../../src/model/health/gpu-nodes.ts';
import { certificate, HOUR } from '../support/certificates.ts';
import {
  configMap,
  namespace,
  object,
  openShiftProxy,
  override,
  policy,
} from '../support/objects.ts';
import { bareFacts } from '../support/offline.ts';
import { gpuNode } from '../support/stack.ts';

const STATE = 'nvidia.com/gpu-driver-upgrade-state';
const VM = { 'nvidia.com/gpu.workload.config': 'vm-passthrough' };
const SANDBOX = { sandboxWorkloads: { enabled: true }, sandboxDevicePlugin: { enabled: true } };
const GPU_CLUSTER = object('nvidia.com/v1alpha1', 'GPUCluster', 'gpu-cluster', { spec: {} });
const slice = (devices) =>
  object('resource.k8s.io/v1', 'ResourceSlice', 'a', {
    spec: { driver: 'gpu.nvidia.com', nodeName: 'a', devices },
  });
const offering = (allocatable, labels = {}) => gpuNode('a', labels, { status: { allocatable } });
function cordonedForSandbox(annotations = {}) {
  const node = gpuNode('a', VM, { spec: { unschedulable: true } });
  node.metadata.annotations = { 'gpugate.dev/sandbox-cordon-since': '2026-01-01', ...annotations };
  return node;
}
const survey = (objects, unstarted?) =>
  surveyGpuNodes(bareFacts([namespace(), ...objects]), unstarted);
const nonZero = (counts) => Object.fromEntries(Object.entries(counts).filter(([, each]) => each));

test.each<[string, any, any[]?]>([
  ['offers-gpus', offering({ 'nvidia.com/gpu': '1' })],
  ['offers-gpus', offering({ 'nvidia.com/gpu': '0', 'nvidia.com/mig-1g.5gb': '7' })],
  ['offers-gpus', offering({ 'nvidia.com/a100.shared': '1k' })],
  ['offers-gpus', offering({ 'nvidia.com/GA102GL_A10': '2' }, VM), [policy(SANDBOX)]],
  ['offers-gpus', gpuNode('a'), [GPU_CLUSTER, slice([{}])]],
  ['no-gpus', offering({ 'nvidia.com/gpu': '0', 'nvidia.com/hostdev': '4' })],
  ['no-gpus', gpuNode('a', { 'nvidia.com/gpu.deploy.driver': 'false' })],
  ['no-gpus', gpuNode('a', { [STATE]: 'upgrade-required' })],
  ['no-gpus', gpuNode('a', VM), [policy(SANDBOX)]],
  ['no-gpus', gpuNode('a'), [GPU_CLUSTER, slice([])]],
  ['no-gpus', cordonedForSandbox(), [policy(SANDBOX)]],
  [
    'cordoned',
    cordonedForSandbox({ 'gpugate.dev/sandbox-was-cordoned': 'true' }),
    [policy(SANDBOX)],
  ],
  ['switched-off', gpuNode('a', { 'nvidia.com/gpu.deploy.operands': 'false' })],
  ['switched-off', gpuNode('a', { 'nvidia.com/gpu.deploy.device-plugin': 'false' })],
  ['no-plugin', gpuNode('a'), []],
  ['no-plugin', gpuNode('a'), [policy({ devicePlugin: { enabled: false } })]],
  [
    'no-plugin',
    gpuNode('a', VM),
    [policy({ ...SANDBOX, sandboxDevicePlugin: { enabled: false } })],
  ],
  ['upgrading', gpuNode('a', { [STATE]: 'upgrade-failed' })],
  [
    'not-ready',
    gpuNode('a', {}, { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } }),
  ],
  ['cordoned', gpuNode('a', {}, { spec: { unschedulable: true } })],
])('a GPU node is in the state %s (%#)', (state, node, others = [policy()]) => {
  const { states, withoutGpus } = survey([node, object('v1', 'Node', 'cpu'), ...others]);
  expect(nonZero(states)).toEqual({ [state]: 1 });
  expect([...withoutGpus]).toEqual(state === 'no-gpus' ? ['a'] : []);
});

const at = (name, state, labels = {}) => gpuNode(name, { [STATE]: state, ...labels });
const SKIP = { 'nvidia.com/gpu-driver-upgrade.skip': 'true' };
const WAITING = policy({
  driver: { upgradePolicy: { waitForCompletion: { podSelector: 'a=b' } } },
});

test.each<[object, any[], number?]>([
  [{}, [at('a', 'upgrade-done'), at('b', 'upgrade-required', SKIP)]],
  [{ blocked: 2 }, [at('a', 'cordon-required'), at('b', 'upgrade-required')]],
  [{ 'in-progress': 1 }, [at('a', 'wait-for-jobs-required'), at('b', 'upgrade-required')]],
  [{ 'waiting-for-jobs': 1 }, [at('a', 'wait-for-jobs-required'), WAITING]],
  [{ failed: 1 }, [at('a', 'upgrade-failed'), at('b', 'upgrade-required')]],
  [{ blocked: 1 }, [gpuNode('a'), gpuNode('b', SKIP)], 1],
  [{}, [at('a', 'upgrade-required')], 0],
])('the driver upgrades count as %j (%#)', (expected, objects, unstarted) => {
  expect(nonZero(survey(objects, unstarted).upgrades)).toEqual(expected);
});

test('of 5,000 nodes 20 are named, and a named node stays named while others come and go', () => {
  const choose = nodeChooser();
  const many = Array.from({ length: 5000 }, (_, index) => `node-${index}`);
  expect(choose(new Set(['stuck']))).toEqual([['stuck', 1]]);
  const chosen = choose(new Set([...many, 'stuck']));
  expect([chosen.length, chosen[0]]).toEqual([20, ['stuck', 1]]);
  expect(choose(new Set(['last']))).toEqual([['last', 1]]);
});

const NOW = Math.floor(Date.now() / 1000) * 1000;
const ca = async (name, fromHour, toHour) =>
  (
    await certificate(name, [], {
      notBeforeDate: new Date(NOW + fromHour * HOUR),
      notAfterDate: new Date(NOW + toHour * HOUR),
    })
  ).cert;
const [OLD, RENEWED, LATE, OTHER, ROOT, OLD_ROOT] = await Promise.all([
  ca('Corp', -9, 1),
  ca('Corp', -1, 9),
  ca('Corp', 2, 9),
  ca('Other', -9, 5),
  ca('Root', -9, 2),
  ca('Root', -9, -1),
]);
const trusting = (...pems) => ({ trustedCA: { sources: pems.map((pem) => ({ pem })) } });
const injected = (pem) => [
  openShiftProxy({ trustedCA: { name: 'user-ca-bundle' } }),
  configMap('gpu-gate-openshift-ca', { 'ca-bundle.crt': pem }),
];

test.each<[string, object, any[], string[]]>([
  ['the first of two', trusting(OTHER + OLD), [], ['Corp 1']],
  ['a successor in another source', trusting(OLD, RENEWED), [], ['Corp 9']],
  ['a successor that starts too late', trusting(OLD + LATE), [], ['Corp 1']],
  ['public roots', trusting(ROOT + OLD_ROOT), [], []],
  ['a successor in an override', trusting(OLD), [override('a', trusting(RENEWED))], ['Corp 9']],
  [
    'a successor that only some pods get',
    trusting(OLD),
    [override('a', { ...trusting(RENEWED), match: { operands: ['driver'] } })],
    ['Corp 1', 'Corp 9'],
  ],
  ["OpenShift's roots, of which we know only one", {}, injected(OTHER + ROOT + OLD), ['Other 5']],
])('the next CA to expire: %s', (_, settings, objects, expected) => {
  const roots = [new X509Certificate(ROOT)];
  const { trusted } = planBundles(bareFacts(objects, settings), roots);
  expect(
    nextCaExpiries(trusted, roots, NOW)
      .map(({ subject, expiry }) => `${subject} ${(expiry - NOW) / HOUR}`)
      .sort(),
  ).toEqual(expected);
});

test('a loop that hangs or only waits keeps its clock running, until the term ends', async () => {
  const registry = new Registry();
  const term = new AbortController();
  const ended = new Promise((resolve) => term.signal.addEventListener('abort', resolve));
  let waits = 0;
  const loops = {
    hangs: () => ended.then(() => ({ events: [] })),
    waits: () => Promise.resolve({ events: [], isWaiting: ++waits > 0, againMs: 1 }),
    works: () => Promise.resolve({ events: [] }),
  };
  const leading = createController({
    client: {} as any,
    facts: { current: bareFacts(), onChange: () => undefined } as any,
    reconcilers: Object.entries(loops).map(([name, reconcile]) => ({ name, kinds: [], reconcile })),
    metrics: new ControllerMetrics(registry),
    log: createLog('silent'),
  })(term.signal);
  await vi.waitFor(() => expect(waits).toBeGreaterThan(3), 30_000);
  const text = await registry.metrics();
  const seconds = (loop) =>
    Number(new RegExp(`running_seconds{loop="${loop}"} (.*)`).exec(text)?.[1]);
  expect([seconds('hangs') > 0.1, seconds('waits') > 0.1, seconds('works')]).toEqual([
    true,
    true,
    0,
  ]);
  expect(text.match(/^gpugate_reconciles_total.*/gm)).toEqual([
    'gpugate_reconciles_total{loop="works"} 1',
  ]);

  term.abort();
  await leading;
  expect((await registry.metrics()).match(/^gpugate_\w+(?<!_total)[{ ]/gm)).toBeNull();
});
