// A cluster that works gives no error, and the grid of a broken cluster does not look healthy.
import { describe, expect, test } from 'vitest';
import { daemonSet } from '../support/healing.ts';
import { configMap, node, object, override } from '../support/objects.ts';
import {
  examine,
  failingDriver,
  gpuNode,
  rulesOf,
  savedStack,
  WAITING,
  warning,
} from '../support/stack.ts';
import { ago, initialising } from '../support/statuses.ts';

const DEPLOY = 'nvidia.com/gpu.deploy.';
const TYPE = 'node.kubernetes.io/instance-type';
const offering = (count: number) => {
  const resources = { 'nvidia.com/gpu': String(count) };
  return { capacity: resources, allocatable: resources };
};
const tainted = (key, value?) => ({ taints: [{ key, value, effect: 'NoSchedule' }] });
const ready = (status, seconds) => ({
  conditions: [{ type: 'Ready', status, lastTransitionTime: ago(seconds) }],
});
const withNode = (labels, fields = {}) => savedStack({ nodes: [gpuNode('gpu-1', labels, fields)] });

describe('a node that Node Feature Discovery has not seen', () => {
  const beside = (labels, spec = tainted('team'), status = {}) => [
    ...savedStack(),
    daemonSet('nfd-worker', 'worker'),
    object('v1', 'Node', 'other', { spec, status }, { labels }),
  ];

  test.each([
    [{}, tainted('amd.com/gpu', 'present')],
    [{ [TYPE]: 'Standard_ND96isr_MI300X_v5' }, tainted('sku', 'gpu')],
    [{ 'cloud.google.com/gke-tpu-accelerator': 'tpu-v5-lite' }, tainted('google.com/tpu')],
    [{ 'k8s.amazonaws.com/accelerator': 'aws-inferentia' }, tainted('team')],
    [{ accelerator: 'none' }, tainted('dedicated', 'non-gpu')],
    [{ [TYPE]: 'g1-small' }, tainted('team')],
    [{ [TYPE]: 'g6-standard-4' }, tainted('team')],
  ])('has no NVIDIA GPU: %j %j', (labels, spec) => {
    expect(rulesOf(beside(labels, spec))).toEqual([]);
  });

  test.each(['p5.48xlarge', 'a2-highgpu-1g', 'g2-standard-4', 'Standard_NC4as_T4_v3'])(
    'is a GPU node that is not ready, if it is a %s',
    (type) => {
      expect(examine(beside({ [TYPE]: type }))).toMatchObject({
        findings: [{ rule: 'feature-discovery-taint', isGuess: undefined }],
        grid: { rows: [{ nodes: ['other'] }, { nodes: ['gpu-1'] }], readyNodes: 1 },
      });
    },
  );

  test('is no fault if another plugin offers its GPUs', () => {
    expect(rulesOf(beside({ [TYPE]: 'g5.xlarge' }, tainted('team'), offering(1)))).toEqual([]);
  });

  test('gets a guess if only its taint mentions a GPU', () => {
    expect(examine(beside({}, tainted('sku', 'gpu'))).findings).toMatchObject([{ isGuess: true }]);
  });

  test('is not told to install what other nodes already run', () => {
    expect(rulesOf(beside({ [TYPE]: 'g5.xlarge' }, { taints: [] }))).toEqual([
      'error feature-discovery-skips-node',
    ]);
  });
});

const withoutGpu = (labels) =>
  node('ubuntu', {
    name: 'other',
    labels: { 'feature.node.kubernetes.io/cpu-model.id': '1', ...labels },
  });

test('a GPU machine on which no GPU is found is an error', () => {
  expect(rulesOf([...savedStack(), withoutGpu({ [TYPE]: 'g5.xlarge' })])).toEqual([
    'error gpu-not-detected',
  ]);
});

test.each([
  [{ 'karpenter.sh/nodepool': 'general' }, 'warn no-gpu-machines'],
  [{}, 'error no-gpu-nodes'],
])('with no GPU node, and a node labelled %j', (labels, expected) => {
  expect(rulesOf(savedStack({ nodes: [withoutGpu(labels)] }))).toEqual([expected]);
});

test.each([
  ['ToBeDeletedByClusterAutoscaler', 7200, 'warn'],
  ['karpenter.sh/disrupted', 7200, 'warn'],
  ['cloud.google.com/impending-node-termination', 7200, 'warn'],
  ['aws-node-termination-handler/spot-itn', 7200, 'warn'],
  ['node.cilium.io/agent-not-ready', 600, 'warn'],
  ['node.cloudprovider.kubernetes.io/uninitialized', 7200, 'error'],
])('the taint %s, on a node that has been Ready for %d s', (key, seconds, severity) => {
  const { findings } = examine(
    withNode({}, { spec: tainted(key), status: ready('True', seconds) }),
  );
  expect(findings).toMatchObject([
    { rule: 'node-has-temporary-taint', severity, evidence: [`${key}:NoSchedule`] },
  ]);
});

test('taints that differ only in their value share a finding', () => {
  const nodes = ['a', 'b'].map((name) => gpuNode(name, {}, { spec: tainted('user', name) }));
  expect(examine(savedStack({ nodes })).findings).toMatchObject([{ nodes: ['a', 'b'] }]);
});

test.each([
  [{ unschedulable: true }, 600, 'warn'],
  [{ unschedulable: true }, 7200, 'error'],
  [{}, 600, 'error'],
  [{ taints: [{ key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoExecute' }] }, 7200, 'warn'],
])('a node with %j that has been down for %d s', (spec, seconds, severity) => {
  expect(rulesOf(withNode({}, { spec, status: ready('Unknown', seconds) }))).toEqual([
    `${severity} node-not-ready`,
  ]);
});

test.each([
  ['AcceleratedHardwareReady', 'False', ['warn node-reports-gpu-fault']],
  ['AcceleratedHardwareReady', 'True', []],
  ['GPUUnhealthy', 'True', ['warn node-reports-gpu-fault']],
  ['GPUUnhealthy', 'False', []],
])('the condition %s=%s', (type, status, expected) => {
  expect(rulesOf(withNode({}, { status: { conditions: [{ type, status }] } }))).toEqual(expected);
});

test.each([
  [{ 'gpu.count': 8 }, { gpu: 7 }, true],
  [{ 'gpu.count': 8, 'gpu.replicas': 4 }, { gpu: 28 }, true],
  [{ 'gpu.count': 8, 'gpu.replicas': 4 }, { 'gpu.shared': 28, gpu: 0 }, true],
  [{ 'mig-1g.5gb.count': 14 }, { 'mig-1g.5gb': 7 }, true],
  [{ 'gpu.count': 8 }, { gpu: 8 }, false],
  [{ 'gpu.count': 8, 'gpu.replicas': 4 }, { gpu: 32 }, false],
  [{ 'gpu.count': 8, 'gpu.replicas': 4 }, { gpu: 8 }, false],
  [{ 'gpu.count': 8, 'mig-1g.5gb.count': 7 }, { gpu: 7, 'mig-1g.5gb': 7 }, false],
  [{}, { gpu: 7 }, false],
])('with the labels %j and the capacity %j, a GPU is missing: %s', (labels, gpus, isMissing) => {
  const named = (numbers) =>
    Object.fromEntries(Object.entries(numbers).map(([key, n]) => [`nvidia.com/${key}`, `${n}`]));
  const status = { capacity: named(gpus), allocatable: named(gpus) };
  expect(rulesOf(withNode(named(labels), { status }))).toEqual(
    isMissing ? ['warn gpus-missing'] : [],
  );
});

test('a Ready pod whose log shows an error is marked in the grid, and its node is not ready', () => {
  const log =
    "fabric manager NVIDIA GPU driver interface version 1.2 don't match with driver version 1.3.";
  expect(examine(savedStack(), { 'driver-gpu-1': log }).grid).toMatchObject({
    rows: [{ cells: ['error', 'ok', 'ok', 'ok'] }],
    readyNodes: 0,
  });
});

test.each([
  [1, 1],
  [0, 0],
])('a node without a toolkit that offers %d GPUs counts as %d ready', (count, readyNodes) => {
  const objects = withNode(
    { [`${DEPLOY}container-toolkit`]: 'false' },
    { status: offering(count) },
  );
  expect(examine(objects).grid.readyNodes).toBe(readyNodes);
});

test('a validator that waits for a plugin that is switched off names the label', () => {
  const waiting = (pod) => {
    pod.spec.initContainers[0].name = 'plugin-validation';
    return initialising(pod);
  };
  const nodes = [gpuNode('gpu-1', { [`${DEPLOY}device-plugin`]: 'false' })];
  expect(examine(savedStack({ nodes, statuses: { validator: waiting } })).findings).toMatchObject([
    { severity: 'error', fix: expect.stringContaining(`${DEPLOY}device-plugin-`) },
  ]);
});

test('a MIG manager that has logged nothing for an hour has left the operands paused', () => {
  const objects = withNode({
    [`${DEPLOY}device-plugin`]: 'paused-for-mig-change',
    'nvidia.com/mig.config.state': 'pending',
  });
  const manager = structuredClone(objects.find(({ metadata }) => metadata.name === 'driver-gpu-1'));
  manager.metadata = { ...manager.metadata, name: 'mig', labels: { app: 'nvidia-mig-manager' } };
  const after = (seconds) =>
    rulesOf([...objects, manager], { mig: `time="${ago(seconds)}" msg="Waiting for the plugin"` });
  expect(after(60)).toEqual(['warn gpu-change-under-way']);
  expect(after(3600)).toEqual(['error operands-left-paused-for-mig']);
});

test('a message says what is wrong before it lists the nodes', () => {
  const nodes = ['a', 'b'].map((name) => gpuNode(name, {}, { status: ready('False', 7200) }));
  expect(examine(savedStack({ nodes })).findings[0]?.message).toMatch(
    /^The node is not ready.* The problem is on a and b\.$/,
  );
});

test("in built-in mode, a fix reads the log of gpu-gate's controller", () => {
  const objects = withNode({}, { isLabelled: false });
  const mode = configMap('gpu-gate-settings', { 'settings.json': '{}', operands: 'builtin' });
  const fixOf = (all) => examine(all).findings[0]?.fix;
  expect(fixOf(objects)).toMatch(/logs deployment\/gpu-operator$/);
  expect(fixOf([...objects, mode])).toMatch(/logs deployment\/gpu-gate-controller$/);
});

test("a missing proxy Secret is the likely cause when the driver's script hides apt's error", () => {
  const objects = [
    ...failingDriver({}),
    override('proxy', { proxy: { secretRef: { name: 'absent' } } }),
  ];
  const logs = { 'driver-gpu-1': 'Could not resolve Linux kernel version' };
  expect(examine(objects, logs).findings[0]).toMatchObject({
    rule: 'override-reference',
    message: expect.stringContaining('likely reason'),
  });
});

test("running operands show that GKE's quota for critical pods exists", () => {
  const status = { nodeInfo: { kubeletVersion: 'v1.31.5-gke.1023000' } };
  const objects = withNode({ 'cloud.google.com/gke-nodepool': 'gpu' }, { status });
  const withoutOperands = objects.filter(({ metadata }) => !metadata.name.endsWith('-gpu-1'));
  expect(rulesOf(withoutOperands)).toContain('warn gke-critical-pods-quota');
  expect(rulesOf(objects)).not.toContain('warn gke-critical-pods-quota');
});

test('one fix tolerates all the taints of a node', () => {
  const taints = [...tainted('team').taints, ...tainted('spot').taints];
  expect(examine(withNode({}, { spec: { taints } })).findings).toMatchObject([
    { fix: expect.stringMatching(/"team".* and .*"spot"/) },
  ]);
});

test('after a reboot, the time that the node was down does not count against its pods', () => {
  const building = (seconds) =>
    savedStack({
      nodes: [gpuNode('gpu-1', {}, { status: ready('True', seconds) })],
      statuses: { driver: initialising, ...WAITING },
    });
  expect(rulesOf(building(300))).toEqual(['warn pod-starting']);
  expect(rulesOf(building(3600))).toEqual(['error pod-not-ready']);
});

test('a kubelet that has just started needs a moment to offer the GPUs again', () => {
  const after = (seconds) =>
    rulesOf(withNode({}, { status: { ...offering(0), ...ready('True', seconds) } }));
  expect(after(20)).toEqual(['warn gpus-not-offered-yet']);
  expect(after(300)).toEqual(['error gpus-not-registered']);
});

test("a pod that the kubelet has evicted is reported with the kubelet's reason", () => {
  const objects = savedStack({ statuses: { plugin: null } });
  const set = objects.find(({ metadata }) => metadata.name === 'nvidia-device-plugin-daemonset');
  const failed = 'Found failed daemon pod gpu-operator/plugin-a on node gpu-1, will try to kill it';
  const reason = 'The node was low on resource: ephemeral-storage.';
  const events = [
    warning(set, 'FailedDaemonPod', failed),
    warning({ kind: 'Pod', metadata: { name: 'plugin-a' } }, 'Evicted', reason),
  ];
  expect(examine([...objects, ...events]).findings).toMatchObject([
    { rule: 'kubelet-rejects-pod', severity: 'error', evidence: [reason, failed] },
  ]);
});
