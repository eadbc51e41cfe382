import type { Container } from '../../../base/kubernetes/kubernetes.ts';
import type { MutationFacts } from '../../mutation/context.ts';
import type { Note } from '../../mutation/patch-builder.ts';
import type { ChosenVersions } from './started-with.ts';
import type { Versions } from './versions.ts';

/** One difference between a running pod and the pod that would replace it. */
export interface Change {
  kind:
    | 'proxy'
    | 'password'
    | 'noProxy'
    | 'bundle'
    | 'authorities'
    | 'env'
    | 'resources'
    | 'patch'
    | 'override'
    | 'unknown';
  /** A sentence without its capital and its full stop. It has no password and no value of `env`. */
  text: string;
  /** The layers that ask for the new value. */
  layers?: readonly string[];
}

/** One container, as it runs and as a new pod would have it. */
export interface Comparison {
  running: Container;
  due: Container;
  /** What admission does to this container in a new pod. */
  notes: readonly Note[];
  /** The features that admission applied to the running pod. */
  applied: readonly string[];
  /** False if the template has changed too. A difference may then come from the template. */
  isSameTemplate: boolean;
  startedWith: ChosenVersions;
  versions: Versions;
  facts: MutationFacts;
}

/** The layers behind the edits of a feature. With `word`, only the notes that have the word count. */
export const layersBehind = (
  { notes }: Comparison,
  feature: Note['feature'],
  word = '',
): string[] => [
  ...new Set(
    notes
      .filter((note) => note.kind === 'change' && note.feature === feature)
      .flatMap(({ message, layers = [] }) => (`${message} `.includes(word) ? layers : [])),
  ),
];

export const without = (items: readonly string[], others: readonly string[]): string[] =>
  items.filter((item) => !others.includes(item));
