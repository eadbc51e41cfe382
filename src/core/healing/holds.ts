// The reasons why a pod with a problem is not replaced.
import { derived } from '../../base/data/derived.ts';
import { barringTaint } from '../../base/kubernetes/daemon-taints.ts';
import { controllerOf, type Node } from '../../base/kubernetes/kubernetes.ts';
import { isReady } from '../../base/kubernetes/pod-status.ts';
import { type Facts, listed } from '../../model/facts/facts.ts';
import { daemonSetOf, hasCurrentTemplate } from '../../model/facts/revisions.ts';
import { hasDriverFailed, isChangingMig, isMpsServing } from '../../model/health/driver-safety.ts';
import { usesMps } from '../../model/nvidia/node.ts';
import {
  identifyOperand,
  isDeployment,
  isDriver,
  isSandboxManager,
} from '../../model/nvidia/operand.ts';
import {
  isMidUpgrade,
  UPGRADE_STATE_LABEL,
  UPGRADE_STATES,
} from '../../model/nvidia/upgrade-state.ts';
import type { Cause } from './history.ts';
import type { OperandPod } from './operand-pods.ts';

export interface HealingPolicy {
  replacePods: 'never' | 'unhealthy' | 'stale';
  restartStuckToolkit: boolean;
  /** Whether stale drivers that work are sent through the upgrade policy. */
  renewDrivers?: boolean;
  /** The minimum time between two evictions. */
  intervalMs: number;
}

type OwnerFacts = Facts<'daemonSets' | 'revisions' | 'pods'>;

const CARRY_JOBS: readonly string[] = ['mps-control-daemon', 'compute-domain-daemon'];
const WORKING_DRIVER = 'a working driver is never replaced';

/**
 * Whether the pod must stay while a GPU job runs on its node. A failed driver's modules can still be
 * in use, and its next pod would unload them. Without a pod of GPU Feature Discovery, the node can
 * lose the label that keeps its MPS daemon there.
 */
export const mayEndJobs = ({ operand, pod, node }: OperandPod): boolean =>
  operand === 'driver' ||
  isMpsServing(pod) ||
  (operand === 'gfd' && node !== undefined && usesMps(node));

export function holdByPolicy(
  subject: OperandPod,
  cause: Cause,
  policy: HealingPolicy,
): string | undefined {
  if (cause === 'stuck-runtime')
    return policy.restartStuckToolkit ? undefined : 'controller.restartStuckToolkit is off';
  if (policy.replacePods === 'never') return 'controller.replacePods is never';
  if (cause === 'failed')
    return isDriver(subject) && !hasDriverFailed(subject.pod)
      ? `only a sidecar has failed, and ${WORKING_DRIVER}`
      : undefined;
  if (!isReady(subject.pod))
    return 'it has not failed, and only waits for another pod or for its image';
  if (isDriver(subject)) return WORKING_DRIVER;
  if (CARRY_JOBS.includes(subject.operand)) return 'it works, and GPU jobs run through it';
  if (isSandboxManager(subject)) return 'it works, and a new pod can reset the GPUs of its node';
  return policy.replacePods === 'stale'
    ? undefined
    : 'it works, and controller.replacePods is unhealthy';
}

/**
 * Whether NVIDIA's operator is leaving the node alone: its upgrade is queued or has failed. Either
 * state can last forever. A failed upgrade waits for a ready driver, which healing can provide.
 */
function isUpgradeIdle(subject: OperandPod, { metadata }: Node): boolean {
  const state = metadata.labels?.[UPGRADE_STATE_LABEL];
  return (
    state === UPGRADE_STATES.failed || (state === UPGRADE_STATES.requested && !isDriver(subject))
  );
}

const SANDBOX_PLUGINS: readonly unknown[] = ['sandbox-device-plugin', 'kata-device-plugin'];

const nodesOfferingSandboxGpus = derived(
  (pods: Facts['pods']) =>
    new Set(
      listed(pods)
        .filter((pod) => SANDBOX_PLUGINS.includes(identifyOperand(pod)) && isReady(pod))
        .map(({ spec }) => spec.nodeName),
    ),
);

/** Such a virtual machine could arrive after our look at the node, and before the new pod starts. */
const mayGetMachine = (node: Node, facts: OwnerFacts): boolean =>
  !node.spec?.unschedulable && nodesOfferingSandboxGpus(facts.pods).has(node.metadata.name);

function holdByNode(subject: OperandPod, cause: Cause, facts: OwnerFacts): string | undefined {
  const { pod, node } = subject;
  if (!node) return 'its node is not known';
  if (isMidUpgrade(node) && (cause === 'working' || !isUpgradeIdle(subject, node)))
    return 'its node is in the middle of a driver upgrade';
  if (cause === 'working' && isChangingMig(node))
    return 'its node is in the middle of a change of MIG layout';
  if (isSandboxManager(subject) && mayGetMachine(node, facts))
    return 'a virtual machine can be scheduled on its node at any time. Cordon the node first';
  const template = daemonSetOf(pod, facts)?.spec.template.spec;
  const taint = template && barringTaint(template, node);
  return taint && `its DaemonSet would make no new pod under the node's taint ${taint.key}`;
}

function holdByRevision(subject: OperandPod, cause: Cause, facts: OwnerFacts): string | undefined {
  const isCurrent = hasCurrentTemplate(subject.pod, facts);
  if (isDriver(subject) && !isCurrent)
    return 'its DaemonSet has a newer template, so an eviction would be a driver upgrade';
  return cause === 'working' && isCurrent === false
    ? 'its DaemonSet has a newer template, and is going to replace it'
    : undefined;
}

export function holdForSafety(
  subject: OperandPod,
  cause: Cause,
  facts: OwnerFacts,
): string | undefined {
  if (facts.settings.mode === 'audit') return 'gpu-gate is in audit mode';
  if (!['DaemonSet', 'ReplicaSet'].includes(controllerOf(subject.pod)?.kind ?? ''))
    return 'nothing would recreate it';
  if (isDeployment(subject.operand)) return undefined;
  return holdByNode(subject, cause, facts) ?? holdByRevision(subject, cause, facts);
}
