// The files that a kustomization builds. An overlay without its base would tell only a part of a cluster.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  asDocument,
  type Document,
  isFluxKustomization,
  isKustomization,
} from '../../core/sources/gitops/document.ts';
import { bootstrapPathOf, pathsListedBy } from '../../core/sources/gitops/kustomizations.ts';
import { fileOf, type Input, type InputFile } from '../../core/sources/manifest.ts';
import { isNvidiaResource } from '../../model/api/nvidia.ts';
import { filesIn } from './files.ts';
import { type RepositoryFiles, repositoryFiles } from './repository-files.ts';

const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml'];

/** A listed path is a manifest, or a folder with a kustomization. A URL is neither. */
const fileAt = (path: string, from: string, files: RepositoryFiles): string | undefined =>
  [path, ...KUSTOMIZATIONS.map((name) => join(path, name))].find((name) =>
    files.isReadable(name, from),
  );

const found = (name: string | undefined): InputFile[] => (name ? [{ name, wasFound: true }] : []);

/** The paths that the kustomizations of the input list, whether they exist or not. */
export const listedPaths = ({ manifests, others }: Input): { path: string; from: string }[] =>
  [...manifests, ...others]
    .flatMap(asDocument)
    .filter(isKustomization)
    .flatMap((each) =>
      pathsListedBy(each).map((path) => ({
        path: join(dirname(each.file), path),
        from: each.file,
      })),
    );

async function appliedByFlux(document: Document, files: RepositoryFiles): Promise<InputFile[]> {
  const [{ file }, path] = [document, bootstrapPathOf(document)];
  const folder = path === undefined ? undefined : files.folderAbove(file, path);
  if (folder === undefined) return [];
  const kustomization = fileAt(folder, file, files);
  if (kustomization !== undefined) return found(kustomization);
  // If the folder has no kustomization, Flux applies all its manifests.
  return (await filesIn(folder)).filter(({ name }) => files.isReadable(name, file));
}

/**
 * What `kustomize build` prints has Flux's Kustomizations too, but its sources must not be read
 * again. Such output is named on the command line, or has the releases in the same file.
 */
function unbuiltDocuments({ manifests }: Input): Document[] {
  const built = new Set(
    manifests
      .filter(({ object }) => object.kind === 'HelmRelease' || isNvidiaResource(object))
      .map(fileOf),
  );
  return manifests.filter((each) => each.wasFound && !built.has(fileOf(each))).flatMap(asDocument);
}

/** The files that the kustomizations of the input list, without those that have been `read`. */
export async function listedFiles(input: Input, read: readonly string[]): Promise<InputFile[]> {
  const files = repositoryFiles();
  const all = listedPaths(input).map(({ path, from }) => found(fileAt(path, from, files)));
  for (const document of unbuiltDocuments(input).filter(isFluxKustomization))
    all.push(await appliedByFlux(document, files));
  const known = new Set(read.map(files.absolute));
  const listed = all.flat().filter(({ name }) => !known.has(files.absolute(name)));
  if (listed.length === 0) return [];
  // With symbolic links, one file can have endless names.
  const seen = new Set(read.filter(existsSync).map((name) => realpathSync(name)));
  return listed.filter(({ name }) => !seen.has(realpathSync(name)) && seen.add(realpathSync(name)));
}
