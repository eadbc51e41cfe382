// A node changes pool in three steps, so that it never has two driver pods:
// 1. It keeps its owner label, and so its old driver, until the upgrade has evicted its GPU jobs.
// 2. Its owner label becomes empty. No DaemonSet selects it then, and Kubernetes stops the driver.
// 3. When the old pod is gone, the node gets the owner label of its new pool.
import { controllerOf, type Pod } from '../../base/kubernetes/kubernetes.ts';
import type { NodeEdit } from '../../base/kubernetes/node-edit.ts';
import { isTerminating } from '../../base/kubernetes/pod-status.ts';
import { isLabelValue } from '../../base/kubernetes/syntax.ts';
import { DAEMON_SET_LABEL } from '../../model/api/names.ts';
import { isDriverServing } from '../../model/health/driver-safety.ts';
import { isPoolOperand, OWNER_LABEL } from '../../model/nvidia/driver-pool.ts';
import { labelOf } from '../../model/nvidia/node.ts';
import { isSandboxManager } from '../../model/nvidia/operand.ts';
import { isUnderWay, keptDigestOf, stateOf } from '../../model/nvidia/upgrade-state.ts';
import { driverOn, type NodeState } from './node-state.ts';

const BETWEEN_POOLS = '';
/** The value of `DAEMON_SET_LABEL` that keeps every driver DaemonSet off a node. */
export const NO_DAEMON_SET = '';

export type DriverStop = { edit: NodeEdit } | { evict: Pod };

const runningOldDrivers = ({ move }: NodeState): Pod[] =>
  (move?.oldDrivers ?? []).map(({ pod }) => pod).filter((pod) => !isTerminating(pod));

/** Whether the node is in an upgrade that has not yet evicted its GPU jobs. */
const mayHaveJobs = ({ node }: NodeState): boolean =>
  keptDigestOf(node) !== undefined || ['waiting', 'evicting', 'draining'].includes(stateOf(node));

/** Whether the node's new driver has no DaemonSet, for example because its NVIDIADriver is invalid. */
export const waitsForDaemonSet = ({ move, operands }: NodeState): boolean =>
  move?.isDriverWanted === true && !move.isServed && !operands.some(isPoolOperand);

/**
 * Whether the node may leave its old DaemonSet now, because no driver of that DaemonSet runs. If no
 * new driver could start, the node stays, so that the old driver starts again.
 */
export const mayLeave = (nodeState: NodeState): boolean =>
  nodeState.move?.isServed === false &&
  !mayHaveJobs(nodeState) &&
  !runningOldDrivers(nodeState).some(controllerOf) &&
  !(nodeState.move.isSelected && waitsForDaemonSet(nodeState));

/** The value that the owner label may get now, without stopping a driver. */
export function ownerLabelOf(nodeState: NodeState): string | undefined {
  const { node, pool, overlap, move } = nodeState;
  const owner = labelOf(node, OWNER_LABEL);
  if (!move || overlap) return owner;
  // The API server would refuse the whole patch, with the node's other labels.
  if (!isLabelValue(pool?.name ?? '')) return owner;
  if (move.isServed || owner === pool?.name) return pool?.name;
  if (!mayLeave(nodeState)) return owner;
  const isFree = move.oldDrivers.length === 0 && !move.isSelected;
  return isFree ? pool?.name : owner && BETWEEN_POOLS;
}

/** Takes the node out of its old DaemonSet. An eviction alone would only restart the old driver. */
export function stopOldDriver(nodeState: NodeState): DriverStop | undefined {
  const { node, pool } = nodeState;
  if (labelOf(node, DAEMON_SET_LABEL))
    return { edit: { labels: { [DAEMON_SET_LABEL]: NO_DAEMON_SET } } };
  const owner = labelOf(node, OWNER_LABEL);
  if (owner && owner !== pool?.name) return { edit: { labels: { [OWNER_LABEL]: BETWEEN_POOLS } } };
  const [pod] = runningOldDrivers(nodeState);
  return pod && { evict: pod };
}

/**
 * The old driver that goes without an upgrade, as soon as the node has no GPU jobs. That happens if
 * the node gets no new driver, or if the old driver does not work.
 */
export function dispensableDriver(nodeState: NodeState): Pod | undefined {
  const { node, move, overlap } = nodeState;
  const pods = runningOldDrivers(nodeState);
  if (!move || overlap || (isUnderWay(node) && stateOf(node) !== 'failed')) return undefined;
  // `planSandboxes` removes a vGPU manager.
  if (move.oldDrivers.some(isSandboxManager)) return undefined;
  const isBroken = driverOn(nodeState)?.isMoving === true && !pods.some(isDriverServing);
  return !move.isDriverWanted || isBroken ? pods[0] : undefined;
}
