import { isDeepStrictEqual } from 'node:util';
import { redactText } from '../../base/data/redaction.ts';
import {
  controllerOf,
  type ControllerRevision,
  type KubeObject,
  type Pod,
  type Workload,
} from '../../base/kubernetes/kubernetes.ts';
import { podOf } from '../../base/kubernetes/preview.ts';
import { resourceTypeOf } from '../../base/kubernetes/resource-types.ts';
import { pathOf, pathTo, REVISIONS } from '../../base/kubernetes/resources.ts';
import type { EvictionCandidate, HealingFacts } from '../../core/healing/healing.ts';
import { mayEndJobs } from '../../core/healing/holds.ts';
import type { OperandPod } from '../../core/healing/operand-pods.ts';
import { quotaObstacle } from '../../core/healing/quota-credit.ts';
import { mutatePod } from '../../core/mutation/mutate-pod.ts';
import { ApiError, type KubeClient } from '../../io/client/client.ts';
import { dryRun } from '../../io/client/dry-run.ts';
import { askingForEcho, echoedStamp } from '../../model/api/echo.ts';
import { STAMP_ANNOTATION } from '../../model/api/names.ts';
import { daemonSetOf, hasCurrentTemplate } from '../../model/facts/revisions.ts';
import { trim } from '../../model/facts/trim.ts';
import { podNames } from '../../model/nvidia/gpu-jobs.ts';
import { isDriver, isSandboxManager } from '../../model/nvidia/operand.ts';
import { evict } from './eviction.ts';
import { gpuHoldersOn, gpuJobsOn } from './node-pods.ts';

async function ownerOf(
  client: KubeClient,
  pod: Pod,
  facts: HealingFacts,
): Promise<Workload | undefined> {
  const { kind = '', name, uid } = controllerOf(pod) ?? {};
  const owner =
    kind === 'DaemonSet'
      ? daemonSetOf(pod, facts)
      : await client.find<Workload>(pathOf(resourceTypeOf({ kind }), pod.metadata.namespace, name));
  return owner?.metadata.uid === uid && !owner?.metadata.deletionTimestamp ? owner : undefined;
}

async function replacementObstacle(
  client: KubeClient,
  { pod, nodeName, cause, missed }: OperandPod & Partial<Pick<EvictionCandidate, 'cause'>>,
  facts: HealingFacts,
): Promise<string | undefined> {
  const owner = await ownerOf(client, pod, facts);
  if (!owner) return 'its owner is gone';
  const replacement = podOf(owner, nodeName);
  const { refusal, warnings } = await dryRun(client, askingForEcho(replacement));

  // The API server checks quotas last, and they still count the old pod. So we check them
  // ourselves.
  const obstacle = refusal?.includes('exceeded quota')
    ? quotaObstacle(pod, replacement, facts)
    : refusal;
  if (obstacle !== undefined) return `its replacement would be refused: ${obstacle}`;
  const stamp = echoedStamp(warnings);
  if (stamp === undefined)
    return 'the API server does not reach gpu-gate, so its replacement would not be changed';
  if (cause === 'stuck-runtime') return undefined;
  if (stamp !== mutatePod(replacement, facts).stamp)
    return "its replacement would not get today's settings yet";
  return missed && stamp === pod.metadata.annotations?.[STAMP_ANNOTATION]
    ? 'its replacement would get the same settings'
    : undefined;
}

async function jobObstacle(
  client: KubeClient,
  candidate: EvictionCandidate,
): Promise<string | undefined> {
  const holders = isSandboxManager(candidate) ? await gpuHoldersOn(client, candidate.nodeName) : [];
  if (holders.length > 0) return `virtual machines use the GPUs of its node (${podNames(holders)})`;
  const jobs = mayEndJobs(candidate) ? await gpuJobsOn(client, candidate.nodeName) : [];
  return jobs.length > 0 ? `GPU jobs run on its node (${podNames(jobs)})` : undefined;
}

export async function isAsStored(client: KubeClient, known: KubeObject): Promise<boolean> {
  const stored = await client.find<KubeObject>(pathTo(known));
  return stored !== undefined && isDeepStrictEqual(trim(stored), known);
}

async function isAtStoredRevision(
  client: KubeClient,
  pod: Pod,
  facts: HealingFacts,
): Promise<boolean | undefined> {
  const { items } = await client.send<{ items: ControllerRevision[] }>({
    path: pathOf(REVISIONS, facts.namespace),
  });
  const objects = new Map(items.map((each) => [each.metadata.name ?? '', each]));
  return hasCurrentTemplate(pod, { ...facts, revisions: { state: 'known', objects } });
}

/**
 * Compares the facts with the API server. Any watch can lag, and meanwhile a driver can recover or
 * an upgrade can begin.
 */
async function areFactsCurrent(
  client: KubeClient,
  candidate: EvictionCandidate,
  facts: HealingFacts,
): Promise<boolean> {
  const { pod, node } = candidate;
  const checks = await Promise.all([
    ...[pod, node, daemonSetOf(pod, facts)].flatMap((each) =>
      each ? isAsStored(client, each) : [],
    ),
    !isDriver(candidate) || isAtStoredRevision(client, pod, facts),
  ]);
  return checks.every(Boolean);
}

/** An API error for one pod must not block the other pods. */
function asObstacle(error: unknown): string {
  if (!(error instanceof ApiError)) throw error;
  return `a dry run failed: ${redactText(error.message)}`;
}

/**
 * Checks that the pod can be evicted now, and that its replacement will be patched and admitted.
 * Returns the problem, if there is one.
 */
export async function dryRunReplacement(
  client: KubeClient,
  candidate: EvictionCandidate,
  facts: HealingFacts,
): Promise<string | undefined> {
  try {
    const obstacle =
      (await replacementObstacle(client, candidate, facts)) ??
      (await jobObstacle(client, candidate)) ??
      (await evict(client, candidate.pod, { isDryRun: true }));
    if (obstacle !== undefined) return obstacle;
    return (await areFactsCurrent(client, candidate, facts))
      ? undefined
      : 'it, its node or its owner has just changed';
  } catch (error) {
    return asObstacle(error);
  }
}

/** Checks that a new pod would be patched and admitted. The upgrade looks after the node's jobs. */
export const dryRunRenewal = (
  client: KubeClient,
  driver: OperandPod,
  facts: HealingFacts,
): Promise<string | undefined> => replacementObstacle(client, driver, facts).catch(asObstacle);
