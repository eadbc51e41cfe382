// The labels and the annotation that a node gets from its pool.
import type { Field } from '../../base/data/field.ts';
import type { Node } from '../../base/kubernetes/kubernetes.ts';
import { combinedEdit, type NodeEdit } from '../../base/kubernetes/node-edit.ts';
import { KERNEL_LABEL, OS_LABEL, RHCOS_LABEL } from '../../model/api/names.ts';
import { type DriverPool, OWNER_LABEL } from '../../model/nvidia/driver-pool.ts';
import { labelOf, nodeWorkload } from '../../model/nvidia/node.ts';
import { osTag, platformOfNode } from '../operands/driver/platform.ts';
import type { NodeChange } from './deselection.ts';
import type { NodeState } from './node-state.ts';
import { ownerLabelOf } from './pool-moves.ts';

/** Tells the driver manager to leave eviction and draining to us. */
const AUTO_UPGRADE = 'nvidia.com/gpu-driver-upgrade-enabled';

/** The labels by which driver DaemonSets select the node. */
function platformLabels(node: Node, pool: DriverPool | undefined): NodeEdit['labels'] {
  const os = platformOfNode(node, 'source');
  const kernel = pool?.driver.get('usePrecompiled').isOn && platformOfNode(node, 'precompiled');
  const rhcos = platformOfNode(node, 'driver-toolkit');
  return {
    ...(os && { [OS_LABEL]: osTag(os) }),
    ...(kernel && { [KERNEL_LABEL]: kernel.release }),
    ...(rhcos && { [RHCOS_LABEL]: rhcos.release }),
  };
}

const upgradesDrivers = ({ driver, upgradePolicy }: DriverPool): boolean =>
  !driver.get('enabled').isOff && upgradePolicy.get('autoUpgrade').isOn;

/**
 * Before v26.7, NVIDIA's operator wrote no owner labels. Our DaemonSets select nodes by that label,
 * so a node needs it first. Otherwise its driver would have to leave its DaemonSet.
 */
export const missingOwnerLabels = (nodeStates: readonly NodeState[]): NodeChange[] =>
  nodeStates.flatMap((nodeState) => {
    const { node, move } = nodeState;
    const isMissing = move?.isServed && labelOf(node, OWNER_LABEL) === undefined;
    const owner = isMissing && ownerLabelOf(nodeState);
    return owner ? { node, edit: { labels: { [OWNER_LABEL]: owner } } } : [];
  });

/** Adds the labels and the annotation to an edit of the node, so that a new node needs only one patch. */
export function withPoolLabels(edit: NodeEdit, nodeState: NodeState, spec: Field): NodeEdit {
  const { node, pool } = nodeState;
  const isUpgraded = pool && upgradesDrivers(pool) && nodeWorkload(node, spec) === 'container';
  return combinedEdit(edit, {
    labels: { [OWNER_LABEL]: ownerLabelOf(nodeState), ...platformLabels(node, pool) },
    annotations: { [AUTO_UPGRADE]: isUpgraded ? 'true' : undefined },
  });
}
