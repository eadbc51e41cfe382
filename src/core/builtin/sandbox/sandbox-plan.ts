// Plans the changes that would take a GPU from a virtual machine. Each goes through the same steps:
// wait until no pod uses the node's GPUs, cordon the node, wait for the scheduler, look at the
// node's pods again, make the change, and uncordon the node when the new managers have started.
import type { Field } from '../../../base/data/field.ts';
import { changesNode, type NodeEdit } from '../../../base/kubernetes/node-edit.ts';
import { hasRestarted, readySince } from '../../../base/kubernetes/pod-status.ts';
import { countOrShare } from '../../../base/kubernetes/share.ts';
import { isDown } from '../../../model/nvidia/node.ts';
import { isSandboxManager } from '../../../model/nvidia/operand.ts';
import {
  cordon,
  isCordonedByUs,
  timeCordoned,
  uncordon,
} from '../../../model/nvidia/sandbox-cordon.ts';
import { isUnderWay, stateOf } from '../../../model/nvidia/upgrade-state.ts';
import { isWorking, type NodeState, type OperandState } from '../node-state.ts';
import type { RolloutTiming } from '../pacing.ts';
import type { BuiltInStack } from '../stack.ts';
import { type SandboxChange, sandboxChangeOf } from './node-change.ts';
import { hasDeployLabels } from './workload-labels.ts';

export interface PendingChange {
  nodeState: NodeState;
  change: SandboxChange;
}

export interface NodeStep {
  nodeState: NodeState;
  edit: NodeEdit;
}

export interface SandboxPlan {
  /** These nodes are not cordoned yet. `firstSteps` chooses among those whose GPUs are not in use. */
  waiting: PendingChange[];
  /** How many more nodes may restart their managers now. */
  room: number;
  /** On these cordoned nodes, the next step is taken if a new look finds no pod that uses a GPU. */
  due: (PendingChange & { ifBusy: NodeEdit })[];
  /** These edits only cordon or uncordon a node. */
  edits: NodeStep[];
  /** True if the plan waits for time to pass or for a pod to end. No watch reports either. */
  isBusy: boolean;
}

/** A crashing manager is ready for a moment after each start. */
const SETTLES_AFTER_A_CRASH = 4;

/** A manager reports ready as soon as it runs, and changes the GPUs only after that. */
function hasStarted(state: OperandState, now: number, settleMs: number): boolean {
  const pod = state.current?.pod;
  if (!pod || state.isOutdated === undefined) return false;
  const longer = settleMs * SETTLES_AFTER_A_CRASH;
  if (isWorking(state)) return !(now - readySince(pod) < (hasRestarted(pod) ? longer : settleMs));
  // The vGPU device manager waits for a working vGPU manager. Until then the node has no vGPU, so no
  // virtual machine can get one.
  return (
    state.operand === 'vgpu-device-manager' &&
    pod.status?.initContainerStatuses?.[0]?.state?.running !== undefined &&
    now - Date.parse(pod.metadata.creationTimestamp ?? '') > longer
  );
}

const hasStep = ({ nodeState, change }: PendingChange): boolean =>
  change.evictions.length > 0 || changesNode(nodeState.node, change.edit);

const mayBegin = ({ nodeState: { node }, change }: PendingChange): boolean =>
  change.kind === 'join' || (!isDown(node) && (!isUnderWay(node) || stateOf(node) === 'failed'));

/** If a virtual machine has arrived, the node returns to service, unless it is only half changed. */
function mayGiveUp({ nodeState, change }: PendingChange): boolean {
  if (change.kind === 'workload') return hasDeployLabels(nodeState.node);
  return nodeState.operands
    .filter(isSandboxManager)
    .every((state) => isWorking(state) || state.isOutdated === true || state.obstacle);
}

function stepUnderCordon(
  nodeState: NodeState,
  pending: PendingChange | undefined,
  { now, settleMs }: RolloutTiming,
): NodeStep | SandboxPlan['due'][number] | undefined {
  const { node, operands } = nodeState;
  const managers = operands.filter(isSandboxManager);
  if (!pending && managers.every((state) => hasStarted(state, now, settleMs)))
    return { nodeState, edit: uncordon(node) };
  const waited = timeCordoned(node, now);
  // If someone has uncordoned the node, the wait for the scheduler starts again.
  if (!node.spec?.unschedulable || Number.isNaN(waited))
    return { nodeState, edit: cordon(node, now) };
  if (!pending || waited < settleMs || !hasStep(pending)) return undefined;
  return { ...pending, ifBusy: mayGiveUp(pending) ? uncordon(node) : {} };
}

interface Waits {
  /** How long we wait for the scheduler after a cordon, and for a manager that is ready. */
  settleMs: number;
  /** These nodes stay as they are, because their NVIDIADriver may still appear. */
  awaitingOwner?: ReadonlySet<string>;
}

export function planSandboxes(
  nodeStates: readonly NodeState[],
  spec: Field,
  stack: BuiltInStack,
  { settleMs, awaitingOwner }: Waits,
): SandboxPlan {
  const allowed = spec.get('daemonsets.rollingUpdate.maxUnavailable').value;
  const room = Math.max(1, countOrShare(allowed, nodeStates.length) ?? 1);
  const plan: SandboxPlan = { waiting: [], room, due: [], edits: [], isBusy: false };
  for (const nodeState of nodeStates) {
    const change = sandboxChangeOf(nodeState, spec, stack);
    const pending = change && { nodeState, change };
    const isHeld = awaitingOwner?.has(nodeState.name);
    if (isCordonedByUs(nodeState.node)) {
      const step = isHeld
        ? undefined
        : stepUnderCordon(nodeState, pending, { now: stack.now, settleMs });
      if (step && 'ifBusy' in step) plan.due.push(step);
      else if (step) plan.edits.push(step);
      if (!change || change.kind === 'restart') plan.room--;
    } else if (!pending) continue;
    else if (!isHeld && mayBegin(pending)) plan.waiting.push(pending);
    plan.isBusy = true;
  }
  return plan;
}

/**
 * The nodes to cordon now. Only restarts are paced. If a new manager does not work, its node stays
 * cordoned and they stop.
 */
export function firstSteps(
  { waiting, room }: SandboxPlan,
  idleNodes: ReadonlySet<string>,
  now: number,
): (PendingChange & NodeStep)[] {
  const idle = waiting.filter(({ nodeState }) => idleNodes.has(nodeState.name));
  const restarts = idle.filter(({ change }) => change.kind === 'restart');
  const others = idle.filter(({ change }) => change.kind !== 'restart');
  return [...others, ...restarts.slice(0, Math.max(0, room))].map(({ nodeState, change }) => ({
    nodeState,
    change,
    edit: cordon(nodeState.node, now),
  }));
}
