// Which kustomizations build a file, directly or through other kustomizations, and what they name.
import { derived } from '../../../base/data/derived.ts';
import type { Field } from '../../../base/data/field.ts';
import { groupedBy } from '../../../base/data/groups.ts';
import { parseYaml } from '../../../base/data/yaml.ts';
import { type Document, isKustomization } from './document.ts';
import type { Files, Repository } from './repository.ts';

export const pathsListedBy = ({ root }: Document): string[] =>
  ['resources', 'bases', 'components'].flatMap((list) => root.get(list).texts);

/**
 * The folder that Flux's Kustomization applies, if it lies below the root of the same repository.
 * `flux bootstrap` names the source of that repository flux-system.
 */
export function bootstrapPathOf({ root }: Document): string | undefined {
  const path = root.get('spec.path').text;
  const isBelowRoot = /[^./]/.test(path) && !path.includes('..');
  return isBelowRoot && root.get('spec.sourceRef.name').text === 'flux-system' ? path : undefined;
}

/** The kustomizations of the input, by the absolute path of each file or folder that they list. */
const listersByPath = derived(({ documents, files }: Repository) =>
  groupedBy(
    documents.filter(isKustomization).flatMap((document) =>
      pathsListedBy(document).map((path) => ({
        document,
        path: files.absolute(files.beside(document.file, path)),
      })),
    ),
    ({ path }) => path,
  ),
);

/** @param file a manifest, or another kustomization */
export function kustomizationsOver(repository: Repository, file: string): Document[] {
  const listersOf = (name: string): Document[] => {
    // A kustomization is listed by its folder.
    const path = repository.files.absolute(name).replace(/\/kustomization\.ya?ml$/, '');
    return (listersByPath(repository).get(path) ?? []).map(({ document }) => document);
  };
  const found = new Set(listersOf(file));
  for (const each of found) for (const outer of listersOf(each.file)) found.add(outer);
  return [...found];
}

/** Whether a kustomization can change the objects of a file. A component changes those of its user. */
export function canChange(repository: Repository, holder: Document, file: string): boolean {
  const over = kustomizationsOver(repository, file);
  const { files } = repository;
  const own = `${files.absolute(file)}/`;
  // The kustomization of a listed folder need not be in the input.
  const listsFolder = ['resources', 'bases']
    .flatMap((list) => holder.root.get(list).texts)
    .some((path) => own.startsWith(`${files.absolute(files.beside(holder.file, path))}/`));
  return (
    listsFolder ||
    over.includes(holder) ||
    (holder.root.get('kind').text === 'Component' &&
      kustomizationsOver(repository, holder.file).some((user) => over.includes(user)))
  );
}

/** The values in a file that a kustomization names, so that a comment makes no difference. */
export function contentOfFile(files: Files, holder: string, path: string): unknown {
  const text = files.textOf(files.beside(holder, path), holder) ?? '';
  const documents = parseYaml(text);
  return Array.isArray(documents) ? documents.map(({ value }) => value) : text;
}

export const generatorsIn = ({ root }: Document): Field[] =>
  ['configMapGenerator', 'secretGenerator'].flatMap((list) => root.get(list).items);

/** A generator with the content of its files. */
export const contentOfGenerator = (files: Files, holder: Document, generator: Field): unknown => [
  generator.value,
  ...['files', 'envs']
    .flatMap((list) => generator.get(list).texts)
    .map((entry) => contentOfFile(files, holder.file, entry.replace(/^[^=]*=/, ''))),
];
