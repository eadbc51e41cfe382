// A DaemonSet creates a pod on each node that it selects, even if another driver runs there. So if a
// node needs the driver of another DaemonSet, it changes in three steps, as it does between pools:
// 1. A label on the node names the old DaemonSet. Every other DaemonSet keeps off such a node.
// 2. When the upgrade has freed the node, the label becomes empty, and Kubernetes stops the driver.
// 3. When the old pod is gone, the label is removed, and the new DaemonSet selects the node.
import { isEvictedFrom } from '../../base/kubernetes/daemon-taints.ts';
import { controllerOf, type StringMap, type Workload } from '../../base/kubernetes/kubernetes.ts';
import type { NodeTerm } from '../../base/kubernetes/node-affinity.ts';
import { isTerminating } from '../../base/kubernetes/pod-status.ts';
import { type LabelSelector, placesOn, selects } from '../../base/kubernetes/selector.ts';
import { DAEMON_SET_LABEL, OS_LABEL } from '../../model/api/names.ts';
import { daemonSetOf, isOurs } from '../../model/facts/revisions.ts';
import type { StackPod } from '../../model/health/chain.ts';
import { isPoolOperand, POOL_OPERANDS, poolNameOf } from '../../model/nvidia/driver-pool.ts';
import { deployLabelOf, labelOf } from '../../model/nvidia/node.ts';
import { asLabelValue } from '../operands/driver/names.ts';
import { osTag, platformOfDaemonSet } from '../operands/driver/platform.ts';
import type { Rendered } from '../operands/render.ts';
import { daemonSetsAmong, type NodeChange } from './deselection.ts';
import { isNoLongerTolerated } from './kept-tolerations.ts';
import { isConfined, readsLabel, termsConfining, termsReading } from './node-terms.ts';
import type { NodeState } from './node-state.ts';
import { finalLabels, platformLabels } from './platform-labels.ts';
import { mayLeave, NO_DAEMON_SET, waitsForDaemonSet } from './pool-moves.ts';
import type { Removal } from './removal.ts';
import type { BuiltInStack } from './stack.ts';

export interface AffinityChange {
  workload: Workload;
  terms: NodeTerm[];
}

export interface Separation {
  /** These are written first. */
  labels: NodeChange[];
  /** For the DaemonSets that are not rendered. These are written when all nodes have their labels. */
  affinities: AffinityChange[];
}

interface Drivers {
  stack: BuiltInStack;
  /** The DaemonSets of drivers and vGPU managers, as they will be after the next write. */
  next: (Workload & { spec: { selector?: LabelSelector } })[];
  /** The DaemonSets that stay only until their nodes have another driver. */
  outgoing: Workload[];
}

const nameOf = ({ metadata }: Workload): string => metadata.name ?? '';
const places = ({ spec }: Workload, labels: StringMap | undefined): boolean =>
  placesOn(spec.template.spec, labels);

function labelForOwned(
  nodeState: NodeState,
  owner: Workload,
  { next, outgoing }: Drivers,
): string | undefined {
  const { node } = nodeState;
  const [value, final] = [labelOf(node, DAEMON_SET_LABEL), finalLabels(node, nodeState.pool)];
  const hasRival = next.some((each) => nameOf(each) !== nameOf(owner) && places(each, final));
  if (value === NO_DAEMON_SET) return value;
  // Kubernetes is already stopping this pod.
  if (!places(owner, node.metadata.labels))
    return hasRival || value !== undefined ? NO_DAEMON_SET : undefined;
  const rewritten = next.find((each) => nameOf(each) === nameOf(owner)) ?? owner;
  const isLeaving =
    hasRival ||
    outgoing.includes(owner) ||
    (isNoLongerTolerated(node, rewritten) && !isEvictedFrom(node, owner)) ||
    (final !== node.metadata.labels && !(places(owner, final) && places(rewritten, final)));
  if (!isLeaving) return undefined;
  return value !== undefined && mayLeave(nodeState) ? NO_DAEMON_SET : asLabelValue(nameOf(owner));
}

/** A DaemonSet may select the node only if it adopts the pod, because it then creates no other. */
function labelForOrphan(
  { node, pool }: NodeState,
  { pod, operand }: StackPod,
  { next }: Drivers,
): string | undefined {
  const adopts = ({ spec }: Drivers['next'][number]): boolean =>
    !isTerminating(pod) && !controllerOf(pod) && selects(spec.selector ?? {}, pod.metadata.labels);
  // If the deploy label is missing, the next write may add it.
  const key = deployLabelOf(operand === 'driver' ? operand : 'vgpu-manager');
  const labels = { [key]: 'true', ...finalLabels(node, pool) };
  return next.filter((each) => places(each, labels)).every(adopts) ? undefined : NO_DAEMON_SET;
}

function labelFor(nodeState: NodeState, drivers: Drivers): string | undefined {
  const { podsOn, facts } = drivers.stack;
  const pods = podsOn(nodeState.name).filter(isPoolOperand);
  const driver = pods.find(({ pod }) => pod.spec.nodeName) ?? pods[0];
  if (!driver) {
    // `withPoolLabels` removes an empty label, in the patch that gives the node its new labels.
    const value = labelOf(nodeState.node, DAEMON_SET_LABEL);
    return value && mayLeave(nodeState) ? NO_DAEMON_SET : value;
  }
  const owner = daemonSetOf(driver.pod, facts);
  return owner && !owner.metadata.deletionTimestamp
    ? labelForOwned(nodeState, owner, drivers)
    : labelForOrphan(nodeState, driver, drivers);
}

/** Whether a DaemonSet that is no longer rendered has a node that is to get another driver. */
function isOutgoing(
  workload: Workload,
  wanted: readonly Workload[],
  nodeStates: readonly NodeState[],
): boolean {
  if (!isOurs(workload)) return false;
  const isReplacedOn = (nodeState: NodeState): boolean => {
    const final = finalLabels(nodeState.node, nodeState.pool);
    return (
      places(workload, final) &&
      (wanted.some((each) => places(each, final)) ||
        (poolNameOf(workload) === undefined && waitsForDaemonSet(nodeState)))
    );
  };
  return isConfined(workload) || nodeStates.some(isReplacedOn);
}

/**
 * A DaemonSet can keep a node of another OS only if it selects by our OS label. After a takeover,
 * no node has that label yet. A node that stays with its old DaemonSet gets the OS of that DaemonSet.
 */
function osLabelFor(
  { node }: NodeState,
  value: string | undefined,
  { daemonSets }: BuiltInStack,
): string | undefined {
  const current = labelOf(node, OS_LABEL);
  if (current !== undefined || !POOL_OPERANDS.some((each) => labelOf(node, deployLabelOf(each))))
    return current;
  const old = daemonSets.find(({ workload }) => asLabelValue(nameOf(workload)) === value);
  const { id, version } = old ? platformOfDaemonSet(old.workload) : {};
  return id && version ? osTag({ id, version }) : platformLabels(node, undefined)[OS_LABEL];
}

/** What must be written before any DaemonSet, so that no node gets a second driver pod. */
export function separateDrivers(
  rendered: readonly Rendered[],
  surplus: readonly Removal[],
  nodeStates: readonly NodeState[],
  stack: BuiltInStack,
): Separation {
  const wanted = daemonSetsAmong(
    rendered.flatMap(({ name, objects }) => (isPoolOperand({ operand: name }) ? objects : [])),
  );
  const unrendered = stack.daemonSets
    .filter(isPoolOperand)
    .map(({ workload }) => workload)
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .filter((workload) => !wanted.some((each) => nameOf(each) === nameOf(workload)));
  const outgoing = unrendered
    .filter((each) => surplus.some(({ workload }) => workload === each))
    .filter((each) => isOutgoing(each, wanted, nodeStates));
  const drivers = { stack, next: [...wanted, ...unrendered], outgoing };

  const values = nodeStates.map((nodeState) => labelFor(nodeState, drivers));
  const isUsed = values.some((value) => value !== undefined);
  const labels = nodeStates.flatMap((nodeState, index) => {
    const [{ node }, value] = [nodeState, values[index]];
    const os = isUsed ? osLabelFor(nodeState, value, stack) : labelOf(node, OS_LABEL);
    return value === labelOf(node, DAEMON_SET_LABEL) && os === labelOf(node, OS_LABEL)
      ? []
      : { node, edit: { labels: { [DAEMON_SET_LABEL]: value, [OS_LABEL]: os } } };
  });
  if (labels.length > 0) return { labels, affinities: [] };

  const affinities = unrendered.filter(isOurs).flatMap((workload) => {
    if (outgoing.includes(workload))
      return isConfined(workload) ? [] : { workload, terms: termsConfining(workload) };
    return isUsed && !readsLabel(workload) ? { workload, terms: termsReading(workload) } : [];
  });
  return { labels, affinities };
}
