// If a driver's pod changes but the installed driver does not, no GPU job is evicted.
import coerce from 'semver/functions/coerce.js';
import satisfies from 'semver/functions/satisfies.js';
import { parseImage } from '../../base/kubernetes/image.ts';
import { allContainers, type Container, type Workload } from '../../base/kubernetes/kubernetes.ts';
import { effectiveVariable } from '../../base/network/environment.ts';
import { isMarkedForRenewal } from '../../model/facts/revisions.ts';
import { isMpsServing } from '../../model/health/driver-safety.ts';
import { isDriver } from '../../model/nvidia/operand.ts';
import { isUnderWay, stateOf } from '../../model/nvidia/upgrade-state.ts';
import { installDigestOf } from '../operands/driver/config-digest.ts';
import { buildOfDaemonSet } from '../operands/driver/platform.ts';
import { type NodeState, operandOn, type OperandState } from './node-state.ts';

/**
 * The install digest, if it is the same for the current driver pod and its replacement. A node that
 * changes pool is without a driver pod for a while, so it always gets a full upgrade.
 */
export function keptDigest({ current, workload, isMoving }: OperandState): string | undefined {
  // As under NVIDIA's operator, a renewal is a full upgrade too.
  if (isMoving || (current && isMarkedForRenewal(current.pod))) return undefined;
  const digest = current && installDigestOf(current.pod.spec);
  return digest === installDigestOf(workload.spec.template.spec) ? digest : undefined;
}

function isOlderThan(container: Container | undefined, first: string): boolean {
  const image = parseImage(container?.image ?? '');
  const tag = 'tag' in image ? /^v?\d+\.\d+/.exec(image.tag ?? '')?.[0] : undefined;
  const version = coerce(tag);
  return version !== null && satisfies(version, `<${first}`);
}

/**
 * Whether a restart of the driver pod unloads the kernel modules. The driver manager leaves them
 * loaded if the driver has recorded the same digest on the node. Older managers do not read the
 * digest. Precompiled drivers do not record it, and older driver branches may not.
 */
export function unloadsModules(driver: Workload): boolean {
  const { spec } = driver.spec.template;
  return (
    isOlderThan(spec.initContainers?.[0], '0.10.0') ||
    isOlderThan(spec.containers[0], '580.0.0') ||
    buildOfDaemonSet(driver) === 'precompiled' ||
    allContainers(spec).some(({ env }) =>
      /^(1|t|true)$/i.test(effectiveVariable(env, 'FORCE_REINSTALL')?.value ?? ''),
    )
  );
}

/** Jobs end when their MPS daemon stops. */
const servesMps = (nodeState: NodeState): boolean =>
  isMpsServing(operandOn(nodeState, 'mps-control-daemon')?.current?.pod);

/** A new driver pod stops the node's other operands, including the MPS daemon. */
export const restartEndsJobs = (driver: OperandState, nodeState: NodeState): boolean =>
  servesMps(nodeState) || unloadsModules(driver.workload);

/**
 * A new pod of GPU Feature Discovery can remove the label that keeps the daemon on the node. And the
 * plugin must not offer GPUs by another configuration than the daemon has.
 */
const canEndMps = ({ operand }: OperandState, nodeState: NodeState): boolean =>
  operand === 'mps-control-daemon' ||
  operand === 'gfd' ||
  (operand === 'device-plugin' && operandOn(nodeState, 'mps-control-daemon')?.isOutdated === true);

export const GPU_JOBS_TO_END = 'the GPU jobs on the node to end, because a restart would stop them';

/**
 * Whether an outdated pod must stay until its node has no GPU jobs. During an upgrade this is
 * false, because the upgrade checks for jobs itself.
 */
export function needsIdleNode(state: OperandState, nodeState: NodeState): boolean {
  if (!state.isOutdated || (isUnderWay(nodeState.node) && stateOf(nodeState.node) !== 'failed'))
    return false;
  return isDriver(state)
    ? keptDigest(state) !== undefined && restartEndsJobs(state, nodeState)
    : canEndMps(state, nodeState) && servesMps(nodeState);
}

export const waitsForIdleNode = (nodeState: NodeState): boolean =>
  nodeState.operands.some((state) => needsIdleNode(state, nodeState));

export function holdingForJobs(nodeState: NodeState, idleNodes: ReadonlySet<string>): NodeState {
  if (idleNodes.has(nodeState.name) || !waitsForIdleNode(nodeState)) return nodeState;
  const held = (state: OperandState): OperandState =>
    needsIdleNode(state, nodeState) ? { ...state, obstacle: GPU_JOBS_TO_END } : state;
  return { ...nodeState, operands: nodeState.operands.map(held) };
}
