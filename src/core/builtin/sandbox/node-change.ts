// What must change on one node, and may change only while no pod uses the node's GPUs.
import type { Field } from '../../../base/data/field.ts';
import { enumerate } from '../../../base/data/text.ts';
import { isEvictedFrom } from '../../../base/kubernetes/daemon-taints.ts';
import { controllerOf, type Node, type Pod } from '../../../base/kubernetes/kubernetes.ts';
import type { NodeEdit } from '../../../base/kubernetes/node-edit.ts';
import { isTerminating } from '../../../base/kubernetes/pod-status.ts';
import type { StackPod } from '../../../model/health/chain.ts';
import { isDriverServing } from '../../../model/health/driver-safety.ts';
import { isNvidiaDriverPool } from '../../../model/nvidia/driver-pool.ts';
import { deployLabelOf, isSwitchedOff, labelOf } from '../../../model/nvidia/node.ts';
import { isDriver, isSandboxManager, SANDBOX_MANAGERS } from '../../../model/nvidia/operand.ts';
import { isCordonedByUs, uncordon } from '../../../model/nvidia/sandbox-cordon.ts';
import { labelsFor, switchingOff, wouldGetWrongDriver } from '../labels.ts';
import {
  hangs,
  isOrphanedDriver,
  isReplaceable,
  type NodeState,
  type OperandState,
} from '../node-state.ts';
import { withPoolLabels } from '../pool-labels.ts';
import { stopOldDriver } from '../pool-moves.ts';
import type { BuiltInStack } from '../stack.ts';
import { unwantedDriverOn } from '../unwanted-driver.ts';
import { exemptionOf } from '../upgrades.ts';
import { PAUSED } from './paused-labels.ts';
import {
  changesWorkload,
  hasDeployLabels,
  isWorkloadUnknown,
  leavesWorkload,
  workloadOf,
} from './workload-labels.ts';

export interface SandboxChange {
  /** Completes a sentence that starts with "The controller is going to". */
  purpose: string;
  /** The next step. If both are empty, the change waits for pods to stop. */
  edit: NodeEdit;
  evictions: Pod[];
  /**
   * - `join`: the node gets its first operands, and no virtual machine can be scheduled there yet.
   * - `workload`: the node changes its workload, or all its operands are taken off.
   * - `removal`: a manager is removed, and none is started.
   * - `driver`: the driver of a container node is removed, and none is started.
   * - `restart`: a manager is replaced or started.
   */
  kind: 'join' | 'workload' | 'removal' | 'driver' | 'restart';
}

const offersGpus = ({ status }: Node): boolean =>
  Object.values(status?.allocatable ?? {}).some((amount) => String(amount) !== '0');

/** Kubernetes does not remove a pod that has no DaemonSet, or that is not yet scheduled. */
const isLeftBehind = ({ pod }: StackPod): boolean =>
  !isTerminating(pod) && (!controllerOf(pod) || !pod.spec.nodeName);

/** The old operands go in stages. The new labels come when the old driver or manager is gone. */
function workloadChange(nodeState: NodeState, spec: Field, stack: BuiltInStack): SandboxChange {
  const { node, name } = nodeState;
  const pods = stack.podsOn(name);
  const purpose = isSwitchedOff(node)
    ? 'take the operands off the node'
    : `prepare the node for the workload ${workloadOf(node, spec)}`;
  const change: SandboxChange = { kind: 'workload', purpose, edit: {}, evictions: [] };
  if (hasDeployLabels(node)) {
    const running = pods.filter(({ pod }) => pod.spec.nodeName);
    return {
      ...change,
      edit: { labels: switchingOff(node.metadata.labels ?? {}, running, stack.now) },
    };
  }
  const isNew = !isCordonedByUs(node) && !leavesWorkload(node, spec, pods) && !offersGpus(node);
  const old = isNew ? [] : pods.filter((each) => isDriver(each) || !hangs(each, stack.now));
  if (old.length > 0)
    return { ...change, evictions: old.filter(isLeftBehind).map(({ pod }) => pod) };

  const kind = isNew ? 'join' : 'workload';
  if (isWorkloadUnknown(node, spec) || wouldGetWrongDriver(node, spec, stack))
    return { ...change, kind };
  const { labels, annotations } = withPoolLabels(
    labelsFor(node, spec, [], stack.now),
    nodeState,
    spec,
  );
  // If another program still offers the GPUs, the node stays cordoned until the manager has started.
  const release = offersGpus(node) ? {} : uncordon(node);
  const edit = { ...release, labels, annotations: { ...annotations, ...release.annotations } };
  return { ...change, kind, edit };
}

/** The VFIO and vGPU managers that we have kept running, and that no DaemonSet is going to replace. */
function unwantedManagers(nodeState: NodeState, { podsOn }: BuiltInStack): StackPod[] {
  const { node, name, operands, move, overlap } = nodeState;
  const isReplaced = (each: StackPod): boolean =>
    operands.some(({ current, workload }) => current === each && !isEvictedFrom(node, workload));
  const isUnwanted = (each: StackPod): boolean =>
    move?.oldDrivers.includes(each)
      ? !move.isDriverWanted && !overlap
      : isOrphanedDriver(each) && each.pod.spec.nodeName !== undefined && !isReplaced(each);
  return podsOn(name).filter((each) => isSandboxManager(each) && isUnwanted(each));
}

/** Why we do not replace an outdated manager. */
export function managerExemptionOf(
  { operand }: OperandState,
  nodeState: NodeState,
  spec: Field,
): string | undefined {
  const { pool } = nodeState;
  if (operand === 'vgpu-manager' && pool && isNvidiaDriverPool(pool))
    return exemptionOf(nodeState, pool.upgradePolicy);
  return spec.get('daemonsets.updateStrategy').text === 'OnDelete'
    ? 'updateStrategy is OnDelete'
    : undefined;
}

function managerChange(
  nodeState: NodeState,
  spec: Field,
  stack: BuiltInStack,
): SandboxChange | undefined {
  const { node, operands, move } = nodeState;
  const outdated = operands
    .filter((state) => isSandboxManager(state) && isReplaceable(state))
    .filter((state) => !managerExemptionOf(state, nodeState, spec))
    .flatMap(({ current }) => current ?? []);
  const paused = SANDBOX_MANAGERS.filter(
    (operand) =>
      labelOf(node, deployLabelOf(operand)) === PAUSED &&
      operands.some((state) => state.operand === operand),
  );
  const unwanted = unwantedManagers(nodeState, stack);
  const purposes = Object.entries({
    remove: unwanted.map(({ operand }) => operand),
    replace: outdated.map(({ operand }) => operand),
    start: paused,
  }).flatMap(([verb, names]) => (names.length > 0 ? `${verb} the ${enumerate(names)}` : []));
  if (purposes.length === 0) return undefined;

  const going = [...unwanted, ...outdated].filter(({ pod }) => !isTerminating(pod));
  // If a vGPU manager were only evicted, the DaemonSet of its old pool would start it again.
  const isOfOldPool = (each: StackPod): boolean => move?.oldDrivers.includes(each) ?? false;
  const leavePool = going.some(isOfOldPool) ? stopOldDriver(nodeState) : undefined;
  const owner = leavePool && 'edit' in leavePool ? leavePool.edit.labels : undefined;
  const started = Object.fromEntries(paused.map((operand) => [deployLabelOf(operand), 'true']));
  return {
    kind: outdated.length + paused.length > 0 ? 'restart' : 'removal',
    purpose: purposes.join(' and '),
    edit: { labels: { ...started, ...owner } },
    evictions: going.filter((each) => !(owner && isOfOldPool(each))).map(({ pod }) => pod),
  };
}

function driverRemoval(
  nodeState: NodeState,
  spec: Field,
  stack: BuiltInStack,
): SandboxChange | undefined {
  const { pod, stop } = unwantedDriverOn(nodeState, spec, stack) ?? {};
  if (!stop || !isDriverServing(pod)) return undefined;
  const step = 'edit' in stop ? { ...stop, evictions: [] } : { edit: {}, evictions: [stop.evict] };
  return { kind: 'driver', purpose: 'remove the driver', ...step };
}

/** @param spec does not exist if the policy has been deleted. The kept managers are still removed. */
export const sandboxChangeOf = (
  nodeState: NodeState,
  spec: Field,
  stack: BuiltInStack,
): SandboxChange | undefined =>
  spec.exists && changesWorkload(nodeState.node, spec, stack.podsOn(nodeState.name))
    ? workloadChange(nodeState, spec, stack)
    : (managerChange(nodeState, spec, stack) ?? driverRemoval(nodeState, spec, stack));
