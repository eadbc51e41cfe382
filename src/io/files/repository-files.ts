// The files that a release names. Whoever can change a repository chooses those names, so no file
// outside that repository is read.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Files } from '../../core/sources/gitops/repository.ts';
import { readText } from '../runtime/text.ts';
import { STANDARD_INPUT } from './files.ts';

/** A larger file is a saved cluster or the like. Parsing it whole would take seconds, and much memory. */
const MAX_SIBLING_BYTES = 4 * 1024 * 1024;

function orAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function remembered<T>(compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, T>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as T;
  };
}

export interface RepositoryFiles extends Files {
  /** Like `above`, for a folder. The folder of `from` comes last, because it often has the same names. */
  folderAbove: (from: string, path: string) => string | undefined;
  /** Whether the file exists, and `from` may name it. */
  isReadable: (file: string, from: string) => boolean;
}

export function repositoryFiles(): RepositoryFiles {
  /** The folder and those above it, up to the root of its git repository. */
  const foldersFrom: (folder: string) => string[] = remembered((folder) => {
    const parent = dirname(folder);
    const isTop = existsSync(join(folder, '.git')) || dirname(parent) === parent;
    return isTop ? [folder] : [folder, ...foldersFrom(parent)];
  });
  const foldersAbove = (file: string): string[] => foldersFrom(dirname(resolve(file)));
  const isFile = remembered((file) =>
    orAbsent(() => statSync(file, { throwIfNoEntry: false })?.isFile()),
  );
  const yamlFilesIn = remembered((folder) =>
    (orAbsent(() => readdirSync(folder)) ?? [])
      .filter((name) => /^[^.].*\.ya?ml$/i.test(name))
      .sort()
      .map((name) => join(folder, name))
      .filter((file) => orAbsent(() => statSync(file).size <= MAX_SIBLING_BYTES)),
  );
  function isReadable(file: string, from: string): boolean {
    if (!isFile(file)) return false;
    const root = foldersAbove(from).at(-1) ?? '';
    return (
      !existsSync(join(root, '.git')) || realpathSync(file).startsWith(realpathSync(root) + sep)
    );
  }
  const namedLike = (from: string, found: string | undefined): string | undefined =>
    found === undefined || isAbsolute(from) ? found : relative('.', found) || '.';
  return {
    folderAbove(from, path) {
      const [own = '', ...above] = foldersAbove(from);
      return namedLike(from, [...above, own].map((folder) => join(folder, path)).find(existsSync));
    },
    isReadable,
    beside: (from, path) => join(dirname(from), path),
    above(from, path) {
      const file = foldersAbove(from)
        .map((folder) => join(folder, path))
        .find(isFile);
      return namedLike(from, file);
    },
    siblingsOf: (file) => (file === STANDARD_INPUT ? [] : yamlFilesIn(dirname(file))),
    textOf: (file, from) => orAbsent(() => (isReadable(file, from) ? readText(file) : undefined)),
    absolute: remembered((file) => resolve(file).replaceAll(sep, '/')),
  };
}
