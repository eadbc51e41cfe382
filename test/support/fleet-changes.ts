// Generated changes to a fleet, made on a real control plane while the built-in controller works.
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect } from 'vitest';
import { pathTo } from '../../dev/cluster/objects.ts';
import { ignoring } from '../../src/io/client/client.ts';
import { identifyOperand } from '../../src/model/nvidia/operand.ts';
import { foundNode } from './builtin.ts';
import { eventually, type TestCluster } from './cluster.ts';
import { DriverWatch } from './driver-watch.ts';
import { expectReady, Kubelets } from './kubelet.ts';
import { namespace, namespaced } from './objects.ts';
import { platformChanges } from './platform-changes.ts';
import { gpuJob, inPools, OWNER, POOLED_POLICY, poolNamed, poolSteps } from './pools.ts';
import { sandboxChanges, SECTIONS, VGPU_POOL, WORKLOADS } from './sandbox-changes.ts';

const POOLS = ['default', 'a', 'b'];
const UPGRADE_STEPS = ['pod-deletion-required', 'pod-restart-required', 'validation-required'];
/** While this ConfigMap is missing, its pool is invalid. */
const repositoriesOf = (pool) =>
  namespaced('ConfigMap', `${pool}-repositories`, { data: { 'a.list': '' } });
const specOf = (name, version) =>
  poolNamed(name, version, { repoConfig: { name: repositoriesOf(name).metadata.name } }).spec;

/** To try other seeds, set a variable such as `FLEET_SEEDS=31,32`. */
export const seedsOr = (usual: number[]): number[] =>
  process.env.FLEET_SEEDS?.split(',').map(Number) ?? usual;

/** What the test has asked for. The expected end state is worked out from this alone. */
interface Wanted {
  usesPools: boolean;
  isPolicyPrecompiled?: boolean;
  /** The spec of each NVIDIADriver that exists. */
  pools: Map<string, any>;
  /** The pools whose labels each node has. */
  nodes: Map<string, string[]>;
  workloadOf?: (node: string) => string;
}

function poolOf({ usesPools, pools, nodes }: Wanted, node: string): string | undefined {
  const selecting = [...(nodes.get(node) ?? []), 'default'].filter((name) => pools.has(name));
  return usesPools ? selecting[0] : undefined;
}

function versionOn(wanted: Wanted, node: string): string | undefined {
  const pool = poolOf(wanted, node);
  const served = pool === VGPU_POOL ? 'vm-vgpu' : 'container';
  if ((wanted.workloadOf?.(node) ?? 'container') !== served) return undefined;
  return wanted.usesPools
    ? wanted.pools.get(pool ?? '')?.version
    : POOLED_POLICY.spec.driver.version;
}

const isPrecompiled = (wanted: Wanted, node: string): boolean | undefined =>
  wanted.usesPools
    ? wanted.pools.get(poolOf(wanted, node) ?? '')?.usePrecompiled
    : wanted.isPolicyPrecompiled;

export function generatedFleet(
  cluster: TestCluster,
  nodeCount: number,
  { hasSandboxes = false } = {},
) {
  const steps = poolSteps(cluster);
  const [kubelets, driverWatch] = [new Kubelets(), new DriverWatch()];
  const names = Array.from({ length: nodeCount }, (_, index) => `gpu-${index}`);
  const wanted: Wanted = {
    usesPools: true,
    pools: new Map(POOLS.map((name, index) => [name, specOf(name, `580.${index}.0`)])),
    nodes: new Map(names.map((name, index) => [name, [['a'], ['b'], []][index % 3] ?? []])),
  };
  const platforms = platformChanges(cluster, names);
  const sandboxes = hasSandboxes ? sandboxChanges(cluster, driverWatch, relabel) : undefined;
  if (sandboxes) {
    const { spec } = poolNamed(VGPU_POOL, '580.3.0', { driverType: 'vgpu-host-manager' });
    wanted.pools.set(VGPU_POOL, spec);
    wanted.workloadOf = sandboxes.workloadOf;
  }
  let serial = 0;

  /** Returns false if the webhook denies the NVIDIADriver, because of an overlap or a missing ConfigMap. */
  const store = (name, spec) =>
    cluster.put({ ...poolNamed(name, ''), spec }).then(
      () => Boolean(wanted.pools.set(name, spec)),
      (error: unknown) => (expect(String(error)).toMatch(/also selects|-repositories/), false),
    );
  const edit = (name, change) => {
    const spec = wanted.pools.get(name) ?? specOf(name, '580.9.0');
    return store(name, { ...spec, ...change(spec) });
  };
  async function remove(name) {
    const spec = wanted.pools.get(name);
    if (wanted.pools.delete(name)) await cluster.remove(poolNamed(name, ''));
    return spec;
  }
  async function relabel(node, pools) {
    wanted.nodes.set(node, pools);
    await steps.relabel(node, ...pools);
  }
  const upgrading = (autoUpgrade) => (spec) => ({
    upgradePolicy: { ...spec.upgradePolicy, autoUpgrade },
  });

  /** Each change gets a node, a pool and a set of pools, and uses what it needs. */
  const CHANGES: Record<string, (drawn: any) => Promise<unknown>> = {
    relabel: ({ node, labels }) => relabel(node, labels),
    move: ({ node }) => relabel(node, wanted.nodes.get(node)?.includes('a') ? ['b'] : ['a']),
    newVersion: ({ pool }) => edit(pool, () => ({ version: `580.10.${++serial}` })),
    newPodLabel: ({ pool }) => edit(pool, () => ({ labels: { serial: String(++serial) } })),
    autoUpgrade: ({ pool }) =>
      edit(pool, (spec) => upgrading(!spec.upgradePolicy.autoUpgrade)(spec)),
    deletePool: ({ pool }) => remove(pool),
    createAgain: async ({ pool }) => {
      const spec = await remove(pool);
      await store(pool, spec ?? specOf(pool, '580.9.0'));
    },
    newType: async ({ pool }) => {
      const spec = (await remove(pool)) ?? specOf(pool, '580.9.0');
      await store(pool, { ...spec, usePrecompiled: !spec.usePrecompiled });
    },
    newPolicyType: () => {
      const usePrecompiled = (wanted.isPolicyPrecompiled = !wanted.isPolicyPrecompiled);
      return cluster.client.merge(pathTo(POOLED_POLICY), { spec: { driver: { usePrecompiled } } });
    },
    switchValidity: async ({ pool }) =>
      (await cluster.get(repositoriesOf(pool)))
        ? cluster.remove(repositoriesOf(pool))
        : cluster.put(repositoriesOf(pool)),
    ...platforms.changes,
    switchPools: () => steps.usePools((wanted.usesPools = !wanted.usesPools)),
    ...(sandboxes && {
      ...sandboxes.changes,
      newVgpuManager: () => edit(VGPU_POOL, () => ({ version: `580.10.${++serial}` })),
    }),
  };

  /** A scheduler puts a job only on a node that is in service. It is protected once it runs there. */
  async function startJobs() {
    const inService = async (name) => {
      const { metadata, spec } = await cluster.get(`/api/v1/nodes/${name}`);
      const pod = (await steps.drivers())[name];
      const isSettled = versionOn(wanted, name) && metadata.labels[OWNER] === poolOf(wanted, name);
      const isServing = pod?.status.phase === 'Running' && !pod.metadata.deletionTimestamp;
      const isForJobs = pod && identifyOperand(pod) === 'driver';
      if (platforms.switchedOff.has(name)) return false;
      return isSettled && isServing && isForJobs && !spec.unschedulable && pod.metadata.uid;
    };
    const busy = (await steps.jobs()).map(({ spec }) => spec.nodeName);
    for (const name of names.filter((each) => !busy.includes(each))) {
      await sandboxes?.startMachine(name);
      const driver = await inService(name);
      if (!driver) continue;
      const job = gpuJob(`job-${++serial}`, name);
      await cluster.put(job).catch(ignoring(404));
      if ((await inService(name)) === driver) driverWatch.jobs.add(job.metadata.name);
      else await cluster.remove(job).catch(ignoring(404));
    }
  }

  /** Takes away each reason for which the controller rightly waits for an admin. */
  async function letFinish() {
    await sandboxes?.endMachines();
    await platforms.restore();
    await cluster.put(...POOLS.map(repositoriesOf));
    for (const [node, pools] of wanted.nodes) if (pools.length > 1) await relabel(node, ['a']);
    for (const name of wanted.pools.keys())
      await eventually(async () => expect(await edit(name, upgrading(true))).toBe(true));
    for (const { metadata, spec } of await steps.jobs()) {
      // A precompiled driver restarts only on a node without jobs.
      if (!sandboxes && versionOn(wanted, spec.nodeName) && !isPrecompiled(wanted, spec.nodeName))
        continue;
      driverWatch.jobs.delete(metadata.name);
      await cluster.remove(gpuJob(metadata.name, spec.nodeName)).catch(ignoring(404));
    }
  }

  async function expectEndState() {
    await eventually(async () => {
      const drivers = await steps.drivers();
      for (const name of names) {
        const { metadata, spec } = await cluster.get(`/api/v1/nodes/${name}`);
        const tag = drivers[name]?.spec.containers[0].image.split(':').at(-1);
        const version = versionOn(wanted, name);
        expect([name, tag, metadata.labels[OWNER], spec.unschedulable]).toEqual([
          name,
          version && version + platforms.tagEnd(name, isPrecompiled(wanted, name)),
          poolOf(wanted, name),
          undefined,
        ]);
        expect(metadata.labels).not.toHaveProperty(['gpugate.dev/driver-daemonset']);
        await sandboxes?.expectManagers(
          name,
          wanted.usesPools ? poolOf(wanted, name) === VGPU_POOL : undefined,
        );
      }
      for (const name of wanted.pools.keys())
        expect((await cluster.get(pathTo(poolNamed(name, '')))).status?.state).toBe(
          wanted.usesPools ? 'ready' : 'disabled',
        );
    }, 180_000);
    await expectReady(cluster, POOLED_POLICY);
    await steps.expectRendered();
  }

  beforeAll(async () => {
    await cluster.put(
      namespace(),
      ...POOLS.map(repositoriesOf),
      ...[...wanted.nodes].map(([name, pools]) =>
        foundNode(name, '', { ...platforms.features.get(name), ...inPools(...pools) }),
      ),
    );
    await cluster.release.install({
      serve: { replicas: 1 },
      controller: { operands: 'builtin', replaceIntervalSeconds: 1 },
    });
    await cluster.release.start();
    kubelets.start(cluster);
    driverWatch.start(cluster);
    for (const [name, spec] of wanted.pools) await eventually(() => store(name, spec));
    for (const [index, name] of names.entries()) await sandboxes?.label(name, WORKLOADS[index % 3]);
    const spec = { ...POOLED_POLICY.spec, ...sandboxes?.spec };
    await eventually(() => cluster.put({ ...POOLED_POLICY, spec }));
    await expectReady(cluster, POOLED_POLICY);
  });
  afterAll(() => Promise.all([kubelets.stop(), driverWatch.stop()]));

  const change = fc.record({
    kind: fc.constantFrom(...Object.keys(CHANGES)),
    node: fc.constantFrom(...names),
    pool: fc.constantFrom(...POOLS),
    labels: fc.subarray(['a', 'b']),
    ...(sandboxes && {
      workload: fc.constantFrom(...WORKLOADS),
      section: fc.constantFrom(...SECTIONS),
    }),
  });
  const round = fc.record({
    // These changes are made together, before the controller can finish any of them.
    changes: fc.array(change, { minLength: 1, maxLength: 3 }),
    // The round begins when a node is at this step of an upgrade, if one gets there soon.
    during: fc.option(fc.constantFrom(...UPGRADE_STEPS), { freq: 2 }),
    pauseMs: fc.constantFrom(0, 300, 900, 2000, 4000),
    // Without repairs, most pools would soon be invalid, and the controller would have no work.
    repairs: fc.boolean(),
    // The controller is killed this long after the changes, often between two of its writes.
    killAfterMs: fc.oneof({ arbitrary: fc.constant(null), weight: 4 }, fc.nat(1500)),
  });

  async function play({ changes, during, repairs, pauseMs, killAfterMs }) {
    await startJobs();
    if (repairs)
      await Promise.all([platforms.endOutages(), cluster.put(...POOLS.map(repositoriesOf))]);
    const until = Date.now() + 2000;
    while (during && !driverWatch.hasNodeAt(during) && Date.now() < until) await setTimeout(20);
    for (const drawn of changes) await CHANGES[drawn.kind]?.(drawn);
    if (killAfterMs !== null) await setTimeout(killAfterMs).then(steps.killController);
    await setTimeout(pauseMs);
  }

  return {
    driverWatch,
    /** Plays `count` rounds of changes, and expects the end state with no fault on the way. */
    run: async (seed: number, count: number) => {
      const played: string[] = [];
      driverWatch.faults.length = 0;
      for (const each of fc.sample(fc.noBias(round), { seed, numRuns: count })) {
        await play(each);
        played.push(`${driverWatch.faults.length} faults after ${JSON.stringify(each)}`);
      }
      await letFinish();
      await expectEndState();
      expect(driverWatch.faults, played.join('\n')).toEqual([]);
    },
  };
}
