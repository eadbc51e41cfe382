// Our copies of the feature labels, by which driver DaemonSets select a node.
import type { Node, StringMap } from '../../base/kubernetes/kubernetes.ts';
import { changesNode, labelsAfter, type NodeEdit } from '../../base/kubernetes/node-edit.ts';
import { DAEMON_SET_LABEL, KERNEL_LABEL, OS_LABEL, RHCOS_LABEL } from '../../model/api/names.ts';
import { type DriverPool, POOL_OPERANDS } from '../../model/nvidia/driver-pool.ts';
import { deployLabelOf, labelOf } from '../../model/nvidia/node.ts';
import { osTag, platformOfNode } from '../operands/driver/platform.ts';

export function platformLabels(node: Node, pool: DriverPool | undefined): StringMap {
  const os = platformOfNode(node, 'source');
  const kernel = pool?.driver.get('usePrecompiled').isOn && platformOfNode(node, 'precompiled');
  const rhcos = platformOfNode(node, 'driver-toolkit');
  return {
    ...(os && { [OS_LABEL]: osTag(os) }),
    ...(kernel && { [KERNEL_LABEL]: kernel.release }),
    ...(rhcos && { [RHCOS_LABEL]: rhcos.release }),
  };
}

/** The labels that the node has once it has left its old DaemonSet. If none changes, no copy is made. */
export function finalLabels(node: Node, pool: DriverPool | undefined): StringMap | undefined {
  const edit = { labels: { ...platformLabels(node, pool), [DAEMON_SET_LABEL]: undefined } };
  return changesNode(node, edit) ? labelsAfter(node, edit) : node.metadata.labels;
}

/** Whether a node that can have a driver gets one of these labels. Its DaemonSet then selects by it. */
export const changesPlatformLabels = ({ node, edit }: { node: Node; edit: NodeEdit }): boolean =>
  POOL_OPERANDS.some((operand) => labelOf(node, deployLabelOf(operand)) === 'true') &&
  [OS_LABEL, KERNEL_LABEL, RHCOS_LABEL].some(
    (key) => edit.labels?.[key] !== undefined && edit.labels[key] !== labelOf(node, key),
  );
