import type { Field } from '../../base/data/field.ts';
import type { Pod } from '../../base/kubernetes/kubernetes.ts';
import type { NodeEdit } from '../../base/kubernetes/node-edit.ts';
import {
  crashedContainer,
  isTerminating,
  unreadyContainers,
} from '../../base/kubernetes/pod-status.ts';
import { templateDigest } from '../../model/facts/revisions.ts';
import { isDown } from '../../model/nvidia/node.ts';
import { maxParallelUpgrades, maxUnavailable } from '../../model/nvidia/upgrade-limits.ts';
import {
  begin,
  failureOf,
  finish,
  isRequeued,
  isUnderWay,
  keptDigestOf,
  moveTo,
  restartOnly,
  SKIP_UPGRADE_LABEL,
  stateOf,
  timeInState,
} from '../../model/nvidia/upgrade-state.ts';
import { installDigestOf } from '../operands/driver/config-digest.ts';
import { keptDigest, restartEndsJobs } from './driver-restart.ts';
import {
  driverOn,
  isLeaving,
  isReplaceable,
  isWorking,
  type NodeState,
  operandOn,
  type OperandState,
  runtimeOn,
} from './node-state.ts';
import { stopOldDriver } from './pool-moves.ts';
import type { DrainStep } from './upgrade-drain.ts';

/** The driver's startup probe allows 21 minutes, and the image pull comes before that. */
const RESTART_TIMEOUT_MS = 40 * 60 * 1000;
const VALIDATION_TIMEOUT_MS = 10 * 60 * 1000;
const RESTARTS_TO_FAIL = 3;
const TOOLKIT_WAIT_MS = 2 * 60 * 1000;

export type UpgradeAction =
  | { edit: NodeEdit }
  | { ifIdle: NodeEdit; otherwise: NodeEdit }
  | { evict: Pod }
  | { drainStep: DrainStep };
export type UpgradeStep = UpgradeAction & { nodeState: NodeState };

interface Upgrade {
  /** `driver.upgradePolicy` */
  policy: Field;
  now: number;
}

/** The digest of the driver template that the node is being upgraded to. */
export function targetOf(nodeState: NodeState): string | undefined {
  const driver = driverOn(nodeState);
  return driver && templateDigest(driver.workload);
}

const failing = (nodeState: NodeState, reason: string, { now }: Upgrade): UpgradeAction => ({
  edit: moveTo('failed', now, { reason, target: targetOf(nodeState) }),
});

const evictUnlessTerminating = (pod: Pod): UpgradeAction | undefined =>
  isTerminating(pod) ? undefined : { evict: pod };

/** Why the upgrade policy does not cover the node. */
export function exemptionOf({ node }: NodeState, policy: Field): string | undefined {
  if (!policy.get('autoUpgrade').isOn) return 'autoUpgrade is off';
  return node.metadata.labels?.[SKIP_UPGRADE_LABEL] === 'true'
    ? `${SKIP_UPGRADE_LABEL} is set`
    : undefined;
}

const isUp = (driver: OperandState): boolean => driver.isOutdated === false && isWorking(driver);

function restart(
  nodeState: NodeState,
  { current, isOutdated, obstacle, isMoving }: OperandState,
  upgrade: Upgrade,
): UpgradeAction | undefined {
  if (timeInState(nodeState.node, upgrade.now) > RESTART_TIMEOUT_MS)
    return failing(nodeState, 'the new driver was not ready in 40 minutes', upgrade);
  if (!current || obstacle) return undefined;
  if (isMoving) return stopOldDriver(nodeState);
  if (isOutdated) return evictUnlessTerminating(current.pod);
  if ((crashedContainer(current.pod)?.restartCount ?? 0) >= RESTARTS_TO_FAIL)
    return failing(nodeState, 'the new driver keeps crashing', upgrade);
  return unreadyContainers(current.pod).some(
    ({ state }) => state?.waiting?.reason === 'ImagePullBackOff',
  )
    ? failing(nodeState, "the new driver's image cannot be pulled", upgrade)
    : undefined;
}

/** A validator pod that is older than the driver pod checked the old driver, so it is replaced. */
function validate(
  nodeState: NodeState,
  driver: OperandState,
  upgrade: Upgrade,
): UpgradeAction | undefined {
  const validator = operandOn(nodeState, 'validator');
  const pod = validator?.current?.pod;
  const madeAt = pod?.metadata.creationTimestamp;
  const isFromBefore =
    madeAt !== undefined && madeAt < (driver.current?.pod.metadata.creationTimestamp ?? '');
  if (!isFromBefore && (!validator || isWorking(validator)))
    return { edit: finish(nodeState.node) };
  if (
    stateOf(nodeState.node) === 'validating' &&
    timeInState(nodeState.node, upgrade.now) > VALIDATION_TIMEOUT_MS
  )
    return failing(nodeState, 'the validator was not ready in 10 minutes', upgrade);
  return pod && isFromBefore && !validator.obstacle ? evictUnlessTerminating(pod) : undefined;
}

/**
 * A failed upgrade continues if the driver starts to work, or if the policy names another driver.
 */
function recover(
  nodeState: NodeState,
  driver: OperandState,
  upgrade: Upgrade,
): UpgradeAction | undefined {
  if (isUp(driver)) return validate(nodeState, driver, upgrade);
  const isAnother =
    isReplaceable(driver) && failureOf(nodeState.node).target !== targetOf(nodeState);
  return isAnother ? { edit: begin(nodeState.node, upgrade.now) } : undefined;
}

/**
 * Cancels the upgrade of a node that the upgrade policy no longer covers. The old driver stays. The
 * node returns to service only if that driver works.
 */
function withdraw(
  nodeState: NodeState,
  driver: OperandState,
  why: string,
  upgrade: Upgrade,
): UpgradeAction | undefined {
  if (isWorking(driver)) return { edit: finish(nodeState.node) };
  return stateOf(nodeState.node) === 'failed' || isLeaving(driver)
    ? undefined
    : failing(nodeState, `its driver is not ready, and ${why}`, upgrade);
}

/** Evictions wait for the toolkit, because pods hang if they stop while it is being replaced. */
function awaitsToolkit(nodeState: NodeState, driver: OperandState, { now }: Upgrade): boolean {
  const toolkit = runtimeOn(nodeState);
  const isAway = toolkit !== undefined && !toolkit.obstacle && !isWorking(toolkit);
  return isAway && isWorking(driver) && timeInState(nodeState.node, now) < TOOLKIT_WAIT_MS;
}

function freeNode(
  nodeState: NodeState,
  driver: OperandState,
  step: DrainStep,
  upgrade: Upgrade,
): UpgradeAction | undefined {
  // The policy change was reverted before the driver was replaced.
  if (isUp(driver)) return { edit: finish(nodeState.node) };
  // If the driver cannot be replaced now, no job is stopped. The upgrade starts again later.
  if (driver.obstacle && isWorking(driver)) return { edit: finish(nodeState.node) };
  if (step === 'waiting' && awaitsToolkit(nodeState, driver, upgrade)) return undefined;
  const digest = keptDigest(driver);
  if (!digest) return { drainStep: step };
  const edit = restartOnly(digest, upgrade.now);
  // A job may have started before the node was cordoned, so check again.
  return restartEndsJobs(driver, nodeState)
    ? { ifIdle: edit, otherwise: finish(nodeState.node) }
    : { edit };
}

/**
 * Whether the jobs must now be evicted after all. They were left running because only the pod was
 * to restart, but since then the policy has asked for a different driver.
 */
function needsDrainSteps({ node }: NodeState, driver: OperandState): boolean {
  const kept = keptDigestOf(node);
  return (
    kept !== undefined &&
    (driver.isMoving === true || kept !== installDigestOf(driver.workload.spec.template.spec)) &&
    !isUp(driver)
  );
}

function advance(
  nodeState: NodeState,
  driver: OperandState,
  upgrade: Upgrade,
): UpgradeAction | undefined {
  if (needsDrainSteps(nodeState, driver)) return { edit: begin(nodeState.node, upgrade.now) };
  const state = stateOf(nodeState.node);
  switch (state) {
    case 'waiting':
    case 'evicting':
    case 'draining':
      return freeNode(nodeState, driver, state, upgrade);
    case 'restarting':
      return isUp(driver)
        ? { edit: moveTo('validating', upgrade.now) }
        : restart(nodeState, driver, upgrade);
    case 'validating':
      return isUp(driver)
        ? validate(nodeState, driver, upgrade)
        : { edit: moveTo('restarting', upgrade.now) };
    default:
      return recover(nodeState, driver, upgrade);
  }
}

function continueUpgrade(nodeState: NodeState, upgrade: Upgrade): UpgradeAction | undefined {
  const [driver, state] = [driverOn(nodeState), stateOf(nodeState.node)];
  if (!driver) return { edit: finish(nodeState.node) };
  if (driver.current && driver.isOutdated === undefined) return undefined;
  const exemption = exemptionOf(nodeState, upgrade.policy);
  const isDrainStep = state === 'waiting' || state === 'evicting' || state === 'draining';
  if (exemption && (driver.isOutdated === true || isDrainStep))
    return withdraw(nodeState, driver, exemption, upgrade);
  // If NVIDIA's operator wrote the state, it has no start time. Write one, so that timeouts work.
  if (
    state !== 'failed' &&
    state !== 'idle' &&
    Number.isNaN(timeInState(nodeState.node, upgrade.now))
  )
    return { edit: moveTo(state, upgrade.now) };
  return advance(nodeState, driver, upgrade);
}

/**
 * Whether an admin has retried an upgrade after the old driver was removed. The upgrade then
 * continues at the restart, because the new driver is not validated yet.
 */
const isResumed = (nodeState: NodeState): boolean =>
  isRequeued(nodeState.node) && driverOn(nodeState)?.isOutdated !== true;

function starts(nodeStates: readonly NodeState[], { policy, now }: Upgrade): UpgradeStep[] {
  const managed = nodeStates.filter((nodeState) => driverOn(nodeState));
  if (managed.some((nodeState) => stateOf(nodeState.node) === 'failed' || isResumed(nodeState)))
    return [];
  const isUnavailable = ({ node }: NodeState): boolean =>
    isDown(node) || node.spec?.unschedulable === true;
  const parallel = maxParallelUpgrades(policy);
  const unavailable = maxUnavailable(policy, managed.length);
  const parallelLeft =
    (parallel === 0 ? Infinity : parallel) - managed.filter(({ node }) => isUnderWay(node)).length;
  const room = unavailable - managed.filter(isUnavailable).length;

  const due = managed
    .filter((nodeState) => isReplaceable(driverOn(nodeState)) && !isUnderWay(nodeState.node))
    .filter((nodeState) => !isDown(nodeState.node) && !exemptionOf(nodeState, policy));
  // A node that is already cordoned does not count against `maxUnavailable` a second time. This
  // includes a failed node that an admin has retried.
  const free = due.filter(isUnavailable);
  const affordable = due
    .filter((nodeState) => !isUnavailable(nodeState))
    .slice(0, Math.max(0, room));
  return [...free, ...affordable]
    .slice(0, Math.max(0, parallelLeft))
    .map((nodeState) => ({ nodeState, edit: begin(nodeState.node, now) }));
}

function nextAction(nodeState: NodeState, upgrade: Upgrade): UpgradeAction | undefined {
  if (isUnderWay(nodeState.node)) return continueUpgrade(nodeState, upgrade);
  const driver = driverOn(nodeState);
  if (stateOf(nodeState.node) !== 'requested' || !driver || driver.isOutdated) return undefined;
  if (driver.current && driver.isOutdated === undefined) return undefined;
  if (isResumed(nodeState)) return { edit: moveTo('restarting', upgrade.now) };
  return driver.current && { edit: finish(nodeState.node) };
}

/** The next step for each node whose driver upgrade is running or may start now. */
export function planUpgrades(nodeStates: readonly NodeState[], upgrade: Upgrade): UpgradeStep[] {
  const going = nodeStates.flatMap((nodeState): UpgradeStep[] => {
    const action = nextAction(nodeState, upgrade);
    return action ? [{ ...action, nodeState }] : [];
  });
  return [...going, ...starts(nodeStates, upgrade)];
}
