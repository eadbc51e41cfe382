// The state of a node's upgrade is stored in NVIDIA's own label. So any leader can continue the
// upgrade, and so can NVIDIA's operator. Each step is one patch of the node.
import type { Node } from '../../base/kubernetes/kubernetes.ts';
import type { NodeEdit } from '../../base/kubernetes/node-edit.ts';

export const UPGRADE_STATE_LABEL = 'nvidia.com/gpu-driver-upgrade-state';
export const SKIP_UPGRADE_LABEL = 'nvidia.com/gpu-driver-upgrade.skip';
/** With the value `true`, it asks NVIDIA's upgrade controller for a full upgrade of the node. */
export const REQUEST_ANNOTATION = 'nvidia.com/gpu-driver-upgrade-requested';

export const UPGRADE_STATES = {
  requested: 'upgrade-required',
  waiting: 'wait-for-jobs-required',
  evicting: 'pod-deletion-required',
  draining: 'drain-required',
  restarting: 'pod-restart-required',
  validating: 'validation-required',
  done: 'upgrade-done',
  failed: 'upgrade-failed',
} as const;
export type UpgradeState = keyof typeof UPGRADE_STATES | 'idle';

/** The states that only NVIDIA's operator writes, each with our closest state. */
const FOREIGN: Readonly<Record<string, UpgradeState>> = {
  'cordon-required': 'requested',
  'node-maintenance-required': 'requested',
  'post-maintenance-required': 'restarting',
  'uncordon-required': 'validating',
};

const WAS_CORDONED = 'nvidia.com/gpu-driver-upgrade.node-initial-state.unschedulable';
const SINCE = 'gpugate.dev/upgrade-since';
const FAILURE = 'gpugate.dev/upgrade-failure';
const FAILED_TARGET = 'gpugate.dev/upgrade-failed-target';
/**
 * Set if the GPU jobs were left running, because the driver with this install digest stays loaded.
 */
const KEPT_DIGEST = 'gpugate.dev/upgrade-kept-digest';

const STATE_BY_LABEL = new Map([
  ...Object.entries(UPGRADE_STATES).map(
    ([state, label]) => [label, state as UpgradeState] as const,
  ),
  ...Object.entries(FOREIGN),
]);

export const stateOf = ({ metadata }: Node): UpgradeState =>
  STATE_BY_LABEL.get(metadata.labels?.[UPGRADE_STATE_LABEL] ?? '') ?? 'idle';

/** Also true if the upgrade is queued, or is in a state that we do not know. */
export const isMidUpgrade = (node: Node | undefined): boolean =>
  !['', UPGRADE_STATES.done].includes(node?.metadata.labels?.[UPGRADE_STATE_LABEL] ?? '');

export const isUnderWay = (node: Node): boolean =>
  !['idle', 'done', 'requested'].includes(stateOf(node));

/** Unlike `isUnderWay`, it is also true while NVIDIA's operator is about to cordon the node. */
export const hasLeftQueue = (node: Node): boolean =>
  isMidUpgrade(node) && node.metadata.labels?.[UPGRADE_STATE_LABEL] !== UPGRADE_STATES.requested;

/**
 * Stops an upgrade by NVIDIA's operator, if it has evicted no job yet. That operator does not check
 * again whether an upgrade is still needed.
 */
export function cancelNvidiaUpgrade({ metadata }: Node): NodeEdit {
  const state = metadata.labels?.[UPGRADE_STATE_LABEL];
  if (state !== UPGRADE_STATES.requested && state !== UPGRADE_STATES.waiting) return {};
  const mustUncordon =
    state === UPGRADE_STATES.waiting && metadata.annotations?.[WAS_CORDONED] === undefined;
  return {
    labels: { [UPGRADE_STATE_LABEL]: mustUncordon ? 'uncordon-required' : UPGRADE_STATES.done },
    annotations: { [WAS_CORDONED]: undefined },
  };
}

/** Whether an admin has queued a node again after we had begun its upgrade. */
export const isRequeued = (node: Node): boolean =>
  stateOf(node) === 'requested' && node.metadata.annotations?.[SINCE] !== undefined;

/** NaN for a state that someone else wrote. */
export const timeInState = ({ metadata }: Node, now: number): number =>
  now - Date.parse(metadata.annotations?.[SINCE] ?? '');

export const failureOf = ({ metadata }: Node): { reason?: string; target?: string } => ({
  reason: metadata.annotations?.[FAILURE],
  target: metadata.annotations?.[FAILED_TARGET],
});

export const moveTo = (
  state: keyof typeof UPGRADE_STATES,
  now: number,
  failure: ReturnType<typeof failureOf> = {},
): NodeEdit => ({
  labels: { [UPGRADE_STATE_LABEL]: UPGRADE_STATES[state] },
  annotations: {
    [SINCE]: new Date(now).toISOString(),
    [FAILURE]: failure.reason,
    [FAILED_TARGET]: failure.target,
  },
});

export const keptDigestOf = ({ metadata }: Node): string | undefined =>
  metadata.annotations?.[KEPT_DIGEST];

export function restartOnly(digest: string, now: number): NodeEdit {
  const { labels, annotations } = moveTo('restarting', now);
  return { labels, annotations: { ...annotations, [KEPT_DIGEST]: digest } };
}

/**
 * Whether the upgrade, and not an admin, cordoned the node. Our annotation alone does not prove it,
 * because it remains if NVIDIA's operator finishes the upgrade.
 */
const isUpgradesCordon = (node: Node): boolean =>
  node.metadata.annotations?.[WAS_CORDONED] === undefined &&
  (isUnderWay(node) ||
    (stateOf(node) !== 'done' && node.metadata.annotations?.[SINCE] !== undefined));

export function begin(node: Node, now: number): NodeEdit {
  const { labels, annotations } = moveTo('waiting', now);
  const isAdminsCordon = node.spec?.unschedulable === true && !isUpgradesCordon(node);
  return {
    labels,
    annotations: {
      ...annotations,
      [KEPT_DIGEST]: undefined,
      [WAS_CORDONED]: isAdminsCordon ? 'true' : undefined,
    },
    unschedulable: true,
  };
}

export function finish(node: Node): NodeEdit {
  return {
    labels: { [UPGRADE_STATE_LABEL]: UPGRADE_STATES.done },
    annotations: Object.fromEntries(
      [WAS_CORDONED, SINCE, FAILURE, FAILED_TARGET, KEPT_DIGEST].map((key) => [key, undefined]),
    ),
    unschedulable: isUpgradesCordon(node) ? false : undefined,
  };
}
