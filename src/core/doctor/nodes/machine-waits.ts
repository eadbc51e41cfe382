// The built-in controller puts off a change that would take a GPU from a virtual machine or a job.
// The policy is not ready meanwhile, but nothing has failed.
import type { Node } from '../../../base/kubernetes/kubernetes.ts';
import { sole } from '../../../model/facts/facts.ts';
import { type GpuStack, nameOf } from '../../../model/health/gpu-stack.ts';
import { isCordonedByUs } from '../../../model/nvidia/sandbox-cordon.ts';
import { changesWorkload, hasDeployLabels } from '../../builtin/sandbox/workload-labels.ts';
import { policyOf } from '../evidence/expected.ts';
import { FLEET_SIGNATURES } from '../signatures/fleets.ts';
import { diagnosed, type StagedDiagnosis } from '../signatures/signature.ts';

/** How the controller's conditions describe such a wait, and the change that follows it. */
const WAIT = /GPU jobs on the node to end|keeps the node cordoned/;

/** Whether the controller holds back the node's deploy labels on purpose. */
export function awaitsDeployLabels(node: Node, stack: GpuStack): boolean {
  const { facts, podsOn } = stack;
  if (!facts.isBuiltIn) return false;
  if (isCordonedByUs(node)) return true;
  return (
    !hasDeployLabels(node) &&
    waitsOf(stack).length > 0 &&
    changesWorkload(node, policyOf(stack), podsOn(nameOf(node)))
  );
}

const waitsOf = ({ facts }: GpuStack): string[] =>
  (sole(facts.clusterPolicies)?.status?.conditions ?? []).flatMap(({ reason, message = '' }) =>
    reason === 'Waiting' && WAIT.test(message) ? message : [],
  );

export function machineWaitDiagnoses(stack: GpuStack): StagedDiagnosis[] {
  const about = sole(stack.facts.clusterPolicies);
  const evidence = waitsOf(stack);
  if (!about || !stack.facts.isBuiltIn || evidence.length === 0) return [];
  return [
    diagnosed(FLEET_SIGNATURES.waitsForMachines, {
      about,
      path: 'status.conditions',
      stage: 'aftermath',
      severity: 'warn',
      evidence,
    }),
  ];
}
