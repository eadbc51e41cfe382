import type { Field } from '../../base/data/field.ts';
import { isEvictedFrom } from '../../base/kubernetes/daemon-taints.ts';
import {
  controllerOf,
  type KubeObject,
  type Node,
  type Pod,
  type Workload,
} from '../../base/kubernetes/kubernetes.ts';
import { isTerminating } from '../../base/kubernetes/pod-status.ts';
import { placesOn } from '../../base/kubernetes/selector.ts';
import { DAEMON_SET_LABEL, DESELECTED_LABEL } from '../../model/api/names.ts';
import { isOwnedByNvidiaResource } from '../../model/api/nvidia.ts';
import { listed } from '../../model/facts/facts.ts';
import { daemonSetOf, hasCurrentTemplate, isOurs } from '../../model/facts/revisions.ts';
import type { StackPod } from '../../model/health/chain.ts';
import { isDriverServing } from '../../model/health/driver-safety.ts';
import { OWNER_LABEL, poolNameOf, usesNvidiaDrivers } from '../../model/nvidia/driver-pool.ts';
import { deployLabelOf, labelOf } from '../../model/nvidia/node.ts';
import { isDependant, isDriver, isRuntime, type Operand } from '../../model/nvidia/operand.ts';
import type { Rendered } from '../operands/render.ts';
import { daemonSetsAmong, wouldAdoptAndDelete } from './deselection.ts';
import { isNeededForMps } from './mps.ts';
import { hangs, isDeparting, isOrphanedDriver, type NodeState } from './node-state.ts';
import { readsLabel } from './node-terms.ts';
import type { BuiltInStack } from './stack.ts';

/** A value for the `app` label that still identifies a driver, but that no DaemonSet selects. */
export const OUTGOING_DRIVER = 'nvidia-driver-daemonset-outgoing';

export interface Removal {
  operand: Operand;
  workload: Workload;
  /**
   * If true, the pods keep running after the DaemonSet is deleted. Each stays until the
   * upgrade policy replaces it, or until its node has no GPU jobs.
   */
  keepsPods: boolean;
  /** If true, the DaemonSet must not be deleted yet. */
  isHeld: boolean;
  /**
   * Driver pods to relabel first. Otherwise a new DaemonSet would adopt them by their label, and
   * then delete them because it does not select their nodes.
   */
  driversToRelease: Pod[];
}

function wronglyAdoptableDrivers(
  workload: Workload,
  successors: readonly KubeObject[],
  { pods, facts }: BuiltInStack,
): Pod[] {
  const daemonSets = daemonSetsAmong(successors);
  return pods
    .map(({ pod }) => pod)
    .filter((pod) => controllerOf(pod)?.name === workload.metadata.name)
    .filter((pod) => wouldAdoptAndDelete(daemonSets, pod, facts));
}

/** What is rendered for the operand or the NVIDIADriver that a DaemonSet belongs to. */
export function renderedFor(
  { operand, workload }: Pick<Removal, 'operand' | 'workload'>,
  rendered: readonly Rendered[],
): Rendered | undefined {
  const pool = poolNameOf(workload);
  if (pool === undefined)
    return rendered.find((each) => each.name === operand && each.pool === undefined);
  return rendered.find((each) => each.pool === pool) ?? { name: operand, pool, objects: [] };
}

/** Whether an object that is not a DaemonSet may be deleted, once it is no longer rendered. */
export function mayPrune(
  { operand, pool }: { operand?: string; pool?: string },
  rendered: readonly Rendered[],
  vacatedPools: readonly string[],
): boolean {
  if (operand === undefined) return false;
  if (pool !== undefined)
    return (
      !vacatedPools.includes(pool) && !rendered.some((each) => each.pool === pool && each.problem)
    );
  // The pods of every pool mount the driver's ConfigMap.
  if (operand === 'driver' && vacatedPools.length > 0) return false;
  return rendered.some((each) => each.name === operand && each.pool === undefined && !each.problem);
}

/**
 * Whether the nodes of a DaemonSet are moving to other DaemonSets. It then stays until the last one
 * has left, so that their drivers keep running.
 */
export function isBeingVacated(workload: Workload, nodeStates: readonly NodeState[]): boolean {
  if (!isOurs(workload)) return false;
  const { spec } = workload.spec.template;
  const selected = nodeStates.filter(({ node }) => placesOn(spec, node.metadata.labels));
  if (readsLabel(workload) && selected.some(({ node }) => labelOf(node, DAEMON_SET_LABEL)))
    return true;
  return (
    poolNameOf(workload) !== undefined && selected.length > 0 && selected.every(({ move }) => move)
  );
}

/** The DaemonSets that the policy no longer asks for, whether we or NVIDIA's operator made them. */
export function surplusDaemonSets(rendered: readonly Rendered[], stack: BuiltInStack): Removal[] {
  const { facts, daemonSets, pods, now } = stack;
  const surplus = daemonSets.flatMap(({ operand, workload }) => {
    const { objects, problem } = renderedFor({ operand, workload }, rendered) ?? {};
    const isWanted = objects?.some(
      ({ kind, metadata }) => kind === 'DaemonSet' && metadata.name === workload.metadata.name,
    );
    const isPolicys = isOurs(workload) || isOwnedByNvidiaResource(workload);
    if (!objects || problem || isWanted || !isPolicys || workload.metadata.deletionTimestamp)
      return [];
    const isServing = listed(facts.nodes).some(({ metadata }) =>
      placesOn(workload.spec.template.spec, metadata.labels),
    );
    const keepsPods = isDriver({ operand }) ? isServing : isNeededForMps(workload, stack);
    const driversToRelease =
      keepsPods && operand === 'driver' ? wronglyAdoptableDrivers(workload, objects, stack) : [];
    return { operand, workload, keepsPods, driversToRelease };
  });
  // The toolkit is removed last, because pods hang if they stop at the same time as the toolkit.
  const areDependantsGoing = (): boolean =>
    [...surplus, ...pods.filter((each) => isDeparting(each, facts) && !hangs(each, now))].some(
      isDependant,
    );
  return surplus.map((removal) => ({
    ...removal,
    isHeld: removal.driversToRelease.length > 0 || (isRuntime(removal) && areDependantsGoing()),
  }));
}

function getsNoDriver(node: Node, { daemonSets }: BuiltInStack): boolean {
  const drivers = daemonSets.filter(isDriver).map(({ workload }) => workload);
  // The tolerations of other pools do not count.
  const ofPool = drivers.filter((each) => poolNameOf(each) === labelOf(node, OWNER_LABEL));
  return (ofPool.length > 0 ? ofPool : drivers).every((each) => isEvictedFrom(node, each));
}

/** Whether a driver without a DaemonSet is switched off, or does not work and must make room. */
export function isUnwantedOrphan(
  { pod, nodeName }: StackPod,
  spec: Field,
  stack: BuiltInStack,
): boolean {
  if (!spec.exists || (spec.get('driver.enabled').isOff && !usesNvidiaDrivers(spec))) return true;
  const node = stack.facts.nodes.objects.get(nodeName);
  if (!node) return false;
  return (
    labelOf(node, deployLabelOf('driver')) !== 'true' ||
    (pod.metadata.labels?.[DESELECTED_LABEL] !== undefined &&
      (!isDriverServing(pod) || getsNoDriver(node, stack)))
  );
}

/**
 * The unscheduled driver pods that we must remove, because Kubernetes will not:
 * - A pod without a DaemonSet.
 * - A pod that waits behind a pod without a DaemonSet, if it is outdated or meant for the wrong node.
 *   A new DaemonSet may have adopted it, and it would start later.
 */
export function unscheduledDrivers({ facts, pods, podsOn }: BuiltInStack): Pod[] {
  // When a node's labels change, Kubernetes does not remove a pod that is not yet scheduled.
  const isMisplaced = ({ pod, nodeName }: StackPod): boolean => {
    const spec = daemonSetOf(pod, facts)?.spec.template.spec;
    const node = facts.nodes.objects.get(nodeName);
    return spec !== undefined && node !== undefined && !placesOn(spec, node.metadata.labels);
  };
  const waitsBehindOrphan = (stackPod: StackPod): boolean =>
    (hasCurrentTemplate(stackPod.pod, facts) === false || isMisplaced(stackPod)) &&
    podsOn(stackPod.nodeName).some(isOrphanedDriver);
  return pods
    .filter((each) => isDriver(each) && !each.pod.spec.nodeName && !isTerminating(each.pod))
    .filter((each) => isOrphanedDriver(each) || waitsBehindOrphan(each))
    .map(({ pod }) => pod);
}
