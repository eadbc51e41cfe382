import { derived } from '../../base/data/derived.ts';
import { Field } from '../../base/data/field.ts';
import { describeObject, type Workload } from '../../base/kubernetes/kubernetes.ts';
import { isFinished } from '../../base/kubernetes/pod-status.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import { type Facts, oldestOf } from '../../model/facts/facts.ts';
import { identifyOperand } from '../../model/nvidia/operand.ts';
import { installedOperator } from '../../model/nvidia/operator.ts';
import { hasTakenOver } from './takeover.ts';
import { unrecognisedFields, unsupportedFields } from './unsupported.ts';

export const ACTIVE_POLICY_KINDS = [
  'clusterPolicies',
  'deployments',
  'pods',
  'gpuClusters',
  'configMaps',
] as const;
type ActivePolicyFacts = Facts<(typeof ACTIVE_POLICY_KINDS)[number]>;

/** Whether the built-in controller may act, and on which ClusterPolicy. */
export interface ActivePolicy {
  /** The oldest ClusterPolicy. NVIDIA's operator chooses the same one. */
  policy?: NvidiaResource;
  /** Set if another controller manages the operands. We must then write nothing. */
  standDownReason?: string;
}

const hasOperatorPod = derived((pods: Facts['pods']) =>
  [...pods.objects.values()].some((pod) => identifyOperand(pod) === 'operator' && !isFinished(pod)),
);

/** Why we must not manage the operands, even if NVIDIA's operator is stopped. */
export function foreignOperands(
  policy: NvidiaResource | undefined,
  facts: ActivePolicyFacts,
): string | undefined {
  if (facts.gpuClusters.objects.size > 0)
    return "A GPUCluster exists, which only NVIDIA's operator serves.";
  const { namespace = facts.namespace } = policy?.status ?? {};
  return namespace === facts.namespace || namespace === ''
    ? undefined
    : `The policy's operands are in namespace ${namespace}, and gpu-gate serves ${facts.namespace}.`;
}

function switchAdvice(policy: NvidiaResource | undefined, operator: Workload): string {
  const spec = new Field(policy?.spec, ['spec']);
  const [field] = [...unsupportedFields(spec), ...unrecognisedFields(spec)];
  return field
    ? `NVIDIA's operator is running. Leave it running, because the policy sets ${field.at.toString()}. ${field.message} ${field.fix}`
    : `NVIDIA's operator is running. To switch, scale ${describeObject(operator)} to zero, and keep its chart installed.`;
}

function standDownReasonOf(
  policy: NvidiaResource | undefined,
  facts: ActivePolicyFacts,
): string | undefined {
  const foreign = foreignOperands(policy, facts);
  if (foreign) return foreign;
  const { deployment } = installedOperator(facts);
  if (deployment && deployment.spec.replicas !== 0 && !hasTakenOver(facts))
    return switchAdvice(policy, deployment);
  return hasOperatorPod(facts.pods)
    ? "The pod of NVIDIA's operator has not stopped yet."
    : undefined;
}

export const activePolicyOf = derived((facts: ActivePolicyFacts): ActivePolicy => {
  const oldest = oldestOf(facts.clusterPolicies);
  const policy = oldest?.metadata.deletionTimestamp ? undefined : oldest;
  return {
    policy,
    standDownReason: standDownReasonOf(policy, facts),
  };
});
