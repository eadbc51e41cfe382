import { Field } from '../../base/data/field.ts';
import { groupedBy } from '../../base/data/groups.ts';
import { counted, enumerate } from '../../base/data/text.ts';
import { stampConditions } from '../../base/kubernetes/conditions.ts';
import type { StatusCondition, Workload } from '../../base/kubernetes/kubernetes.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import { type Facts, findDaemonSet, listed } from '../../model/facts/facts.ts';
import { templateDigest } from '../../model/facts/revisions.ts';
import { type State, symptomOf } from '../../model/health/symptom.ts';
import { OWNER_LABEL, usesNvidiaDrivers } from '../../model/nvidia/driver-pool.ts';
import {
  deployLabelOf,
  FEATURE_LABEL_PREFIX,
  isDown,
  isSwitchedOff,
  labelOf,
} from '../../model/nvidia/node.ts';
import { isDriver, isSandboxManager, withRole } from '../../model/nvidia/operand.ts';
import { failureOf, isUnderWay, stateOf } from '../../model/nvidia/upgrade-state.ts';
import { problemOf, type Rendered } from '../operands/render.ts';
import { condition, Waits } from './condition.ts';
import { GPU_JOBS_TO_END, needsIdleNode } from './driver-restart.ts';
import { isWorking, type NodeState, type OperandState } from './node-state.ts';
import { poolsCondition } from './pool-overlaps.ts';
import { managerWaitOf, workloadsConditions } from './sandbox/sandbox-status.ts';
import { holdingForWorkload } from './sandbox/waits.ts';
import { driverFor } from './sandbox/workload-labels.ts';
import type { BuiltInStack } from './stack.ts';
import { exemptionOf } from './upgrades.ts';

export type PolicyStatus = Required<NonNullable<NvidiaResource['status']>>;

const WAITS_FOR: Readonly<Record<State, string>> = {
  ok: 'its pod',
  unknown: 'its pod',
  waits: 'another operand',
  starts: 'its pod to start',
  unscheduled: 'room for its pod',
  pull: 'its image, which cannot be pulled',
  config: 'a missing ConfigMap or Secret',
  OOM: 'more memory',
  crash: 'a container that keeps failing',
  'no-sandbox': "the node's runtime",
  'no-runtime': "the node's runtime",
  terminating: 'its old pod to stop',
};

const DRIVERS: readonly string[] = withRole('driver');

const typeOf = (name: string): string =>
  `${name.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase())}Ready`;

function replacementOf(operandState: OperandState, nodeState: NodeState, spec: Field): string {
  const { operand } = operandState;
  if (isSandboxManager(operandState)) return managerWaitOf(operandState, nodeState, spec);
  const isOnDelete = spec.get('daemonsets.updateStrategy').text === 'OnDelete';
  const exemption = isDriver({ operand })
    ? exemptionOf(nodeState, nodeState.pool?.upgradePolicy ?? spec.get('driver.upgradePolicy'))
    : isOnDelete && 'updateStrategy is OnDelete';
  if (
    exemption &&
    operandState.isMoving &&
    labelOf(nodeState.node, OWNER_LABEL) !== nodeState.pool?.name
  )
    return `an admin to drain the node and delete the driver pod of its old pool, as ${exemption}`;
  if (exemption) return `an admin to delete its outdated pod, as ${exemption}`;
  return needsIdleNode(operandState, nodeState)
    ? GPU_JOBS_TO_END
    : 'its outdated pod to be replaced, when maxUnavailable allows';
}

/** @returns a function that says what an operand on a node waits for, if anything */
export function waitReader(
  spec: Field,
  stack: BuiltInStack,
): (operandState: OperandState, nodeState: NodeState) => string | undefined {
  return (operandState, nodeState) => {
    const { node } = nodeState;
    if (isDown(node)) return 'its node, which is not ready';
    if (isDriver(operandState) && isUnderWay(node))
      return stateOf(node) === 'failed'
        ? `an admin, as its upgrade failed: ${failureOf(node).reason ?? 'no reason is recorded'}`
        : 'its upgrade to finish';
    if (isWorking(operandState) && operandState.isOutdated === false) return undefined;
    if (!operandState.current) return operandState.obstacle ?? 'a pod to be created';
    if (isWorking(operandState))
      return operandState.obstacle ?? replacementOf(operandState, nodeState, spec);
    const { state, blocker } = symptomOf(operandState.current, stack);
    return blocker ? `the ${blocker.operand}` : WAITS_FOR[state];
  };
}

export function operandCondition(
  { name, objects, problem }: Rendered,
  { sentences }: Waits,
  facts: Facts<'daemonSets'>,
): StatusCondition {
  if (problem) return condition(typeOf(name), false, 'ReconcileFailed', problem);
  const isApplied = objects.every((object) => {
    const stored = findDaemonSet(facts, object.metadata.name);
    return (
      object.kind !== 'DaemonSet' ||
      (stored !== undefined && templateDigest(stored) === templateDigest(object as Workload))
    );
  });
  if (!isApplied) sentences.unshift('Its DaemonSet is being applied.');
  return condition(
    typeOf(name),
    sentences.length === 0,
    sentences.length === 0 ? 'Ready' : 'Waiting',
    sentences.join(' '),
  );
}

function nodesCondition(
  nodeStates: readonly NodeState[],
  spec: Field,
  facts: Facts<'nodes'>,
): StatusCondition {
  const hasFeatures = (labels = {}): boolean =>
    Object.keys(labels).some((key) => key.startsWith(FEATURE_LABEL_PREFIX));
  if (!listed(facts.nodes).some(({ metadata }) => hasFeatures(metadata.labels)))
    return condition(
      'NodesFound',
      false,
      'NFDLabelsMissing',
      'No node has the labels of Node Feature Discovery, by which GPU nodes are found.',
    );
  if (nodeStates.length === 0)
    return condition('NodesFound', true, 'NoGPUNodes', 'No node has a GPU.');
  const unlabelled = nodeStates.filter(
    ({ node }) =>
      !isSwitchedOff(node) && !node.metadata.labels?.[deployLabelOf(driverFor(node, spec))],
  );
  return unlabelled.length > 0
    ? condition(
        'NodesFound',
        false,
        'Labelling',
        `${counted(unlabelled.length, 'GPU node')} to be labelled.`,
      )
    : condition('NodesFound', true, 'Found', `${counted(nodeStates.length, 'GPU node')}.`);
}

/** The policy has one condition for an operand, however many NVIDIADrivers give that operand. */
const withPoolsMerged = (rendered: readonly Rendered[]): Rendered[] =>
  [...groupedBy(rendered, ({ name }) => name)].map(([name, entries]) => ({
    name,
    objects: entries.flatMap(({ objects }) => objects),
    problem: entries.flatMap((each) => (each.problem ? problemOf(each) : [])).join(' '),
  }));

function summarised(
  parts: readonly StatusCondition[],
  policy: NvidiaResource,
  facts: Facts<'daemonSets'>,
  now: number,
): PolicyStatus {
  const unmet = parts.filter(({ status }) => status === 'False');
  const failure = unmet.find(({ reason }) => reason !== 'Waiting' && reason !== 'Labelling');
  const reason = failure?.reason ?? (unmet.length > 0 ? 'OperandNotReady' : 'Reconciled');
  const message =
    failure?.message ??
    (unmet.length > 0
      ? `Not met: ${enumerate(
          unmet.map(({ type }) => type),
          12,
        )}.`
      : 'Every operand is ready.');
  const all = [
    condition('Ready', unmet.length === 0, reason, message),
    failure ? condition('Error', true, reason, message) : condition('Error', false, 'NoError'),
    ...parts,
  ];
  return {
    state: unmet.length === 0 ? 'ready' : 'notReady',
    namespace: facts.namespace,
    conditions: stampConditions(all, policy, now),
  };
}

/** NVIDIA's CRD allows no further status fields, so each operand is reported as a condition. */
export function policyStatus(
  policy: NvidiaResource,
  { rendered, nodeStates }: { rendered: readonly Rendered[]; nodeStates: readonly NodeState[] },
  stack: BuiltInStack,
): PolicyStatus {
  const { facts, now } = stack;
  const spec = new Field(policy.spec);
  const waitOf = waitReader(spec, stack);
  const merged = withPoolsMerged(rendered).map((each) => ({ ...each, waits: new Waits() }));
  const waitsOf = new Map(merged.map(({ name, waits }) => [name, waits]));
  for (const each of nodeStates) {
    const nodeState = holdingForWorkload(each, spec, stack);
    for (const state of nodeState.operands)
      waitsOf.get(state.operand)?.add(waitOf(state, nodeState), nodeState.name);
  }
  const operands = merged
    // Without a GPU node, the driver's OS is unknown. That is not reported as a problem.
    .filter(({ name, objects, problem }) =>
      problem ? !DRIVERS.includes(name) || nodeStates.length > 0 : objects.length > 0,
    )
    .map((each) => operandCondition(each, each.waits, facts));
  return summarised(
    [
      nodesCondition(nodeStates, spec, facts),
      ...workloadsConditions(nodeStates, spec, stack),
      ...(usesNvidiaDrivers(new Field(policy.spec)) ? [poolsCondition(nodeStates)] : []),
      ...operands,
    ],
    policy,
    facts,
    now,
  );
}
