import { setTimeout } from 'node:timers/promises';
import { type AuditedWrite, auditedWrites, isDryRun, startAudit } from '../../dev/cluster/audit.ts';
import { pathTo, put, readObjects } from '../../dev/cluster/objects.ts';
import { type Program, projectPath, waitFor } from '../../dev/cluster/programs.ts';
import type { Workload } from '../../src/base/kubernetes/kubernetes.ts';
import { DAEMON_SETS } from '../../src/base/kubernetes/resources.ts';
import { list } from '../../src/io/client/list.ts';
import type { NvidiaResource } from '../../src/model/api/nvidia.ts';
import { NAMESPACE } from '../change.ts';
import { BenchCluster } from '../cluster.ts';
import { times } from '../fleet.ts';
import { nvidiaDriver, operandPods, unlabelledNodes } from '../operand-fleet.ts';
import { type Part, progress, type Row } from '../part.ts';
import { cpuSeconds, peakMebibytes } from '../processes.ts';
import { figure } from '../rounds.ts';

const PATIENCE_MS = 15 * 60 * 1000;
const SETTLE_MS = 5_000;
const QUIET_SECONDS = 60;
const BASELINES: Record<number, string> = {
  500: '125 MiB; 1,000 patches',
  5000: '782 MiB; 10,001 patches',
};
const POLICY = readObjects(projectPath('examples/builtin/policy.yaml'));

/** With one pool, the ClusterPolicy gives the driver. With more, NVIDIADrivers do. */
interface Fleet {
  nodes: number;
  pools: number;
}

function objectsFor({ pools }: Fleet): NvidiaResource[] {
  if (pools === 1) return POLICY;
  const withPools = (policy: NvidiaResource): NvidiaResource => ({
    ...policy,
    spec: { ...(policy.spec as object), driver: { useNvidiaDriverCRD: true } },
  });
  return [...times(pools, nvidiaDriver), ...POLICY.map(withPools)];
}

const isNodePatch = ({ objectRef }: AuditedWrite): boolean => objectRef?.resource === 'nodes';
const isExpected = (write: AuditedWrite): boolean =>
  write.objectRef?.resource === 'leases' || isDryRun(write);

const cost = (program: Program, started: number): string =>
  `${figure(peakMebibytes(program))} MiB; ${figure((performance.now() - started) / 1000)} s (${figure(cpuSeconds(program))} s of CPU)`;

async function untilStatusSays(cluster: BenchCluster, words: RegExp): Promise<void> {
  await waitFor(
    `the policy's status to say ${String(words)}`,
    async () => {
      await setTimeout(500);
      const [policy] = await Promise.all(
        POLICY.map((each) => cluster.client.find<NvidiaResource>(pathTo(each))),
      );
      return policy?.status?.conditions?.some(({ message = '' }) => words.test(message));
    },
    PATIENCE_MS,
  );
}

/** From the policy's creation until every node is labelled. */
async function labelling(cluster: BenchCluster, fleet: Fleet): Promise<Row> {
  const { nodes, pools } = fleet;
  await cluster.store(unlabelledNodes(nodes, pools));
  const { program, isReady } = await cluster.release.launch('controller');
  await waitFor('the controller', isReady, PATIENCE_MS);
  const started = performance.now();
  await waitFor('the CRD', () => put(cluster.client, ...objectsFor(fleet)).then(() => true));
  await untilStatusSays(cluster, new RegExp(`^${nodes} GPU nodes\\.$`));
  const patches = auditedWrites(cluster).filter(isNodePatch).length;
  const [measured, peak] = [cost(program, started), peakMebibytes(program)];
  await program.stop('SIGTERM');
  return {
    work: `Labelling ${figure(nodes)} nodes${pools > 1 ? ` in ${pools} pools` : ''}`,
    measured: `${measured}; ${figure(patches)} patches`,
    baseline: pools > 1 ? undefined : BASELINES[nodes],
    target: { text: '200 MiB, one patch a node', isMet: peak <= 200 && patches === nodes },
  };
}

/** Seven pods on each node, of which one never becomes ready. */
async function withPods(cluster: BenchCluster, { nodes, pools }: Fleet): Promise<Row[]> {
  const selection = { ...DAEMON_SETS, namespace: NAMESPACE };
  const daemonSets =
    (await list(cluster.client, selection, (each) => each as Workload))?.objects ?? [];
  for (const each of daemonSets)
    await cluster.client.merge(`${pathTo(each)}/status`, {
      status: { observedGeneration: each.metadata.generation },
    });
  await cluster.store(operandPods(daemonSets, nodes, pools));

  const started = performance.now();
  const { program } = await cluster.release.launch('controller');
  await untilStatusSays(cluster, /^On 1 node .* waits for its pod to start\.$/);
  const measured = cost(program, started);
  // No `serve` runs here. The controller reports that once, after several tries.
  await waitFor('the canary to fail', () => program.output.includes('CanaryFailed'), PATIENCE_MS);
  await setTimeout(SETTLE_MS);
  const [before, cpu] = [auditedWrites(cluster).length, cpuSeconds(program)];
  await setTimeout(QUIET_SECONDS * 1000);
  const writes = auditedWrites(cluster)
    .slice(before)
    .filter((write) => !isExpected(write));
  const peak = peakMebibytes(program);
  for (const { verb, requestURI } of writes) progress(`A write at rest: ${verb} ${requestURI}`);
  return [
    {
      work: `Starting with ${figure(nodes * 7)} pods`,
      measured: measured.replace(/^[\d,]+/, figure(peak)),
      target: { text: '300 MiB', isMet: peak <= 300 },
    },
    {
      work: 'Writes in a minute while one of them is not ready',
      measured: `${writes.length}, beside the Lease and the canary; ${figure(cpuSeconds(program) - cpu, 1)} s of CPU`,
      baseline: '1,617',
      target: { text: 'none', isMet: writes.length === 0 },
    },
  ];
}

export const rowsFor = (fleet: Fleet): Promise<Row[]> =>
  BenchCluster.during(async (cluster) => {
    const ignored = { failurePolicy: 'Ignore' };
    await cluster.release.install({
      controller: { operands: 'builtin' },
      webhook: { policies: ignored },
    });
    // It would take a quarter of an hour to make the pods.
    await cluster.controllerManager?.stop();
    await startAudit(cluster);
    const rows = [await labelling(cluster, fleet), ...(await withPods(cluster, fleet))];
    for (const { work, measured } of rows) progress(`${work}: ${measured}`);
    return rows;
  });

export const controller: Part = {
  name: 'controller',
  isLong: true,
  run: async () => [
    ...(await rowsFor({ nodes: 500, pools: 1 })),
    ...(await rowsFor({ nodes: 5000, pools: 1 })),
    ...(await rowsFor({ nodes: 5000, pools: 20 })),
  ],
};
