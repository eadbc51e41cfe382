// The status of each NVIDIADriver, with the states and reasons that NVIDIA's operator uses.
import { Field } from '../../base/data/field.ts';
import { groupedBy } from '../../base/data/groups.ts';
import { counted } from '../../base/data/text.ts';
import { stampConditions } from '../../base/kubernetes/conditions.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import { isPoolOperand } from '../../model/nvidia/driver-pool.ts';
import type { Rendered } from '../operands/render.ts';
import { condition, Waits } from './condition.ts';
import type { NodeState } from './node-state.ts';
import { OVERLAP_REASON, overlapMessage } from './pool-overlaps.ts';
import type { BuiltInStack } from './stack.ts';
import { operandCondition, type PolicyStatus, waitReader } from './status.ts';

interface Outcome {
  state: 'ready' | 'notReady' | 'disabled' | 'ignored';
  reason: string;
  message: string;
  /** True if an admin must change something. Waiting for a pod is no error. */
  isError?: boolean;
}

export interface DriverStatus {
  driver: NvidiaResource;
  status: PolicyStatus;
}

function statusOf(
  driver: NvidiaResource,
  { state, reason, message, isError }: Outcome,
  { facts, now }: BuiltInStack,
): DriverStatus {
  const conditions = [
    condition('Ready', state === 'ready', reason, message),
    isError ? condition('Error', true, reason, message) : condition('Error', false, 'NoError'),
  ];
  const { namespace } = facts;
  return {
    driver,
    status: { state, namespace, conditions: stampConditions(conditions, driver, now) },
  };
}

const DISABLED: Outcome = {
  state: 'disabled',
  reason: 'Disabled',
  message:
    'This NVIDIADriver has no effect, because no ClusterPolicy sets driver.useNvidiaDriverCRD.',
};

/** Before v26.3, NVIDIA's CRD refuses the state `disabled`. The controller then writes `ignored`. */
const disabled = ({ status }: NvidiaResource): Outcome =>
  status?.state === 'ignored' ? { ...DISABLED, state: 'ignored' } : DISABLED;

interface Observed {
  policy: NvidiaResource | undefined;
  rendered: readonly Rendered[];
  nodeStates: readonly NodeState[];
}

export function driverStatuses(
  drivers: readonly NvidiaResource[],
  { policy, rendered, nodeStates }: Observed,
  stack: BuiltInStack,
): DriverStatus[] {
  const waitOf = waitReader(new Field(policy?.spec), stack);
  const byPool = groupedBy(nodeStates, ({ pool }) => pool?.name);
  const overlapping = nodeStates.filter(({ overlap }) => overlap);

  function waitOn(nodeState: NodeState): string | undefined {
    const driver = nodeState.operands.find(isPoolOperand);
    return driver ? waitOf(driver, nodeState) : nodeState.move && 'the node to join the pool';
  }

  function outcomeOf(entry: Rendered): Outcome {
    const failed = { state: 'notReady', isError: true } as const;
    if (entry.problem) return { ...failed, reason: 'ReconcileFailed', message: entry.problem };
    const overlaps = overlapMessage(
      overlapping.filter(({ overlap }) => overlap?.some(({ name }) => name === entry.pool)),
    );
    if (overlaps) return { ...failed, reason: OVERLAP_REASON, message: overlaps };
    const members = byPool.get(entry.pool) ?? [];
    const waits = new Waits();
    for (const nodeState of members) waits.add(waitOn(nodeState), nodeState.name);
    const { status, message = '' } = operandCondition(entry, waits, stack.facts);
    return status === 'True'
      ? {
          state: 'ready',
          reason: 'Reconciled',
          message: `The pool has ${counted(members.length, 'node')}.`,
        }
      : { state: 'notReady', reason: 'DriverNotReady', message };
  }

  return drivers
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map((driver) => {
      const entry = rendered.find(({ pool }) => pool === driver.metadata.name);
      return statusOf(driver, entry ? outcomeOf(entry) : disabled(driver), stack);
    });
}
