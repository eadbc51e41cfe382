// What the upgrade policy and the pacing must leave to `planSandboxes`.
import type { Field } from '../../../base/data/field.ts';
import { isSwitchedOff } from '../../../model/nvidia/node.ts';
import { isDriver, isSandboxManager } from '../../../model/nvidia/operand.ts';
import { isCordonedByUs } from '../../../model/nvidia/sandbox-cordon.ts';
import { isUnderWay, stateOf } from '../../../model/nvidia/upgrade-state.ts';
import type { NodeState, OperandState } from '../node-state.ts';
import type { BuiltInStack } from '../stack.ts';
import { changesWorkload } from './workload-labels.ts';

/** An upgrade that has begun goes on. */
function holding(
  nodeState: NodeState,
  isHeld: (state: OperandState) => boolean,
  obstacle: string,
): NodeState {
  const { node, operands } = nodeState;
  if (!operands.some(isHeld) || (isUnderWay(node) && stateOf(node) !== 'failed')) return nodeState;
  const held = (state: OperandState): OperandState =>
    isHeld(state) ? { ...state, obstacle: state.obstacle ?? obstacle } : state;
  return { ...nodeState, operands: operands.map(held) };
}

/**
 * No pod is replaced on a node that is going to change its workload. A new sandbox validator would
 * already test for the new workload, and would never pass.
 */
export const holdingForWorkload = (
  nodeState: NodeState,
  spec: Field,
  { podsOn }: BuiltInStack,
): NodeState =>
  spec.exists && changesWorkload(nodeState.node, spec, podsOn(nodeState.name))
    ? holding(nodeState, () => true, 'its node to change its workload')
    : nodeState;

/**
 * No driver upgrade begins under our cordon, because it would mistake that cordon for an admin's. A
 * node that is switched off gets no upgrade either, because its driver is going to be removed.
 */
export const holdingForMachines = (
  nodeState: NodeState,
  spec: Field,
  stack: BuiltInStack,
): NodeState =>
  holding(
    holdingForWorkload(nodeState, spec, stack),
    (state) =>
      isSandboxManager(state) ||
      (isDriver(state) && (isCordonedByUs(nodeState.node) || isSwitchedOff(nodeState.node))),
    'the virtual machines on its node to end',
  );

/** The upgrade policy never replaces a sandbox manager, because it would evict virtual machines. */
export const withoutManagers = (nodeState: NodeState): NodeState =>
  nodeState.operands.some(isSandboxManager)
    ? { ...nodeState, operands: nodeState.operands.filter((state) => !isSandboxManager(state)) }
    : nodeState;
