// The values that NVIDIA's operator would give its gauges. Their names start with `gpu_operator_`.
import { Field } from '../../base/data/field.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import { type Facts, listed, sole } from '../../model/facts/facts.ts';
import { GPU_PRESENT_LABEL, hasFeatureLabels, hasGpu, labelOf } from '../../model/nvidia/node.ts';
import { BUILD_LABELS } from '../operands/driver/platform.ts';
import { STACK_KINDS } from './stack.ts';
import { upgradeCounts } from './upgrade-counts.ts';

export const OPERATOR_METRIC_KINDS = [
  ...STACK_KINDS,
  'clusterVersions',
  'driverToolkits',
  'nvidiaDrivers',
] as const;
export type OperatorMetricFacts = Facts<(typeof OPERATOR_METRIC_KINDS)[number]>;

/** The help text of each gauge, by its name. */
export const OPERATOR_GAUGES = {
  gpu_nodes_total: 'Nodes that have a GPU.',
  reconciliation_status: '1 if the ClusterPolicy is ready, 0 if it is not, -1 if there is none.',
  reconciliation_has_nfd_labels: '1 if a node has the labels of Node Feature Discovery.',
  openshift_driver_toolkit_enabled:
    '1 if the driver toolkit can be used, -1 if it is wanted and cannot, 0 if it is not wanted.',
  openshift_driver_toolkit_nfd_too_old: '1 if no GPU node has a label with its RHCOS version.',
  openshift_driver_toolkit_imagestream_missing: "1 if the driver toolkit's ImageStream is missing.",
  openshift_driver_toolkit_imagestream_broken: '1 if that ImageStream has a tag without a name.',
  openshift_driver_toolkit_rhcos_tags_missing:
    '1 if that ImageStream lacks the RHCOS version of a GPU node.',
  driver_auto_upgrade_enabled: '1 if autoUpgrade is on for any driver.',
  nodes_upgrades_pending: 'Nodes whose driver is outdated, and whose upgrade has not begun.',
  nodes_upgrades_in_progress: 'Nodes whose driver upgrade has begun. Failed nodes count too.',
  nodes_upgrades_failed: 'Nodes whose driver upgrade has failed.',
  nodes_upgrades_done: 'Nodes whose driver is up to date.',
  nodes_upgrades_available: 'How many more driver upgrades the upgrade policy allows now.',
} as const;
export type OperatorGauge = keyof typeof OPERATOR_GAUGES;

/** A gauge that is left out is 0. */
export interface OperatorValues extends Partial<Record<OperatorGauge, number>> {
  /** For gpu-gate's own metric: the outdated drivers in the pools where no upgrade can start. */
  blockedUpgrades?: number;
}

function driverToolkitValues(spec: Field, facts: OperatorMetricFacts): OperatorValues {
  if (!sole(facts.clusterVersions) || spec.get('operator.use_ocp_driver_toolkit').isOff) return {};
  const nodes = listed(facts.nodes).filter(hasGpu);
  const versions = new Set(
    nodes.flatMap((node) => labelOf(node, BUILD_LABELS['driver-toolkit']) ?? []),
  );
  const stream = sole(facts.driverToolkits);
  const tags = new Field(stream?.spec).get('tags').items;
  const hasImage = (version: string): boolean =>
    tags.some((tag) => tag.get('name').text === version && tag.get('from.name').text !== '');
  const isPossible = stream !== undefined && versions.size > 0;
  return {
    openshift_driver_toolkit_enabled: isPossible ? 1 : -1,
    openshift_driver_toolkit_nfd_too_old: Number(nodes.length > 0 && versions.size === 0),
    openshift_driver_toolkit_imagestream_missing: Number(!stream),
    openshift_driver_toolkit_imagestream_broken: Number(tags.some((tag) => !tag.get('name').text)),
    openshift_driver_toolkit_rhcos_tags_missing: Number(
      isPossible && ![...versions].every(hasImage),
    ),
  };
}

export function operatorValues(
  policy: NvidiaResource | undefined,
  facts: OperatorMetricFacts,
): OperatorValues {
  const nodes = listed(facts.nodes);
  const ofNodes = {
    gpu_nodes_total: nodes.filter((node) => labelOf(node, GPU_PRESENT_LABEL) === 'true').length,
    reconciliation_has_nfd_labels: Number(nodes.some(hasFeatureLabels)),
  };
  if (!policy) return { ...ofNodes, reconciliation_status: -1 };
  const upgrades = upgradeCounts(policy, facts);
  const total = (count: keyof (typeof upgrades)[number]): number =>
    upgrades.reduce((sum, pool) => sum + pool[count], 0);
  return {
    ...ofNodes,
    reconciliation_status: Number(policy.status?.state === 'ready'),
    ...driverToolkitValues(new Field(policy.spec), facts),
    driver_auto_upgrade_enabled: Number(upgrades.length > 0),
    nodes_upgrades_pending: total('pending'),
    nodes_upgrades_in_progress: total('inProgress'),
    nodes_upgrades_failed: total('failed'),
    nodes_upgrades_done: total('done'),
    nodes_upgrades_available: total('available'),
    blockedUpgrades: total('blocked'),
  };
}
