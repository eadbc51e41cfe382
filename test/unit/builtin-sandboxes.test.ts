import { describe, expect, test } from 'vitest';
import { Field } from '../../src/base/data/field.ts';
import { labelsAfter } from '../../src/base/kubernetes/node-edit.ts';
import { podOf } from '../../src/base/kubernetes/preview.ts';
import { placesOn } from '../../src/base/kubernetes/selector.ts';
import { operandsToApply } from '../../src/core/builtin/adoption.ts';
import { labelsFor } from '../../src/core/builtin/labels.ts';
import { planOperands } from '../../src/core/builtin/plan.ts';
import { poolStatesOf } from '../../src/core/builtin/pool-states.ts';
import { planRollout } from '../../src/core/builtin/rollout-plan.ts';
import { firstSteps, planSandboxes } from '../../src/core/builtin/sandbox/sandbox-plan.ts';
import { builtInStack } from '../../src/core/builtin/stack.ts';
import { identifyOperand } from '../../src/model/nvidia/operand.ts';
import { policy } from '../support/objects.ts';
import { bareFacts } from '../support/offline.ts';
import { nodeOf } from '../support/render-cases.ts';
import { daemonSets } from '../support/rendered.ts';
import { revision } from '../support/revisions.ts';
import { ON, SANDBOXES, WORKLOAD } from '../support/sandboxes.ts';
import { ago, crashing, initialising, running } from '../support/statuses.ts';

const SINCE = 'gpugate.dev/sandbox-cordon-since';
const RELABELLED = { ...SANDBOXES, daemonsets: { labels: { chart: '2' } } };
const DEPLOY = 'nvidia.com/gpu.deploy.';

const newNode = (name, workload, version = '24.04') =>
  nodeOf(name, 'ubuntu', version, { labels: { [WORKLOAD]: workload } });
function labelled(name, workload, version?) {
  const node = newNode(name, workload, version);
  node.metadata.labels = labelsAfter(node, labelsFor(node, new Field(SANDBOXES), [], 0));
  return node;
}
const withLabels = (node, labels) => ({
  ...node,
  metadata: { ...node.metadata, labels: { ...node.metadata.labels, ...labels } },
});
const cordoned = (node, seconds = 60, unschedulable = true) => ({
  ...node,
  metadata: { ...node.metadata, annotations: { [SINCE]: ago(seconds) } },
  spec: { unschedulable },
});

const setsOf = (spec, nodes) => operandsToApply(policy(spec), bareFacts(nodes)).flatMap(daemonSets);
const podsOf = (sets, nodes, statusOf: (pod) => object = running) =>
  nodes.flatMap(({ metadata: { name, labels } }) =>
    sets
      .filter(({ spec }) => placesOn(spec.template.spec, labels))
      .map((set) => {
        const pod: any = podOf(set, name);
        Object.assign(pod.metadata, {
          name: `${identifyOperand(pod)} ${name}`,
          creationTimestamp: ago(600),
        });
        pod.metadata.labels = { ...pod.metadata.labels, 'controller-revision-hash': 'a' };
        return { ...pod, spec: { ...pod.spec, nodeName: name }, status: statusOf(pod) };
      }),
  );

/** The DaemonSets of `spec` are applied, and the pods are still those of `SANDBOXES`. */
function planned(spec, nodes, pods = podsOf(setsOf(SANDBOXES, nodes), nodes)) {
  const subject = policy(spec);
  const facts = bareFacts([...nodes, ...setsOf(spec, nodes), ...pods]);
  const [now, idleNodes] = [
    Date.now(),
    new Set<string>(nodes.map(({ metadata }) => metadata.name)),
  ];
  const nodeStates = poolStatesOf(subject, facts);
  const plan = planSandboxes(nodeStates, new Field(subject.spec), builtInStack(facts, now), {
    settleMs: 15_000,
  });
  const input = { policy: subject, operands: operandsToApply(subject, facts), idleNodes };
  // The controller labels a joining node without a cordon.
  const joining = plan.waiting.filter(({ change }) => change.kind === 'join');
  const waiting = plan.waiting.filter((each) => !joining.includes(each));
  return {
    ...plan,
    first: [
      ...joining.map((each) => ({ ...each, edit: each.change.edit })),
      ...firstSteps({ ...plan, waiting }, idleNodes, now),
    ],
    rollout: planRollout(input, facts, { now, settleMs: 0 }),
  };
}
const names = (pods) => pods.map(({ metadata }) => metadata.name);
const [A, B] = [labelled('a', 'vm-passthrough'), labelled('b', 'vm-vgpu')];

describe('outdated managers', () => {
  test.each([
    [{}, ['a']],
    [{ rollingUpdate: { maxUnavailable: '100%' } }, ['a', 'b']],
    [{ updateStrategy: 'OnDelete' }, []],
  ])('with %j, the nodes %j are cordoned first', (more, expected) => {
    const spec = { ...RELABELLED, daemonsets: { ...RELABELLED.daemonsets, ...more } };
    const { first, due } = planned(spec, [A, B]);
    expect(first.map(({ nodeState, edit }) => edit.unschedulable && nodeState.name)).toEqual(
      expected,
    );
    expect(due).toEqual([]);
  });

  test('are left alone by the pacing and by the upgrade policy', () => {
    const daemonsets = { ...RELABELLED.daemonsets, rollingUpdate: { maxUnavailable: '100%' } };
    const driver = { upgradePolicy: { autoUpgrade: true } };
    const { steps, evictions } = planned({ ...SANDBOXES, daemonsets, driver }, [B]).rollout;
    expect([steps, names(evictions)]).toEqual([
      [],
      ['sandbox-device-plugin b', 'sandbox-validator b'],
    ]);
  });

  test.each([
    [1, []],
    [60, ['vfio-manager a']],
  ])('%i seconds after the cordon, %j is evicted', (seconds, expected) => {
    const { due, first } = planned(RELABELLED, [cordoned(A, seconds), B]);
    expect([names(due.flatMap(({ change }) => change.evictions)), first]).toEqual([expected, []]);
  });

  test('are not evicted if someone has uncordoned the node', () => {
    const { due, edits } = planned(RELABELLED, [cordoned(A, 60, false)]);
    expect([due, edits.map(({ edit }) => edit.unschedulable)]).toEqual([[], [true]]);
  });
});

test.each([
  ['vgpu-manager', 'has been ready for long', running, true],
  ['vgpu-manager', 'has just become ready', (pod) => running(pod, 1), false],
  ['vgpu-manager', 'crashes', crashing, false],
  ['vgpu-manager', 'is starting', initialising, false],
  ['vgpu-device-manager', 'crashes', crashing, false],
  ['vgpu-device-manager', 'has long waited for a vGPU manager', initialising, true],
])('if the new %s %s, the node is uncordoned', (operand, _, statusOf, expected) => {
  const pods = podsOf(setsOf(SANDBOXES, [B]), [B], (pod) =>
    identifyOperand(pod) === operand ? statusOf(pod) : running(pod),
  );
  const { edits } = planned(SANDBOXES, [cordoned(B)], pods);
  expect(edits.some(({ edit }) => edit.unschedulable === false)).toBe(expected);
});

describe('a new node', () => {
  const node = newNode('a', 'vm-passthrough');

  test('gets all its labels in one patch, but only after a look at its pods', () => {
    const [{ edit }] = planned(SANDBOXES, [node]).first as any;
    expect(edit.unschedulable).toBeUndefined();
    expect(edit.labels).toMatchObject({
      [`${DEPLOY}vfio-manager`]: 'true',
      'gpugate.dev/os': 'ubuntu24.04',
    });
    expect(planOperands(policy(SANDBOXES), bareFacts([node]), 0).nodeChanges[0]?.edit).toEqual({});
  });

  test('is cordoned first if another program offers its GPUs', () => {
    const offering = { ...node, status: { allocatable: { 'nvidia.com/GA102GL_A10': '2' } } };
    const [{ edit }] = planned(SANDBOXES, [offering]).first as any;
    expect([edit.unschedulable, edit.labels]).toEqual([true, undefined]);
  });
});

describe('a node that leaves its workload', () => {
  const pods = podsOf(setsOf(SANDBOXES, [A]), [A]);
  const [manager] = pods.filter((pod) => identifyOperand(pod) === 'vfio-manager');
  const labelsNext = (node, remaining) =>
    Object.keys(
      labelsAfter(node, planned(SANDBOXES, [cordoned(node)], remaining).due[0]?.change.edit ?? {}),
    )
      .filter((key) => key.startsWith(DEPLOY) && !key.endsWith('operands'))
      .map((key) => key.slice(DEPLOY.length));

  test.each([{ [WORKLOAD]: 'container' }, { [`${DEPLOY}operands`]: 'false' }])(
    'by %j loses its manager last',
    (labels) => {
      const node = withLabels(A, labels);
      expect([labelsNext(node, pods), labelsNext(node, [manager])]).toEqual([['vfio-manager'], []]);
    },
  );

  test('gets a driver only when the manager is gone, however long that takes', () => {
    const node = newNode('a', 'container');
    const hanging = { ...manager, metadata: { ...manager.metadata, deletionTimestamp: ago(900) } };
    expect(labelsNext(node, [hanging])).toEqual([]);
    expect(labelsNext(node, [])).toContain('driver');
  });

  test('keeps its validator, which would test for the new workload', () => {
    const node = withLabels(A, { [WORKLOAD]: 'vm-vgpu' });
    expect(planned(RELABELLED, [node], pods).rollout.evictions).toEqual([]);
  });
});

describe('before the DaemonSets are written', () => {
  const plan = (spec, objects) => planOperands(policy(spec), bareFacts(objects), Date.now());

  test('a manager is paused on a node whose taint it is going to tolerate', () => {
    const node = { ...A, spec: { taints: [{ key: 'vms', effect: 'NoSchedule' }] } };
    const spec = {
      ...SANDBOXES,
      daemonsets: { tolerations: [{ key: 'vms', operator: 'Exists' }] },
    };
    expect(plan(spec, [node, ...setsOf(SANDBOXES, [node])]).pauses).toMatchObject([
      { edit: { labels: { [`${DEPLOY}vfio-manager`]: 'paused-for-virtual-machines' } } },
    ]);
  });

  test('a label is true again if its manager is switched off again', () => {
    const node = withLabels(A, { [`${DEPLOY}cc-manager`]: 'paused-for-virtual-machines' });
    const valueWith = (mode) =>
      plan({ ...SANDBOXES, sandboxWorkloads: { ...ON, mode } }, [node]).nodeChanges[0]?.edit
        .labels?.[`${DEPLOY}cc-manager`];
    expect(['kata', 'kubevirt'].map(valueWith)).toEqual(['paused-for-virtual-machines', 'true']);
  });

  describe('with a vGPU manager on a node of another OS', () => {
    const nodes = [B, labelled('c', 'vm-vgpu', '22.04')];
    const [set] = setsOf(SANDBOXES, [B]).filter(({ metadata }) =>
      metadata.name.includes('vgpu-manager'),
    );
    const pods = podsOf([set], nodes);

    test('that pod stays in its DaemonSet, and no other DaemonSet may select its node', () => {
      const { keptManagers, ownerLabels } = plan(SANDBOXES, [...nodes, set, ...pods]);
      expect(keptManagers).toEqual([]);
      expect(ownerLabels.map(({ edit }) => edit.labels)).toEqual([
        { 'gpugate.dev/os': 'ubuntu24.04' },
        { 'gpugate.dev/os': 'ubuntu24.04', 'gpugate.dev/driver-daemonset': set.metadata.name },
      ]);
    });

    test("NVIDIA's DaemonSet first gets our anti-affinity", () => {
      const metadata = { ...set.metadata, uid: 'u', labels: {} };
      const { keptManagers, operands } = plan(SANDBOXES, [
        ...nodes,
        { ...set, metadata },
        revision(1, { metadata }, 'a'),
        ...pods,
      ]);
      const written = operands.filter(({ name }) => name === 'vgpu-manager').flatMap(daemonSets);
      expect([keptManagers, podsOf(written, nodes).length, written.length]).toEqual([[], 2, 1]);
    });
  });
});
