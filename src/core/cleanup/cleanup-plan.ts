// What can be removed after an uninstall without harm to a running pod, and what must wait.
import { groupedBy } from '../../base/data/groups.ts';
import type { KubeObject } from '../../base/kubernetes/kubernetes.ts';
import { DESELECTED_LABEL } from '../../model/api/names.ts';
import { REQUEST_ANNOTATION } from '../../model/nvidia/upgrade-state.ts';
import type { Keys, Remnant } from './remnant.ts';

export interface CleanupPlan {
  /** The drivers that are marked for a renewal. Their new pods would get no proxy or CA now. */
  unmarked: { object: KubeObject; revision: string }[];
  deletions: KubeObject[];
  /** The labels and annotations to take off objects that stay. */
  edits: (Keys & { object: KubeObject })[];
  /** The objects that still need something of ours. Each reason is the end of a sentence. */
  waits: { object: KubeObject; nodeName: string; reasons: string[] }[];
}

const nameOf = ({ object }: Remnant): string => object.metadata.name ?? '';
const referenceTo = (each: Remnant): string => `${each.object.kind} ${nameOf(each)}`;
const inNamespace = ({ object }: Remnant, text: string): string =>
  `${object.metadata.namespace ?? ''}/${text}`;

/** Returns a function that gives the labels and annotations that an object has because of us. */
function keyFinder(remnants: readonly Remnant[]): (remnant: Remnant) => Keys {
  const hasPolicy = remnants.some(({ object }) =>
    ['ClusterPolicy', 'GPUCluster'].includes(object.kind),
  );
  const withPods = new Set(
    remnants.flatMap(({ object, isOurs }) =>
      object.kind === 'Pod' && !isOurs ? object.metadata.namespace : [],
    ),
  );
  return (remnant) => {
    const { object, own, written } = remnant;
    // While a policy exists, NVIDIA's operator needs the node labels that it would have written too.
    // A namespace keeps its Pod Security labels for as long as it has pods.
    const isVacated =
      !hasPolicy &&
      (object.kind === 'Node' || (object.kind === 'Namespace' && !withPods.has(nameOf(remnant))));
    // If our request for a driver upgrade stayed, a driver would restart.
    const annotations = written.annotations.filter(
      (key) => isVacated || key === REQUEST_ANNOTATION,
    );
    return {
      labels: [...new Set([...own.labels, ...(isVacated ? written.labels : [])])],
      annotations: [...new Set([...own.annotations, ...annotations])],
    };
  };
}

/** The reasons to wait that an object shows by itself. */
function unfinishedWork({ object, own, hasOurTemplate, isCordoned }: Remnant): string[] {
  if (object.kind === 'DaemonSet' && hasOurTemplate)
    return [
      "was made by the built-in controller. Switch back to NVIDIA's operator, or delete the ClusterPolicy",
    ];
  if (isCordoned && own.annotations.some((key) => key.endsWith('-since')))
    return [
      'was cordoned by gpu-gate for a change that has not finished. When its GPUs work, uncordon it',
    ];
  return own.labels.includes(DESELECTED_LABEL)
    ? ['belongs to no DaemonSet any more. Drain its node, and delete the pod']
    : [];
}

export function planCleanup(remnants: readonly Remnant[]): CleanupPlan {
  const keysOf = keyFinder(remnants);
  const nodeLabels = new Set(
    remnants.flatMap((each) => (each.object.kind === 'Node' ? keysOf(each).labels : [])),
  );
  const stored = new Set(
    remnants.flatMap((each) => (each.isOurs ? inNamespace(each, referenceTo(each)) : [])),
  );
  const users = remnants.filter(({ isOurs }) => !isOurs);
  const used = new Set(
    users.flatMap((each) => each.references.map((text) => inNamespace(each, text))),
  );
  // A DaemonSet deletes its pod as soon as the node loses a selected label. A kubelet does the
  // same to any pod when the kubelet restarts. The name '' has the users that may get any node.
  const selectors = groupedBy(
    users.filter(({ selects }) => selects.some((key) => nodeLabels.has(key))),
    ({ nodeName }) => nodeName,
  );
  const isSelected = (key: string, node: Remnant): boolean =>
    ['', nameOf(node)].some((name) =>
      selectors.get(name)?.some(({ selects }) => selects.includes(key)),
    );
  // Until the operands are handed back, a new install needs every mark to go on without a restart.
  const hasOperands = remnants.some(
    (each) => each.object.kind === 'DaemonSet' && each.hasOurTemplate,
  );

  const unmarked = remnants.flatMap(({ object, revision }) =>
    revision ? { object, revision } : [],
  );
  const plan: CleanupPlan = { unmarked, deletions: [], edits: [], waits: [] };
  for (const remnant of remnants) {
    const { object, nodeName, references, selects } = remnant;
    if (remnant.isOurs) {
      if (!used.has(inNamespace(remnant, referenceTo(remnant)))) plan.deletions.push(object);
      continue;
    }
    const reasons = [
      ...references
        .filter((text) => stored.has(inNamespace(remnant, text)))
        .map((text) => `uses ${text}`),
      ...selects.filter((key) => nodeLabels.has(key)).map((key) => `selects the node label ${key}`),
      ...unfinishedWork(remnant),
    ];
    if (reasons.length > 0) plan.waits.push({ object, nodeName, reasons });
    if (reasons.length > 0 || hasOperands) continue;
    const { labels, annotations } = keysOf(remnant);
    const free = labels.filter((key) => object.kind !== 'Node' || !isSelected(key, remnant));
    if (remnant.hasOurTemplate) plan.deletions.push(object);
    else if (free.length + annotations.length > 0)
      plan.edits.push({ object, labels: free, annotations });
  }
  return plan;
}
