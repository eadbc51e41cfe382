import { describe, expect, test } from 'vitest';
import { Field } from '../../src/base/data/field.ts';
import { holdingForJobs } from '../../src/core/builtin/driver-restart.ts';
import { nextToReplace } from '../../src/core/builtin/pacing.ts';
import { planUpgrades } from '../../src/core/builtin/upgrades.ts';
import { renderOperands } from '../../src/core/operands/render.ts';
import { mayHoldGpu, runningGpuJobs, usesGpu } from '../../src/model/nvidia/gpu-jobs.ts';
import { nodeStatesOf, STATE } from '../support/node-states.ts';
import { env, pod, policy } from '../support/objects.ts';
import { bareFacts, processEnv } from '../support/offline.ts';
import { gpuNode } from '../support/stack.ts';
import { ago, running, withoutSandbox } from '../support/statuses.ts';

const job = (container = {}, spec = {}, labels = {}) =>
  pod(labels, 'app' in labels ? 'DaemonSet' : 'Job', {
    containers: [{ name: 'job', ...container }],
    ...spec,
  });
const limited = (name, amount = 1) => job({ resources: { limits: { [name]: amount } } });
const visible = (value) => ({ env: env({ NVIDIA_VISIBLE_DEVICES: value }) });

test.each([
  ['a shared GPU', limited('nvidia.com/gpu.shared'), true],
  ['a GPU for a virtual machine', limited('nvidia.com/GA102GL_A10'), true],
  ['a DeviceClass', limited('deviceclass.resource.kubernetes.io/gpu.nvidia.com'), true],
  ['a claim', job({}, { resourceClaims: [{ name: 'gpu' }] }), true],
  ["the runtime's variable", job(visible('all')), true],
  ["NVIDIA's RuntimeClass", job({}, { runtimeClassName: 'nvidia' }), true],
  ['that class with no devices', job(visible('void'), { runtimeClassName: 'nvidia' }), false],
  ['zero GPUs', limited('nvidia.com/gpu', 0), false],
  ['a network card', limited('nvidia.com/hostdev'), false],
  ['a monitoring agent', job(visible('all'), {}, { app: 'agent' }), false],
  ['an operand', job(visible('all'), {}, { app: 'nvidia-dcgm' }), false],
])('GPU use: %s', (_, subject, expected) => {
  expect(usesGpu(subject)).toBe(expected);
});

test('a claim may hold a GPU unless its allocation says otherwise', () => {
  const allocated = (driver): any => ({
    status: { allocation: { devices: { results: [{ driver }] } } },
  });
  expect([undefined, allocated('gpu.nvidia.com'), allocated('dra.net')].map(mayHoldGpu)).toEqual([
    true,
    true,
    false,
  ]);
});

test('a job counts as running unless its status says that it waits or has ended', () => {
  const subject = limited('nvidia.com/gpu');
  const statuses = [undefined, running(subject), withoutSandbox(subject), { phase: 'Succeeded' }];
  expect(statuses.map((status) => runningGpuJobs([{ ...subject, status }]).length)).toEqual([
    1, 1, 0, 0,
  ]);
});

describe('a driver whose install digest stays the same', () => {
  const KEPT = 'gpugate.dev/upgrade-kept-digest';
  const specWith = (digest, manager = {}) => ({
    initContainers: [{ name: 'k8s-driver-manager', image: 'manager:v0.12.0', ...manager }],
    containers: [{ name: 'main', env: env({ DRIVER_CONFIG_DIGEST: digest }) }],
  });
  function nodeState(description, wanted = specWith('1')) {
    const [made] = nodeStatesOf({ driver: 'old', ...description }) as any;
    made.operands[0].current.pod.spec = specWith('1');
    made.operands[0].workload.spec.template.spec = wanted;
    return made;
  }
  const at = (state, annotations = {}) => ({
    labels: { [STATE]: state },
    annotations: { 'gpugate.dev/upgrade-since': ago(5), ...annotations },
  });
  const steps = (each) =>
    planUpgrades([each], { policy: new Field({ autoUpgrade: true }), now: Date.now() });

  test('is restarted with the jobs left running', () => {
    expect(steps(nodeState(at('wait-for-jobs-required')))).toMatchObject([
      { edit: { labels: { [STATE]: 'pod-restart-required' }, annotations: { [KEPT]: '1' } } },
    ]);
  });

  test.each([
    ['is too old to keep the modules', { image: 'manager:v0.8.1' }],
    ['is told to reinstall', { env: env({ FORCE_REINSTALL: 'true' }) }],
  ])('is restarted only on a node without jobs if the driver manager %s', (_, manager) => {
    expect(steps(nodeState(at('wait-for-jobs-required'), specWith('1', manager)))).toMatchObject([
      {
        ifIdle: { labels: { [STATE]: 'pod-restart-required' } },
        otherwise: { labels: { [STATE]: 'upgrade-done' } },
      },
    ]);
  });

  test.each([
    ['precompiled', { nodeSelector: { 'gpugate.dev/kernel': '6.8' } }],
    [
      'of an old branch',
      { containers: [{ ...specWith('1').containers[0], image: 'driver:550.90.07' }] },
    ],
  ])('is not even cordoned under jobs if it is %s', (_, change) => {
    expect(
      steps(holdingForJobs(nodeState({}, { ...specWith('1'), ...change }), new Set())),
    ).toEqual([]);
  });

  test('is upgraded in full if the digest changes during the restart', () => {
    const restarting = at('pod-restart-required', { [KEPT]: '1' });
    expect(steps(nodeState(restarting))).toMatchObject([{ evict: {} }]);
    expect(steps(nodeState(restarting, specWith('2')))).toMatchObject([
      { edit: { labels: { [STATE]: 'wait-for-jobs-required' } } },
    ]);
  });

  test.each([
    [[], 0],
    [['a'], 1],
  ])(
    'waits, like the MPS daemon itself, until MPS jobs have ended: idle nodes %j',
    (idle, count) => {
      const sharing = nodeState({ 'mps-control-daemon': 'old down' });
      // Only its sidecar is down.
      sharing.operands[1].current.pod.status.containerStatuses.push({
        name: 'mps-control-daemon-ctr',
        ready: true,
      });
      const held = holdingForJobs(sharing, new Set(idle));
      expect(steps(held)).toHaveLength(count);
      expect(nextToReplace([held], new Field({}), { now: Date.now(), settleMs: 0 })).toHaveLength(
        count,
      );
    },
  );

  test.each([
    [{ 'mps-control-daemon': 'old', 'device-plugin': 'old', gfd: 'old' }, []],
    [{ 'mps-control-daemon': '', 'device-plugin': 'old', gfd: 'old' }, ['device-plugin']],
  ])('no other operand ends MPS under a job: %j', (operands, expected) => {
    const sharing = nodeState(operands);
    const { pod } = sharing.operands.find(
      ({ operand }) => operand === 'mps-control-daemon',
    ).current;
    pod.status.containerStatuses.push({ name: 'mps-control-daemon-ctr', ready: true });
    const free = holdingForJobs(sharing, new Set()).operands.filter(
      ({ operand, isOutdated, obstacle }) => operand !== 'driver' && isOutdated && !obstacle,
    );
    expect(free.map(({ operand }) => operand)).toEqual(expected);
  });
});

test('the MPS daemon is signalled by the name that it runs under', () => {
  const configured = policy({ devicePlugin: { config: { name: 'sharing', default: 'any' } } });
  const pairs = renderOperands(configured, bareFacts([gpuNode('a')]))
    .flatMap(({ objects }) => objects as any[])
    .map(({ spec }) => spec?.template?.spec.containers ?? [])
    .filter((containers) => containers[0]?.name === 'mps-control-daemon-ctr')
    .map(([main, sidecar]) => [main.command[0], processEnv(sidecar).PROCESS_TO_SIGNAL]);
  expect(pairs).toEqual([['mps-control-daemon', 'mps-control-daemon']]);
});
