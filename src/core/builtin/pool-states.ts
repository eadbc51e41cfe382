// Adds to each node's state the pool that the node belongs to, and whether it must change pool.
import { derived, lastResult } from '../../base/data/derived.ts';
import { Field } from '../../base/data/field.ts';
import { groupedBy } from '../../base/data/groups.ts';
import { barringTaint, isEvictedFrom } from '../../base/kubernetes/daemon-taints.ts';
import { controllerOf, type Node, type Workload } from '../../base/kubernetes/kubernetes.ts';
import { labelsAfter } from '../../base/kubernetes/node-edit.ts';
import { placesOn } from '../../base/kubernetes/selector.ts';
import { DAEMON_SET_LABEL } from '../../model/api/names.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import type { Facts } from '../../model/facts/facts.ts';
import { daemonSetOf, isOurs } from '../../model/facts/revisions.ts';
import type { StackPod } from '../../model/health/chain.ts';
import {
  type DriverPool,
  driverPoolOf,
  isPoolOperand,
  OWNER_LABEL,
  POOL_OPERANDS,
  poolNameOf,
  usesNvidiaDrivers,
} from '../../model/nvidia/driver-pool.ts';
import { deployLabelOf, labelOf } from '../../model/nvidia/node.ts';
import { rowOf } from '../../model/nvidia/operand-table.ts';
import {
  type Membership,
  membershipIn,
  nvidiaDriverPools,
} from '../../model/nvidia/pool-membership.ts';
import { isUnderWay, keptDigestOf } from '../../model/nvidia/upgrade-state.ts';
import { isNoLongerTolerated } from './kept-tolerations.ts';
import {
  isOrphanedDriver,
  type NodeState,
  nodeStatesOf,
  type OperandState,
  type PoolMove,
} from './node-state.ts';
import { finalLabels, platformLabels } from './platform-labels.ts';
import { NO_DAEMON_SET } from './pool-moves.ts';
import { type BuiltInStack, builtInStack, type StackFacts } from './stack.ts';

export type PoolFacts = StackFacts & Facts<'nvidiaDrivers'>;

interface Fleet {
  spec: Field;
  stack: BuiltInStack;
  /** The driver DaemonSets, by the name of their NVIDIADriver. */
  daemonSets: ReadonlyMap<string | undefined, BuiltInStack['daemonSets']>;
  /** Undefined if the ClusterPolicy does not use NVIDIADrivers. */
  poolNames?: ReadonlySet<string | undefined>;
}

function getsDriver(node: Node, pool: DriverPool | undefined, spec: Field): boolean {
  if (!pool) return false;
  const operands =
    pool.name === undefined
      ? POOL_OPERANDS.filter((each) => rowOf(each).isEnabled({ spec, since: () => true }))
      : [pool.operand];
  return operands.some((operand) => labelOf(node, deployLabelOf(operand)) === 'true');
}

const isChangingDaemonSet = (node: Node): boolean => labelOf(node, DAEMON_SET_LABEL) !== undefined;

/** Whether the pod belongs to the DaemonSet that the node needs. */
function isWanted({ pod }: StackPod, { node, pool }: NodeState, { stack }: Fleet): boolean {
  const daemonSet = daemonSetOf(pod, stack.facts);
  if (!pool || !daemonSet || poolNameOf(daemonSet) !== pool.name) return false;
  return (
    !isChangingDaemonSet(node) ||
    (labelOf(node, DAEMON_SET_LABEL) !== NO_DAEMON_SET &&
      placesOn(daemonSet.spec.template.spec, finalLabels(node, pool)) &&
      !isNoLongerTolerated(node, daemonSet))
  );
}

/** The DaemonSet that the node needs, if the policy no longer lets it tolerate the node's taint. */
function barredDaemonSet({ node, pool }: NodeState, { daemonSets }: Fleet): Workload | undefined {
  if (!isChangingDaemonSet(node)) return undefined;
  return daemonSets
    .get(pool?.name)
    ?.map(({ workload }) => workload)
    .find(
      (each) =>
        placesOn(each.spec.template.spec, finalLabels(node, pool)) &&
        isNoLongerTolerated(node, each),
    );
}

function isSelectedByOld({ node, pool }: NodeState, { daemonSets }: Fleet): boolean {
  return [labelOf(node, OWNER_LABEL), undefined]
    .filter((other) => !pool || other !== pool.name || isChangingDaemonSet(node))
    .flatMap((other) => daemonSets.get(other) ?? [])
    .some(({ workload }) => placesOn(workload.spec.template.spec, node.metadata.labels));
}

function isSettled(
  { node, pool }: NodeState,
  { oldDrivers, isDriverWanted }: Pick<PoolMove, 'oldDrivers' | 'isDriverWanted'>,
): boolean {
  if (isChangingDaemonSet(node) || labelOf(node, OWNER_LABEL) !== pool?.name) return false;
  // If the node has the right labels and an old driver, the DaemonSet of its pool adopts that driver.
  return pool ? isDriverWanted || !oldDrivers.some(isOrphanedDriver) : oldDrivers.length === 0;
}

function moveOf(nodeState: NodeState, fleet: Fleet): PoolMove | undefined {
  const { node, name, pool, overlap } = nodeState;
  const { spec, stack, poolNames } = fleet;
  const owner = labelOf(node, OWNER_LABEL);
  if (!poolNames && owner === undefined && !isChangingDaemonSet(node)) return undefined;
  const drivers = stack.podsOn(name).filter(isPoolOperand);
  const isServed = drivers.some(
    (each) => each.pod.spec.nodeName && isWanted(each, nodeState, fleet),
  );
  const oldDrivers = isServed ? [] : drivers.filter((each) => !isWanted(each, nodeState, fleet));
  const barred = barredDaemonSet(nodeState, fleet);
  const isDriverWanted = overlap !== undefined || (getsDriver(node, pool, spec) && !barred);
  if (isSettled(nodeState, { oldDrivers, isDriverWanted })) return undefined;
  return {
    oldDrivers,
    isServed,
    isSelected: isSelectedByOld(nodeState, fleet),
    isDriverWanted,
    isStillTolerated: barred !== undefined && !isEvictedFrom(node, barred),
    isOwnerMissing: poolNames !== undefined && (owner ? !poolNames.has(owner) : !pool),
  };
}

/** The driver that the node moves to. The old driver's pod counts as its outdated pod. */
function newDriver(
  { node, pool }: NodeState,
  { oldDrivers, isDriverWanted }: PoolMove,
  fleet: Fleet,
): OperandState | undefined {
  if (!pool || !isDriverWanted) return undefined;
  const after = labelsAfter(node, {
    labels: {
      ...platformLabels(node, pool),
      [DAEMON_SET_LABEL]: undefined,
      [OWNER_LABEL]: pool.name,
    },
  });
  const found = fleet.daemonSets
    .get(pool.name)
    ?.find(({ workload }) => isOurs(workload) && placesOn(workload.spec.template.spec, after));
  if (!found) return undefined;
  const taint = barringTaint(found.workload.spec.template.spec, node);
  const current = oldDrivers.find(({ pod }) => pod.spec.nodeName) ?? oldDrivers[0];
  // If no DaemonSet selects the node and its pool stays the same, an eviction replaces the old pod.
  const hasLeft =
    labelOf(node, DAEMON_SET_LABEL) === NO_DAEMON_SET && labelOf(node, OWNER_LABEL) === pool.name;
  return {
    ...found,
    isMoving: !hasLeft || oldDrivers.some(({ pod }) => controllerOf(pod)),
    current,
    isOutdated: current && true,
    obstacle: taint && `the taint ${taint.key} to be lifted`,
  };
}

function operandsDuring(move: PoolMove, nodeState: NodeState, fleet: Fleet): OperandState[] {
  const { node, operands } = nodeState;
  const driver = newDriver(nodeState, move, fleet);
  // If the old driver's pod is restarting under GPU jobs, that restart must finish first.
  if (move.isServed || (!driver && keptDigestOf(node))) return operands;
  const others = operands.filter((state) => !isPoolOperand(state));
  return driver ? [driver, ...others] : others;
}

/** It names each field, because spreading two objects made the states several times as large. */
function inPool(
  { node, name, operands, departing }: NodeState,
  { pool, overlap }: Membership,
  fleet: Fleet,
): NodeState {
  const nodeState: NodeState = { node, name, operands, departing, pool, overlap, move: undefined };
  nodeState.move = moveOf(nodeState, fleet);
  if (nodeState.move) nodeState.operands = operandsDuring(nodeState.move, nodeState, fleet);
  return overlap ? holdingDriver(nodeState, 'only one NVIDIADriver to select the node') : nodeState;
}

/** Keeps the node's driver as it is. An upgrade that has begun goes on. */
function holdingDriver(nodeState: NodeState, obstacle: string): NodeState {
  if (isUnderWay(nodeState.node)) return nodeState;
  const held = (state: OperandState): OperandState =>
    isPoolOperand(state) && state.isOutdated ? { ...state, obstacle } : state;
  return { ...nodeState, operands: nodeState.operands.map(held) };
}

/** Upgrades are counted for each pool object, so old and new states must share that object. */
const membershipInPolicy = derived((policy: NvidiaResource) => ({ pool: driverPoolOf(policy) }));

/** If only some nodes change, the other nodes keep their states. */
const knownStates = lastResult(
  (policy: NvidiaResource, { nvidiaDrivers }: PoolFacts) => [policy, nvidiaDrivers],
  () => new WeakMap<NodeState, NodeState>(),
);

const statesFor = derived((facts: PoolFacts) =>
  derived((policy: NvidiaResource): NodeState[] => {
    const [spec, stack] = [new Field(policy.spec), builtInStack(facts, 0)];
    const pools = usesNvidiaDrivers(spec) ? nvidiaDriverPools(facts.nvidiaDrivers) : undefined;
    const fleet = {
      spec,
      stack,
      daemonSets: groupedBy(stack.daemonSets.filter(isPoolOperand), ({ workload }) =>
        poolNameOf(workload),
      ),
      poolNames: pools && new Set(pools.map(({ name }) => name)),
    };
    const ofPolicy = membershipInPolicy(policy);
    const membershipOf = pools ? membershipIn(facts.nvidiaDrivers) : () => ofPolicy;
    const known = knownStates(policy, facts);
    return nodeStatesOf(facts).map((each) => {
      const state = known.get(each) ?? inPool(each, membershipOf(each.node), fleet);
      known.set(each, state);
      return state;
    });
  }),
);

/** Like `nodeStatesOf`, with the pool of each node. Without a policy, no node has a pool. */
export const poolStatesOf = (policy: NvidiaResource | undefined, facts: PoolFacts): NodeState[] =>
  policy ? statesFor(facts)(policy) : nodeStatesOf(facts);
