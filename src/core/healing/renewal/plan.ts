// Plans which stale drivers are sent through the upgrade policy, and which requests are withdrawn.
import type { Pod } from '../../../base/kubernetes/kubernetes.ts';
import { isReady, isTerminating } from '../../../base/kubernetes/pod-status.ts';
import { hasLeftQueue, stateOf } from '../../../model/nvidia/upgrade-state.ts';
import { REST_INTERVALS } from '../pacing.ts';
import type { Driver, RenewalFacts } from './drivers.ts';
import { earlierFailure, holdByNode, holdByUpgradePolicy, isStaleAgain } from './holds.ts';
import { type Room, roomByPool } from './room.ts';
import { close, isNvidias, type RenewalStep, request, rewrite, withdraw } from './steps.ts';

/** A CA is renewed in two steps. After that many upgrades, a node waits for the settings to rest. */
const QUICK_RENEWALS = 2;
const REST_HOURS = 12;
const REST_MS = REST_HOURS * 60 * 60 * 1000;
/** NVIDIA's upgrade controller looks at the nodes every two minutes. */
const UNANSWERED_MS = 30 * 60 * 1000;

export interface RenewalInput {
  isOn: boolean;
  intervalMs: number;
  lacksReference: boolean;
  /** Since when the settings for this driver have not changed. */
  steadySince: (driver: Driver) => number;
  /** Why the last dry run of the driver's replacement failed. */
  obstacleOf: (driver: Driver) => string | undefined;
}

/** What happens to a stale driver. Without a hold, it is renewed. */
export interface Outlook {
  hold?: string;
  reasonToAct?: string;
}

export interface RenewalPlan {
  steps: RenewalStep[];
  /**
   * The drivers whose upgrade may be requested now, in the order of their nodes' names. Each request
   * uses up room, so take only one.
   */
  due: Driver[];
  outlooks: Map<Pod, Outlook>;
}

const steadyFor = (driver: Driver, input: RenewalInput, now: number): number =>
  now - Math.max(input.steadySince(driver), Date.parse(driver.renewal?.at ?? '') || 0);

function reasonToWithdraw(
  driver: Driver,
  input: RenewalInput,
  room: Room | undefined,
): string | undefined {
  const { subject, node } = driver;
  if (!input.isOn) return 'controller.renewDrivers is off';
  if (!subject.missed) return 'the pod is no longer stale';
  // Without our mark the old driver counts as current, so the node returns to service.
  if (stateOf(node) === 'failed') return 'the upgrade has failed';
  if (!hasLeftQueue(node) && !isReady(subject.pod)) return 'the driver is no longer ready';
  // If the node had to queue, NVIDIA's operator would later restart its driver under running jobs.
  if (isNvidias(driver) && !hasLeftQueue(node) && !room?.stillAdmits(driver))
    return 'the limits of the upgrade policy no longer let the upgrade start at once';
  return holdByUpgradePolicy(driver, input.lacksReference) ?? input.obstacleOf(driver);
}

/** The step for a node that has a request, or the record of one. */
function followUp(
  driver: Driver,
  input: RenewalInput,
  room: Room | undefined,
  now: number,
): RenewalStep | undefined {
  const { subject, renewal, isMarked } = driver;
  const isOpen = renewal?.state === 'requested';
  const isAboutPod = renewal?.pod === subject.pod.metadata.uid;
  if (isMarked) {
    const reason = reasonToWithdraw(driver, input, room);
    if (reason) return withdraw(driver, reason);
    // A controller can stop between the write to the pod and the write to the node.
    if (!isOpen || !isAboutPod) return request(driver, now);
    const goal = subject.missed ?? '';
    return renewal.goal === goal ? undefined : rewrite(driver, { ...renewal, goal });
  }
  // If the renewal is off, the controller may have no right to change nodes.
  if (!renewal || !input.isOn) return undefined;
  if (isOpen) return isAboutPod ? withdraw(driver) : close(driver, renewal);
  const isOver = !subject.missed && steadyFor(driver, input, now) > REST_MS;
  return isOver ? rewrite(driver, undefined) : undefined;
}

function outlookOf(driver: Driver, input: RenewalInput, now: number): Outlook {
  const { renewal, node, isMarked } = driver;
  if (isMarked) {
    const isUnanswered = !hasLeftQueue(node) && now - Date.parse(renewal?.at ?? '') > UNANSWERED_MS;
    return isUnanswered
      ? {
          hold: 'its upgrade was requested, but has not begun in 30 minutes',
          reasonToAct: 'no other driver of the pool may be renewed before this one',
        }
      : {};
  }
  const failure = earlierFailure(driver);
  if (failure) return { hold: failure, reasonToAct: 'the renewal of this driver did not work' };
  const mustRest =
    (renewal?.count ?? 0) >= QUICK_RENEWALS && steadyFor(driver, input, now) < REST_MS;
  const rest = `its node was upgraded twice for new settings, and now waits until the settings have not changed for ${REST_HOURS} hours`;
  return {
    hold:
      holdByUpgradePolicy(driver, input.lacksReference) ??
      holdByNode(driver) ??
      (mustRest ? rest : undefined),
  };
}

/** A change of settings arrives in several writes, and an admin may take it back at once. */
const mayBeRequested = (driver: Driver, input: RenewalInput, now: number): boolean =>
  !driver.isMarked &&
  driver.renewal?.state !== 'requested' &&
  driver.isSameTemplate === true &&
  steadyFor(driver, input, now) >= input.intervalMs * REST_INTERVALS;

export function planRenewals(
  drivers: readonly Driver[],
  input: RenewalInput,
  facts: RenewalFacts,
  now: number,
): RenewalPlan {
  const live = drivers.filter(({ subject }) => !isTerminating(subject.pod));
  const rooms = input.isOn ? roomByPool(drivers, facts) : undefined;
  const steps = live.flatMap(
    (driver) => followUp(driver, input, rooms?.get(driver.pool), now) ?? [],
  );
  const plan: RenewalPlan = { steps, due: [], outlooks: new Map() };
  if (!rooms) return plan;

  // The same fault would probably hit each further node.
  const failedOn = live.find(isStaleAgain)?.subject.nodeName;
  const halt =
    failedOn && `the driver of node ${failedOn} was renewed, but its new pod is stale too`;
  for (const driver of live.filter(({ subject }) => subject.missed)) {
    const own = outlookOf(driver, input, now);
    const room = rooms.get(driver.pool);
    if (!room) continue;
    const hasRoom = room.admits(driver);
    const hold = driver.isMarked
      ? own.hold
      : (own.hold ?? halt ?? (hasRoom ? undefined : room.blockage));
    plan.outlooks.set(driver.subject.pod, { ...own, hold: hold ?? input.obstacleOf(driver) });
    if (!hold && hasRoom && mayBeRequested(driver, input, now)) plan.due.push(driver);
  }
  plan.due.sort((a, b) => a.subject.nodeName.localeCompare(b.subject.nodeName));
  return plan;
}
