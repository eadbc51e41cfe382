// What the policy's status says about the changes that wait for virtual machines.
import type { Field } from '../../../base/data/field.ts';
import type { StatusCondition } from '../../../base/kubernetes/kubernetes.ts';
import { isCordonedByUs } from '../../../model/nvidia/sandbox-cordon.ts';
import { condition, Waits } from '../condition.ts';
import type { NodeState, OperandState } from '../node-state.ts';
import type { BuiltInStack } from '../stack.ts';
import { managerExemptionOf, sandboxChangeOf } from './node-change.ts';

const MACHINES_TO_END = 'the virtual machines and GPU jobs on the node to end';

/** What an outdated sandbox manager waits for. */
export function managerWaitOf(state: OperandState, nodeState: NodeState, spec: Field): string {
  const exemption = managerExemptionOf(state, nodeState, spec);
  return exemption
    ? `an admin to drain the node and delete its outdated pod, as ${exemption}`
    : `${MACHINES_TO_END}, and for maxUnavailable to allow a restart`;
}

function waitOf(nodeState: NodeState, spec: Field, stack: BuiltInStack): string | undefined {
  const change = sandboxChangeOf(nodeState, spec, stack);
  // A `DriverKept` Event reports this wait.
  if (change?.kind === 'driver' && !isCordonedByUs(nodeState.node)) return undefined;
  if (!isCordonedByUs(nodeState.node))
    return change && `${MACHINES_TO_END}, before it can ${change.purpose}`;
  return change
    ? `the next step to ${change.purpose}, and keeps the node cordoned`
    : 'the new managers to become ready, and keeps the node cordoned';
}

/** The condition exists while sandboxes are on, and until the last node has left them. */
export function workloadsConditions(
  nodeStates: readonly NodeState[],
  spec: Field,
  stack: BuiltInStack,
): StatusCondition[] {
  const waits = new Waits();
  for (const nodeState of nodeStates) waits.add(waitOf(nodeState, spec, stack), nodeState.name);
  const message = waits.sentences.join(' ');
  if (message) return [condition('WorkloadsReady', false, 'Waiting', message)];
  return spec.get('sandboxWorkloads.enabled').isOn
    ? [condition('WorkloadsReady', true, 'Ready')]
    : [];
}
