// The writes that make, withdraw and close a request.
//
// NVIDIA's annotation alone is not enough. The upgrade controller then drains the node, but it
// restarts only a pod whose revision label differs from that of its DaemonSet. So we mark that label
// too. The built-in controller needs only the mark.
import type { NodeEdit } from '../../../base/kubernetes/node-edit.ts';
import { isOurs, renewalRevision, revisionBeforeMark } from '../../../model/facts/revisions.ts';
import {
  cancelNvidiaUpgrade,
  hasLeftQueue,
  REQUEST_ANNOTATION,
  stateOf,
} from '../../../model/nvidia/upgrade-state.ts';
import type { Driver } from './drivers.ts';
import { recording, type Renewal } from './record.ts';

export interface RenewalStep {
  driver: Driver;
  /** The pod's new revision label. It is written before the node. */
  revision?: string;
  edit: NodeEdit;
  /** Why the request is withdrawn. */
  withdrawal?: string;
}

export const isNvidias = ({ daemonSet }: Driver): boolean =>
  daemonSet !== undefined && !isOurs(daemonSet);

export function request(driver: Driver, now: number): RenewalStep {
  const { pod, missed = '' } = driver.subject;
  const renewal: Renewal = {
    state: 'requested',
    pod: pod.metadata.uid ?? '',
    goal: missed,
    at: new Date(now).toISOString(),
    count: (driver.renewal?.count ?? 0) + 1,
  };
  // If the annotation were set during an upgrade, it would start a second upgrade afterwards.
  const asks = isNvidias(driver) && !hasLeftQueue(driver.node);
  return {
    driver,
    revision: driver.isMarked ? undefined : renewalRevision(pod),
    edit: { annotations: { ...recording(renewal), ...(asks && { [REQUEST_ANNOTATION]: 'true' }) } },
  };
}

/** Removes our request from the node, and stops an upgrade that has evicted no job yet. */
function ending(driver: Driver, renewal: Renewal | undefined): NodeEdit {
  const isNeedless = isNvidias(driver) && driver.isSameTemplate === true;
  const { labels, annotations } = isNeedless ? cancelNvidiaUpgrade(driver.node) : {};
  return {
    labels,
    annotations: { ...annotations, ...recording(renewal), [REQUEST_ANNOTATION]: undefined },
  };
}

/** A request that had no effect yet does not count. */
function afterWithdrawal({ renewal, node }: Driver): Renewal | undefined {
  if (renewal?.state !== 'requested') return renewal;
  if (stateOf(node) === 'failed') return { ...renewal, state: 'failed' };
  const count = renewal.count - Number(!hasLeftQueue(node));
  return count > 0 ? { ...renewal, state: 'withdrawn', count } : undefined;
}

export const withdraw = (driver: Driver, withdrawal?: string): RenewalStep => ({
  driver,
  revision: revisionBeforeMark(driver.subject.pod),
  edit: ending(driver, afterWithdrawal(driver)),
  withdrawal,
});

/** For a node whose stale pod has been replaced, by the upgrade or by someone else. */
export function close(driver: Driver, renewal: Renewal): RenewalStep {
  // If the goal stayed after a success, a later return to these settings would look like a failure.
  const goal = driver.subject.missed === renewal.goal ? renewal.goal : '';
  return { driver, edit: ending(driver, { ...renewal, state: 'replaced', goal }) };
}

export const rewrite = (driver: Driver, renewal: Renewal | undefined): RenewalStep => ({
  driver,
  edit: { annotations: recording(renewal) },
});
