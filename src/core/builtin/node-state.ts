import { derived } from '../../base/data/derived.ts';
import { barringTaint } from '../../base/kubernetes/daemon-taints.ts';
import {
  controllerOf,
  type Node,
  type PodSpec,
  type Workload,
} from '../../base/kubernetes/kubernetes.ts';
import { isReady, isTerminating } from '../../base/kubernetes/pod-status.ts';
import { podOf } from '../../base/kubernetes/preview.ts';
import { placesOn } from '../../base/kubernetes/selector.ts';
import { type Facts, listed } from '../../model/facts/facts.ts';
import {
  daemonSetOf,
  isOurs,
  isOutdated,
  revisionOf,
  templateDigest,
} from '../../model/facts/revisions.ts';
import type { StackPod } from '../../model/health/chain.ts';
import { hasGpu } from '../../model/nvidia/node.ts';
import { identifyOperand, isDriver, isRuntime, type Operand } from '../../model/nvidia/operand.ts';
import type { Membership } from '../../model/nvidia/pool-membership.ts';
import { isUnderWay } from '../../model/nvidia/upgrade-state.ts';
import type { Rendered } from '../operands/render.ts';
import { type BuiltInStack, builtInStack, type StackFacts } from './stack.ts';

/** One operand on one node: its DaemonSet, and the pod that it has there, if any. */
export interface OperandState {
  operand: Operand;
  workload: Workload;
  current?: StackPod;
  /** Undefined if there is no pod, and for a moment after the template has changed. */
  isOutdated?: boolean;
  /**
   * What must happen first. If the pod were evicted now, its replacement would be missing or wrong.
   */
  obstacle?: string;
  /** True for the driver of the pool or the DaemonSet that the node is moving to. */
  isMoving?: boolean;
}

/** A node whose owner label or driver is not yet the one that its pool and its OS call for. */
export interface PoolMove {
  /** Its driver pods, unless they belong to the DaemonSet that the node needs. */
  oldDrivers: StackPod[];
  /** True if the node already runs the driver of its pool, and only the label is wrong. */
  isServed: boolean;
  /** True if an old DaemonSet still selects the node. */
  isSelected: boolean;
  /** False if no driver will take the place of the old one. */
  isDriverWanted: boolean;
  /** True if the DaemonSet tolerates the node's taint only until the GPU jobs of some node end. */
  isStillTolerated: boolean;
  /** True if the node's NVIDIADriver has been deleted, or may not have been created yet. */
  isOwnerMissing: boolean;
}

/** Only `poolStatesOf` sets `pool`, `overlap` and `move`. */
export interface NodeState extends Membership {
  node: Node;
  name: string;
  operands: OperandState[];
  /** Pods that are still stopping after their DaemonSet was deleted. */
  departing: StackPod[];
  move?: PoolMove;
}

export const isWorking = (state: OperandState | undefined): boolean =>
  state?.current !== undefined && isReady(state.current.pod) && !isTerminating(state.current.pod);

export const isLeaving = (state: OperandState | undefined): boolean =>
  state?.current !== undefined && isTerminating(state.current.pod);

export const isReplaceable = (state: OperandState | undefined): boolean =>
  state?.isOutdated === true && !state.obstacle && !isLeaving(state);

/** Whether a deleted pod has outlived its grace period. Waiting for such a pod does not help. */
export const hangs = ({ pod }: StackPod, now: number): boolean =>
  Date.parse(pod.metadata.deletionTimestamp ?? '') < now;

export const isDeparting = ({ pod }: StackPod, facts: Facts<'daemonSets'>): boolean =>
  controllerOf(pod)?.kind === 'DaemonSet' && !daemonSetOf(pod, facts);

/** While one DaemonSet replaces another, both can match. The one that has a pod is preferred. */
function findOperand(
  { operands }: NodeState,
  matches: (state: OperandState) => boolean,
): OperandState | undefined {
  const matching = operands.filter(matches);
  return matching.find(({ current }) => current) ?? matching[0];
}

export const operandOn = (nodeState: NodeState, operand: Operand): OperandState | undefined =>
  findOperand(nodeState, (state) => state.operand === operand);
export const driverOn = (nodeState: NodeState): OperandState | undefined =>
  findOperand(nodeState, isDriver);
export const runtimeOn = (nodeState: NodeState): OperandState | undefined =>
  findOperand(nodeState, isRuntime);

export const isOrphanedDriver = ({ operand, pod }: StackPod): boolean =>
  isDriver({ operand }) && controllerOf(pod) === undefined && revisionOf(pod) !== undefined;

const ourDaemonSets = derived((listing: Facts['daemonSets']) =>
  listed(listing).flatMap((workload) => {
    const operand = identifyOperand(podOf(workload));
    return operand && isOurs(workload) ? { operand, workload } : [];
  }),
);

const gpuNodes = derived((listing: Facts['nodes']) => listed(listing).filter(hasGpu));

/** The driver manager and the MIG manager stop operands by writing `paused-for-...` into their labels. */
function pauseOf(spec: PodSpec, { metadata: { labels } }: Node): string | undefined {
  const key = Object.keys(spec.nodeSelector ?? {}).find((each) =>
    labels?.[each]?.includes('paused-for-'),
  );
  return key && placesOn(spec, { ...labels, [key]: 'true' })
    ? `the label ${key} to be true again`
    : undefined;
}

function operandStateOf(
  state: OperandState,
  node: Node,
  pods: readonly StackPod[],
): OperandState | undefined {
  const { operand, workload } = state;
  const { spec } = workload.spec.template;
  const isPlaced = placesOn(spec, node.metadata.labels);
  const taint = isPlaced ? barringTaint(spec, node) : undefined;
  const pause = isPlaced ? undefined : pauseOf(spec, node);
  const obstacle = taint ? `the taint ${taint.key} to be lifted` : pause;
  // If a driver pod was left running when its DaemonSet was replaced, it counts as the outdated pod
  // of the new DaemonSet.
  const orphan =
    isPlaced && isDriver({ operand })
      ? pods.find(
          (each) => each.operand === operand && isOrphanedDriver(each) && each.pod.spec.nodeName,
        )
      : undefined;
  if (orphan) return { operand, workload, obstacle, current: orphan, isOutdated: true };
  const current = pods.find(({ pod }) => controllerOf(pod)?.name === workload.metadata.name);
  if (current && (isPlaced || !isDriver({ operand }) || current.pod.spec.nodeName))
    return {
      operand,
      workload,
      obstacle,
      current,
      isOutdated: isOutdated(current.pod, workload),
    };
  // If a taint keeps an operand off the node, we expect no pod. The exception is the driver during
  // an upgrade, which must come back.
  const isDue = taint ? isDriver({ operand }) && isUnderWay(node) : isPlaced || pause !== undefined;
  return isDue ? { operand, workload, obstacle } : undefined;
}

/**
 * The states that have been worked out for one index of pods and DaemonSets. If only some nodes
 * change, the other nodes keep their states. That saves much memory in a large cluster.
 */
const statesBy = derived<BuiltInStack['pods'], WeakMap<Node, NodeState>>(() => new WeakMap());

/** Each GPU node, sorted by name, with the operands that it has or should have. */
export const nodeStatesOf = derived((facts: StackFacts): NodeState[] => {
  const stack = builtInStack(facts, 0);
  const states = statesBy(stack.pods);
  function stateOn(node: Node): NodeState {
    const name = node.metadata.name ?? '';
    const pods = stack.podsOn(name);
    const operands = ourDaemonSets(facts.daemonSets).flatMap(
      (state) => operandStateOf(state, node, pods) ?? [],
    );
    return { node, name, operands, departing: pods.filter((each) => isDeparting(each, facts)) };
  }
  return gpuNodes(facts.nodes).map((node) => {
    const state = states.get(node) ?? stateOn(node);
    states.set(node, state);
    return state;
  });
});

/**
 * Blocks the replacement of pods whose DaemonSet could not be rendered or written. Such a DaemonSet
 * still has the template of an earlier policy.
 */
export function holdingUnapplied(
  nodeStates: readonly NodeState[],
  rendered: readonly Rendered[],
): NodeState[] {
  const wanted = new Map(
    rendered
      .flatMap(({ objects }) => objects.filter(({ kind }) => kind === 'DaemonSet') as Workload[])
      .map((workload) => [workload.metadata.name, templateDigest(workload)]),
  );
  const isApplied = ({ workload }: OperandState): boolean =>
    wanted.get(workload.metadata.name) === templateDigest(workload);
  const held = (state: OperandState): OperandState =>
    isApplied(state) ? state : { ...state, obstacle: 'its DaemonSet to be applied' };
  return nodeStates.map((nodeState) =>
    nodeState.operands.every(isApplied)
      ? nodeState
      : { ...nodeState, operands: nodeState.operands.map(held) },
  );
}
