// The patches and replacements with which Kustomize changes a release, or an object that the
// release reads. gpu-gate applies none of them, so the release may get other values than it has.
import { derived } from '../../../base/data/derived.ts';
import type { Field } from '../../../base/data/field.ts';
import { BUILD_OVERLAY } from '../unchecked.ts';
import { type Document, nameOf } from './document.ts';
import { unresolvedAt, type ValuesSource } from './installation.ts';
import { contentOfFile } from './kustomizations.ts';
import { type PatchTarget, selects } from './patch-target.ts';
import { replacementsOf } from './replacements.ts';
import type { Files, Repository } from './repository.ts';

/** The patches of a kustomization, or of Flux's Kustomization. */
export const patchesIn = derived(({ root }: Pick<Document, 'root'>): readonly Field[] =>
  ['patches', 'patchesStrategicMerge', 'patchesJson6902', 'spec.patches'].flatMap(
    (list) => root.get(list).items,
  ),
);

const hasPatches = (holder: Document): boolean => patchesIn(holder).length > 0;

const pathOf = (patch: Field): string =>
  patch.get('path').text || (patch.text.includes('\n') ? '' : patch.text);

export const contentOfPatch = (files: Files, holder: string, patch: Field): unknown => [
  patch.value,
  contentOfFile(files, holder, pathOf(patch)),
];

export const unresolvedPatch = (
  { files }: Repository,
  holder: Document,
  patch: Field,
  message: string,
): ValuesSource => ({
  ...unresolvedAt(holder, patch, message),
  content: contentOfPatch(files, holder.file, patch),
});

/** Whether a kustomization names the document's file as a patch. */
export function isPatch(repository: Repository, document: Document): boolean {
  const { files } = repository;
  const own = files.absolute(document.file);
  return repository
    .kustomizationsAround(document, hasPatches)
    .some((each) =>
      patchesIn(each).some(
        (patch) => files.absolute(files.beside(each.file, pathOf(patch))) === own,
      ),
    );
}

/** Many repositories patch every release, but only to set how it is installed. */
const CHANGES_RELEASE =
  /\b(?:values\w*|chart|chartRef|helm|postRenderers|targetRevision|set|version|ref|data|stringData)\b["']?\s*[:/"'\n]|\$patch\W+delete/;

function changes(
  repository: Repository,
  holder: Document,
  patch: Field,
  target: PatchTarget,
): boolean {
  const selector = patch.get('target');
  if (selector.exists && !selects(repository, holder, selector, target)) return false;
  const path = pathOf(patch);
  const file = repository.files.beside(holder.file, path);
  const text = path
    ? (repository.files.textOf(file, holder.file) ?? '')
    : patch.get('patch').text || patch.text;
  if (!CHANGES_RELEASE.test(text)) return false;
  const words = text.split(/[^\w.-]+/);
  return selector.exists || (words.includes(target.kind) && words.includes(target.name));
}

export function patchesOf(repository: Repository, target: PatchTarget): ValuesSource[] {
  if (target.name === '') return [];
  const holders = [
    ...repository.kustomizationsAround(target.document, hasPatches),
    ...repository.fluxKustomizations,
  ];
  const message = `this patch changes ${target.kind}/${target.name}. ${BUILD_OVERLAY}`;
  const patches = holders.flatMap((holder) =>
    patchesIn(holder)
      .filter((patch) => changes(repository, holder, patch, target))
      .map((patch) => {
        const file = repository.files.beside(holder.file, pathOf(patch));
        for (const each of repository.documentsIn(file, holder.file))
          if (nameOf(each) === target.name) repository.markAsRead(each);
        return unresolvedPatch(repository, holder, patch, message);
      }),
  );
  return [...patches, ...replacementsOf(repository, target)];
}
