// Plans what the built-in controller must write for a policy.
import { lastResult } from '../../base/data/derived.ts';
import { Field } from '../../base/data/field.ts';
import type { Node, Pod, StringMap } from '../../base/kubernetes/kubernetes.ts';
import { changesNode, type NodeEdit } from '../../base/kubernetes/node-edit.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import type { Facts } from '../../model/facts/facts.ts';
import { poolNameOf } from '../../model/nvidia/driver-pool.ts';
import { identifyOperand } from '../../model/nvidia/operand.ts';
import { RENDER_KINDS, type Rendered } from '../operands/render.ts';
import { operandsToApply } from './adoption.ts';
import { type AffinityChange, separateDrivers } from './daemon-set-label.ts';
import { deselectedDrivers, endangeredOrphans, type NodeChange } from './deselection.ts';
import { labelsFor, namespaceLabels, wouldGetWrongDriver } from './labels.ts';
import { taintedMpsNodes } from './mps.ts';
import type { NodeState } from './node-state.ts';
import { missingOwnerLabels, withPoolLabels } from './pool-labels.ts';
import { poolStatesOf } from './pool-states.ts';
import { isBeingVacated, type Removal, surplusDaemonSets } from './removal.ts';
import { type KeptManager, managersToKeep } from './sandbox/kept-managers.ts';
import {
  labelsToPause,
  type ManagerSets,
  managerSets,
  withoutStarts,
} from './sandbox/paused-labels.ts';
import { changesWorkload } from './sandbox/workload-labels.ts';
import { type BuiltInStack, builtInStack, STACK_KINDS } from './stack.ts';

export const PLAN_KINDS = [...RENDER_KINDS, ...STACK_KINDS, 'namespaces'] as const;
export type PlanFacts = Facts<(typeof PLAN_KINDS)[number]>;

/** The controller writes the fields in this order. */
export interface OperandPlan {
  /** The labels that keep the drivers of these nodes in their DaemonSets. All other writes wait. */
  ownerLabels: NodeChange[];
  /** These keep old DaemonSets off the nodes that get another driver. All later writes wait. */
  affinities: AffinityChange[];
  /** Driver pods to take out of their DaemonSets. The other writes wait until that is done. */
  deselected: Pod[];
  /** Drivers without a DaemonSet that no new DaemonSet may adopt. The other writes wait for this too. */
  released: Pod[];
  /** VFIO and vGPU managers that must outlive their DaemonSets. The other writes wait for this too. */
  keptManagers: KeptManager[];
  /** The nodes on which a DaemonSet must not start a sandbox manager yet. They wait for this too. */
  pauses: NodeChange[];
  /** The labels that the operand namespace lacks. Privileged pods need them. */
  namespaceLabels: StringMap;
  operands: Rendered[];
  removals: Removal[];
  /** The NVIDIADrivers with a DaemonSet that stays until its nodes have moved. Their objects stay. */
  vacatedPools: string[];
  /** These come last, because the driver DaemonSet for a new node's OS must exist first. */
  nodeChanges: NodeChange[];
}

/** The result is cached: most changes are to pods, and few of those affect what is rendered. */
const operandsFor = lastResult(
  ({ metadata, spec }: NvidiaResource, facts: PlanFacts, mpsNodes: readonly Node[]) => [
    JSON.stringify([metadata.name, metadata.uid, spec, mpsNodes.map((node) => node.metadata.name)]),
    facts.namespace,
    facts.revisions,
    ...RENDER_KINDS.map((kind) => facts[kind]),
  ],
  operandsToApply,
);

function nodeChange(
  nodeState: NodeState,
  spec: Field,
  stack: BuiltInStack,
  sets: readonly ManagerSets[],
): NodeChange {
  const { node, name, operands } = nodeState;
  // `planSandboxes` labels a node that changes its workload.
  if (changesWorkload(node, spec, stack.podsOn(name)) || wouldGetWrongDriver(node, spec, stack))
    return { node, edit: {} };
  const pods = [
    ...operands.flatMap(({ current }) => current ?? []),
    ...(nodeState.move?.oldDrivers ?? []),
  ];
  const edit = withPoolLabels(labelsFor(node, spec, pods, stack.now), nodeState, spec);
  return { node, edit: withoutStarts(node, edit, sets) };
}

const NO_EDIT: NodeEdit = {};
const NODES_AT_A_TIME = 400;

/**
 * Gives one entry for each node, but edits only the first nodes that need it. A later plan edits the
 * others, because the edits of thousands of new nodes would take too much memory.
 */
function firstChanges(
  nodeStates: readonly NodeState[],
  changeOf: (nodeState: NodeState) => NodeChange,
): NodeChange[] {
  let room = NODES_AT_A_TIME;
  return nodeStates.map((nodeState) => {
    const { node } = nodeState;
    const edit = room > 0 ? changeOf(nodeState).edit : NO_EDIT;
    if (!changesNode(node, edit)) return { node, edit: NO_EDIT };
    room--;
    return { node, edit };
  });
}

export function planOperands(policy: NvidiaResource, facts: PlanFacts, now: number): OperandPlan {
  const spec = new Field(policy.spec);
  const stack = builtInStack(facts, now);
  const operands = operandsFor(policy, facts, taintedMpsNodes(stack));
  const nodeStates = poolStatesOf(policy, facts);
  const sets = managerSets(operands, stack);
  const nodeChanges = firstChanges(nodeStates, (each) => nodeChange(each, spec, stack, sets));
  const surplus = surplusDaemonSets(operands, stack);
  const vacated = surplus.filter(({ workload }) => isBeingVacated(workload, nodeStates));
  const removals = surplus.filter((removal) => !vacated.includes(removal));
  const missing = missingOwnerLabels(nodeStates, stack);
  const { labels, affinities } = separateDrivers(operands, surplus, nodeStates, stack);
  const ownerLabels = missing.length > 0 ? missing : labels;
  // Which pods must leave their DaemonSets depends on those labels and affinities.
  const isSeparated = ownerLabels.length + affinities.length === 0;
  const deselected = isSeparated ? deselectedDrivers(operands, nodeChanges, stack) : [];
  return {
    ownerLabels,
    affinities: missing.length > 0 ? [] : affinities,
    deselected: deselected.filter((pod) => identifyOperand(pod) === 'driver'),
    released: isSeparated ? endangeredOrphans(operands, stack) : [],
    keptManagers: isSeparated ? managersToKeep({ deselected, removals, sets }, stack) : [],
    pauses: isSeparated ? labelsToPause(nodeChanges, sets, stack) : [],
    namespaceLabels: namespaceLabels(spec, facts),
    operands,
    removals,
    vacatedPools: vacated.flatMap(({ workload }) => poolNameOf(workload) ?? []),
    nodeChanges,
  };
}
