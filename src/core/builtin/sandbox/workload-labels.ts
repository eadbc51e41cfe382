// The deploy labels of each workload, and whether a node still has those of another workload.
import type { Field } from '../../../base/data/field.ts';
import type { Node } from '../../../base/kubernetes/kubernetes.ts';
import { OS_LABEL } from '../../../model/api/names.ts';
import type { StackPod } from '../../../model/health/chain.ts';
import {
  deployLabelOf,
  hasFeatureLabels,
  isSwitchedOff,
  labelOf,
  nodeWorkload,
  WORKLOAD_LABEL,
} from '../../../model/nvidia/node.ts';
import { isDriver } from '../../../model/nvidia/operand.ts';
import { OPERAND_ROWS, type OperandName } from '../../../model/nvidia/operand-table.ts';
import { isCordonedByUs } from '../../../model/nvidia/sandbox-cordon.ts';

const labelsOf = (workload: string): string[] => [
  ...new Set(
    OPERAND_ROWS.filter(([, row]) => workload.startsWith(row.workload)).map(([name]) =>
      deployLabelOf(name),
    ),
  ),
];

const CONTAINER = labelsOf('container');
const PASSTHROUGH = labelsOf('vm-passthrough');
const KUBEVIRT_PLUGIN = deployLabelOf('sandbox-device-plugin');
const KATA_PLUGIN = deployLabelOf('kata-device-plugin');

const KUBEVIRT = PASSTHROUGH.filter((key) => key !== KATA_PLUGIN);
const KATA = PASSTHROUGH.filter((key) => key !== KUBEVIRT_PLUGIN);
/** NVIDIA's operator gives these nodes the label of the CC manager too. */
const VGPU = [...labelsOf('vm-vgpu'), deployLabelOf('cc-manager')];
const SANDBOX = [...new Set([...PASSTHROUGH, ...VGPU])];
const ALL = [...CONTAINER, ...SANDBOX];

/** An admin writes `false`. The driver manager writes an empty value for each label that is missing. */
const isSet = (node: Node, key: string): boolean =>
  !['', 'false'].includes(labelOf(node, key) ?? '');

/**
 * Whether the workload label may be missing only because Node Feature Discovery is down. One of its
 * rules can write that label. Our OS label shows that it has labelled the node before.
 */
export const isWorkloadUnknown = (node: Node, spec: Field): boolean =>
  labelOf(node, WORKLOAD_LABEL) === undefined &&
  spec.get('sandboxWorkloads.enabled').isOn &&
  labelOf(node, OS_LABEL) !== undefined &&
  !hasFeatureLabels(node);

/** While its workload is unknown, a node keeps the workload that its deploy labels are for. */
export function workloadOf(node: Node, spec: Field): string {
  const driver = isWorkloadUnknown(node, spec)
    ? OPERAND_ROWS.find(([name, { role }]) => role === 'driver' && isSet(node, deployLabelOf(name)))
    : undefined;
  return driver?.[1].workload ?? nodeWorkload(node, spec);
}

/** The deploy labels of the operands that the node's workload needs. */
export function workloadLabels(node: Node, spec: Field): readonly string[] {
  const workload = workloadOf(node, spec);
  if (workload === 'container') return CONTAINER;
  if (workload === 'vm-vgpu') return VGPU;
  return spec.get('sandboxWorkloads.mode').text === 'kata' ? KATA : KUBEVIRT;
}

/** The operand that owns the GPUs under the node's workload. */
export function driverFor(node: Node, spec: Field): OperandName {
  const workload = workloadOf(node, spec);
  if (workload === 'container') return 'driver';
  return workload === 'vm-vgpu' ? 'vgpu-manager' : 'vfio-manager';
}

export const hasDeployLabels = (node: Node): boolean => ALL.some((key) => isSet(node, key));

/** The node's deploy labels that belong to another workload or another mode. */
export function strayLabels(node: Node, spec: Field): string[] {
  const own = workloadLabels(node, spec);
  return ALL.filter((key) => isSet(node, key) && !own.includes(key));
}

/** Whether the node has the operands of a workload that it is no longer meant for. */
export function leavesWorkload(node: Node, spec: Field, pods: readonly StackPod[]): boolean {
  if (isSwitchedOff(node)) return SANDBOX.some((key) => isSet(node, key));
  const driver = driverFor(node, spec);
  if (pods.some((each) => isDriver(each) && each.operand !== driver)) return true;
  // The device plugins can be exchanged under running virtual machines.
  return (
    !isSet(node, deployLabelOf(driver)) &&
    strayLabels(node, spec).some((key) => key !== KUBEVIRT_PLUGIN && key !== KATA_PLUGIN)
  );
}

/**
 * Whether the node's deploy labels may change only while no pod uses its GPUs. That is so when the
 * node leaves a workload, and also before a sandbox manager starts on it for the first time.
 */
export const changesWorkload = (node: Node, spec: Field, pods: readonly StackPod[]): boolean =>
  leavesWorkload(node, spec, pods) ||
  (!isSwitchedOff(node) &&
    (isCordonedByUs(node) || workloadOf(node, spec) !== 'container') &&
    !hasDeployLabels(node));
