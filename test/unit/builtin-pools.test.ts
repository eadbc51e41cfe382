import { describe, expect, test } from 'vitest';
import { placesOn } from '../../src/base/kubernetes/selector.ts';
import { nodesWithoutOwner } from '../../src/core/builtin/rollout-plan.ts';
import { foundNode, UPGRADE_STATE } from '../support/builtin.ts';
import { A, B, fleetOf, NOW } from '../support/pool-fleet.ts';
import {
  inPools,
  nvidiaDriver,
  OWNER,
  POOLED_POLICY,
  poolNamed,
  versionOf,
} from '../support/pools.ts';
import { crashing } from '../support/statuses.ts';

const isDriver = ({ metadata }) => metadata.name.includes('-driver-');
const TO_B = { 'example.com/a': undefined, 'example.com/b': 'true' };
const BEGINS = { [UPGRADE_STATE]: 'wait-for-jobs-required' };
const LEAVES = { [OWNER]: '' };

describe('which pool a node is in', () => {
  test('the default takes the nodes that are left, and without a default they get no driver', () => {
    const labels = [inPools('a'), inPools('b'), {}];
    expect(fleetOf(labels).reconcile()).toEqual(['a', 'b', undefined]);
    const rest = nvidiaDriver('rest', { default: true });
    expect(fleetOf(labels, [A, rest]).reconcile()).toEqual(['a', 'rest', 'rest']);
    expect(fleetOf(labels, [nvidiaDriver('all')]).reconcile()).toEqual(['all', 'all', 'all']);
  });

  test('a node stays in its pool while GPU Feature Discovery has removed the label that selects it', () => {
    const product = (name) => ({ 'nvidia.com/gpu.product': name });
    const pools = [
      nvidiaDriver('volta', { nodeSelector: product('V100') }),
      poolNamed('default', '595.1.1'),
    ];
    const fleet = fleetOf([product('V100')], pools);
    fleet.label(0, product(undefined));
    expect([fleet.reconcile(), fleet.steps()]).toEqual([['volta'], []]);
    fleet.label(0, product('H100'));
    fleet.reconcile();
    expect(fleet.steps()).toEqual([['n0', BEGINS]]);
  });

  test('a node that two pools select keeps its driver, and the other nodes are upgraded', () => {
    const fleet = fleetOf([inPools('a'), inPools('a'), inPools('b')]);
    fleet.label(0, inPools('b'));
    fleet.pools = [poolNamed('a', '580.1.1'), B];
    expect(fleet.reconcile()).toEqual(['a', 'a', 'b']);
    expect(fleet.steps({ idleNodes: new Set(['n0']) })).toEqual([['n1', BEGINS]]);
    expect(fleet.statuses()).toEqual(Array(2).fill('notReady ConflictingNodeSelector'));
  });
});

describe('a node that changes pool', () => {
  test('keeps its label and its DaemonSet until the upgrade has evicted its jobs', () => {
    const fleet = fleetOf([inPools('a'), inPools('b')]);
    fleet.label(0, TO_B);
    expect(fleet.plan()).toMatchObject({ deselected: [], removals: [], vacatedPools: ['a'] });
    expect([fleet.reconcile(), fleet.steps()]).toEqual([['a', 'b'], [['n0', BEGINS]]]);

    fleet.label(0, { [UPGRADE_STATE]: 'pod-restart-required' });
    fleet.nodes[0].metadata.annotations = {
      'gpugate.dev/upgrade-since': new Date(NOW).toISOString(),
    };
    expect(fleet.steps()).toEqual([['n0', LEAVES]]);
    fleet.label(0, LEAVES);
    expect(fleet.reconcile()).toEqual(['', 'b']);
    fleet.pods = fleet.pods.filter((pod) => versionOf(pod) !== '580.1.0');
    expect(fleet.reconcile()).toEqual(['b', 'b']);
    expect(fleet.daemonSets.filter(isDriver)).toHaveLength(1);
  });

  test('keeps its driver if the new pool cannot be rendered, and the other pools go on', () => {
    const fleet = fleetOf([inPools('a'), inPools('a')]);
    fleet.pools = [
      poolNamed('a', '580.1.1'),
      poolNamed('b', '580.2.0', { repoConfig: { name: 'lost' } }),
    ];
    fleet.label(0, TO_B);
    expect(fleet.reconcile()).toEqual(['a', 'a']);
    expect(fleet.steps({ idleNodes: new Set(['n0']) })).toEqual([['n1', BEGINS]]);
    expect(fleet.statuses()).toEqual(['notReady DriverNotReady', 'notReady ReconcileFailed']);
    expect(fleet.plan().operands.at(-1)?.problem).toMatch(/^spec\.repoConfig\.name: /);
  });

  test('leaves a broken driver without an upgrade, once it has no jobs', () => {
    const fleet = fleetOf(
      [inPools('a')],
      [A, poolNamed('b', '580.2.0', { upgradePolicy: { autoUpgrade: false } })],
    );
    fleet.label(0, TO_B);
    fleet.reconcile();
    const idle = { idleNodes: new Set(['n0']) };
    expect(fleet.steps(idle)).toEqual([]);
    for (const pod of fleet.pods) pod.status = crashing(pod);
    expect([fleet.steps(), fleet.steps(idle)]).toEqual([[], [['n0', LEAVES]]]);
  });
});

test('each pool upgrades under its own policy, and by default without one', () => {
  const fleet = fleetOf(
    ['a', 'a', 'b', 'b', 'c'].map((name) => inPools(name)),
    [A, B, poolNamed('c', '580.3.0')],
  );
  fleet.pools = [
    poolNamed('a', '590.1.1', { upgradePolicy: undefined }),
    poolNamed('b', '590.1.1', {
      upgradePolicy: { maxParallelUpgrades: 0, maxUnavailable: '100%' },
    }),
    poolNamed('c', '590.1.1', { upgradePolicy: { autoUpgrade: false } }),
  ];
  fleet.reconcile();
  expect(fleet.steps().map(([name]) => name)).toEqual(['n0', 'n2', 'n3']);
});

test('the nodes of a deleted NVIDIADriver wait for it, and nothing changes if it returns', () => {
  const fallback = poolNamed('default', '595.1.1');
  const fleet = fleetOf([inPools('a')], [A, fallback]);
  fleet.pools = [fallback];
  fleet.reconcile();
  const awaitingOwner = new Set(nodesWithoutOwner(fleet.policy, fleet.facts()));
  expect([fleet.steps({ awaitingOwner }), fleet.steps()]).toEqual([[], [['n0', BEGINS]]]);
  fleet.pools = [{ ...A, metadata: { ...A.metadata, uid: 'another' } }, fallback];
  expect([fleet.reconcile(), fleet.steps()]).toEqual([['a'], []]);
  expect(fleet.statuses()).toEqual(['ready Reconciled', 'ready Reconciled']);
});

test("after pools are turned off, the policy's DaemonSet selects no node that is still in a pool", () => {
  const fleet = fleetOf([inPools('a'), inPools('b'), {}]);
  const { spec } = POOLED_POLICY;
  fleet.policy = {
    ...POOLED_POLICY,
    spec: { ...spec, driver: { ...spec.driver, useNvidiaDriverCRD: false } },
  };
  expect(fleet.reconcile()).toEqual(['a', 'b', undefined]);
  const { template } = fleet.daemonSets.find(
    ({ metadata }) => metadata.name === 'nvidia-driver-daemonset',
  ).spec;
  expect(fleet.nodes.map(({ metadata }) => placesOn(template.spec, metadata.labels))).toEqual([
    false,
    false,
    true,
  ]);
  expect(fleet.steps()).toEqual([['n0', BEGINS]]);
  expect(fleet.statuses()).toEqual(['disabled Disabled', 'disabled Disabled']);
});

test("a driver that no longer tolerates its node's taint goes when idle, whatever other pools tolerate", () => {
  const tolerating = poolNamed('b', '580.2.0', { tolerations: [{ operator: 'Exists' }] });
  const fleet = fleetOf([inPools('a'), inPools('b')], [A, tolerating]);
  const pod = fleet.pods.find((each) => versionOf(each) === '580.1.0');
  pod.metadata.ownerReferences = undefined;
  pod.metadata.labels['gpugate.dev/deselected'] = 'true';
  expect(fleet.sandboxChanges()).toEqual([]);
  fleet.nodes[0].spec = { taints: [{ key: 'dedicated', effect: 'NoExecute' }] };
  expect(fleet.sandboxChanges()).toEqual(['remove the driver']);
});

test('a large fleet is labelled in several plans, with one edit for each node', () => {
  const fleet = fleetOf([]);
  fleet.nodes = Array.from({ length: 450 }, (_, index) =>
    foundNode(`n${1000 + index}`, '22.04', inPools('a')),
  );
  const labelled = () => fleet.reconcile().filter(Boolean).length;
  expect([labelled(), labelled()]).toEqual([400, 450]);
});
