// The node affinity that a driver's DaemonSet has only while nodes change their driver. It is not a
// part of the template's digest, so it restarts no pod.
import type { SelectorRequirement, Workload } from '../../base/kubernetes/kubernetes.ts';
import { nodeAffinityOf, type NodeTerm } from '../../base/kubernetes/node-affinity.ts';
import { DAEMON_SET_LABEL } from '../../model/api/names.ts';
import { type Facts, findDaemonSet, listed } from '../../model/facts/facts.ts';
import { OWNER_LABEL, poolNameOf } from '../../model/nvidia/driver-pool.ts';
import { labelOf } from '../../model/nvidia/node.ts';
import { asLabelValue } from '../operands/driver/names.ts';

const termsOf = ({ spec }: Workload): readonly NodeTerm[] =>
  spec.template.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution
    ?.nodeSelectorTerms ?? [{}];

const requirementsOn = (daemonSet: Workload, label: string): SelectorRequirement[] =>
  termsOf(daemonSet)
    .flatMap(({ matchExpressions = [] }) => matchExpressions)
    .filter(({ key }) => key === label);

/** The DaemonSet's terms, with `requirement` in place of any other requirement for the same label. */
const requiring = (daemonSet: Workload, requirement: SelectorRequirement): NodeTerm[] =>
  termsOf(daemonSet).map(({ matchExpressions = [], ...term }) => ({
    ...term,
    matchExpressions: [
      ...matchExpressions.filter(({ key }) => key !== requirement.key),
      requirement,
    ],
  }));

function withTerms(daemonSet: Workload, terms: readonly NodeTerm[]): Workload {
  const { template } = daemonSet.spec;
  const affinity = { ...template.spec.affinity, nodeAffinity: nodeAffinityOf(terms) };
  return {
    ...daemonSet,
    spec: { ...daemonSet.spec, template: { ...template, spec: { ...template.spec, affinity } } },
  };
}

/** Selects only the nodes whose label names this DaemonSet. */
export const termsConfining = (daemonSet: Workload): NodeTerm[] =>
  requiring(daemonSet, {
    key: DAEMON_SET_LABEL,
    operator: 'In',
    values: [asLabelValue(daemonSet.metadata.name ?? '')],
  });

/** Selects the nodes whose label names this DaemonSet, and those that lack the label. */
export const termsReading = (daemonSet: Workload): NodeTerm[] => [
  ...requiring(daemonSet, { key: DAEMON_SET_LABEL, operator: 'DoesNotExist' }),
  ...termsConfining(daemonSet),
];

export const readsLabel = (daemonSet: Workload): boolean =>
  requirementsOn(daemonSet, DAEMON_SET_LABEL).length > 0;

export const isConfined = (daemonSet: Workload): boolean =>
  readsLabel(daemonSet) &&
  requirementsOn(daemonSet, DAEMON_SET_LABEL).every(({ operator }) => operator === 'In');

/** Keeps a DaemonSet off the nodes that still have the driver of another DaemonSet. */
export const avoidingOtherDrivers = (daemonSet: Workload, { nodes }: Facts<'nodes'>): Workload =>
  listed(nodes).some((node) => labelOf(node, DAEMON_SET_LABEL) !== undefined)
    ? withTerms(daemonSet, termsReading(daemonSet))
    : daemonSet;

/**
 * After pools are turned off, this keeps a new driver DaemonSet of the ClusterPolicy off the nodes
 * that are still in a pool. A DaemonSet that already runs on such nodes stays as it is.
 */
export function avoidingPools(daemonSet: Workload, facts: Facts<'nodes' | 'daemonSets'>): Workload {
  const existing = findDaemonSet(facts, daemonSet.metadata.name);
  if (existing && !isConfined(existing) && requirementsOn(existing, OWNER_LABEL).length === 0)
    return daemonSet;
  const hasPools =
    listed(facts.daemonSets).some(poolNameOf) ||
    listed(facts.nodes).some((node) => labelOf(node, OWNER_LABEL) !== undefined);
  return hasPools
    ? withTerms(daemonSet, requiring(daemonSet, { key: OWNER_LABEL, operator: 'DoesNotExist' }))
    : daemonSet;
}
