// Decides whether something is missing only because an install or an upgrade is under way.
import { derived } from '../../../base/data/derived.ts';
import type { KubeObject, Node } from '../../../base/kubernetes/kubernetes.ts';
import { isTerminating, readySince } from '../../../base/kubernetes/pod-status.ts';
import { listed } from '../../../model/facts/facts.ts';
import { isWorking } from '../../../model/health/chain.ts';
import { type GpuStack, nameOf } from '../../../model/health/gpu-stack.ts';
import { readyCondition } from '../../../model/nvidia/node.ts';
import { isDriver } from '../../../model/nvidia/operand.ts';
import { timeCordoned } from '../../../model/nvidia/sandbox-cordon.ts';
import { isMidUpgrade, stateOf } from '../../../model/nvidia/upgrade-state.ts';

/** Labels, DaemonSets and pods appear within seconds. This leaves time for a pull and a leader election. */
const GRACE_MS = 3 * 60 * 1000;

export const isRecent = (time: string | undefined, { now }: GpuStack): boolean =>
  now - Date.parse(time ?? '') < GRACE_MS;

export const isNew = ({ metadata }: KubeObject, stack: GpuStack): boolean =>
  isRecent(metadata.creationTimestamp, stack);

/** The operator or its policy has only just arrived. */
export const isInstalling = derived((stack: GpuStack): boolean => {
  const { facts, pods } = stack;
  const operators = pods.filter(({ operand }) => operand === 'operator').map(({ pod }) => pod);
  return [...operators, ...listed(facts.clusterPolicies), ...listed(facts.gpuClusters)].some(
    (each) => isNew(each, stack),
  );
});

/** The node's Ready condition has only just changed. */
export const hasJustJoined = (node: Node, stack: GpuStack): boolean =>
  isRecent(readyCondition(node)?.lastTransitionTime, stack);

/**
 * When the node last became Ready. Its pods start again at that time. It is -Infinity if that is
 * exactly now, because a dump that was written by hand often has only one time.
 */
export function nodeReadyAt(nodeName: string, { facts, now }: GpuStack): number {
  const since = Date.parse(
    readyCondition(facts.nodes.objects.get(nodeName))?.lastTransitionTime ?? '',
  );
  return since < now ? since : -Infinity;
}

/** A large machine takes this long to boot. A monitor can also test a new node for this long. */
const LONGEST_BOOT_MS = 25 * 60 * 1000;

export const mayBeBooting = (node: Node, { now }: GpuStack): boolean =>
  now - Date.parse(readyCondition(node)?.lastTransitionTime ?? '') < LONGEST_BOOT_MS;

/** The node's pods are being made or replaced, so a gap between two of them is normal. */
export function isChanging(node: Node, stack: GpuStack): boolean {
  return (
    isInstalling(stack) ||
    hasJustJoined(node, stack) ||
    timeCordoned(node, stack.now) < GRACE_MS ||
    (isMidUpgrade(node) && stateOf(node) !== 'failed') ||
    stack
      .podsOn(nameOf(node))
      .some(
        (each) =>
          isTerminating(each.pod) || isNew(each.pod, stack) || (isDriver(each) && !isWorking(each)),
      )
  );
}

/**
 * The operator takes a moment to notice a Ready pod. A pod that became Ready exactly now does not
 * count, because a dump often has no later time than that.
 */
export const hasJustBecomeReady = ({ pods, now }: GpuStack): boolean =>
  pods.some(({ pod }) => now > readySince(pod) && now - readySince(pod) < GRACE_MS);
