import type { Field } from '../../base/data/field.ts';
import type { Node, Pod, StatusCondition, Taint } from '../../base/kubernetes/kubernetes.ts';
import { type OperandName, rowOf } from './operand-table.ts';
import { MPS_LABEL } from '../api/names.ts';

export const FEATURE_LABEL_PREFIX = 'feature.node.kubernetes.io/';
export const DEPLOY_LABEL_PREFIX = 'nvidia.com/gpu.deploy.';
export const ALL_OPERANDS_LABEL = `${DEPLOY_LABEL_PREFIX}operands`;
export const OS_ID_LABEL = `${FEATURE_LABEL_PREFIX}system-os_release.ID`;
export const OS_VERSION_LABEL = `${FEATURE_LABEL_PREFIX}system-os_release.VERSION_ID`;
export const GPU_PRESENT_LABEL = 'nvidia.com/gpu.present';
/** NVIDIA's PCI vendor id. Node Feature Discovery can be set to put a device class before it. */
const GPU_FEATURE_LABELS = ['10de', '0300_10de', '0302_10de'].map(
  (id) => `${FEATURE_LABEL_PREFIX}pci-${id}.present`,
);

export const labelOf = (node: Node, key: string): string | undefined => node.metadata.labels?.[key];
export const osVersion = (node: Node): string | undefined => labelOf(node, OS_VERSION_LABEL);
export const kernelOf = (node: Node): string | undefined =>
  labelOf(node, `${FEATURE_LABEL_PREFIX}kernel-version.full`) ??
  node.status?.nodeInfo?.kernelVersion;
export const runtimeOf = (node: Node): string | undefined =>
  /^[^:]+/.exec(node.status?.nodeInfo?.containerRuntimeVersion ?? '')?.[0];

export const deployLabelOf = (operand: OperandName): string =>
  DEPLOY_LABEL_PREFIX + (rowOf(operand).deployLabel ?? operand);

export const isSwitchedOff = (node: Node): boolean => labelOf(node, ALL_OPERANDS_LABEL) === 'false';

export const hasGpu = ({ metadata: { labels } }: Node): boolean =>
  [GPU_PRESENT_LABEL, ...GPU_FEATURE_LABELS].some((key) => labels?.[key] === 'true');

/** How the kubelet's `osImage` starts, for a node that Node Feature Discovery has not labelled. */
const OS_IMAGES: readonly (readonly [RegExp, string])[] = [
  [/^Ubuntu/, 'ubuntu'],
  [/^Debian/, 'debian'],
  [/^Red Hat Enterprise Linux CoreOS/, 'rhcos'],
  [/^Red Hat Enterprise Linux/, 'rhel'],
  [/^CentOS/, 'centos'],
  [/^Rocky/, 'rocky'],
  [/^AlmaLinux/, 'almalinux'],
  [/^Oracle Linux/, 'ol'],
  [/^Fedora/, 'fedora'],
  [/^Amazon Linux/, 'amzn'],
  [/^SUSE Linux (Enterprise )?Micro/, 'sl-micro'],
  [/^SUSE/, 'sles'],
  [/^Talos/, 'talos'],
  [/^Container-Optimized OS/, 'cos'],
  [/^Bottlerocket/, 'bottlerocket'],
  [/^Flatcar/, 'flatcar'],
];

/** The `ID` of the node's os-release file. */
export function osId(node: Node): string | undefined {
  const osImage = node.status?.nodeInfo?.osImage ?? '';
  return (
    node.metadata.labels?.[OS_ID_LABEL] ?? OS_IMAGES.find(([start]) => start.test(osImage))?.[1]
  );
}

export type OsFamily = 'ubuntu' | 'rhel' | 'suse' | 'unknown';

export function osFamily(node: Node | undefined): OsFamily {
  const id = (node && osId(node)) ?? '';
  if (/^(ubuntu|debian|gardenlinux)$/.test(id)) return 'ubuntu';
  if (/^(rhel|rhcos|scos|centos|rocky|almalinux|ol|fedora|amzn)$/.test(id)) return 'rhel';
  return /^(sles|sle-micro|sl-micro|opensuse.*)$/.test(id) ? 'suse' : 'unknown';
}

/** A DaemonSet's pod has no `nodeName` at admission. Its node affinity names the node. */
export function targetNodeName({ spec }: Pod): string | undefined {
  if (spec.nodeName) return spec.nodeName;
  const terms =
    spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const field = terms?.[0]?.matchFields?.find(
    ({ key, operator }) => key === 'metadata.name' && operator === 'In',
  );
  return field?.values?.length === 1 ? field.values[0] : undefined;
}

export const downTaint = (node: Node | undefined): Taint | undefined =>
  node?.spec?.taints?.find(
    ({ key, effect }) =>
      effect === 'NoExecute' && /^node\.kubernetes\.io\/(unreachable|not-ready)$/.test(key),
  );

export const isDown = (node: Node | undefined): boolean => downTaint(node) !== undefined;

export const readyCondition = (node: Node | undefined): StatusCondition | undefined =>
  node?.status?.conditions?.find(({ type }) => type === 'Ready');

/** The taint comes a moment after the condition, and a saved node may have only one of them. */
export const isNotReady = (node: Node | undefined): boolean =>
  isDown(node) || (readyCondition(node)?.status ?? 'True') !== 'True';

export const WORKLOAD_LABEL = 'nvidia.com/gpu.workload.config';
export const WORKLOADS = ['container', 'vm-vgpu', 'vm-passthrough'];

/**
 * What the node's GPUs are used for. Like the operator, we treat an unknown value as the default.
 */
export function nodeWorkload(node: Node, policy: Field): string {
  const sandbox = policy.get('sandboxWorkloads');
  if (!sandbox.get('enabled').isOn) return 'container';
  const named = [labelOf(node, WORKLOAD_LABEL), sandbox.get('defaultWorkload').text];
  return named.find((each) => WORKLOADS.includes(each ?? '')) ?? 'container';
}

/** Whether Node Feature Discovery has labelled the node. */
export const hasFeatureLabels = ({ metadata }: Node): boolean =>
  Object.keys(metadata.labels ?? {}).some((key) => key.startsWith(FEATURE_LABEL_PREFIX));

/** GPU Feature Discovery sets this label, and the MPS daemon's DaemonSet selects it. */
export const MPS_CAPABLE_LABEL = 'nvidia.com/mps.capable';

/** While GPU Feature Discovery or Node Feature Discovery is down, our copy of the label decides. */
export const usesMps = (node: Node): boolean =>
  (labelOf(node, MPS_CAPABLE_LABEL) ?? labelOf(node, MPS_LABEL)) === 'true';

export const CC_CAPABLE_LABEL = 'nvidia.com/cc.capable';

/** Whether the node can do confidential computing. */
export const isCcCapable = (node: Node): boolean => labelOf(node, CC_CAPABLE_LABEL) === 'true';
