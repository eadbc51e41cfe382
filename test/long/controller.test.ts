import { setTimeout } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { rowsFor } from '../../bench/parts/controller.ts';
import { auditedWrites, isDryRun, startAudit } from '../../dev/cluster/audit.ts';
import { NVIDIA_CRDS } from '../../dev/cluster/objects.ts';
import { waitFor } from '../../dev/cluster/programs.ts';
import { targetNodeName } from '../../src/model/nvidia/node.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { daemonSet, healingSteps } from '../support/healing.ts';
import {
  FAILING_CLOSED,
  figures,
  launchReady,
  PodLoad,
  running,
  secondsSince,
  untilAdmitting,
} from '../support/load.ts';
import { NAMESPACE, namespace, node, override, policy, WITH_PROXY } from '../support/objects.ts';
import { newAuthority } from '../support/offline.ts';
import { crashing } from '../support/statuses.ts';

const PLUGIN = 'nvidia-device-plugin-daemonset';
const NODES = Array.from({ length: 12 }, (_, index) => `gpu-${index + 1}`);
const LEASE = `/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases/gpu-gate-controller`;

describeCluster('the controller', (cluster) => {
  const { release } = cluster;
  const { podOf, setStatus, status } = healingSteps(cluster);
  // Each eviction is first tried as a dry run, which removes nothing.
  const evictions = () =>
    auditedWrites(cluster).filter(
      (write) => write.objectRef.subresource === 'eviction' && !isDryRun(write),
    );
  const leader = () =>
    running(release, 'controller').find(({ program }) =>
      /became the leader(?!.*no longer the leader)/s.test(program.output),
    );

  beforeAll(async () => {
    await startAudit(cluster);
    await cluster.put(
      ...NVIDIA_CRDS,
      namespace(),
      policy(),
      ...NODES.map((name) => node('ubuntu', { name })),
    );
    await cluster.put(daemonSet(PLUGIN, 'plugin'));
    for (const name of NODES) await podOf(PLUGIN, name);
    await release.install({
      ...FAILING_CLOSED,
      settings: { ...WITH_PROXY, trustedCA: { sources: [{ pem: (await newAuthority()).ca }] } },
      controller: { replicas: 2, replaceIntervalSeconds: 2 },
    });
    await release.start();
    await untilAdmitting(cluster);
    await eventually(() =>
      cluster.put(override('variables', { env: [{ name: 'A', value: 'b' }] })),
    );
    await eventually(async () => expect((await status()).canary).toBe('ok'), 30_000);
  });

  test('its leader is killed three times as it evicts: another takes over, and no pod is replaced twice', async () => {
    const stale = await cluster.pods(PLUGIN);
    const failed = new Set<string>();
    // The replacements fail too, so nothing but their stamp and the record keeps them in place.
    async function failEveryPod() {
      for (const pod of await cluster.pods(PLUGIN)) {
        if (!failed.has(pod.metadata.uid)) await setStatus(pod, crashing(pod));
        failed.add(pod.metadata.uid);
      }
    }
    const untilEvicted = (count) =>
      waitFor(
        `${count} evictions`,
        () => failEveryPod().then(() => evictions().length >= count),
        120_000,
      );

    const load = new PodLoad(cluster);
    const takeovers: number[] = [];
    await load.during(async () => {
      for (const count of [2, 5, 8]) {
        await untilEvicted(count);
        const { holderIdentity } = (await cluster.get(LEASE)).spec;
        const killedAt = Date.now();
        await leader()?.program.stop();
        await waitFor(
          'another leader',
          async () => (await cluster.get(LEASE)).spec.holderIdentity !== holderIdentity,
        );
        takeovers.push(secondsSince(killedAt));
        await launchReady(release, 'controller');
      }
      await untilEvicted(NODES.length);
      for (const pod of stale) await podOf(PLUGIN, targetNodeName(pod), pod);
      await failEveryPod();
      // Longer than the pause between two evictions on one node.
      await setTimeout(30_000);
    });
    const evicted = evictions().map(({ objectRef }) => objectRef.name);
    figures('leader killed', load, { takeovers, stale: stale.length, evictions: evicted.length });
    expect(Math.max(...takeovers)).toBeLessThan(20);
    expect(evicted.sort()).toEqual(stale.map(({ metadata }) => metadata.name).sort());
    expect(load.failures).toEqual([]);
  });

  test('while nothing changes for five minutes, it writes nothing but the Lease and the canary', async () => {
    await setTimeout(15_000);
    const before = auditedWrites(cluster).length;
    // Dry runs, since a stored pod is a change: an override's status counts it.
    const load = new PodLoad(cluster, { isDryRun: true });
    await load.during(() => setTimeout(5 * 60 * 1000));
    const counts: Record<string, number> = {};
    for (const write of auditedWrites(cluster).slice(before)) {
      const { verb, objectRef, requestObject } = write;
      const isCanary =
        isDryRun(write) && requestObject?.metadata?.generateName === 'gpu-gate-canary-';
      const kind = isCanary ? 'canary' : `${verb} ${objectRef.resource} ${objectRef.name}`;
      counts[kind] = (counts[kind] ?? 0) + 1;
    }
    figures('five quiet minutes', load, counts);
    expect(Object.keys(counts).sort()).toEqual(['canary', 'update leases gpu-gate-controller']);
    expect(load.failures).toEqual([]);
  });
});

test('5,000 nodes in 20 pools get one patch each, take under 200 MiB, and cause no writes at rest', async () => {
  const rows = await rowsFor({ nodes: 5000, pools: 20 });
  expect(rows.filter(({ target }) => !target?.isMet)).toEqual([]);
}, 1_200_000);
