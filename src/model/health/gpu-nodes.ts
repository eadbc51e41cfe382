// What each GPU node is doing, for the metrics. Only the Node objects are read, so the result is
// the same whether NVIDIA's operator or the built-in controller runs the operands.
import { Field } from '../../base/data/field.ts';
import type { Node } from '../../base/kubernetes/kubernetes.ts';
import { type Facts, listed } from '../facts/facts.ts';
import { driverPoolOf } from '../nvidia/driver-pool.ts';
import { hasUsableGpu } from '../nvidia/gpu-resources.ts';
import {
  deployLabelOf,
  hasGpu,
  isNotReady,
  isSwitchedOff,
  labelOf,
  nodeWorkload,
} from '../nvidia/node.ts';
import { type OperandName, rowOf } from '../nvidia/operand-table.ts';
import { isCordonedOnlyByUs } from '../nvidia/sandbox-cordon.ts';
import { isUnderWay, SKIP_UPGRADE_LABEL, stateOf } from '../nvidia/upgrade-state.ts';

export const GPU_NODE_KINDS = [
  'nodes',
  'clusterPolicies',
  'nvidiaDrivers',
  'gpuClusters',
  'resourceSlices',
] as const;
export type GpuNodeFacts = Facts<(typeof GPU_NODE_KINDS)[number]>;

const PLUGINS = ['device-plugin', 'sandbox-device-plugin', 'kata-device-plugin'] as const;

/** Only `no-gpus` is a fault. The last five states each give a reason why a node offers no GPU. */
export const GPU_NODE_STATES = [
  'offers-gpus',
  'no-gpus',
  'switched-off',
  'no-plugin',
  'upgrading',
  'not-ready',
  'cordoned',
] as const;
type GpuNodeState = (typeof GPU_NODE_STATES)[number];

export const UPGRADE_PROGRESS = ['blocked', 'waiting-for-jobs', 'in-progress', 'failed'] as const;

export interface GpuNodeSurvey {
  states: Record<GpuNodeState, number>;
  upgrades: Record<(typeof UPGRADE_PROGRESS)[number], number>;
  /** The names of the nodes in the state `no-gpus`. */
  withoutGpus: Set<string>;
  /** The names of the nodes whose upgrade is `in-progress`. */
  upgrading: Set<string>;
}

const zeroes = <Key extends string>(keys: readonly Key[]): Record<Key, number> =>
  Object.fromEntries(keys.map((key) => [key, 0])) as Record<Key, number>;

/** Returns a function that gives the operand that should offer a node's GPUs, if there is one. */
function pluginFinder(facts: GpuNodeFacts): (node: Node) => OperandName | undefined {
  const policy = listed(facts.clusterPolicies).find(({ status }) => status?.state !== 'ignored');
  if (!policy) {
    // Clusters before Kubernetes 1.34 serve slices in another version than the one that is read.
    const usesDra = facts.gpuClusters.objects.size > 0 && facts.resourceSlices.state === 'known';
    return () => (usesDra ? 'dra-driver' : undefined);
  }
  const spec = new Field(policy.spec);
  const enabled = PLUGINS.filter((name) => rowOf(name).isEnabled({ spec, since: () => true }));
  return (node) =>
    enabled.find((name) => nodeWorkload(node, spec).startsWith(rowOf(name).workload));
}

function stateWithoutGpus(node: Node, plugin: OperandName | undefined): GpuNodeState {
  if (isSwitchedOff(node)) return 'switched-off';
  // Another vendor's plugin may offer the GPUs, under a name that the facts do not keep.
  if (!plugin) return 'no-plugin';
  if (labelOf(node, deployLabelOf(plugin)) === 'false') return 'switched-off';
  if (isUnderWay(node)) return 'upgrading';
  if (isNotReady(node)) return 'not-ready';
  // Our cordon stays if a new sandbox manager does not work, and an admin must hear of that.
  return node.spec?.unschedulable && !isCordonedOnlyByUs(node) ? 'cordoned' : 'no-gpus';
}

/** Whether an admin has asked that upgrades wait for jobs, which may run for days. */
const waitsForJobs = (facts: GpuNodeFacts): boolean =>
  [...listed(facts.clusterPolicies), ...listed(facts.nvidiaDrivers)].some(
    (owner) => driverPoolOf(owner).upgradePolicy.get('waitForCompletion.podSelector').text,
  );

/**
 * @param unstarted if the built-in controller runs the operands: the number of outdated drivers
 * whose upgrade cannot start. That controller does not label the nodes that wait for their turn.
 */
export function surveyGpuNodes(facts: GpuNodeFacts, unstarted?: number): GpuNodeSurvey {
  const [states, upgrades] = [zeroes(GPU_NODE_STATES), zeroes(UPGRADE_PROGRESS)];
  const [withoutGpus, upgrading] = [new Set<string>(), new Set<string>()];
  const [pluginFor, mayWait] = [pluginFinder(facts), waitsForJobs(facts)];
  let queued = 0;
  for (const node of facts.nodes.objects.values()) {
    if (!hasGpu(node)) continue;
    const { name = '' } = node.metadata;
    const state = hasUsableGpu(node, facts)
      ? 'offers-gpus'
      : stateWithoutGpus(node, pluginFor(node));
    states[state]++;
    if (state === 'no-gpus') withoutGpus.add(name);

    const step = stateOf(node);
    if (step === 'failed') upgrades.failed++;
    else if (step === 'waiting' && mayWait) upgrades['waiting-for-jobs']++;
    else if (isUnderWay(node)) upgrading.add(name);
    else if (step === 'requested' && labelOf(node, SKIP_UPGRADE_LABEL) !== 'true') queued++;
  }
  upgrades['in-progress'] = upgrading.size;
  const hasBegun = upgrading.size + upgrades.failed + upgrades['waiting-for-jobs'] > 0;
  upgrades.blocked = unstarted ?? (hasBegun ? 0 : queued);
  return { states, upgrades, withoutGpus, upgrading };
}
