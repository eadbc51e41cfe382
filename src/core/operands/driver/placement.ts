import type { Node, StringMap } from '../../../base/kubernetes/kubernetes.ts';
import { DAEMON_SET_LABEL, OS_LABEL } from '../../../model/api/names.ts';
import {
  type DriverPool,
  isNvidiaDriverPool,
  OWNER_LABEL,
} from '../../../model/nvidia/driver-pool.ts';
import {
  deployLabelOf,
  GPU_PRESENT_LABEL,
  labelOf,
  OS_ID_LABEL,
  OS_VERSION_LABEL,
} from '../../../model/nvidia/node.ts';
import { present } from '../blocks/module.ts';
import { asLabelValue } from './names.ts';
import { BUILD_LABELS, COPIED_LABELS, majorOf, OS_MAJOR_LABEL, osTag } from './platform.ts';
import type { Target } from './targets.ts';

export const COMPONENT = { key: 'app.kubernetes.io/component', value: 'nvidia-driver' };
export const HOST_MANAGER_COMPONENT = 'nvidia-vgpu-host-manager';

/** Two drivers on one node would unload each other's modules. */
function oneForEachNode(pool: DriverPool): object {
  const values = present([
    COMPONENT.value,
    isNvidiaDriverPool(pool) && 'nvidia-vgpu-manager',
    pool.operand === 'vgpu-manager' && HOST_MANAGER_COMPONENT,
  ]);
  return {
    requiredDuringSchedulingIgnoredDuringExecution: [
      {
        labelSelector: { matchExpressions: [{ key: COMPONENT.key, operator: 'In', values }] },
        topologyKey: 'kubernetes.io/hostname',
      },
    ],
  };
}

/**
 * Selects by our own label, once the nodes have it. Our label stays if the feature labels
 * disappear, and only the controller changes it.
 */
function ownSelector(
  { name, nodes, selector }: Target,
  { name: poolName, operand }: DriverPool,
  key: string | undefined,
  value: string,
): StringMap | undefined {
  if (key === undefined) return undefined;
  const served = nodes.filter(({ metadata }) => metadata.labels?.[deployLabelOf(operand)]);
  // A node that still has another driver gets the label when it joins this DaemonSet.
  const joinsLater = (node: Node): boolean =>
    ![undefined, asLabelValue(name)].includes(labelOf(node, DAEMON_SET_LABEL)) ||
    ![undefined, poolName].includes(labelOf(node, OWNER_LABEL));
  const isLabelled =
    served.length > 0 && served.every((node) => labelOf(node, key) === value || joinsLater(node));
  return isLabelled || selector?.[key] === value ? { [key]: value } : undefined;
}

/** Node affinity is used only where a node selector cannot work: for several minor OS releases. */
function osPlacement(
  target: Target,
  pool: DriverPool,
): { labels?: StringMap; nodeAffinity?: object } {
  const { id, version, nodes } = target;
  if (!target.isPinned) return {};
  const remembered = ownSelector(target, pool, OS_LABEL, osTag(target));
  if (remembered) return { labels: remembered };
  const isByMajor =
    isNvidiaDriverPool(pool) &&
    !osTag(target).endsWith(version) &&
    nodes.every((node) => labelOf(node, OS_MAJOR_LABEL) !== undefined);
  if (isByMajor) return { labels: { [OS_ID_LABEL]: id, [OS_MAJOR_LABEL]: majorOf(version) } };
  const labelled = present(nodes.map((node) => labelOf(node, OS_VERSION_LABEL)));
  const values = [...new Set([version, ...labelled])].sort();
  if (values.length === 1) return { labels: { [OS_ID_LABEL]: id, [OS_VERSION_LABEL]: version } };
  const nodeSelectorTerms = [
    { matchExpressions: [{ key: OS_VERSION_LABEL, operator: 'In', values }] },
  ];
  return {
    labels: { [OS_ID_LABEL]: id },
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  };
}

/**
 * The DaemonSet of an NVIDIADriver selects by the owner label, and not by the NVIDIADriver's own
 * selector. Otherwise Kubernetes would stop a driver as soon as an admin relabels its node.
 */
export function placementOf(
  target: Target,
  pool: DriverPool,
): { nodeSelector: StringMap; affinity: object } {
  const { release, build } = target;
  const buildLabel = BUILD_LABELS[build];
  const { labels, nodeAffinity } = osPlacement(target, pool);
  return {
    nodeSelector: {
      ...(pool.name !== undefined && { [OWNER_LABEL]: pool.name, [GPU_PRESENT_LABEL]: 'true' }),
      ...(buildLabel !== undefined &&
        (ownSelector(target, pool, COPIED_LABELS[build], release) ?? { [buildLabel]: release })),
      ...labels,
    },
    affinity: { nodeAffinity, podAntiAffinity: oneForEachNode(pool) },
  };
}
