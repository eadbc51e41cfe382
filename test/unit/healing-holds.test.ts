import { describe, expect, test } from 'vitest';
import { isOomKilled } from '../../src/base/kubernetes/pod-status.ts';
import { planHealing } from '../../src/core/healing/healing.ts';
import { daemonSet, operandPodReader } from '../support/healing.ts';
import { live, plugin } from '../support/healing-plans.ts';
import { driverPod, node, operandPod, WITH_PROXY } from '../support/objects.ts';
import { factsOf } from '../support/offline.ts';
import { revision } from '../support/revisions.ts';
import { ago, crashing, running } from '../support/statuses.ts';

/** Why this pod stays on such a node, with its DaemonSet's newest template being `newest`. */
function holdOf(
  subject,
  onNode = {},
  { newest = 'same', template = {}, others = [] as any[] } = {},
) {
  const { app } = subject.metadata.labels;
  const owner = daemonSet(app, 'any');
  Object.assign(owner.metadata, { uid: 'a-uid', generation: 1 });
  Object.assign(owner.spec.template.spec, template);
  const labels = { app, 'controller-revision-hash': 'same' };
  const facts = factsOf(
    [
      node('ubuntu', onNode),
      { ...owner, status: { observedGeneration: 1 } },
      revision(1, owner, newest),
      ...others,
      { ...subject, metadata: { ...subject.metadata, labels } },
    ],
    WITH_PROXY,
  );
  const policy = { replacePods: 'stale', restartStuckToolkit: false, intervalMs: 5000 } as const;
  const { candidates } = planHealing(
    operandPodReader()(facts),
    facts,
    { policy, history: [] },
    Date.now(),
  );
  return candidates.find(({ pod }) => pod.metadata.uid === subject.metadata.uid)?.hold ?? 'evicted';
}
const driver = (status, spec = {}) => live(driverPod({}, spec), status, 'd');

test.each([
  ['nvidia-fs-ctr', true, 'only a sidecar'],
  ['nvidia-peermem-ctr', false, 'only a sidecar'],
  ['openshift-driver-toolkit-ctr', true, 'only a sidecar'],
  ['openshift-driver-toolkit-ctr', false, 'evicted'],
])('%s crashes beside a driver whose readiness is %s: %s', (sidecar, ready, words) => {
  const containers = [{ name: 'nvidia-driver-ctr' }, { name: sidecar }];
  const status = (pod) => ({
    ...crashing(pod),
    containerStatuses: [
      { ...running(pod).containerStatuses[0], ready },
      crashing(pod).containerStatuses[1],
    ],
  });
  expect(holdOf(driver(status, { containers }))).toContain(words);
});

test.each([
  ['just now, as after a restart of the kubelet', 2, 'has not failed'],
  ['since that failure', 900, 'evicted'],
])('a driver that once failed, and runs, is unready %s', (_, seconds, words) => {
  const lastState = { terminated: { exitCode: 1, finishedAt: ago(900) } };
  const status = (pod) => ({
    ...running(pod),
    conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: ago(seconds) }],
    containerStatuses: [
      { name: 'nvidia-driver-ctr', restartCount: 1, state: { running: {} }, lastState },
    ],
  });
  expect(holdOf(driver(status))).toContain(words);
});

test('an OOM kill of long ago does not count when a running container turns unready', () => {
  const killed = (seconds) => ({
    name: 'gpu-operator',
    ready: false,
    state: { running: {} },
    lastState: { terminated: { reason: 'OOMKilled', finishedAt: ago(seconds) } },
  });
  expect([60, 86_400].map((each) => isOomKilled(killed(each), Date.now()))).toEqual([true, false]);
});

test.each([
  ['nvidia-vfio-manager', 'a working driver'],
  ['nvidia-vgpu-manager-daemonset', 'a working driver'],
  ['nvidia-device-plugin-mps-control-daemon', 'jobs run through it'],
  ['nvidia-dcgm', 'evicted'],
])('a working pod of %s: %s', (app, words) => {
  expect(holdOf(live(operandPod(app, { name: 'main' }), running, 'a'))).toContain(words);
});

test.each([
  ['upgrade-done', [true, true, true]],
  ['upgrade-required', [false, true, false]],
  ['drain-required', [false, false, false]],
  ['pod-restart-required', [false, false, false]],
  ['upgrade-failed', [true, true, false]],
])('at %s, a failed driver, a failed plugin and a working one go: %j', (state, expected) => {
  const labels = { 'nvidia.com/gpu-driver-upgrade-state': state };
  const pods = [driver(crashing), plugin(crashing, 'a'), plugin(running, 'a')];
  expect(pods.map((pod) => holdOf(pod, { labels }) === 'evicted')).toEqual(expected);
});

test('a newer template holds a failed driver and a working pod, and a change of MIG layout the latter', () => {
  const labels = { 'nvidia.com/gpu-driver-upgrade-state': 'upgrade-failed' };
  const newer = { newest: 'newer' };
  expect(holdOf(driver(crashing), { labels }, newer)).toContain('a driver upgrade');
  expect(holdOf(plugin(running, 'a'), {}, newer)).toContain('newer template');
  expect(holdOf(plugin(crashing, 'a'), {}, newer)).toBe('evicted');
  expect(
    holdOf(plugin(running, 'a'), { labels: { 'nvidia.com/mig.config.state': 'pending' } }),
  ).toContain('MIG');
});

test.each([
  ['repair', 'NoSchedule', [], 'taint repair'],
  ['repair', 'NoSchedule', [{ key: 'repair', value: 'other' }], 'taint repair'],
  ['repair', 'NoSchedule', [{ operator: 'Exists' }], 'evicted'],
  ['repair', 'PreferNoSchedule', [], 'evicted'],
  ['node.kubernetes.io/unschedulable', 'NoSchedule', [], 'evicted'],
  ['node.kubernetes.io/unreachable', 'NoSchedule', [], 'no new pod'],
])('under the taint %s:%s, with the tolerations %j: %s', (key, effect, tolerations, words) => {
  const onNode = { spec: { taints: [{ key, effect }] } };
  expect(holdOf(plugin(running, 'a'), onNode, { template: { tolerations } })).toContain(words);
});

describe('a sandbox manager', () => {
  const manager = (app, status) => live(operandPod(app, { name: app }), status, 'm');
  const offering = (status) => {
    const pod = operandPod('nvidia-sandbox-device-plugin-daemonset', { name: 'plugin' });
    return live({ ...pod, spec: { ...pod.spec, nodeName: 'gpu-1' } }, status, 'p');
  };

  test.each(['nvidia-cc-manager', 'nvidia-vgpu-device-manager'])('%s stays if it works', (app) => {
    expect(holdOf(manager(app, running))).toContain('can reset the GPUs');
  });

  test.each([
    [running, {}, 'Cordon the node first'],
    [running, { spec: { unschedulable: true } }, 'evicted'],
    [crashing, {}, 'evicted'],
  ])('that has failed goes only if no machine can arrive, case %#', (status, onNode, words) => {
    const others = [offering(status)];
    expect(holdOf(manager('nvidia-vfio-manager', crashing), onNode, { others })).toContain(words);
  });
});
