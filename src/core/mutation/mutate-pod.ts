import type { PatchOperation } from '../../base/data/json.ts';
import { allContainers, type Pod } from '../../base/kubernetes/kubernetes.ts';
import { crashedContainer } from '../../base/kubernetes/pod-status.ts';
import { applyPatch } from '../../base/kubernetes/preview.ts';
import { APPLIED_ANNOTATION, STAMP_ANNOTATION, UNKNOWN_NODE_STAMP } from '../../model/api/names.ts';
import { withDeletedSecrets } from '../../model/facts/secret-index.ts';
import { identifyOperand, isDeployment, type Operand } from '../../model/nvidia/operand.ts';
import { enforcedLayers, type Layer, layersOf } from '../settings/layers.ts';
import { applyPatches, patchAnnotations } from './admin-patch.ts';
import type { MutationFacts } from './context.ts';
import { diff } from './diff.ts';
import { annotate, type Note } from './patch-builder.ts';
import { editPod, type StandardEdits } from './standard-edits.ts';

export interface Mutation {
  operand?: Operand;
  patch: PatchOperation[];
  notes: Note[];
  stamp?: string;
}

const UNDONE =
  'has a patch that undoes another setting. If another webhook changes the pod, gpu-gate runs again and restores that setting. Change the setting instead of patching';

const leftAlone = (message: string): Mutation => ({
  patch: [],
  notes: [{ kind: 'skip', feature: 'pod', message }],
});

/** The layers of each feature in a summary such as `proxy (OpenShift); trustedCA (settings)`. */
export const appliedIn = (summary = ''): Map<string, Set<string>> =>
  new Map(
    [...summary.matchAll(/(\w+)(?: \(([^)]*)\))?/g)].map(([, feature = '', layers]) => [
      feature,
      new Set(layers?.split(', ')),
    ]),
  );

/** Adds to the summary of an earlier admission. */
function summarise(notes: readonly Note[], earlier?: string): string {
  const applied = appliedIn(earlier);
  const add = (feature: string, layers: readonly string[]): void => {
    const known = applied.get(feature) ?? new Set();
    for (const layer of layers) known.add(layer);
    applied.set(feature, known);
  };
  for (const { kind, feature, layers = [] } of notes) if (kind === 'change') add(feature, layers);
  return [...applied]
    .map(([feature, layers]) =>
      layers.size > 0 ? `${feature} (${[...layers].join(', ')})` : feature,
    )
    .join('; ');
}

/**
 * If another webhook changes the pod, the API server calls us again. That second call should change
 * nothing. So a container that a patch added gets the standard edits now, and we warn about a patch
 * that those edits would undo.
 */
function afterPatches({ edit }: StandardEdits, original: Pod, notes: Note[]): PatchOperation[] {
  const known = allContainers(original.spec).map(({ name }) => name);
  const added = edit.containers.filter(({ name }) => !known.includes(name));
  notes.push(...edit.notes.filter(({ container }) => container && !known.includes(container)));
  for (const { name } of edit.containers.filter(
    (each) => !added.includes(each) && each.patch.length > 0,
  ))
    notes.push({ kind: 'warning', feature: 'patch', container: name, message: UNDONE });
  return added.length > 0 ? [...added.flatMap(({ patch }) => patch), ...edit.volumes.patch] : [];
}

function mutateBy(
  layers: readonly Layer[],
  original: Pod,
  operand: Operand,
  facts: MutationFacts,
): Mutation {
  const first = editPod(original, operand, layers, facts);
  const { patch, notes } = first.edit;
  let [pod, hashes, stamp] = [original, [] as string[], first.stamp];
  if (first.patches.length > 0) {
    const edited = applyPatch(original, patch);
    ({ pod, hashes } = applyPatches(edited, first.patches, notes));
    // We send the difference, not the admin's operations. If an operation failed in the API server,
    // the pod would be refused, whatever the failurePolicy is.
    patch.push(...diff(edited, pod));
    // Use the original labels, because labels that a patch adds must not match any layer.
    const second = editPod({ ...pod, metadata: original.metadata }, operand, layers, facts);
    patch.push(...afterPatches(second, original, notes));
    stamp = second.stamp;
  }
  const before = original.metadata.annotations;
  if (patch.length > 0 || (stamp === UNKNOWN_NODE_STAMP && before?.[STAMP_ANNOTATION] !== stamp)) {
    const annotations = {
      [STAMP_ANNOTATION]: stamp,
      [APPLIED_ANNOTATION]: summarise(notes, before?.[APPLIED_ANNOTATION]),
      ...patchAnnotations(original, pod, hashes),
    };
    patch.push(...annotate(pod, annotations));
  }
  return { operand, patch, notes, stamp };
}

/** What would be different if nothing were in audit mode. */
function auditNotes(enforced: readonly Note[], all: readonly Note[]): Note[] {
  const key = (note: Note): string => JSON.stringify(note);
  const known = new Set(enforced.map(key));
  return all.filter((note) => !known.has(key(note))).map((note) => ({ ...note, kind: 'audit' }));
}

/** What admission does to a pod that is being created, with a reason for each change and skip. */
export function mutatePod(pod: Pod, facts: MutationFacts): Mutation {
  const operand = identifyOperand(pod);
  if (!operand) return leftAlone('is neither the GPU Operator nor one of its operands');
  if (operand !== 'operator' && (pod.metadata.namespace ?? facts.namespace) !== facts.namespace) {
    return leftAlone(`is not in the operand namespace (${facts.namespace})`);
  }
  const [all, enforced] = [layersOf(facts), enforcedLayers(facts)];
  const mutation: Mutation =
    facts.settings.mode === 'audit'
      ? { operand, patch: [], notes: [] }
      : mutateBy(enforced, pod, operand, facts);
  if (enforced.length < all.length)
    mutation.notes.push(...auditNotes(mutation.notes, mutateBy(all, pod, operand, facts).notes));
  return mutation;
}

function isCurrent(pod: Pod, { edit, patches, stamp, stampBeforeTrial }: StandardEdits): boolean {
  const stamped = pod.metadata.annotations?.[STAMP_ANNOTATION];
  // A pod that needed no change has no stamp.
  if (stamped === undefined) return edit.patch.length === 0 && patches.length === 0;
  return stamped !== UNKNOWN_NODE_STAMP && [stamp, stampBeforeTrial].includes(stamped);
}

/** Returns the stamp that a running pod should have, or undefined if the pod is up to date. */
export function missedStamp(pod: Pod, operand: Operand, facts: MutationFacts): string | undefined {
  if (facts.settings.mode === 'audit') return undefined;
  // The pod of a Deployment had no node when it was admitted.
  const admitted = isDeployment(operand)
    ? { ...pod, spec: { ...pod.spec, nodeName: undefined } }
    : pod;
  const due = editPod(admitted, operand, enforcedLayers(facts), facts);
  if (isCurrent(pod, due)) return undefined;
  // An admin may delete a proxy Secret only to recreate it. A running container keeps its URL
  // meanwhile, so it is not stale.
  const restored = crashedContainer(pod) ? undefined : withDeletedSecrets(facts);
  return restored && isCurrent(pod, editPod(admitted, operand, enforcedLayers(facts), restored))
    ? undefined
    : due.stamp;
}

export const hasCurrentStamp = (pod: Pod, operand: Operand, facts: MutationFacts): boolean =>
  missedStamp(pod, operand, facts) === undefined;
