import { groupedBy } from '../../base/data/groups.ts';
import type { Node, Workload } from '../../base/kubernetes/kubernetes.ts';
import { placesOn } from '../../base/kubernetes/selector.ts';
import { DEPENDENCY_ORDER } from '../../model/health/chain.ts';
import { type GpuStack, nameOf } from '../../model/health/gpu-stack.ts';
import type { State, Symptom } from '../../model/health/symptom.ts';
import { ALL_OPERANDS_LABEL, DEPLOY_LABEL_PREFIX, isNotReady } from '../../model/nvidia/node.ts';
import { isDeployment, type Operand } from '../../model/nvidia/operand.ts';
import { offersGpus, pluginOn, shortageOn } from './evidence/capacity.ts';
import { expectedOn, gpuNodesOf } from './evidence/expected.ts';
import { isLost } from './nodes/deploy-labels.ts';
import type { MissingPod } from './nodes/placement.ts';
import { isCordonedForUpgrade } from './nodes/upgrades.ts';
import type { StagedDiagnosis } from './signatures/signature.ts';

/** docs/doctor.md says what each cell means. */
export type Cell =
  | State
  | 'absent'
  | 'tainted'
  | 'unlabelled'
  | 'off'
  | 'down'
  | 'no-gpus'
  | 'cordoned'
  | 'error'
  | '-';

export interface Grid {
  operands: Operand[];
  /** Nodes in the same state share a row. The rows with the most faults come first. */
  rows: { nodes: string[]; cells: Cell[] }[];
  /** The number of nodes that offer GPUs and on which nothing fails. */
  readyNodes: number;
}

const isFine = (cell: Cell): boolean => cell === 'ok' || cell === '-';

/** If a node has two pods of one operand, the grid shows the one with the higher weight. */
const weight = ({ state }: Symptom): number =>
  state === 'ok' ? 0 : state === 'waits' || state === 'starts' ? 1 : 2;

/** Whether only a label that was changed keeps the DaemonSet off the node. */
function isSwitchedOff({ spec }: Workload, node: Node | undefined): boolean {
  const labels = node?.metadata.labels ?? {};
  const isOff = (key: string): boolean => /^false$|paused/.test(labels[key] ?? '');
  const unmet = Object.entries(spec.template.spec.nodeSelector ?? {}).filter(
    ([key, value]) => labels[key] !== value,
  );
  return (
    unmet.length > 0 &&
    placesOn(spec.template.spec, { ...labels, ...Object.fromEntries(unmet) }) &&
    unmet.every(
      ([key]) => key.startsWith(DEPLOY_LABEL_PREFIX) && (isOff(key) || isOff(ALL_OPERANDS_LABEL)),
    )
  );
}

/** A pod can be Ready while its node takes no GPU work. */
function readyCell(operand: Operand, node: Node, stack: GpuStack): Cell {
  if (operand === 'driver' && isCordonedForUpgrade(node)) return 'cordoned';
  const shortage = operand === pluginOn(node, stack)?.operand ? shortageOn(node, stack) : undefined;
  return shortage && shortage.kind !== 'some-unhealthy' ? 'no-gpus' : 'ok';
}

const isError = ({ severity }: StagedDiagnosis): boolean => severity === 'error';

/** The pods that an error is about, each as its operand and its node. */
function faultyPods({ faulty = [], responsible, nodes = [] }: StagedDiagnosis): string[] {
  const idle = responsible ? nodes.map((nodeName) => ({ ...responsible, nodeName })) : [];
  return [...faulty, ...idle].map(({ operand, nodeName }) => `${operand} ${nodeName}`);
}

/** A node can be ready although an admin has switched some of its operands off. */
function isReady(node: Node | undefined, cells: readonly Cell[], stack: GpuStack): boolean {
  if (isNotReady(node) || !cells.every((cell) => isFine(cell) || cell === 'off')) return false;
  return (node && offersGpus(node, stack)) ?? (cells.includes('ok') && !cells.includes('off'));
}

export function gridOf(
  stack: GpuStack,
  symptoms: readonly Symptom[],
  missingPods: readonly MissingPod[],
  findings: readonly StagedDiagnosis[],
): Grid {
  const { facts, daemonSets } = stack;
  const placed = symptoms.filter(({ operand, nodeName }) => !isDeployment(operand) && nodeName);
  const cells = new Map<string, Cell>([
    ...missingPods.map(
      ({ operand, node, taint }) =>
        [`${operand} ${nameOf(node)}`, taint ? 'tainted' : 'absent'] as const,
    ),
    ...placed
      .sort((a, b) => weight(a) - weight(b))
      .map(({ operand, nodeName, state }) => [`${operand} ${nodeName}`, state] as const),
  ]);
  const lost = new Set(
    gpuNodesOf(stack).flatMap((node) =>
      expectedOn(node, stack)
        .filter(isLost)
        .map(({ operand }) => `${operand} ${nameOf(node)}`),
    ),
  );
  const errors = findings.filter(isError);
  const faulty = new Set(errors.flatMap(faultyPods));
  const selectors = groupedBy(daemonSets, ({ operand }) => operand);
  function cellOf(operand: Operand, name: string): Cell {
    const node = facts.nodes.objects.get(name);
    const cell = cells.get(`${operand} ${name}`);
    if (cell && isNotReady(node)) return 'down';
    const shown = cell === 'ok' && node ? readyCell(operand, node, stack) : cell;
    if (shown) return shown === 'ok' && faulty.has(`${operand} ${name}`) ? 'error' : shown;
    const isOff = selectors.get(operand)?.some(({ workload }) => isSwitchedOff(workload, node));
    return isOff ? 'off' : lost.has(`${operand} ${name}`) ? 'unlabelled' : '-';
  }

  const names = [
    ...new Set([...gpuNodesOf(stack).map(nameOf), ...placed.map(({ nodeName }) => nodeName)]),
  ];
  const present = new Set([...selectors.keys(), ...placed.map(({ operand }) => operand)]);
  const operands = DEPENDENCY_ORDER.filter(
    (operand) => present.has(operand) && names.some((name) => cellOf(operand, name) !== '-'),
  );
  const ofNodes = errors.filter(({ stage }) => stage === 'nodes' || stage === 'aftermath');
  const broken = new Set(ofNodes.flatMap(({ nodes = [] }) => nodes));
  // The operator does not know a GPU node that lacks its feature labels.
  const known = new Set(names);
  const unseen = new Set(operands.length > 0 ? [...broken].filter((name) => !known.has(name)) : []);
  const rowOf = (name: string): Cell[] =>
    operands.map((operand) => (unseen.has(name) ? 'unlabelled' : cellOf(operand, name)));
  const faults = (row: Grid['rows'][number]): number =>
    row.cells.filter((cell) => !isFine(cell)).length;
  const rows = [
    ...groupedBy([...names, ...unseen].sort(), (name) => rowOf(name).join()).values(),
  ].map((nodes) => ({
    nodes,
    cells: rowOf(nodes[0] ?? ''),
  }));
  const ready = rows.flatMap(({ nodes, cells }) =>
    nodes.filter(
      (name) => !broken.has(name) && isReady(facts.nodes.objects.get(name), cells, stack),
    ),
  );
  return {
    operands,
    rows: rows.sort((a, b) => faults(b) - faults(a) || b.nodes.length - a.nodes.length),
    readyNodes: ready.length,
  };
}
