// How far the driver upgrade of each pool has come. NVIDIA's operator counts its state label. We
// set that label only when a node's upgrade begins, so the other nodes are counted by their pods.
import { Field } from '../../base/data/field.ts';
import { groupedBy } from '../../base/data/groups.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import { driverPoolOf, usesNvidiaDrivers } from '../../model/nvidia/driver-pool.ts';
import { isNotReady } from '../../model/nvidia/node.ts';
import { nvidiaDriverPools } from '../../model/nvidia/pool-membership.ts';
import { maxParallelUpgrades, maxUnavailable } from '../../model/nvidia/upgrade-limits.ts';
import { isUnderWay, stateOf } from '../../model/nvidia/upgrade-state.ts';
import { type NodeState, operandOn } from './node-state.ts';
import { type PoolFacts, poolStatesOf } from './pool-states.ts';
import { exemptionOf } from './upgrades.ts';

export interface UpgradeCounts {
  pending: number;
  /** Includes the failed nodes. */
  inProgress: number;
  failed: number;
  done: number;
  /** How many more upgrades the limits allow, even if no node needs one. */
  available: number;
  /** The pending nodes that are not skipped, if no upgrade runs and the limits let none start. */
  blocked: number;
}

function countsOf(nodeStates: readonly NodeState[], policy: Field): UpgradeCounts {
  const managed = nodeStates.filter(
    (each) => isUnderWay(each.node) || operandOn(each, 'driver')?.current,
  );
  const count = (test: (each: NodeState) => boolean): number => managed.filter(test).length;
  const inProgress = count(({ node }) => isUnderWay(node));
  const failed = count(({ node }) => stateOf(node) === 'failed');
  const isPending = (each: NodeState): boolean =>
    !isUnderWay(each.node) && operandOn(each, 'driver')?.isOutdated === true;
  const pending = count(isPending);

  const parallel = maxParallelUpgrades(policy);
  const mayBeUnavailable = maxUnavailable(policy, managed.length);
  const unavailable = count(({ node }) => node.spec?.unschedulable === true || isNotReady(node));
  const room = Math.min(
    parallel === 0 ? pending : parallel - inProgress,
    mayBeUnavailable - unavailable,
  );
  return {
    pending,
    inProgress,
    failed,
    done: managed.length - pending - inProgress,
    // After a failure, no other node of the pool starts its upgrade.
    available: failed > 0 ? 0 : Math.max(0, room),
    blocked:
      inProgress === 0 && room <= 0
        ? count((each) => isPending(each) && !exemptionOf(each, policy))
        : 0,
  };
}

/** One entry for each pool that has `autoUpgrade` on. */
export function upgradeCounts(policy: NvidiaResource, facts: PoolFacts): UpgradeCounts[] {
  const pools = usesNvidiaDrivers(new Field(policy.spec))
    ? nvidiaDriverPools(facts.nvidiaDrivers)
    : [driverPoolOf(policy)];
  const members = groupedBy(poolStatesOf(policy, facts), ({ pool }) => pool?.owner);
  return pools
    .filter(({ upgradePolicy }) => upgradePolicy.get('autoUpgrade').isOn)
    .map(({ owner, upgradePolicy }) => countsOf(members.get(owner) ?? [], upgradePolicy));
}
