// Each case in which NVIDIA's operator v26.7.0 was measured to fail with NVIDIADrivers.
import { setTimeout } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { auditedWrites, isDryRun, startAudit } from '../../dev/cluster/audit.ts';
import { pathTo } from '../../dev/cluster/objects.ts';
import { DAEMON_SET_LABEL } from '../../src/model/api/names.ts';
import { builtInSteps, foundNode, UPGRADE_STATE } from '../support/builtin.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { DriverWatch } from '../support/driver-watch.ts';
import { healingSteps } from '../support/healing.ts';
import { expectReady } from '../support/kubelet.ts';
import { namespace } from '../support/objects.ts';
import {
  EVICTING,
  gpuJob,
  inPools,
  OWNER,
  POOLED_POLICY,
  poolNamed,
  poolSteps,
} from '../support/pools.ts';

const NODES = { 'gpu-1': ['a'], 'gpu-2': ['a'], 'gpu-3': ['b'], 'gpu-4': [] };
/** Longer than the nodes of a deleted NVIDIADriver wait for it. */
const AFTER_THE_WAIT_MS = 15_000;

describeCluster('NVIDIADrivers under the built-in controller', (cluster) => {
  const { kubelets, kubectl, nodeNamed, conditionOf } = builtInSteps(cluster);
  const { relabel, versions, drivers, driverUids, jobs, usePools, expectRendered } =
    poolSteps(cluster);
  const { reconciled } = healingSteps(cluster);
  const driverWatch = new DriverWatch();
  const [a, b] = [poolNamed('a', '580.1.0'), poolNamed('b', '580.2.0')];
  const editPool = (pool, spec) => cluster.client.merge(pathTo(pool), { spec });
  const expectVersions = (expected) =>
    eventually(async () => expect(await versions()).toEqual(expected), 90_000);
  const expectStatus = (pool, state, words = '') =>
    eventually(async () => {
      const { status } = await cluster.get(pool);
      expect([status.state, status.conditions[0].message]).toEqual([
        state,
        expect.stringContaining(words),
      ]);
    }, 60_000);
  const busyNodes = async () => (await jobs()).map(({ spec }) => spec.nodeName).sort();
  async function startJobs(...nodes) {
    await expectReady(cluster, POOLED_POLICY);
    await cluster.put(...nodes.map((name) => gpuJob(name, name)));
    for (const name of nodes) driverWatch.jobs.add(name);
  }
  async function withSlowControllerManager(change) {
    const pid = cluster.controllerManager?.pid ?? NaN;
    process.kill(pid, 'SIGSTOP');
    await change()
      .then(() => setTimeout(1400))
      .finally(() => process.kill(pid, 'SIGCONT'));
  }
  /** The steps of upgrades that the controller has written since an earlier count of its writes. */
  const stepsSince = (count) =>
    (auditedWrites(cluster).slice(count) as any[])
      .filter(
        ({ objectRef, responseStatus }) =>
          objectRef.resource === 'nodes' && responseStatus.code === 200,
      )
      .flatMap(({ objectRef, requestObject }) =>
        requestObject
          .filter(({ op, path }) => op === 'add' && path.endsWith('gpu-driver-upgrade-state'))
          .map(({ value }) => `${objectRef.name} ${value}`),
      );

  beforeAll(async () => {
    await startAudit(cluster);
    await cluster.put(
      namespace(),
      ...Object.entries(NODES).map(([name, pools]) => foundNode(name, '22.04', inPools(...pools))),
    );
    await cluster.release.install({
      serve: { replicas: 1 },
      controller: { operands: 'builtin', replaceIntervalSeconds: 1 },
    });
    await cluster.release.start();
    kubelets.start(cluster);
    driverWatch.start(cluster);
    await eventually(() => cluster.put(a, b, POOLED_POLICY));
  });
  afterEach(() => expect(driverWatch.faults).toEqual([]));
  afterAll(() => Promise.all([kubelets.stop(), driverWatch.stop()]));

  test('each node gets the driver of its pool with one patch, and a node in no pool is reported', async () => {
    await expectVersions({ 'gpu-1': '580.1.0', 'gpu-2': '580.1.0', 'gpu-3': '580.2.0' });
    await expectStatus(a, 'ready', '2 nodes');
    expect((await conditionOf('NodesAssigned')).message).toContain('selects 1 node (gpu-4)');
    const patches = auditedWrites(cluster).filter(
      ({ objectRef }) => objectRef?.resource === 'nodes',
    );
    expect(patches).toHaveLength(4);
  });

  test('a relabelled node is seen at once', async () => {
    await relabel('gpu-4', 'b');
    await eventually(async () => expect((await versions())['gpu-4']).toBe('580.2.0'));
  });

  test('an overlap is denied at admission', () =>
    expect(cluster.put(poolNamed('c', '580.3.0', { nodeSelector: inPools('a') }))).rejects.toThrow(
      'NVIDIADriver "a" also selects nodes gpu-1 and gpu-2',
    ));

  test('after an overlap by relabelling, the node keeps its driver and all else goes on', async () => {
    await relabel('gpu-1', 'a', 'b');
    for (const pool of [a, b]) await expectStatus(pool, 'notReady', 'each select 1 node (gpu-1)');
    await cluster.eventSaying('each select 1 node (gpu-1)');
    await editPool(a, { version: '580.1.1' });
    await expectVersions({
      'gpu-1': '580.1.0',
      'gpu-2': '580.1.1',
      'gpu-3': '580.2.0',
      'gpu-4': '580.2.0',
    });
    await relabel('gpu-1', 'a');
    await eventually(async () => expect((await versions())['gpu-1']).toBe('580.1.1'), 60_000);
  });

  test('a node that changes pool goes through the upgrade of its new pool', async () => {
    await startJobs('gpu-1', 'gpu-2', 'gpu-3');
    await editPool(b, { upgradePolicy: { autoUpgrade: false } });
    const [before, count] = [await driverUids(), auditedWrites(cluster).length];
    await relabel('gpu-2', 'b');
    await expectStatus(
      b,
      'notReady',
      'delete the driver pod of its old pool, as autoUpgrade is off',
    );
    expect(await driverUids()).toEqual(before);

    await editPool(b, { upgradePolicy: EVICTING });
    await expectStatus(b, 'ready', '3 nodes');
    expect(stepsSince(count)).toEqual(
      [
        'wait-for-jobs-required',
        'pod-deletion-required',
        'pod-restart-required',
        'validation-required',
        'upgrade-done',
      ].map((state) => `gpu-2 ${state}`),
    );
    expect([(await versions())['gpu-2'], await busyNodes()]).toEqual([
      '580.2.0',
      ['gpu-1', 'gpu-3'],
    ]);
  });

  test('without autoUpgrade, a node changes pool when an admin deletes its driver pod', async () => {
    await editPool(a, { upgradePolicy: { autoUpgrade: false } });
    await relabel('gpu-2', 'a');
    await expectStatus(a, 'notReady', 'an admin to drain the node');
    const { statusOf } = kubelets;
    // A real driver needs minutes to start.
    kubelets.statusOf = (pod) =>
      pod.spec.containers[0].image.includes('580.2.0') ? undefined : statusOf(pod);
    await cluster.remove((await drivers())['gpu-2']);
    await expectStatus(a, 'ready', '2 nodes');
    kubelets.statusOf = statusOf;
    await editPool(a, { upgradePolicy: EVICTING });
  });

  test.each(['Background', 'Foreground'])(
    'an NVIDIADriver that is deleted in the %s and created again replaces no pod',
    async (propagationPolicy) => {
      await cluster.put(poolNamed('default', '580.0.0'));
      const [before, { spec }] = [await driverUids(), await cluster.get(a)];
      await cluster.client.send({ method: 'DELETE', path: pathTo(a), body: { propagationPolicy } });
      await eventually(async () => expect(await cluster.get(a)).toBeUndefined(), 60_000);
      await reconciled('operands', 'rollout');
      await cluster.put({ ...a, spec });
      await expectStatus(a, 'ready', '2 nodes');
      expect([await driverUids(), await busyNodes()]).toEqual([before, ['gpu-1', 'gpu-3']]);
    },
  );

  test('after an NVIDIADriver is deleted for good, each driver stays while a job uses it', async () => {
    const before = await driverUids();
    await cluster.remove(poolNamed('default', ''), a);
    await setTimeout(AFTER_THE_WAIT_MS);
    await cluster.eventSaying('removed when no GPU job runs on node gpu-1');
    await eventually(async () =>
      expect(await driverUids()).toEqual({ ...before, 'gpu-2': undefined }),
    );
    driverWatch.jobs.delete('gpu-1');
    await cluster.remove(gpuJob('gpu-1', 'gpu-1'));
    await expectVersions({ 'gpu-3': '580.2.0', 'gpu-4': '580.2.0' });
    await expectRendered();
    await cluster.put(a);
    await expectStatus(a, 'ready', '2 nodes');
  });

  test('turning pools off moves one node at a time, and leaves nothing', async () => {
    await startJobs('gpu-1', 'gpu-2');
    const count = auditedWrites(cluster).length;
    await usePools(false);
    await expectVersions(Object.fromEntries(Object.keys(NODES).map((name) => [name, '570.1.1'])));
    await expectReady(cluster, POOLED_POLICY);
    const ends = stepsSince(count).filter((step) => /wait-for|done/.test(step));
    expect(ends).toEqual(
      Object.keys(NODES).flatMap((name) => [
        `${name} wait-for-jobs-required`,
        `${name} upgrade-done`,
      ]),
    );
    await expectRendered();
    await expectStatus(a, 'disabled');
    expect(await kubectl(`get nodes -l ${OWNER} -o name`)).toBe('');
  });

  test('turning pools on moves one node of each pool at a time, and leaves nothing', async () => {
    await startJobs('gpu-1', 'gpu-4');
    const count = auditedWrites(cluster).length;
    // If Kubernetes then saw the old DaemonSet change before the nodes' labels, it would stop the drivers.
    await withSlowControllerManager(async () => {
      await usePools(true);
      await eventually(async () =>
        expect((await nodeNamed('gpu-1')).metadata.labels).toHaveProperty([DAEMON_SET_LABEL]),
      );
    });
    await expectVersions({
      'gpu-1': '580.1.0',
      'gpu-2': '580.1.0',
      'gpu-3': '580.2.0',
      'gpu-4': '580.2.0',
    });
    await expectReady(cluster, POOLED_POLICY);
    const steps = stepsSince(count);
    expect(steps.indexOf('gpu-1 upgrade-done')).toBeLessThan(
      steps.indexOf('gpu-2 wait-for-jobs-required'),
    );
    expect((await nodeNamed('gpu-2')).metadata.labels[UPGRADE_STATE]).toBe('upgrade-done');
    await expectRendered();
  });

  test("it writes nothing at rest, and the chart's rights were enough", async () => {
    await reconciled('operands', 'rollout');
    const count = auditedWrites(cluster).length;
    await reconciled('operands', 'rollout');
    const writes = auditedWrites(cluster) as any[];
    expect(
      writes
        .slice(count)
        .filter((write) => !isDryRun(write) && !/leases|gpu-gate-status/.test(write.requestURI)),
    ).toEqual([]);
    expect(writes.filter(({ responseStatus }) => responseStatus.code === 403)).toEqual([]);
  });
});
