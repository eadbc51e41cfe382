import { enumerate } from '../../../base/data/text.ts';
import { type Change, type Comparison, layersBehind, without } from './comparison.ts';
import { bundleOf } from './started-with.ts';
import { bundleKey, type Version } from './versions.ts';

const authorities = (names: readonly string[]): string =>
  `the ${names.length > 1 ? 'CAs' : 'CA'} ${enumerate(names)}`;
const were = (names: readonly string[]): string =>
  `${authorities(names)} ${names.length > 1 ? 'were' : 'was'}`;

function addedAndRemoved(old: Version | undefined, due: Version | undefined): string[] {
  if (!old || !due) return [];
  const added = without(due.contents, old.contents);
  const removed = without(old.contents, due.contents);
  return [
    added.length > 0 && `${were(added)} added`,
    removed.length > 0 && `${were(removed)} removed`,
  ].filter((text) => text !== false);
}

const missing = (names: readonly string[] = []): string =>
  `the CA bundle ${names.length > 0 ? `with ${authorities(names)} ` : ''}is missing`;

/** The settings can still ask for a bundle that a new pod would not get, for example one that was deleted. */
function withoutBundle({ notes }: Comparison): string {
  const obstacle = notes.find(({ kind, feature }) => kind === 'warning' && feature === 'trustedCA');
  return obstacle ? `a new pod ${obstacle.message}` : 'the CA bundle is no longer wanted';
}

export function trustChanges(comparison: Comparison): Change[] {
  const [oldName = '', dueName = ''] = [bundleOf(comparison.running), bundleOf(comparison.due)];
  const old = comparison.startedWith[bundleKey(oldName)];
  const due = comparison.versions[bundleKey(dueName)]?.at(-1);
  const layers = layersBehind(comparison, 'trustedCA');
  // A container that restarts reads its bundle again. Only a new pod can mount another bundle.
  const kind = oldName === dueName ? 'authorities' : 'bundle';
  const change = (text: string): Change => ({ kind, text, layers });

  if (oldName === dueName && old?.id === due?.id) return [];
  if (dueName === '') return [change(withoutBundle(comparison))];
  if (oldName === '') return [change(missing(due?.contents))];
  const texts = addedAndRemoved(old, due);
  if (texts.length > 0) return texts.map(change);
  return oldName === dueName
    ? [change(`the public root CAs in bundle ${dueName} changed`)]
    : [change(`the CA bundle changed from ${oldName} to ${dueName}`)];
}
