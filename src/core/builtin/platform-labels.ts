// Our copies of the feature labels, by which driver DaemonSets select a node.
import type { Node, StringMap } from '../../base/kubernetes/kubernetes.ts';
import { changesNode, labelsAfter } from '../../base/kubernetes/node-edit.ts';
import { DAEMON_SET_LABEL, KERNEL_LABEL, OS_LABEL, RHCOS_LABEL } from '../../model/api/names.ts';
import type { DriverPool } from '../../model/nvidia/driver-pool.ts';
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
