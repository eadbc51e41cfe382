import { printable } from '../../../base/data/text.ts';
import { NEVER_PATCHED } from '../../../core/healing/changes/pod-changes.ts';
import { alertLines, noteLines, WITHOUT_AUDIT_MODE } from '../../../core/mutation/notes.ts';
import type { MutateResult, PodPreview } from '../../../core/reports/mutate.ts';
import { colours } from './colours.ts';
import { type Data, jsonList, type View } from './printout.ts';
import { yamlDiff } from './yaml.ts';

const NOTE_LABELS = {
  change: 'changed',
  skip: 'skipped',
  warning: 'warning',
  audit: WITHOUT_AUDIT_MODE,
};

function titleOf({ object, isStale }: PodPreview): string {
  if (isStale === undefined) return object;
  return `${object} is ${isStale ? 'stale' : 'up to date'}. Its replacement`;
}

const labelled = (notes: PodPreview['notes']): string[] =>
  noteLines(notes).map(({ kind, line }) => `  ${NOTE_LABELS[kind]}: ${line}`);

/** A running pod has most of its settings already, so only what it lacks is shown. */
function explainLivePod(preview: PodPreview): string[] {
  const { object, operand, isStale, isStamped, changes = [], notes } = preview;
  const title = `${printable(object)} (${operand}) is ${isStale ? 'stale' : 'up to date'}.`;
  const unstamped = isStale
    ? NEVER_PATCHED
    : 'gpu-gate never patched this pod, and no setting requires a change to it.';
  const stamped = isStale ? [] : ['The pod has the current settings.'];
  const lines = [...(isStamped ? stamped : [unstamped]), ...changes].map((line) => `  ${line}`);
  // A skip can be the reason why the pod lacks a setting that the admin expects.
  const remarks = labelled(notes.filter(({ kind }) => kind !== 'change'));
  const heading = remarks.length > 0 ? ['  In a new pod:'] : [];
  return [colours.bold(title), ...lines, ...heading, ...remarks.map((line) => `  ${line}`), ''];
}

function explain(preview: PodPreview): (string | Data)[] {
  if (preview.isStale !== undefined && preview.operand) return explainLivePod(preview);
  const { operand, isChanged, notes, before, after } = preview;
  const title = `${printable(titleOf(preview))}${operand ? ` (${operand})` : ''}`;
  const reasons = labelled(notes);
  return [
    colours.bold(`${title}: ${isChanged ? 'changed' : 'unchanged'}`),
    ...(reasons.length > 0 ? reasons : ['  No setting requires a change to this pod.']),
    yamlDiff(before, after),
    '',
  ];
}

export const mutateView: View<MutateResult> = ({ previews, warnings }, { output }) => {
  if (output !== 'json') return { warnings, output: previews.flatMap(explain) };
  // A List has no place for the warnings about each pod.
  const aboutPods = previews.flatMap((preview) =>
    alertLines(preview.notes).map((line) => `${titleOf(preview)}: ${line}`),
  );
  return {
    warnings: [...warnings, ...aboutPods],
    output: [jsonList(previews.map(({ after }) => after))],
  };
};
