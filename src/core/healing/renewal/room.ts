// Whether the limits of a pool's upgrade policy leave room for a renewal.
import { Field } from '../../../base/data/field.ts';
import { groupedBy } from '../../../base/data/groups.ts';
import { listed } from '../../../model/facts/facts.ts';
import { OWNER_LABEL } from '../../../model/nvidia/driver-pool.ts';
import { isNotReady, labelOf } from '../../../model/nvidia/node.ts';
import { maxParallelUpgrades, maxUnavailable } from '../../../model/nvidia/upgrade-limits.ts';
import {
  hasLeftQueue,
  isMidUpgrade,
  SKIP_UPGRADE_LABEL,
  stateOf,
} from '../../../model/nvidia/upgrade-state.ts';
import type { Driver, RenewalFacts } from './drivers.ts';

export interface Room {
  /** Whether the upgrade policy would start the upgrade of this driver at once. */
  admits: (driver: Driver) => boolean;
  /** Whether the limits still allow the upgrade that has been requested for this driver. */
  stillAdmits: (driver: Driver) => boolean;
  /** Why waiting will not make room. */
  blockage?: string;
}

/**
 * We ask only when the upgrade can start. NVIDIA's controller forgets the request of a node that
 * must queue, and would then restart its driver without waiting for its jobs.
 *
 * @param withoutPod the number of nodes that are being upgraded and have no driver pod right now
 */
function roomIn(inPool: readonly Driver[], withoutPod: number): Room {
  const policy = inPool[0]?.pool?.upgradePolicy ?? new Field(undefined);
  const failed = inPool.find(({ node }) => stateOf(node) === 'failed');
  if (failed)
    return {
      admits: () => false,
      stillAdmits: () => false,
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
  const parallel = maxParallelUpgrades(policy);
  const most = maxUnavailable(policy, inPool.length);
  const isFull = unavailable + withoutPod >= most;
  return {
    // A node that is cordoned already does not count against `maxUnavailable` a second time.
    admits: (driver) => (parallel === 0 || busy < parallel) && (!isFull || isUnavailable(driver)),
    // The counts already include a driver whose upgrade has been requested.
    stillAdmits: (driver) =>
      (parallel === 0 || busy <= parallel) &&
      (unavailable + withoutPod <= most || isUnavailable(driver)),
    blockage:
      isFull && busy === 0
        ? 'as many nodes are unavailable as maxUnavailable of the upgrade policy allows'
        : undefined,
  };
}

export function roomByPool(
  drivers: readonly Driver[],
  facts: RenewalFacts,
): Map<Driver['pool'], Room> {
  const served = new Set(drivers.map(({ node }) => node));
  const between = listed(facts.nodes).filter((node) => hasLeftQueue(node) && !served.has(node));
  return new Map(
    [...groupedBy(drivers, ({ pool }) => pool)].map(([pool, inPool]) => {
      // Before v26.7, NVIDIA's operator gave no owner label. Such a node counts in every pool.
      const withoutPod = between.filter(
        (node) => (labelOf(node, OWNER_LABEL) ?? pool?.name) === pool?.name,
      );
      return [pool, roomIn(inPool, withoutPod.length)];
    }),
  );
}
