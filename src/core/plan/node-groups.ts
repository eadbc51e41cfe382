// A plan renders the operands many times. So it groups the nodes that get the same operands, and
// renders for one sample of each group.
import { derived, lastResult } from '../../base/data/derived.ts';
import { groupedBy } from '../../base/data/groups.ts';
import type { Node } from '../../base/kubernetes/kubernetes.ts';
import { blockingTaints } from '../../base/kubernetes/taints.ts';
import { KERNEL_LABEL, MPS_LABEL, OS_LABEL, RHCOS_LABEL } from '../../model/api/names.ts';
import { listed } from '../../model/facts/facts.ts';
import { GPU_CLUSTER_OPERANDS } from '../../model/nvidia/dra.ts';
import { driverPoolOf, OWNER_LABEL } from '../../model/nvidia/driver-pool.ts';
import {
  ALL_OPERANDS_LABEL,
  CC_CAPABLE_LABEL,
  DEPLOY_LABEL_PREFIX,
  deployLabelOf,
  hasGpu,
  labelOf,
  MPS_CAPABLE_LABEL,
  OS_ID_LABEL,
  OS_VERSION_LABEL,
} from '../../model/nvidia/node.ts';
import type { OperandName } from '../../model/nvidia/operand-table.ts';
import { BUILD_LABELS } from '../operands/driver/platform.ts';
import type { SideFacts } from './side.ts';

const COMMON_LABELS = [
  OS_ID_LABEL,
  OS_VERSION_LABEL,
  BUILD_LABELS.precompiled,
  BUILD_LABELS['driver-toolkit'],
  OS_LABEL,
  KERNEL_LABEL,
  RHCOS_LABEL,
  OWNER_LABEL,
  ALL_OPERANDS_LABEL,
  'nvidia.com/gpu.workload.config',
  'nvidia.com/gpu.product',
];

/** The labels that choose an operand's nodes, besides its deploy label. */
const OWN_LABELS: Partial<Record<OperandName, readonly string[]>> = {
  'mig-manager': ['nvidia.com/mig.capable', 'nvidia.com/vgpu.host-driver-version'],
  'mps-control-daemon': [MPS_CAPABLE_LABEL, MPS_LABEL],
  'cc-manager': [CC_CAPABLE_LABEL],
  'sandbox-validator': [CC_CAPABLE_LABEL],
  'dra-driver': [
    ...GPU_CLUSTER_OPERANDS.map(({ deployLabel }) => deployLabel),
    `${DEPLOY_LABEL_PREFIX}dra-validator`,
  ],
};

export interface NodeGroups {
  /** The samples, as each side has them. */
  before: Node[];
  after: Node[];
  /** The nodes of each group, by the name of its sample. */
  members: ReadonlyMap<string, readonly Node[]>;
}

export const nameOf = ({ metadata }: Node): string => metadata.name ?? '';

const valuesOf = ({ metadata: { labels } }: Node, keys: readonly string[]): string =>
  keys.map((key) => labels?.[key] ?? '').join();

/** The webhook groups all nodes for each update of a policy, and few of them change in between. */
const commonKey = derived((node: Node): string => {
  if (!hasGpu(node)) return '';
  const runtime = node.status?.nodeInfo?.containerRuntimeVersion ?? '?';
  return [runtime, valuesOf(node, COMMON_LABELS), ...blockingTaints(node)].join();
});

/** Cached for the same reason. The webhook always asks for the labels of the drivers. */
const operandsKeyFor = lastResult(
  (operands: readonly OperandName[]) => [operands.join()],
  (operands) => {
    const keys = operands.flatMap((each) => [deployLabelOf(each), ...(OWN_LABELS[each] ?? [])]);
    return derived((node: Node) => valuesOf(node, keys));
  },
);

export function groupNodes(
  before: SideFacts,
  after: SideFacts,
  operands: readonly OperandName[],
): NodeGroups {
  const operandsKey = operandsKeyFor(operands);
  const selected = [...listed(before.nvidiaDrivers), ...listed(after.nvidiaDrivers)].flatMap(
    (driver) => Object.entries(driverPoolOf(driver).nodeSelector.textMap),
  );
  function ownKey(node: Node): string {
    const matches = selected.map(([key, value]) => (labelOf(node, key) === value ? '+' : '-'));
    return operandsKey(node) + matches.join('');
  }
  const [old, now] = [before.nodes.objects, after.nodes.objects];
  const onBothSides = (keyOf: (node: Node) => string): ((node: Node) => string) =>
    old === now
      ? keyOf
      : (node) =>
          [old, now]
            .map((side) => side.get(nameOf(node)))
            .map((each) => each && keyOf(each))
            .join(' ');
  const gone = old === now ? [] : listed(before.nodes).filter((node) => !now.has(nameOf(node)));
  const alike = groupedBy([...listed(after.nodes), ...gone], onBothSides(commonKey));
  const groups = [...alike.values()].flatMap((nodes) => [
    ...groupedBy(nodes, onBothSides(ownKey)).values(),
  ]);
  const members = new Map(
    groups.flatMap((nodes) => (nodes[0] ? [[nameOf(nodes[0]), nodes] as const] : [])),
  );
  const samples = (nodes: ReadonlyMap<string, Node>): Node[] =>
    [...members.keys()].flatMap((name) => nodes.get(name) ?? []).filter(hasGpu);
  return { before: samples(old), after: samples(now), members };
}

/** All nodes of these samples' groups. */
export const nodesOf = ({ members }: NodeGroups, samples: Iterable<string>): Node[] =>
  ([] as Node[]).concat(...[...samples].map((name) => members.get(name) ?? []));
