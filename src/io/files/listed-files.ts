// The files that a kustomization builds. An overlay without its base would tell only a part of a cluster.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { asDocument, type Document, isKustomization } from '../../core/sources/gitops/document.ts';
import { bootstrapPathOf, pathsListedBy } from '../../core/sources/gitops/kustomizations.ts';
import type { Input, InputFile } from '../../core/sources/manifest.ts';
import { filesIn } from './files.ts';
import { type RepositoryFiles, repositoryFiles } from './repository-files.ts';

const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml'];

/** A listed path is a manifest, or a folder with a kustomization. A URL is neither. */
const fileAt = (path: string, from: string, files: RepositoryFiles): string | undefined =>
  [path, ...KUSTOMIZATIONS.map((name) => join(path, name))].find((name) =>
    files.isReadable(name, from),
  );

async function listedBy(document: Document, files: RepositoryFiles): Promise<InputFile[]> {
  const { file } = document;
  const found = (name: string | undefined): InputFile[] => (name ? [{ name, wasFound: true }] : []);
  if (isKustomization(document))
    return pathsListedBy(document).flatMap((path) =>
      found(fileAt(files.beside(file, path), file, files)),
    );
  const path = bootstrapPathOf(document);
  const root = path === undefined ? undefined : files.rootOf(file);
  if (path === undefined || root === undefined) return [];
  const folder = join(root, path);
  const kustomization = fileAt(folder, file, files);
  if (kustomization !== undefined || !existsSync(folder)) return found(kustomization);
  // If the folder has no kustomization, Flux applies all its manifests.
  return (await filesIn(folder)).filter(({ name }) => files.isReadable(name, file));
}

/** The files that the kustomizations of the input list, and that the input does not have yet. */
export async function listedFiles(input: Input): Promise<InputFile[]> {
  const files = repositoryFiles();
  const known = new Set(input.files.map(files.absolute));
  const listed: InputFile[] = [];
  for (const document of [...input.manifests, ...input.others].flatMap(asDocument))
    for (const each of await listedBy(document, files))
      if (!known.has(files.absolute(each.name))) listed.push(each);
  if (listed.length === 0) return [];
  // With symbolic links, one file can have endless names.
  const seen = new Set(input.files.filter(existsSync).map((name) => realpathSync(name)));
  return listed.filter(({ name }) => !seen.has(realpathSync(name)) && seen.add(realpathSync(name)));
}
