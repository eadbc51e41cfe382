// The GPUs that the nodes offer, and the state of a MIG or vGPU change.
import { groupedBy } from '../../../base/data/groups.ts';
import type { Node } from '../../../base/kubernetes/kubernetes.ts';
import { isWorking } from '../../../model/health/chain.ts';
import { isChangingMig } from '../../../model/health/driver-safety.ts';
import { type GpuStack, nameOf } from '../../../model/health/gpu-stack.ts';
import { isSwitchedOff, labelOf } from '../../../model/nvidia/node.ts';
import { offersGpus, pluginOn, type Shortage, shortageOn } from '../evidence/capacity.ts';
import { gpuNodesOf, policyOf, workloadOf } from '../evidence/expected.ts';
import { setupOf } from '../evidence/setup.ts';
import { CLUSTER_SIGNATURES } from '../signatures/cluster.ts';
import { NODE_SIGNATURES } from '../signatures/nodes.ts';
import type { Signature, StagedDiagnosis } from '../signatures/signature.ts';
import { onEach } from './finding.ts';
import { GPU_CHANGES } from './gpu-changes.ts';
import { isCordonedForUpgrade } from './upgrades.ts';

function shortageSignature(node: Node, { kind }: Shortage): Signature {
  if (kind === 'some-unhealthy') return CLUSTER_SIGNATURES.someUnhealthy;
  if (kind === 'some-missing') return NODE_SIGNATURES.someMissing;
  // GPU feature discovery marks the product so when the slices do not fit mig.strategy.
  if (labelOf(node, 'nvidia.com/gpu.product')?.endsWith('MIG-INVALID'))
    return NODE_SIGNATURES.migInvalid;
  if (isChangingMig(node)) return NODE_SIGNATURES.migUnfinished;
  if (labelOf(node, 'nvidia.com/mig.config') === 'all-enabled')
    return NODE_SIGNATURES.migWithoutSlices;
  return kind === 'unhealthy' ? CLUSTER_SIGNATURES.noneAllocatable : NODE_SIGNATURES.unregistered;
}

function shortageDiagnoses(stack: GpuStack): StagedDiagnosis[] {
  const short = gpuNodesOf(stack).flatMap((node) => {
    const shortage = shortageOn(node, stack);
    return shortage ? { node, ...shortage, signature: shortageSignature(node, shortage) } : [];
  });
  // The advice depends on what the node's GPUs are for.
  const groups = groupedBy(short, (each) => `${each.signature.id} ${workloadOf(each.node, stack)}`);
  return [...groups.values()].flatMap((group) => {
    if (!group[0]) return [];
    const { node, kind, evidence, signature } = group[0];
    const plugin = pluginOn(node, stack);
    const nodes = group.map((each) => each.node);
    return onEach(signature, nodes, {
      path: 'status.allocatable',
      stage: 'aftermath',
      severity: kind.startsWith('some-') || nodes.every(isCordonedForUpgrade) ? 'warn' : 'error',
      evidence,
      responsible: plugin,
      setup: plugin && setupOf(plugin, undefined, stack),
      placeholders: { namespace: stack.facts.namespace, pod: plugin && nameOf(plugin.pod) },
    });
  });
}

/** This is only a warning, because another plugin may offer the GPUs under a name of its own. */
function unservedDiagnoses(stack: GpuStack): StagedDiagnosis[] {
  if (!policyOf(stack).get('devicePlugin.enabled').isOff) return [];
  const nodes = gpuNodesOf(stack).filter(
    (node) => offersGpus(node, stack) === false && !pluginOn(node, stack) && !isSwitchedOff(node),
  );
  return onEach(NODE_SIGNATURES.noPlugin, nodes, {
    path: 'status.allocatable',
    stage: 'aftermath',
    severity: 'warn',
  });
}

/** A node that offers no GPU must never pass without a word, even if it is too early to call that a fault. */
export function idleNodeDiagnoses(
  stack: GpuStack,
  found: readonly StagedDiagnosis[],
): StagedDiagnosis[] {
  const named = new Set(
    found.flatMap(({ nodes = [], stage }) => (stage === 'policy' ? [] : nodes)),
  );
  const idle = gpuNodesOf(stack).filter(
    (node) =>
      offersGpus(node, stack) === false &&
      !named.has(nameOf(node)) &&
      stack.podsOn(nameOf(node)).some(isWorking),
  );
  return onEach(NODE_SIGNATURES.noGpusYet, idle, {
    path: 'status.allocatable',
    stage: 'aftermath',
    severity: 'warn',
  });
}

const failedChangeDiagnoses = (stack: GpuStack): StagedDiagnosis[] =>
  GPU_CHANGES.flatMap(({ manager, stateLabel, signature }) => {
    const nodes = gpuNodesOf(stack).filter((node) => labelOf(node, stateLabel) === 'failed');
    const pods = nodes[0] ? stack.podsOn(nameOf(nodes[0])) : [];
    return onEach(signature, nodes, {
      stage: 'aftermath',
      evidence: [`${stateLabel}=failed`],
      placeholders: { namespace: stack.facts.namespace },
      responsible: pods.find(({ operand }) => operand === manager),
    });
  });

export function nodeDiagnoses(stack: GpuStack): StagedDiagnosis[] {
  return [
    ...failedChangeDiagnoses(stack),
    ...shortageDiagnoses(stack),
    ...unservedDiagnoses(stack),
  ];
}
