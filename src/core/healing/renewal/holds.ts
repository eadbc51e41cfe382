// The reasons why a stale driver is not renewed.
import { Field } from '../../../base/data/field.ts';
import { barringTaint } from '../../../base/kubernetes/daemon-taints.ts';
import { isReady } from '../../../base/kubernetes/pod-status.ts';
import { countOrShare } from '../../../base/kubernetes/share.ts';
import { RENEWAL_ANNOTATION } from '../../../model/api/names.ts';
import { isOurs } from '../../../model/facts/revisions.ts';
import { isChangingMig } from '../../../model/health/driver-safety.ts';
import { isNotReady, labelOf } from '../../../model/nvidia/node.ts';
import {
  isMidUpgrade,
  REQUEST_ANNOTATION,
  SKIP_UPGRADE_LABEL,
  stateOf,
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

export interface Room {
  /** Whether the upgrade policy would start the upgrade of this driver at once. */
  admits: (driver: Driver) => boolean;
  /** Why waiting will not make room. */
  blockage?: string;
}

/**
 * We ask only when the upgrade can start. NVIDIA's controller forgets the request of a node that
 * must queue, and would then restart its driver without waiting for its jobs.
 *
 * @param withoutPod the number of nodes that are being upgraded and have no driver pod right now
 */
export function roomIn(inPool: readonly Driver[], withoutPod: number): Room {
  const policy = inPool[0]?.pool?.upgradePolicy ?? new Field(undefined);
  const failed = inPool.find(({ node }) => stateOf(node) === 'failed');
  if (failed)
    return {
      admits: () => false,
      blockage: `the driver upgrade of node ${failed.subject.nodeName} has failed`,
    };
  const isUnavailable = ({ node }: Driver): boolean =>
    isNotReady(node) || node.spec?.unschedulable === true;
  const isSkipped = ({ node }: Driver): boolean =>
    labelOf(node, SKIP_UPGRADE_LABEL) === 'true' && stateOf(node) === 'requested';
  const isBusy = (each: Driver): boolean =>
    each.isMarked || (isMidUpgrade(each.node) && !isSkipped(each));
  const busy = inPool.filter(isBusy).length + withoutPod;
  const unavailable = inPool.filter((each) => isBusy(each) || isUnavailable(each)).length;
  const parallel = policy.get('maxParallelUpgrades').number ?? 1;
  const most = countOrShare(policy.get('maxUnavailable').value ?? '25%', inPool.length) ?? 1;
  const isFull = unavailable + withoutPod >= most;
  return {
    // A node that is cordoned already does not count against `maxUnavailable` a second time.
    admits: (driver) => (parallel === 0 || busy < parallel) && (!isFull || isUnavailable(driver)),
    blockage:
      isFull && busy === 0
        ? 'as many nodes are unavailable as maxUnavailable of the upgrade policy allows'
        : undefined,
  };
}
