// The reasons why a stale driver is not renewed.
import { Field } from '../../../base/data/field.ts';
import { barringTaint } from '../../../base/kubernetes/daemon-taints.ts';
import { isReady } from '../../../base/kubernetes/pod-status.ts';
import { RENEWAL_ANNOTATION } from '../../../model/api/names.ts';
import { isOurs } from '../../../model/facts/revisions.ts';
import { isChangingMig } from '../../../model/health/driver-safety.ts';
import { isNotReady, labelOf } from '../../../model/nvidia/node.ts';
import {
  isMidUpgrade,
  REQUEST_ANNOTATION,
  SKIP_UPGRADE_LABEL,
  UPGRADE_STATE_LABEL,
} from '../../../model/nvidia/upgrade-state.ts';
import type { Driver } from './drivers.ts';

/** Why the driver must not get a new pod. An open request is withdrawn for the same reasons. */
export function holdByUpgradePolicy(driver: Driver, lacksReference: boolean): string | undefined {
  const { node, daemonSet, pool, isSameTemplate } = driver;
  if (!daemonSet || !pool) return 'no ClusterPolicy or NVIDIADriver manages it';
  if (!pool.upgradePolicy.get('autoUpgrade').isOn)
    return 'a driver is renewed only through the upgrade policy, and autoUpgrade is off';
  if (labelOf(node, SKIP_UPGRADE_LABEL) === 'true')
    return `its node has the label ${SKIP_UPGRADE_LABEL}`;
  const hasSandboxes = new Field(pool.owner.spec).get('sandboxWorkloads.enabled').isOn;
  // NVIDIA's upgrade controller gives this label to each node that it manages.
  if (!isOurs(daemonSet) && (hasSandboxes || !labelOf(node, UPGRADE_STATE_LABEL)))
    return "the upgrade controller of NVIDIA's operator does not manage its node";
  // With RollingUpdate, Kubernetes would delete a marked pod at once, under running jobs.
  if (daemonSet.spec.updateStrategy?.type !== 'OnDelete')
    return 'the update strategy of its DaemonSet is not OnDelete';
  if (isSameTemplate === false)
    return 'its DaemonSet has a newer template, so the next driver upgrade replaces it';
  if (lacksReference) return 'a proxy or CA that the settings name cannot be used';
  const taint = barringTaint(daemonSet.spec.template.spec, node);
  return taint && `its DaemonSet would make no new pod under the node's taint ${taint.key}`;
}

/** Why no upgrade should start on the node now. */
export function holdByNode({ node, subject }: Driver): string | undefined {
  if (isMidUpgrade(node) || node.metadata.annotations?.[REQUEST_ANNOTATION] !== undefined)
    return 'its node is in the middle of a driver upgrade';
  if (isNotReady(node)) return 'its node is not ready';
  if (isChangingMig(node)) return 'its node is in the middle of a change of MIG layout';
  return isReady(subject.pod) ? undefined : 'only a driver that is ready is renewed';
}

/** Whether the pod is the result of a renewal, and still lacks the settings that it was to get. */
export const isStaleAgain = ({ renewal, subject }: Driver): boolean =>
  renewal?.state === 'replaced' && renewal.goal === subject.missed;

/** Why a second try with the same settings would only stop the node's jobs again. */
export function earlierFailure(driver: Driver): string | undefined {
  const { renewal, subject } = driver;
  const retry = `To try again, remove the annotation ${RENEWAL_ANNOTATION} from the node`;
  if (isStaleAgain(driver)) return `the driver was renewed, but its new pod is stale too. ${retry}`;
  return renewal?.state === 'failed' && renewal.goal === subject.missed
    ? `the upgrade that was to renew the driver has failed. ${retry}`
    : undefined;
}
