// Plans which pods the built-in controller replaces next. Drivers follow the upgrade policy of
// their pool. The other operands are replaced node by node.
import { Field } from '../../base/data/field.ts';
import { groupedBy } from '../../base/data/groups.ts';
import type { Pod } from '../../base/kubernetes/kubernetes.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import { isDriverServing } from '../../model/health/driver-safety.ts';
import type { DriverPool } from '../../model/nvidia/driver-pool.ts';
import { targetNodeName } from '../../model/nvidia/node.ts';
import { isUnderWay } from '../../model/nvidia/upgrade-state.ts';
import type { Rendered } from '../operands/render.ts';
import { holdingForJobs, waitsForIdleNode } from './driver-restart.ts';
import { driverOn, holdingUnapplied, type NodeState } from './node-state.ts';
import { nextToReplace, type RolloutTiming } from './pacing.ts';
import { type PoolFacts, poolStatesOf } from './pool-states.ts';
import { unscheduledDrivers } from './removal.ts';
import { holdingForMachines, withoutManagers } from './sandbox/waits.ts';
import { changesWorkload } from './sandbox/workload-labels.ts';
import { type BuiltInStack, builtInStack } from './stack.ts';
import { unwantedDriverOn } from './unwanted-driver.ts';
import { planUpgrades, type UpgradeStep } from './upgrades.ts';

export interface RolloutInput {
  /** Undefined if the policy has been deleted. The drivers that it left are still removed. */
  policy: NvidiaResource | undefined;
  /** The policy's operands, as they have been applied. */
  operands: readonly Rendered[];
  /** The nodes from `nodesAwaitingIdle` on which no GPU job runs now. */
  idleNodes: ReadonlySet<string>;
  /** The nodes from `nodesWithoutOwner` that still wait for their NVIDIADriver to appear. */
  awaitingOwner?: ReadonlySet<string>;
}

export type PoolStep = UpgradeStep & Pick<DriverPool, 'upgradePolicy'>;

export interface RolloutPlan {
  steps: PoolStep[];
  evictions: Pod[];
  /** Unwanted driver pods that stay because GPU jobs run on their nodes. */
  keptDrivers: Pod[];
  /** True if the rollout waits for time to pass or for a job to end. No watch reports either. */
  isBusy: boolean;
}

/** The nodes with a pod that may be evicted only when no GPU job runs there. */
export function nodesAwaitingIdle(policy: NvidiaResource | undefined, facts: PoolFacts): string[] {
  const [spec, stack] = [new Field(policy?.spec), builtInStack(facts, 0)];
  const hasBrokenDriver = (nodeState: NodeState): boolean => {
    const unwanted = unwantedDriverOn(nodeState, spec, stack);
    return unwanted !== undefined && !isDriverServing(unwanted.pod);
  };
  return poolStatesOf(policy, facts)
    .filter((nodeState) => waitsForIdleNode(nodeState) || hasBrokenDriver(nodeState))
    .map(({ name }) => name);
}

/** The nodes that have a driver, but whose NVIDIADriver does not exist. */
export const nodesWithoutOwner = (policy: NvidiaResource | undefined, facts: PoolFacts): string[] =>
  poolStatesOf(policy, facts).flatMap(({ name, move }) =>
    move?.isOwnerMissing && move.oldDrivers.length > 0 ? name : [],
  );

/** Without a pool there is no upgrade policy, so any running upgrade is cancelled. */
const upgradeSteps = (nodeStates: readonly NodeState[], now: number): PoolStep[] =>
  [...groupedBy(nodeStates, ({ pool }) => pool)].flatMap(([pool, inPool]) => {
    const upgradePolicy = pool?.upgradePolicy ?? new Field(undefined);
    return planUpgrades(inPool, { policy: upgradePolicy, now }).map((step) => ({
      ...step,
      upgradePolicy,
    }));
  });

/** Removes the unwanted drivers that do not work, on the nodes that have no GPU jobs. */
function driverRemovals(
  nodeStates: readonly NodeState[],
  idleNodes: ReadonlySet<string>,
  spec: Field,
  stack: BuiltInStack,
): { steps: PoolStep[]; kept: Pod[] } {
  const steps: PoolStep[] = [];
  const kept: Pod[] = [];
  for (const nodeState of nodeStates) {
    const { pod, stop } = unwantedDriverOn(nodeState, spec, stack) ?? {};
    if (stop && !isDriverServing(pod) && idleNodes.has(nodeState.name))
      steps.push({ ...stop, nodeState, upgradePolicy: new Field(undefined) });
    else if (pod && !driverOn(nodeState)?.isMoving) kept.push(pod);
  }
  return { steps, kept };
}

export function planRollout(
  { policy, operands, idleNodes, awaitingOwner }: RolloutInput,
  facts: PoolFacts,
  timing: RolloutTiming,
): RolloutPlan {
  const [spec, stack] = [new Field(policy?.spec), builtInStack(facts, timing.now)];
  const nodeStates = holdingUnapplied(poolStatesOf(policy, facts), operands)
    .map((each) => holdingForMachines(each, spec, stack))
    .map((each) => holdingForJobs(each, idleNodes));
  // If the NVIDIADriver returns, an upgrade must go on at the same step, and a failed one stay failed.
  const decided = nodeStates.filter(({ name }) => !awaitingOwner?.has(name));
  const upgrades = upgradeSteps(decided.map(withoutManagers), timing.now);
  // Nodes with an upgrade step get no other replacement now. The facts do not show the step yet.
  const taken = new Set(upgrades.map(({ nodeState }) => nodeState.name));
  const outdated = policy ? nextToReplace(nodeStates, spec, timing) : [];
  const removals = driverRemovals(
    // If a node changes its workload, `planSandboxes` removes its driver last, under a cordon.
    decided.filter(
      ({ node, name }) =>
        !taken.has(name) && !(policy && changesWorkload(node, spec, stack.podsOn(name))),
    ),
    idleNodes,
    spec,
    stack,
  );

  const unscheduled = unscheduledDrivers(stack);
  return {
    steps: [...upgrades, ...removals.steps],
    evictions: [...outdated.filter((pod) => !taken.has(targetNodeName(pod) ?? '')), ...unscheduled],
    keptDrivers: removals.kept,
    isBusy:
      unscheduled.length + removals.steps.length + removals.kept.length > 0 ||
      nodeStates.some(
        ({ node, move, operands }) =>
          isUnderWay(node) || move !== undefined || operands.some(({ isOutdated }) => isOutdated),
      ),
  };
}
