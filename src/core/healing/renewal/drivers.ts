import { derived } from '../../../base/data/derived.ts';
import type { Node, Workload } from '../../../base/kubernetes/kubernetes.ts';
import { type Facts, oldestOf } from '../../../model/facts/facts.ts';
import {
  daemonSetOf,
  hasCurrentTemplate,
  isMarkedForRenewal,
  withoutRenewalMark,
} from '../../../model/facts/revisions.ts';
import { type DriverPool, driverPoolOf, poolNameOf } from '../../../model/nvidia/driver-pool.ts';
import { nvidiaDriverPools } from '../../../model/nvidia/pool-membership.ts';
import type { HealingFacts } from '../healing.ts';
import type { OperandPod } from '../operand-pods.ts';
import { type Renewal, renewalOf } from './record.ts';

export type RenewalFacts = HealingFacts & Facts<'clusterPolicies' | 'nvidiaDrivers'>;

/** A driver's pod, with all that decides whether it is renewed. */
export interface Driver {
  subject: OperandPod;
  node: Node;
  daemonSet?: Workload;
  pool?: DriverPool;
  /** Whether we have asked for the pod to be replaced. */
  isMarked: boolean;
  /** Whether the pod has its DaemonSet's current template, if our mark is ignored. */
  isSameTemplate?: boolean;
  renewal?: Renewal;
}

/** NVIDIA's operator and the built-in controller both follow the oldest ClusterPolicy. */
const policyPool = derived((policies: Facts['clusterPolicies']): DriverPool | undefined => {
  const oldest = oldestOf(policies);
  return oldest && driverPoolOf(oldest);
});

function poolOf(daemonSet: Workload, facts: RenewalFacts): DriverPool | undefined {
  const name = poolNameOf(daemonSet);
  return name === undefined
    ? policyPool(facts.clusterPolicies)
    : nvidiaDriverPools(facts.nvidiaDrivers).find((pool) => pool.name === name);
}

/** The vGPU manager and the VFIO manager are left out, because virtual machines depend on them. */
export function driversAmong(pods: readonly OperandPod[], facts: RenewalFacts): Driver[] {
  return pods.flatMap((subject) => {
    const { pod, node, operand } = subject;
    if (operand !== 'driver' || !node) return [];
    const daemonSet = daemonSetOf(pod, facts);
    return {
      subject,
      node,
      daemonSet,
      pool: daemonSet && poolOf(daemonSet, facts),
      isMarked: isMarkedForRenewal(pod),
      isSameTemplate: hasCurrentTemplate(withoutRenewalMark(pod), facts),
      renewal: renewalOf(node),
    };
  });
}
