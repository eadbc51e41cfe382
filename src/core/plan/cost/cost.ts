// What the changes of a plan cost: cordoned nodes, evicted pods, and what stands in their way.
import { Field } from '../../../base/data/field.ts';
import { groupedBy } from '../../../base/data/groups.ts';
import { counted, enumerate } from '../../../base/data/text.ts';
import type { Node } from '../../../base/kubernetes/kubernetes.ts';
import { countOrShare } from '../../../base/kubernetes/share.ts';
import { listed, sole } from '../../../model/facts/facts.ts';
import { runningGpuJobs } from '../../../model/nvidia/gpu-jobs.ts';
import { gpuHolders } from '../../../model/nvidia/machines.ts';
import { hasGpu, usesMps } from '../../../model/nvidia/node.ts';
import { isSandboxManager } from '../../../model/nvidia/operand.ts';
import type { Change, Plan } from '../change.ts';
import { nameOf } from '../node-groups.ts';
import { driverUpgradeCost, hasOwnPolicy } from './driver-upgrade.ts';
import { interruption, waitForIdleNodes } from './gpu-users.ts';
import { type CostContext, type CostPart, namesOf, pace } from './notice.ts';

export type Cost = Required<CostPart>;

const namesIn = (changes: readonly { daemonSet: string }[]): string[] => [
  ...new Set(changes.map(({ daemonSet }) => daemonSet)),
];
const nodesIn = (changes: readonly { nodes: Node[] }[]): Node[] => [
  ...new Set(changes.flatMap(({ nodes }) => nodes)),
];

const daemonSetsSection = ({ after: { facts } }: CostContext): Field =>
  new Field((sole(facts.clusterPolicies) ?? sole(facts.gpuClusters))?.spec).get('daemonsets');

const replacesPods = ({ action }: Change): boolean =>
  action === 'restart' || action === 'reinstall';

/** A driver follows its upgrade policy instead. A vGPU manager of an NVIDIADriver follows `autoUpgrade`. */
function waitsForDeletion(change: Change, context: CostContext): boolean {
  if (!replacesPods(change) || change.operand === 'driver') return false;
  return change.pool
    ? !change.pool.upgradePolicy.get('autoUpgrade').isOn
    : daemonSetsSection(context).get('updateStrategy').text === 'OnDelete';
}

function onDelete(changes: readonly Change[]): CostPart {
  if (changes.length === 0) return {};
  const message = `The update strategy of ${enumerate(namesIn(changes))} is OnDelete. A pod gets the change only when it is deleted.`;
  return {
    later: [
      {
        reason: 'on-delete',
        message,
        daemonSets: namesIn(changes),
        nodes: namesOf(nodesIn(changes)),
        pods: [],
      },
    ],
  };
}

function driverUpgrades(changes: readonly Change[], context: CostContext): CostPart[] {
  const upgraded = changes.filter(
    (each) =>
      each.operand === 'driver' &&
      (context.hasNodes ? each.replacedOn.length > 0 : replacesPods(each)),
  );
  const atOnce = upgraded.filter(({ isAtOnce }) => isAtOnce);
  const byPolicy = groupedBy(
    upgraded.filter(({ isAtOnce }) => !isAtOnce),
    ({ pool }) => (pool && hasOwnPolicy(pool) ? pool.name : ''),
  );
  return [
    {
      interruptions: atOnce.flatMap(({ daemonSet, replacedOn }) =>
        interruption(
          `${daemonSet} replaces the old driver at once`,
          replacedOn,
          runningGpuJobs,
          context,
        ),
      ),
    },
    ...[...byPolicy.values()].map((same) =>
      same[0]?.pool ? driverUpgradeCost(same[0].pool, same, context) : {},
    ),
  ];
}

/** The drivers that leave nodes on which no other driver takes their place. */
function driverRemovals({ changes, departures }: Plan, context: CostContext): CostPart[] {
  const taken = new Set(changes.flatMap(({ replacedOn }) => replacedOn).map(nameOf));
  const hasSuccessor = changes.some(
    (each) => each.operand === 'driver' && each.action === 'create',
  );
  return [...changes.filter(({ action }) => action === 'remove'), ...departures]
    .filter(({ operand }) => operand === 'driver' && (context.hasNodes || !hasSuccessor))
    .map(({ daemonSet, nodes }) => {
      const left = nodes.filter((node) => !taken.has(nameOf(node)));
      return context.after.isBuiltIn
        ? { later: waitForIdleNodes(`the pod of ${daemonSet}`, left, runningGpuJobs, context) }
        : { interruptions: interruption(`${daemonSet} stops`, left, runningGpuJobs, context) };
    });
}

function mpsRestart({ action, daemonSet, nodes }: Change, context: CostContext): CostPart {
  if (action === 'create' || nodes.length === 0) return {};
  return context.after.isBuiltIn
    ? { later: waitForIdleNodes('the MPS daemon', nodes, runningGpuJobs, context) }
    : { interruptions: interruption(`${daemonSet} stops`, nodes, runningGpuJobs, context) };
}

/** A new pod of GPU Feature Discovery can remove the label that keeps the MPS daemon on its node. */
function gfdRestart({ action, nodes }: Change, context: CostContext): CostPart {
  if (action === 'create' || !context.after.isBuiltIn) return {};
  const withMps = nodes.filter(usesMps);
  return { later: waitForIdleNodes('GPU Feature Discovery', withMps, runningGpuJobs, context) };
}

/** The built-in controller cordons a free node while it changes a manager there. */
function sandboxChange(
  effects: readonly Plan['departures'][number][],
  context: CostContext,
): CostPart {
  const [daemonSets, nodes] = [namesIn(effects), nodesIn(effects)];
  const what = `the pods of ${enumerate(daemonSets)}`;
  if (daemonSets.length === 0) return {};
  if (!context.after.isBuiltIn)
    return {
      interruptions: interruption(`Kubernetes starts or stops ${what}`, nodes, gpuHolders, context),
    };
  const later = waitForIdleNodes(what, nodes, gpuHolders, context);
  const busy = new Set(later.flatMap((notice) => notice.nodes));
  const cordonedNodes = namesOf(nodes).filter((name) => !busy.has(name));
  if (cordonedNodes.length === 0) return { later };
  const limit = daemonSetsSection(context).get('rollingUpdate.maxUnavailable').value;
  const total = listed(context.after.facts.nodes).filter(hasGpu).length;
  const atOnce = Math.min(cordonedNodes.length, Math.max(1, countOrShare(limit, total) ?? 1));
  const waves = Math.ceil(cordonedNodes.length / atOnce);
  const message = `To change ${what}, the built-in controller cordons ${counted(cordonedNodes.length, 'node')}, ${pace(waves, atOnce)}. It evicts no pod.`;
  return {
    later,
    upgrades: [
      { daemonSets, message, evicts: false, cordonedNodes, drainedNodes: [], waves, atOnce },
    ],
  };
}

export function costOf(plan: Plan, context: CostContext): Cost {
  const { departures } = plan;
  const postponed = plan.changes.filter((each) => waitsForDeletion(each, context));
  const changes = plan.changes.filter((each) => !postponed.includes(each));
  const managers = [...changes, ...departures].filter(isSandboxManager);
  const parts = [
    ...driverUpgrades(changes, context),
    ...driverRemovals(plan, context),
    ...changes
      .filter(({ operand }) => operand === 'mps-control-daemon')
      .map((each) => mpsRestart(each, context)),
    ...changes.filter(({ operand }) => operand === 'gfd').map((each) => gfdRestart(each, context)),
    sandboxChange(managers, context),
    onDelete(postponed.filter(({ nodes }) => nodes.length > 0 || !context.hasNodes)),
  ];
  return {
    upgrades: parts.flatMap(({ upgrades = [] }) => upgrades),
    evicted: parts.flatMap(({ evicted = [] }) => evicted),
    interruptions: parts.flatMap(({ interruptions = [] }) => interruptions),
    blockers: parts.flatMap(({ blockers = [] }) => blockers),
    later: parts.flatMap(({ later = [] }) => later),
  };
}
