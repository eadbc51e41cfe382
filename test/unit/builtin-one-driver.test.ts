// A DaemonSet creates a pod on each node that it selects. So only one may select a node at a time.
import { expect, test } from 'vitest';
import { isEvictedFrom } from '../../src/base/kubernetes/daemon-taints.ts';
import { FEATURE, UPGRADE_STATE } from '../support/builtin.ts';
import { A, fleetOf, NOW } from '../support/pool-fleet.ts';
import { inPools, POOLED_POLICY, poolNamed } from '../support/pools.ts';

const LABEL = 'gpugate.dev/driver-daemonset';
const KERNEL = `${FEATURE}kernel-version.full`;
const NODE = { ...inPools('a'), [KERNEL]: '6.8.0-1' };
const PRECOMPILED = poolNamed('a', '580.1.0', { usePrecompiled: true });
const isDriver = ({ metadata }) => metadata.name.includes('-driver-');
const withoutPools = (more = {}) => ({
  ...POOLED_POLICY,
  spec: {
    ...POOLED_POLICY.spec,
    driver: { ...POOLED_POLICY.spec.driver, useNvidiaDriverCRD: false, ...more },
  },
});
const newOs = (fleet) => fleet.label(0, { [`${FEATURE}system-os_release.VERSION_ID`]: '24.04' });
const newKernel = (fleet) => fleet.label(0, { [KERNEL]: '6.8.0-2' });

test.each([
  ['a new OS in a pool', A, POOLED_POLICY, newOs],
  ['a new OS without pools', A, withoutPools(), newOs],
  ['a new kernel', A, withoutPools({ usePrecompiled: true }), newKernel],
  ['a pool that is now precompiled', A, POOLED_POLICY, (fleet) => (fleet.pools = [PRECOMPILED])],
  ['a pool that is no longer so', PRECOMPILED, POOLED_POLICY, (fleet) => (fleet.pools = [A])],
])('after %s, the node changes its DaemonSet in its upgrade', (_, pool, policy, change) => {
  const fleet = fleetOf([NODE, NODE], [pool], policy);
  const before = fleet.selecting(0);
  const settled = () => (fleet.reconcile(), fleet.reconcile(), fleet.selecting(0));
  change(fleet);
  expect(settled()).toEqual(before);
  expect(fleet.plan()).toMatchObject({ deselected: [], released: [], removals: [] });
  expect(fleet.steps()).toEqual([['n0', { [UPGRADE_STATE]: 'wait-for-jobs-required' }]]);

  fleet.label(0, { [UPGRADE_STATE]: 'pod-restart-required' });
  fleet.nodes[0].metadata.annotations['gpugate.dev/upgrade-since'] = new Date(NOW).toISOString();
  expect(fleet.steps()).toEqual([['n0', { [LABEL]: '' }]]);
  fleet.label(0, { [LABEL]: '' });
  expect(settled()).toEqual([]);

  fleet.pods = fleet.pods.filter((pod) => !isDriver(pod) || pod.spec.nodeName !== 'n0');
  expect([settled().length, fleet.selecting(1)]).toEqual([1, before]);
  expect(fleet.selecting(0)).not.toEqual(before);
  expect(fleet.nodes[0].metadata.labels[LABEL]).toBeUndefined();
});

test('a node that is switched on again with another OS gets the driver of that OS', () => {
  const fleet = fleetOf([NODE, NODE], [A]);
  fleet.pods = fleet.pods.filter(({ spec }) => spec.nodeName !== 'n0');
  fleet.label(0, { 'nvidia.com/gpu.deploy.driver': undefined });
  newOs(fleet);
  fleet.reconcile();
  expect(fleet.selecting(0)).toEqual([expect.stringContaining('ubuntu24.04')]);
});

test('if a new type is taken back, the DaemonSets and the labels are as before', () => {
  const fleet = fleetOf([NODE], [A]);
  const templates = () => fleet.daemonSets.filter(isDriver).map(({ spec }) => spec.template);
  const before = templates();
  for (const pool of [PRECOMPILED, A, A, A]) {
    fleet.pools = [pool];
    fleet.reconcile();
    expect(fleet.selecting(0)).toHaveLength(1);
  }
  expect([templates(), fleet.steps()]).toEqual([before, []]);
});

test('a DaemonSet tolerates a NoExecute taint until its driver has been removed', () => {
  const tolerating = poolNamed('a', '580.1.0', { tolerations: [{ operator: 'Exists' }] });
  const fleet = fleetOf([NODE], [tolerating]);
  const evicts = () => isEvictedFrom(fleet.nodes[0], fleet.daemonSets.find(isDriver));
  fleet.nodes[0].spec = { taints: [{ key: 'dedicated', effect: 'NoExecute' }] };
  fleet.pools = [A];
  fleet.reconcile();
  expect([evicts(), fleet.plan().deselected, fleet.steps()]).toEqual([false, [], []]);
  expect(fleet.sandboxChanges()).toEqual(['remove the driver']);

  fleet.label(0, { [LABEL]: '' });
  fleet.pods = [];
  fleet.reconcile();
  fleet.reconcile();
  expect([evicts(), fleet.nodes[0].metadata.labels[LABEL]]).toEqual([true, undefined]);
});

test('a node that has lost its driver to a taint gets no new one while another node waits', () => {
  const tolerating = poolNamed('a', '580.1.0', { tolerations: [{ operator: 'Exists' }] });
  const fleet = fleetOf([NODE, NODE], [tolerating]);
  for (const node of fleet.nodes)
    node.spec = { taints: [{ key: 'dedicated', effect: 'NoExecute' }] };
  fleet.pools = [A];
  fleet.reconcile();
  const removeDriver = (index) => {
    fleet.label(index, { [LABEL]: '' });
    fleet.pods = fleet.pods.filter(({ spec }) => spec.nodeName !== `n${index}`);
    fleet.reconcile();
    fleet.reconcile();
  };
  removeDriver(0);
  expect([fleet.selecting(0).length, fleet.selecting(1).length]).toEqual([0, 1]);
  removeDriver(1);
  expect(fleet.nodes.map(({ metadata }) => metadata.labels[LABEL])).toEqual([undefined, undefined]);
});
