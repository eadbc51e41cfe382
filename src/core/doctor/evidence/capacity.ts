// Whether a pod can get a GPU. Only the Node shows that. A plugin stays Ready even if it loses its
// GPUs, and the validator looks at the node's capacity only once.
import type { Node } from '../../../base/kubernetes/kubernetes.ts';
import { readySince } from '../../../base/kubernetes/pod-status.ts';
import { isWorking, type StackPod } from '../../../model/health/chain.ts';
import { isChangingMig } from '../../../model/health/driver-safety.ts';
import { type GpuStack, nameOf } from '../../../model/health/gpu-stack.ts';
import { gpusOf, hasUsableGpu } from '../../../model/nvidia/gpu-resources.ts';
import { isNotReady, labelOf } from '../../../model/nvidia/node.ts';
import { workloadOf } from './expected.ts';
import { nodeReadyAt } from './progress.ts';

/** How long a plugin may take to register, and the kubelet to report its GPUs. */
const LONGEST_REPORT_MS = 2 * 60 * 1000;
/** The MIG manager restarts the plugin during a change. If the plugin is older than this, no change is under way. */
const LONGEST_MIG_CHANGE_MS = 10 * 60 * 1000;

/** Undefined if the facts do not say. */
export function offersGpus(node: Node, stack: GpuStack): boolean | undefined {
  if (hasUsableGpu(node, stack.facts)) return true;
  // Clusters before Kubernetes 1.34 serve slices in another version than the one that is read.
  const isKnown =
    workloadOf(node, stack) === 'dra'
      ? stack.facts.resourceSlices.state === 'known'
      : (node.status?.allocatable ?? node.status?.capacity) !== undefined;
  return isKnown ? false : undefined;
}

/** The pod that offers the node's GPUs to Kubernetes. */
export const pluginOn = (node: Node, { podsOn }: GpuStack): StackPod | undefined =>
  podsOn(nameOf(node)).find(
    ({ operand }) => operand.endsWith('device-plugin') || operand === 'dra-driver',
  );

/**
 * Whether the plugin has had enough time to offer its GPUs. That is also so if the validator has
 * passed since the plugin started, or at the last time that a dump records.
 */
function hasSettled(plugin: StackPod, { podsOn, now }: GpuStack): boolean {
  const since = readySince(plugin.pod);
  const hasPassed = ({ operand, pod }: StackPod): boolean =>
    operand.endsWith('validator') && (readySince(pod) > since || readySince(pod) === now);
  return (
    isWorking(plugin) &&
    (!(now - since < LONGEST_REPORT_MS) || podsOn(plugin.nodeName).some(hasPassed))
  );
}

/**
 * A plugin that starts after a GPU has fallen off the bus does not register that GPU. Only the
 * label of GPU Feature Discovery then shows that the node had more.
 */
function missingGpus(node: Node): string[] {
  const offered = gpusOf(node).filter(({ usable }) => usable > 0);
  return offered.flatMap(({ name, present }) => {
    // If a node has MIG slices too, the label of its whole GPUs can count the divided ones.
    if (offered.length > 1 && !name.includes('/mig-')) return [];
    const prefix = name.replace(/\.shared$/, '');
    const counted = Number(labelOf(node, `${prefix}.count`));
    const replicas = Number(labelOf(node, `${prefix}.replicas`)) || 1;
    // The label can announce replicas that the plugin does not offer yet.
    const isShared = present !== counted && present % replicas === 0;
    const found = isShared ? present / replicas : present;
    const each = isShared && replicas > 1 ? `, ${replicas} replicas for each GPU` : '';
    return found < counted
      ? `${prefix}.count=${counted}, but ${name}: capacity ${present}${each}`
      : [];
  });
}

export interface Shortage {
  /**
   * `unregistered`: the node has no GPU in its capacity. `unhealthy`: it has, and none is allocatable.
   * `some-missing`: its capacity has fewer GPUs than its label counts.
   */
  kind: 'unregistered' | 'unhealthy' | 'some-unhealthy' | 'some-missing';
  evidence: string[];
}

/** The GPUs that a node does not offer, although its plugin has been ready for long enough. */
export function shortageOn(node: Node, stack: GpuStack): Shortage | undefined {
  const plugin = pluginOn(node, stack);
  if (!plugin || isNotReady(node) || !hasSettled(plugin, stack)) return undefined;
  // When a kubelet starts, it offers no GPU until the plugin has registered again.
  if (stack.now - nodeReadyAt(nameOf(node), stack) < LONGEST_REPORT_MS) return undefined;
  if (isChangingMig(node) && stack.now - readySince(plugin.pod) < LONGEST_MIG_CHANGE_MS)
    return undefined;
  const offers = offersGpus(node, stack);
  // A resource that is no longer served stays listed, and keeps its capacity for some minutes.
  const lacking = gpusOf(node).filter(
    ({ usable, present }) => offers === false || (usable > 0 && usable < present),
  );
  const evidence = lacking.map(
    ({ name, usable, present }) => `${name}: capacity ${present}, allocatable ${usable}`,
  );
  if (offers !== false) {
    if (lacking.length > 0) return { kind: 'some-unhealthy', evidence };
    const missing = plugin.operand === 'device-plugin' ? missingGpus(node) : [];
    return missing.length > 0 ? { kind: 'some-missing', evidence: missing } : undefined;
  }
  if (lacking.some(({ present }) => present > 0)) return { kind: 'unhealthy', evidence };
  const none =
    plugin.operand === 'dra-driver'
      ? 'no ResourceSlice of gpu.nvidia.com has a device of this node'
      : 'the capacity has no GPU resource';
  return { kind: 'unregistered', evidence: evidence.length > 0 ? evidence : [none] };
}
