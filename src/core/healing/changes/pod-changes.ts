// Says what a stale pod lacks. It compares the pod with the pod that its owner would create now.
import { groupedBy } from '../../../base/data/groups.ts';
import { enumerate, printable } from '../../../base/data/text.ts';
import { allContainers, type Pod } from '../../../base/kubernetes/kubernetes.ts';
import { applyPatch } from '../../../base/kubernetes/preview.ts';
import {
  APPLIED_ANNOTATION,
  STAMP_ANNOTATION,
  UNKNOWN_NODE_STAMP,
} from '../../../model/api/names.ts';
import { patchHash } from '../../../model/facts/trials.ts';
import type { Operand } from '../../../model/nvidia/operand.ts';
import { stampedPatches } from '../../mutation/admin-patch.ts';
import type { MutationFacts } from '../../mutation/context.ts';
import { appliedIn, mutatePod } from '../../mutation/mutate-pod.ts';
import { layersOf } from '../../settings/layers.ts';
import { type Change, type Comparison, without } from './comparison.ts';
import { envChanges, resourceChanges } from './container-changes.ts';
import { proxyChanges } from './proxy-changes.ts';
import { referencesOf, startedWith } from './started-with.ts';
import { trustChanges } from './trust-changes.ts';
import type { Versions } from './versions.ts';

export interface StalePod {
  pod: Pod;
  operand: Operand;
  /** The pod that its owner would create now, before admission. */
  replacement: Pod;
  /** False if the owner's template has changed since the pod was created. */
  isSameTemplate: boolean;
}

export interface PodChange {
  kind: Change['kind'];
  sentence: string;
  /** Empty if the change is about the whole pod. */
  containers: string[];
}

const appliedTo = ({ metadata }: Pod): Map<string, Set<string>> =>
  appliedIn(metadata.annotations?.[APPLIED_ANNOTATION]);

function patchChanges(pod: Pod, due: Pod, facts: MutationFacts): Change[] {
  const [old, wanted] = [stampedPatches(pod), stampedPatches(due)];
  const [before, now] = [[...(appliedTo(pod).get('patch') ?? [])], appliedTo(due).get('patch')];
  const current = layersOf(facts).flatMap(({ name, settings: { patch } }) =>
    patch && now?.has(name) ? { name, isMissing: !old.includes(patchHash(patch)) } : [],
  );
  const missing = current.flatMap(({ name, isMissing }) =>
    isMissing ? `the patch of ${name} ${before.includes(name) ? 'changed' : 'is missing'}` : [],
  );
  const gone = without(old, wanted).length > 0 ? without(before, [...(now ?? [])]) : [];
  return [...missing, ...gone.map((name) => `the patch of ${name} no longer applies`)].map(
    (text) => ({ kind: 'patch', text }),
  );
}

const overridesOf = (pod: Pod): string[] =>
  [...new Set([...appliedTo(pod).values()].flatMap((layers) => [...layers]))].filter((layer) =>
    layer.startsWith('PolicyOverride/'),
  );

/** A new override is named beside what it sets, so only the lost ones need a sentence. */
const overrideChanges = (pod: Pod, due: Pod, known: readonly Change[]): Change[] =>
  without(overridesOf(pod), overridesOf(due))
    .filter((name) => !known.some(({ text }) => text.includes(`${name} `)))
    .map((name) => ({ kind: 'override', text: `${name} no longer applies` }));

/** For a pod whose spec shows no difference, and whose Secret or bundle has no recorded change. */
function hiddenChange(pod: Pod, due: Pod, facts: MutationFacts): Change {
  if (pod.metadata.annotations?.[STAMP_ANNOTATION] === UNKNOWN_NODE_STAMP)
    return {
      kind: 'unknown',
      text: "gpu-gate did not know the pod's node when the pod was created",
    };
  // The values cannot be compared, because a LimitRange may have set those of the running pod.
  if (appliedTo(pod).has('resources') && !appliedTo(due).has('resources'))
    return { kind: 'resources', text: 'the settings no longer set requests or limits' };
  const suspects = referencesOf(pod, facts).map((key) =>
    key.replace(/^Secret\//, 'the password in Secret ').replace(/^ConfigMap\//, 'a CA in bundle '),
  );
  const text = 'the settings changed in a way that does not show in the spec of the pod';
  return {
    kind: 'unknown',
    text: suspects.length > 0 ? `${text}. Probably ${suspects.join(' or ')} changed` : text,
  };
}

function toPodChange(
  { kind, text, layers = [] }: Change,
  containers: string[],
  all = 0,
): PodChange {
  const where = containers.length < all ? `in ${enumerate(containers)}, ` : '';
  const start = `${where}${text}`.replace(/^(?!gpu-gate)./, (letter) => letter.toUpperCase());
  const source = layers.length > 0 ? ` [${layers.join(', ')}]` : '';
  return { kind, sentence: printable(`${start}${source}.`), containers };
}

/** Never empty. Containers with the same change share a sentence. */
export function changesOf(stale: StalePod, versions: Versions, facts: MutationFacts): PodChange[] {
  const { pod, replacement, isSameTemplate } = stale;
  const { patch, notes } = mutatePod(replacement, facts);
  const due = applyPatch(replacement, patch);
  const { chosen, explainsStamp } = startedWith(stale, versions, facts);
  const shared = {
    applied: [...appliedTo(pod).keys()],
    startedWith: chosen,
    isSameTemplate,
    versions,
    facts,
  };
  const comparisons = allContainers(pod.spec).flatMap((running): Comparison[] => {
    const match = allContainers(due.spec).find(({ name }) => name === running.name);
    const own = notes.filter(({ container }) => container === running.name);
    return match ? [{ ...shared, running, due: match, notes: own }] : [];
  });
  // If only a Secret or a bundle has changed, any other difference is not from our settings. For
  // example, another webhook has added a variable.
  const isOurs = ({ kind }: Change): boolean =>
    !explainsStamp || kind === 'password' || kind === 'authorities';
  const found = [proxyChanges, trustChanges, envChanges, resourceChanges].flatMap((compare) =>
    comparisons.flatMap((each) =>
      compare(each)
        .filter(isOurs)
        .map((change) => ({ change, container: each.running.name })),
    ),
  );
  const inContainers = [...groupedBy(found, ({ change }) => change.text).values()].flatMap(
    (same) => {
      const containers = same.map(({ container }) => container);
      return same[0] ? toPodChange(same[0].change, containers, comparisons.length) : [];
    },
  );
  const patches = patchChanges(pod, due, facts);
  const inPod = [...patches, ...overrideChanges(pod, due, patches)];
  const all = [...inContainers, ...inPod.map((change) => toPodChange(change, []))];
  return all.length > 0 ? all : [toPodChange(hiddenChange(pod, due, facts), [])];
}

export const NEVER_PATCHED =
  'gpu-gate never patched this pod. The pod is older than gpu-gate or its settings, or the API server could not reach the webhook.';

export const hasStamp = ({ metadata }: Pod): boolean =>
  metadata.annotations?.[STAMP_ANNOTATION] !== undefined;

/** The longest summary. An Event has 1000 characters, and must also say what happens to the pod. */
const MOST_CHARACTERS = 560;

/** The changes as one text of limited length, for an Event and for `doctor`. */
export function summaryOf(pod: Pod, changes: readonly PodChange[]): string {
  const sentences = changes.map(({ sentence }) => sentence);
  if (!hasStamp(pod)) sentences.unshift(NEVER_PATCHED);
  const upTo = (count: number): string => sentences.slice(0, count).join(' ');
  const fitting = sentences.filter((_, index) => upTo(index + 1).length <= MOST_CHARACTERS).length;
  if (fitting === sentences.length) return upTo(fitting);
  const start = fitting > 0 ? upTo(fitting) : `${upTo(1).slice(0, MOST_CHARACTERS)}...`;
  return `${start} To see all changes, run gpu-gate mutate --cluster with the name of the pod.`;
}
