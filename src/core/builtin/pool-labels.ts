// The labels and the annotation that a node gets from its pool.
import type { Field } from '../../base/data/field.ts';
import { combinedEdit, type NodeEdit } from '../../base/kubernetes/node-edit.ts';
import { placesOn } from '../../base/kubernetes/selector.ts';
import { isLabelValue } from '../../base/kubernetes/syntax.ts';
import { DAEMON_SET_LABEL } from '../../model/api/names.ts';
import { daemonSetOf } from '../../model/facts/revisions.ts';
import {
  type DriverPool,
  isPoolOperand,
  OWNER_LABEL,
  poolNameOf,
} from '../../model/nvidia/driver-pool.ts';
import { labelOf } from '../../model/nvidia/node.ts';
import type { NodeChange } from './deselection.ts';
import type { NodeState } from './node-state.ts';
import { platformLabels } from './platform-labels.ts';
import { NO_DAEMON_SET, ownerLabelOf } from './pool-moves.ts';
import { workloadOf } from './sandbox/workload-labels.ts';
import type { BuiltInStack } from './stack.ts';

/** Tells the driver manager to leave eviction and draining to us. */
const AUTO_UPGRADE = 'nvidia.com/gpu-driver-upgrade-enabled';

/** While the node has an old driver, the labels by which its DaemonSet selects the node stay. */
function selectingLabels({ node, pool, move }: NodeState): NodeEdit['labels'] {
  const [labels, value] = [platformLabels(node, pool), labelOf(node, DAEMON_SET_LABEL)];
  if (value === undefined) return labels;
  // Without the label, a DaemonSet that still tolerates the node would start the driver again.
  return value === NO_DAEMON_SET && move?.oldDrivers.length === 0 && !move.isStillTolerated
    ? { ...labels, [DAEMON_SET_LABEL]: undefined }
    : Object.fromEntries(Object.entries(labels).filter(([key]) => !labelOf(node, key)));
}

const upgradesDrivers = ({ driver, upgradePolicy }: DriverPool): boolean =>
  !driver.get('enabled').isOff && upgradePolicy.get('autoUpgrade').isOn;

/**
 * Before v26.7, NVIDIA's operator wrote no owner labels. Our DaemonSets select nodes by that label,
 * so a node needs it first. Otherwise its driver would have to leave its DaemonSet. The label names
 * the pool whose driver runs on the node, even if another pool selects the node now.
 */
export const missingOwnerLabels = (
  nodeStates: readonly NodeState[],
  { podsOn, facts }: BuiltInStack,
): NodeChange[] =>
  nodeStates.flatMap(({ node, name, move }) => {
    if (!move || labelOf(node, OWNER_LABEL) !== undefined) return [];
    const owner = podsOn(name)
      .filter((each) => isPoolOperand(each) && each.pod.spec.nodeName)
      .flatMap(({ pod }) => daemonSetOf(pod, facts) ?? [])
      .filter(({ spec }) => placesOn(spec.template.spec, node.metadata.labels))
      .map(poolNameOf)
      .find((each) => each !== undefined && isLabelValue(each));
    return owner ? { node, edit: { labels: { [OWNER_LABEL]: owner } } } : [];
  });

/** Adds the labels and the annotation to an edit of the node, so that a new node needs only one patch. */
export function withPoolLabels(edit: NodeEdit, nodeState: NodeState, spec: Field): NodeEdit {
  const { node, pool } = nodeState;
  const isUpgraded = pool && upgradesDrivers(pool) && workloadOf(node, spec) === 'container';
  return combinedEdit(edit, {
    labels: { [OWNER_LABEL]: ownerLabelOf(nodeState), ...selectingLabels(nodeState) },
    annotations: { [AUTO_UPGRADE]: isUpgraded ? 'true' : undefined },
  });
}
