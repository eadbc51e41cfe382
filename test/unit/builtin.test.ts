import { describe, expect, test } from 'vitest';
import { Field } from '../../src/base/data/field.ts';
import { podOf } from '../../src/base/kubernetes/preview.ts';
import { activePolicyOf } from '../../src/core/builtin/active-policy.ts';
import { operandsToApply, overExisting } from '../../src/core/builtin/adoption.ts';
import { labelsFor, namespaceLabels } from '../../src/core/builtin/labels.ts';
import { holdingUnapplied, nodeStatesOf } from '../../src/core/builtin/node-state.ts';
import { planOperands } from '../../src/core/builtin/plan.ts';
import { surplusDaemonSets, unscheduledDrivers } from '../../src/core/builtin/removal.ts';
import { policyStatus } from '../../src/core/builtin/status.ts';
import { planUpgrades } from '../../src/core/builtin/upgrades.ts';
import { holdForSafety } from '../../src/core/healing/holds.ts';
import { gpuStackOf } from '../../src/model/health/gpu-stack.ts';
import { OPERAND_ROWS } from '../../src/model/nvidia/operand-table.ts';
import { operandState, STATE } from '../support/node-states.ts';
import { NAMESPACE, namespace, object, policy } from '../support/objects.ts';
import { bareFacts } from '../support/offline.ts';
import { revision } from '../support/revisions.ts';
import { APPS, gpuNode, operandSet, operatorSet } from '../support/stack.ts';
import { ago, running } from '../support/statuses.ts';

const DEPLOY = 'nvidia.com/gpu.deploy.';

describe('from the facts', () => {
  const ours = (operand): any => {
    const workload = overExisting(operandSet(operand), bareFacts([]));
    return {
      ...workload,
      metadata: { ...workload.metadata, labels: { 'gpugate.dev/operand': operand } },
    };
  };
  const podOn = ({ metadata: { name }, spec: { template } }, metadata = {}): any => ({
    ...object('v1', 'Pod', name),
    metadata: {
      ...template.metadata,
      name,
      namespace: NAMESPACE,
      ownerReferences: [{ kind: 'DaemonSet', name, controller: true }],
      ...metadata,
    },
    spec: { ...template.spec, nodeName: 'a' },
    status: running(template),
  });
  const stackOf = (...objects) => gpuStackOf(bareFacts(objects), Date.now());
  const [driver, toolkit, plugin] = ['driver', 'toolkit', 'plugin'].map(ours);
  const tainted = (labels = {}) =>
    gpuNode('a', labels, { spec: { taints: [{ key: 'repair', effect: 'NoSchedule' }] } });

  test.each([
    [
      'a paused operand',
      [gpuNode('a', { [`${DEPLOY}container-toolkit`]: 'paused-for-mig-change' })],
      `the label ${DEPLOY}container-toolkit to be true again`,
    ],
    [
      'a taint over an outdated pod',
      [tainted(), podOn(toolkit, { annotations: {} })],
      'the taint repair to be lifted',
    ],
  ])('the status names %s', (_, objects, words) => {
    const stack = stackOf(toolkit, ...objects);
    const rendered = [{ name: 'toolkit', objects: [toolkit] }];
    const { state, conditions } = policyStatus(
      policy(),
      { rendered, nodeStates: nodeStatesOf(stack.facts) },
      stack,
    );
    expect([state, conditions.at(-1)?.message]).toEqual([
      'notReady',
      `On 1 node (a) it waits for ${words}.`,
    ]);
  });

  test.each([
    [
      'stays cordoned when a taint keeps the new driver off',
      tainted({ [STATE]: 'pod-restart-required' }),
      'pod-restart-required',
    ],
    [
      "is freed when the host's own driver is found",
      gpuNode('a', { [STATE]: 'pod-restart-required', [`${DEPLOY}driver`]: 'pre-installed' }),
      'upgrade-done',
    ],
  ])('a node in an upgrade %s', (_, node, state) => {
    const upgrade = { policy: new Field({ autoUpgrade: true }), now: Date.now() };
    expect(planUpgrades(nodeStatesOf(stackOf(driver, node).facts), upgrade)).toMatchObject([
      { edit: { labels: { [STATE]: state } } },
    ]);
  });

  test.each([
    ['has been applied', [driver], 1],
    ['was refused', [overExisting(operandSet('driver', { image: 'other' }), bareFacts([]))], 0],
    ['could not be rendered', [], 0],
  ])('an upgrade begins only to the driver that is wanted: one that %s', (_, objects, count) => {
    const nodeStates = nodeStatesOf(
      stackOf(driver, gpuNode('a'), podOn(driver, { annotations: {} })).facts,
    );
    const upgrade = { policy: new Field({ autoUpgrade: true }), now: Date.now() };
    expect(
      planUpgrades(holdingUnapplied(nodeStates, [{ name: 'driver', objects }]), upgrade),
    ).toHaveLength(count);
  });

  test("a pod of a renamed driver's old template is evicted before it gets the node", () => {
    const labels = { app: APPS.driver, 'controller-revision-hash': '1' };
    const orphan = podOn(driver, { name: 'orphan', labels, ownerReferences: [] });
    const pending = (metadata) => {
      const { spec } = podOf(driver, 'a');
      return { ...podOn(driver, metadata), spec, status: {} };
    };
    const unwanted = (...pods) =>
      unscheduledDrivers(stackOf(driver, gpuNode('a'), ...pods)).map(
        ({ metadata }) => metadata.name,
      );
    expect(unwanted(orphan, pending({ name: 'old', annotations: {} }))).toEqual(['old']);
    expect(unwanted(orphan, pending({ name: 'new' }))).toEqual([]);
  });

  test("NVIDIA's DaemonSet is not adopted before its revision is known", () => {
    const theirs = operandSet('toolkit');
    const toolkitIn = (...objects) => {
      const { objects: all = [], problem } =
        operandsToApply(policy(), bareFacts([gpuNode('a'), theirs, ...objects])).find(
          ({ name }) => name === 'toolkit',
        ) ?? {};
      return [all.some(({ kind }) => kind === 'DaemonSet'), problem];
    };
    expect(toolkitIn()).toEqual([false, expect.stringContaining('recorded its revision')]);
    expect(toolkitIn(revision(1, theirs))).toEqual([true, undefined]);
  });

  test('the plan says what to apply, remove and label', () => {
    const fresh = gpuNode('b', {}, { isLabelled: false });
    const wanted = policy({ devicePlugin: { enabled: false }, psa: { enabled: true } });
    const plan = planOperands(wanted, bareFacts([namespace(), fresh, plugin]), Date.now());
    expect(plan.operands.find(({ name }) => name === 'toolkit')?.objects).not.toEqual([]);
    expect(plan.removals.map(({ workload }) => workload.metadata.name)).toEqual([APPS.plugin]);
    expect(plan.namespaceLabels).toHaveProperty(
      ['pod-security.kubernetes.io/enforce'],
      'privileged',
    );
    expect(plan.nodeChanges).toMatchObject([{ edit: { labels: { [`${DEPLOY}driver`]: 'true' } } }]);
  });

  test.each([
    ['ClusterPolicy', 1],
    ['NVIDIADriver', 1],
    ['Other', 0],
  ])('a driver DaemonSet that is not wanted and that a %s owns: %i to remove', (kind, count) => {
    const theirs = operandSet('driver');
    theirs.metadata.ownerReferences = [{ kind, name: 'a', controller: true }];
    expect(surplusDaemonSets([{ name: 'driver', objects: [] }], stackOf(theirs))).toHaveLength(
      count,
    );
  });

  test('a disabled toolkit is removed after the other disabled operands have stopped', () => {
    const rendered = ['toolkit', 'device-plugin'].map((name) => ({ name, objects: [] }));
    const removed = (...objects) =>
      surplusDaemonSets(rendered, stackOf(gpuNode('a'), toolkit, ...objects))
        .filter(({ isHeld }) => !isHeld)
        .map(({ workload }) => workload.metadata.name);
    expect(removed(plugin)).toEqual([APPS.plugin]);
    expect(removed(podOn(plugin, { deletionTimestamp: ago(-30) }))).toEqual([]);
    expect(removed(podOn(plugin, { deletionTimestamp: ago(30) }))).toEqual([APPS.toolkit]);
  });

  test("a failed driver is healed when our template is its own, whatever Kubernetes' revision", () => {
    const node = gpuNode('a');
    const holdOn = (pod) =>
      holdForSafety(
        { pod, operand: 'driver', nodeName: 'a', node } as any,
        'failed',
        bareFacts([driver]),
      );
    expect(holdOn(podOn(driver))).toBeUndefined();
    expect(holdOn(podOn(driver, { annotations: {} }))).toContain('a driver upgrade');
  });
});

describe('labels', () => {
  const changes = (labels, pods: string[] = [], spec = {}) =>
    labelsFor(
      gpuNode('a', labels),
      new Field(spec),
      pods.map((operand) => operandState(operand, 'a', 'new').current),
      Date.now(),
    ).labels ?? {};

  test('only those that are absent or empty are set', () => {
    const labels = {
      [`${DEPLOY}driver`]: 'pre-installed',
      [`${DEPLOY}dcgm`]: 'paused-for-mig-change',
      [`${DEPLOY}device-plugin`]: '',
      [`${DEPLOY}client`]: 'false',
    };
    const leftAlone = ['driver', 'dcgm', 'container-toolkit', 'operator-validator', 'mig-manager'];
    const others = OPERAND_ROWS.filter(([, { workload }]) => workload === 'container')
      .map(([, { deployLabel }]) => deployLabel)
      .filter((label) => !leftAlone.includes(label));
    expect(others).toContain('device-plugin');
    expect(Object.keys(changes(labels)).map((key) => key.replace(DEPLOY, ''))).toEqual([
      'nvidia.com/gpu.present',
      ...new Set(others),
    ]);
  });

  test('a MIG layout is never set over one that is there', () => {
    const spec = { migManager: { config: { default: 'all-disabled' } } };
    expect(changes({ 'nvidia.com/mig.capable': 'true' }, [], spec)).toMatchObject({
      'nvidia.com/mig.config': 'all-disabled',
    });
    expect(
      changes(
        { 'nvidia.com/mig.capable': 'true', 'nvidia.com/mig.config': 'all-1g.5gb' },
        [],
        spec,
      ),
    ).not.toHaveProperty(['nvidia.com/mig.config']);
  });

  test('a node is switched off from the top down', () => {
    const removes = (pods) =>
      ['device-plugin', 'container-toolkit', 'driver'].map(
        (name) => `${DEPLOY}${name}` in changes({ [`${DEPLOY}operands`]: 'false' }, pods),
      );
    expect(removes(['driver', 'toolkit', 'gfd'])).toEqual([true, false, false]);
    expect(removes(['driver', 'toolkit'])).toEqual([true, true, false]);
    expect(removes(['driver'])).toEqual([true, true, true]);
  });

  test.each([
    [true, 'true'],
    [false, undefined],
  ])('with driver.enabled %s, the annotation for automatic upgrades is %s', (enabled, value) => {
    const subject = policy({ driver: { enabled, upgradePolicy: { autoUpgrade: true } } });
    const [change] = planOperands(subject, bareFacts([gpuNode('a')]), 0).nodeChanges;
    expect(change?.edit.annotations).toEqual({
      'nvidia.com/gpu-driver-upgrade-enabled': value,
    });
  });

  test('a namespace that OpenShift may share is not made privileged', () => {
    const version = object('config.openshift.io/v1', 'ClusterVersion', 'version');
    expect(
      namespaceLabels(new Field({ psa: { enabled: true } }), bareFacts([namespace(), version])),
    ).toEqual({});
  });
});

test.each([
  ['standDownReason', [policy(), operatorSet()], 'scale Deployment/gpu-operator to zero'],
  [
    'standDownReason',
    [policy({ toolkit: { args: ['-v'] } }), operatorSet()],
    'Leave it running, because the policy sets spec.toolkit.args',
  ],
  [
    'standDownReason',
    [policy({ ofLaterRelease: { enabled: true } }), operatorSet()],
    'Leave it running',
  ],
  [
    'standDownReason',
    [{ ...policy(), status: { namespace: 'elsewhere' } }, operatorSet()],
    'elsewhere',
  ],
  ['standDownReason', [{ ...policy(), status: { namespace: 'elsewhere' } }], 'namespace elsewhere'],
])('the active policy has a %s, case %#', (field, objects, words) => {
  expect(activePolicyOf(bareFacts(objects))[field]).toContain(words);
});
