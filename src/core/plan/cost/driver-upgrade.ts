// What it costs when an upgrade policy replaces the drivers of a pool.
import { counted, enumerate } from '../../../base/data/text.ts';
import type { Node } from '../../../base/kubernetes/kubernetes.ts';
import type { DriverPool } from '../../../model/nvidia/driver-pool.ts';
import { runningGpuJobs } from '../../../model/nvidia/gpu-jobs.ts';
import { isNotReady, usesMps } from '../../../model/nvidia/node.ts';
import { maxParallelUpgrades } from '../../../model/nvidia/upgrade-limits.ts';
import { SKIP_UPGRADE_LABEL, stateOf } from '../../../model/nvidia/upgrade-state.ts';
import { unloadsModules } from '../../builtin/driver-restart.ts';
import type { Change } from '../change.ts';
import { nameOf } from '../node-groups.ts';
import { policySpecOf } from '../stack.ts';
import { type Waves, wavesOf } from '../waves.ts';
import { blockersOf, type PolicyWords } from './blockers.ts';
import { interruption, waitForIdleNodes } from './gpu-users.ts';
import { nodeDrain } from './node-drain.ts';
import { type CostContext, type CostPart, named, namesOf, type Notice, pace } from './notice.ts';

const onNodes = (
  reason: string,
  nodes: readonly Node[],
  words: (named: string) => [string, string],
): Notice[] => {
  if (nodes.length === 0) return [];
  const [message, fix] = words(named(namesOf(nodes), 'node'));
  return [{ reason, message, fix, nodes: namesOf(nodes), pods: [] }];
};

/** Before v26.7, the upgrade policy of an NVIDIADriver's nodes is in the ClusterPolicy. */
export const hasOwnPolicy = ({ name, upgradePolicy }: DriverPool): boolean =>
  name !== undefined && !upgradePolicy.path.includes('driver');

function wordsOf(pool: DriverPool, { after, spell }: CostContext): PolicyWords {
  return {
    policy: pool.upgradePolicy,
    isBuiltIn: after.isBuiltIn,
    field: (path) =>
      hasOwnPolicy(pool)
        ? spell(`spec.upgradePolicy.${path}`, pool.owner)
        : spell(`spec.driver.upgradePolicy.${path}`),
  };
}

function notUpgraded(
  changes: readonly Change[],
  words: PolicyWords,
  { after }: CostContext,
): Notice {
  const hasSandboxes = policySpecOf(after.facts).get('sandboxWorkloads.enabled').isOn;
  const why =
    hasSandboxes && words.policy.path.length === 0
      ? "NVIDIA's operator upgrades no driver while sandbox workloads are on"
      : `${words.field('autoUpgrade')} is off`;
  const daemonSets = [...new Set(changes.map(({ daemonSet }) => daemonSet))];
  return {
    reason: 'auto-upgrade-off',
    daemonSets,
    message: `The pods of ${enumerate(daemonSets)} stay as they are, because ${why}. A node gets the change when its driver pod is deleted.`,
    nodes: namesOf(changes.flatMap(({ replacedOn }) => replacedOn)),
    pods: [],
  };
}

function nodeBlockers(waves: Waves, inPool: readonly Node[], words: PolicyWords): Notice[] {
  const failed = inPool.filter((node) => stateOf(node) === 'failed');
  return [
    ...onNodes(
      'no-room',
      waves.waiting.filter((node) => !isNotReady(node)),
      (nodes) => [
        `The upgrade cannot start on ${nodes}. ${words.field('maxUnavailable')} leaves no room, and nodes that are cordoned or not ready count against it.`,
        'Uncordon or repair those nodes, or raise the limit.',
      ],
    ),
    ...onNodes('node-not-ready', waves.waiting.filter(isNotReady), (nodes) => [
      `The upgrade cannot finish on ${nodes}, because such a node is not ready.`,
      'Repair these nodes, or remove them from the cluster.',
    ]),
    ...onNodes('upgrade-failed', failed, (nodes) => [
      `An earlier upgrade has failed on ${nodes}. ${words.isBuiltIn ? 'No other node starts until such a node has a working driver.' : 'Such a node counts against maxParallelUpgrades until it has a working driver.'}`,
      'Run gpu-gate doctor to see the cause.',
    ]),
  ];
}

/** NVIDIA's operator needs this section, and its CRD does not add it. */
function missingSection(nodes: readonly Node[], words: PolicyWords): Notice {
  return {
    reason: 'pod-deletion-missing',
    message: `The upgrade policy has no podDeletion section. NVIDIA's operator then cordons the first nodes, and never goes on.`,
    fix: `Set ${words.field('podDeletion')} to {}.`,
    nodes: namesOf(nodes),
    pods: [],
  };
}

function summaryOf(pool: DriverPool, waves: Waves, evicts: boolean, context: CostContext): string {
  const whose = hasOwnPolicy(pool)
    ? `The upgrade of NVIDIADriver ${pool.name ?? ''}`
    : 'The driver upgrade';
  const parallel = maxParallelUpgrades(pool.upgradePolicy);
  const how = context.hasNodes
    ? `${counted(waves.upgraded.length, 'node')}${waves.upgraded.length > 1 ? `, ${pace(waves.count, waves.atOnce)}` : ''}`
    : `each of its nodes, ${parallel === 1 ? 'one at a time' : 'as many at a time as the upgrade policy allows'}`;
  return `${whose} cordons ${how}. ${evicts ? `It evicts ${context.hasNodes && waves.upgraded.length === 1 ? "that node's" : 'their'} GPU pods.` : "It only restarts the driver's pod, and evicts no pod."}`;
}

/** The nodes whose jobs are not evicted, but would not survive the restart. */
function fragileNodes(changes: readonly Change[], isBuiltIn: boolean): Node[] {
  return changes.flatMap(({ replacedOn, reinstalledOn, workload }) => {
    const [emptied, unloads] = [new Set(reinstalledOn), isBuiltIn && unloadsModules(workload)];
    // A new driver pod stops the node's MPS daemon, and the jobs that run through it.
    return replacedOn.filter((node) => !emptied.has(node) && (unloads || usesMps(node)));
  });
}

/** @param changes of the DaemonSets that follow this pool's upgrade policy */
export function driverUpgradeCost(
  pool: DriverPool,
  changes: readonly Change[],
  context: CostContext,
): CostPart {
  const {
    after: { isBuiltIn },
    workloads,
    hasNodes,
  } = context;
  const words = wordsOf(pool, context);
  const inPool = changes[0]?.nodesInPool ?? [];
  const fragile = fragileNodes(changes, isBuiltIn);
  const waits = isBuiltIn
    ? waitForIdleNodes("the driver's pod", fragile, runningGpuJobs, context)
    : [];
  const busy = new Set(waits.flatMap(({ nodes }) => nodes));
  const due = [...new Set(changes.flatMap(({ replacedOn }) => replacedOn))].filter(
    (node) => !busy.has(nameOf(node)),
  );
  const waves = wavesOf(pool, due, inPool, isBuiltIn);
  if (!waves) return { later: [notUpgraded(changes, words, context)] };

  const reinstalled = new Set(changes.flatMap(({ reinstalledOn }) => reinstalledOn));
  const emptied = waves.upgraded.filter((node) => reinstalled.has(node));
  const rules = { ...words, budgetAgainst: workloads.budgetAgainst };
  const drains = emptied.map((node) => ({
    node,
    ...nodeDrain(workloads.podsOn(nameOf(node)), rules),
  }));
  const evicts = hasNodes ? emptied.length > 0 : changes.some(({ action }) => action !== 'restart');
  const lacksSection = evicts && !isBuiltIn && !pool.upgradePolicy.get('podDeletion').exists;
  const upgrade = {
    daemonSets: [...new Set(changes.map(({ daemonSet }) => daemonSet))],
    message: summaryOf(pool, waves, evicts, context),
    evicts,
    cordonedNodes: namesOf(waves.upgraded),
    drainedNodes: namesOf(drains.filter(({ isDrained }) => isDrained).map(({ node }) => node)),
    waves: waves.count,
    atOnce: waves.atOnce,
  };
  const cordoned = new Set(waves.upgraded);
  const withMps = isBuiltIn ? [] : fragile.filter((node) => cordoned.has(node));
  return {
    upgrades: hasNodes && cordoned.size === 0 ? [] : [upgrade],
    evicted: drains.flatMap(({ evicted }) => evicted),
    interruptions:
      withMps.length > 0
        ? interruption('The new driver pod stops the MPS daemon', withMps, runningGpuJobs, context)
        : [],
    blockers: [
      ...(lacksSection ? [missingSection(emptied, words)] : []),
      ...nodeBlockers(waves, inPool, words),
      ...blockersOf(
        drains.flatMap(({ obstacles }) => obstacles),
        words,
      ),
    ],
    later: [
      ...waits,
      ...onNodes('upgrade-skipped', waves.skipped, (nodes) => [
        `The upgrade skips ${nodes}, because of the label ${SKIP_UPGRADE_LABEL}.`,
        'To upgrade such a node, remove the label.',
      ]),
    ],
  };
}
