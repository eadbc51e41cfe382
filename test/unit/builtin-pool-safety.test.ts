// Changes of pools that come together with another change, or that an admin takes back.
import { describe, expect, test } from 'vitest';
import { nodesWithoutOwner } from '../../src/core/builtin/rollout-plan.ts';
import { FEATURE, UPGRADE_STATE } from '../support/builtin.ts';
import { A, B, fleetOf } from '../support/pool-fleet.ts';
import { inPools, nvidiaDriver, OWNER, POOLED_POLICY, poolNamed } from '../support/pools.ts';
import { revision } from '../support/revisions.ts';
import { ON, WORKLOAD } from '../support/sandboxes.ts';
import { crashing } from '../support/statuses.ts';

const withSpec = (more) => ({ ...POOLED_POLICY, spec: { ...POOLED_POLICY.spec, ...more } });
const withDriver = (more) => withSpec({ driver: { ...POOLED_POLICY.spec.driver, ...more } });
const SANDBOXED = withSpec({ sandboxWorkloads: ON, vfioManager: ON });
const hostManager = (spec) => nvidiaDriver('host', { driverType: 'vgpu-host-manager', ...spec });
const isDriver = ({ metadata }) => metadata.name.includes('-driver-');
const nodesOf = (pods) => pods.map(({ spec }) => spec.nodeName);

/** A vGPU node gets its labels from `planSandboxes`, which the fleet does not run. */
const VGPU_NODE = { [WORKLOAD]: 'vm-vgpu', 'nvidia.com/gpu.deploy.vgpu-manager': 'true' };

describe('a driver that has outlived its DaemonSet', () => {
  const kernel = (version) => ({ [`${FEATURE}kernel-version.full`]: version });
  function leaveDrivers(fleet, policy) {
    const before = fleet.policy;
    fleet.policy = policy;
    fleet.reconcile();
    for (const pod of fleet.pods.filter(isDriver)) delete pod.metadata.ownerReferences;
    fleet.policy = before;
  }

  test.each([{ useNvidiaDriverCRD: true }, { enabled: false }])(
    'is not adopted by the DaemonSet for another kernel when %j is taken back',
    (change) => {
      const precompiled = { useNvidiaDriverCRD: false, usePrecompiled: true, version: '580' };
      const fleet = fleetOf([kernel('6.8.0-1'), kernel('6.8.0-2')], [], withDriver(precompiled));
      leaveDrivers(fleet, withDriver({ ...precompiled, ...change }));
      for (const [index, { edit }] of fleet.plan().ownerLabels.entries())
        fleet.label(index, edit.labels);
      expect(nodesOf(fleet.plan().released)).toEqual(['n0', 'n1']);
      for (const pod of fleet.pods.filter(isDriver))
        pod.metadata.labels = { ...pod.metadata.labels, app: 'nvidia-driver-daemonset-outgoing' };
      expect(fleet.plan().released).toEqual([]);
    },
  );

  test('is adopted by a DaemonSet that selects and tolerates its node', () => {
    const fleet = fleetOf([{}, {}], [], withDriver({ useNvidiaDriverCRD: false }));
    leaveDrivers(fleet, POOLED_POLICY);
    expect(fleet.plan().released).toEqual([]);
    fleet.nodes[1].spec = { taints: [{ key: 'example.com/team', effect: 'NoExecute' }] };
    expect(nodesOf(fleet.plan().released)).toEqual(['n1']);
  });
});

const HOST_A = hostManager({ nodeSelector: inPools('a') });
test.each([
  ['driver', A, inPools('a'), []],
  ['vGPU manager', hostManager({ default: true }), VGPU_NODE, []],
  ['driver that two pools select', A, inPools('a', 'b'), [B]],
  ['vGPU manager that two pools select', HOST_A, { ...VGPU_NODE, ...inPools('a', 'b') }, [B]],
])(
  'from an operator without owner labels, a %s stays in its DaemonSet',
  (_, pool, labels, others) => {
    const fleet = fleetOf([labels], [pool], SANDBOXED);
    fleet.pools = [pool, ...others];
    const { metadata, spec } = fleet.daemonSets.find(isDriver);
    Reflect.deleteProperty(spec.template.spec.nodeSelector, OWNER);
    delete metadata.labels['gpugate.dev/operand'];
    metadata.uid = 'set';
    metadata.ownerReferences = [
      { kind: 'NVIDIADriver', name: pool.metadata.name, controller: true },
    ];
    fleet.others = [revision(1, { metadata })];
    fleet.label(0, { [OWNER]: undefined });
    const untouched = { deselected: [], keptManagers: [] };
    const edit = { labels: { [OWNER]: pool.metadata.name } };
    expect(fleet.plan()).toMatchObject({ ...untouched, ownerLabels: [{ edit }] });
    fleet.label(0, edit.labels);
    expect(fleet.plan()).toMatchObject({ ...untouched, ownerLabels: [] });
  },
);

test('a node stays in its pool while Node Feature Discovery has removed the label of a custom rule', () => {
  const fleet = fleetOf([inPools('a')], [A, poolNamed('default', '595.1.1')]);
  const discovered = Object.keys(fleet.nodes[0].metadata.labels).filter(
    (key) => key.startsWith(FEATURE) || key in inPools('a'),
  );
  fleet.label(0, Object.fromEntries(discovered.map((key) => [key, undefined])));
  const idleNodes = new Set(['n0']);
  expect([fleet.reconcile(), fleet.steps({ idleNodes })]).toEqual([['a'], []]);
  fleet.pools = [A];
  expect([fleet.reconcile(), fleet.steps({ idleNodes })]).toEqual([['a'], []]);
});

test('a node keeps its workload while Node Feature Discovery has removed the workload label', () => {
  const sandboxWorkloads = { enabled: true, defaultWorkload: 'vm-passthrough' };
  const labels = [{ [WORKLOAD]: 'container' }, VGPU_NODE];
  const fleet = fleetOf(labels, [], withSpec({ sandboxWorkloads, vfioManager: ON }));
  for (const [index, { metadata }] of fleet.nodes.entries()) {
    const discovered = Object.keys(metadata.labels).filter((key) => key.startsWith(FEATURE));
    fleet.label(
      index,
      Object.fromEntries([...discovered, WORKLOAD].map((key) => [key, undefined])),
    );
  }
  expect(fleet.sandboxChanges()).toEqual([]);
  expect(fleet.plan().nodeChanges.map(({ edit }) => edit)).toEqual([{}, {}]);
  fleet.label(0, { [`${FEATURE}pci-10de.present`]: 'true' });
  expect(fleet.sandboxChanges()).toEqual(['prepare the node for the workload vm-passthrough']);
});

test.each([
  ['is in no pool', (fleet) => fleet.label(0, { 'example.com/a': undefined })],
  ['is switched off', (fleet) => fleet.label(0, { 'nvidia.com/gpu.deploy.operands': 'false' })],
])('an idle node that %s loses its driver only under a cordon', (_, change) => {
  const fleet = fleetOf([inPools('a')]);
  fleet.pods = fleet.pods.filter(isDriver);
  change(fleet);
  expect(fleet.plan().deselected).toEqual([]);
  expect([fleet.reconcile(), fleet.steps({ idleNodes: new Set(['n0']) })]).toEqual([['a'], []]);
  expect(fleet.sandboxChanges()).toEqual(['remove the driver']);
});

test.each([
  ['another pool', POOLED_POLICY],
  ['the ClusterPolicy', withDriver({ useNvidiaDriverCRD: false })],
])('a node that waits for an invalid pool gets the driver of %s again', (_, policy) => {
  const fleet = fleetOf([inPools('a')], [A], policy);
  const { name } = fleet.daemonSets.find(isDriver).metadata;
  fleet.policy = POOLED_POLICY;
  fleet.pools = [A, poolNamed('b', '580.2.0', { repoConfig: { name: 'lost' } })];
  fleet.label(0, { 'example.com/a': undefined, ...inPools('b') });
  fleet.reconcile();
  fleet.pods = fleet.pods.filter((pod) => !isDriver(pod));
  fleet.reconcile();
  fleet.reconcile();
  expect(fleet.selecting(0)).toEqual([name]);

  fleet.pools = [A, B];
  for (let pass = 0; pass < 3; pass++) fleet.reconcile();
  expect([fleet.reconcile(), fleet.selecting(0).length]).toEqual([['b'], 1]);
  expect(fleet.selecting(0)).not.toEqual([name]);
});

test.each(['vm-passthrough', 'vm-vgpu'])(
  'if the workload %s also takes a node out of its pool, the driver goes only under the cordon',
  (workload) => {
    const selecting = (value) => ({ nodeSelector: { [WORKLOAD]: value } });
    const pools = [nvidiaDriver('a', selecting('container')), hostManager(selecting('vm-vgpu'))];
    const fleet = fleetOf([{ [WORKLOAD]: 'container' }], pools, SANDBOXED);
    fleet.label(0, { [WORKLOAD]: workload });
    expect([fleet.reconcile(), fleet.steps({ idleNodes: new Set(['n0']) })]).toEqual([['a'], []]);
    expect(fleet.sandboxChanges()).toEqual([`prepare the node for the workload ${workload}`]);
  },
);

describe('while a deleted NVIDIADriver may still be created again', () => {
  const awaiting = (fleet) => new Set(nodesWithoutOwner(fleet.policy, fleet.facts()));

  test('its vGPU manager stays', () => {
    const fleet = fleetOf([VGPU_NODE], [hostManager({ default: true })], SANDBOXED);
    fleet.pools = [];
    fleet.reconcile();
    expect(fleet.sandboxChanges(awaiting(fleet))).toEqual([]);
    expect(fleet.sandboxChanges()).toEqual(['remove the vgpu-manager']);
  });

  test.each([
    ['upgrade-failed', []],
    ['pod-restart-required', []],
    ['pod-restart-required', [poolNamed('default', '595.1.1')]],
  ])('a node at %s stays at that step', (state, others) => {
    const fleet = fleetOf([inPools('a')], [A, ...others]);
    fleet.label(0, { [UPGRADE_STATE]: state });
    for (const pod of fleet.pods) pod.status = crashing(pod);
    fleet.pools = others;
    fleet.reconcile();
    expect(fleet.steps({ awaitingOwner: awaiting(fleet) })).toEqual([]);
    expect(fleet.steps()).toHaveLength(1);
  });
});

test('a name that is too long for a label is not written to a node', () => {
  const fleet = fleetOf([{}, inPools('b')], [nvidiaDriver('x'.repeat(64), { default: true }), B]);
  expect(fleet.reconcile()).toEqual([undefined, 'b']);
  expect(fleet.statuses()).toEqual(['notReady ReconcileFailed', 'ready Reconciled']);
});
