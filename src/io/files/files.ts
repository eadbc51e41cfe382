import { createReadStream, statSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import type { Readable } from 'node:stream';
import { InputError, messageOf } from '../../base/data/errors.ts';
import type { InputFile } from '../../core/sources/manifest.ts';
import type { OpenFile } from '../../core/sources/reader.ts';
import { decoded, readText } from '../runtime/text.ts';

export const STANDARD_INPUT = '-';

export const unreadable = (path: string, error: unknown): InputError =>
  new InputError(`${path}: cannot be read: ${messageOf(error)}`);

export const MANIFEST_NAME = /\.(ya?ml|json)$/i;
/** Helmfile, Jinja, envsubst, Terraform, Jsonnet and CUE make manifests from such files. */
const TEMPLATE_NAME =
  /\.(gotmpl|te?mpl|template|tpl|j2|jinja2?|envsubst|tf|tftpl|hcl|jsonnet|libsonnet|cue)$/i;

const leadsToDirectory = (path: string): Promise<boolean> =>
  stat(path).then(
    (stats) => stats.isDirectory(),
    () => false,
  );

/** A symbolic link is followed only once, and never to a directory that holds the link. */
async function shouldFollow(link: string, followed: Set<string>): Promise<boolean> {
  const place = join(await realpath(dirname(link)), basename(link));
  if (followed.has(place) || place.startsWith(join(await realpath(link), sep))) return false;
  followed.add(place);
  return true;
}

/** Every file that is not hidden. `isTemplate` marks the files among a Helm chart's templates. */
export async function filesUnder(
  directory: string,
  isTemplate = false,
  followed = new Set<string>(),
): Promise<InputFile[]> {
  const entries = await readdir(directory, { withFileTypes: true });
  const isChart = entries.some(({ name }) => name === 'Chart.yaml');
  const found: InputFile[] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const name = join(directory, entry.name);
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory() || (entry.isSymbolicLink() && (await leadsToDirectory(name)))) {
      const holdsTemplates = isTemplate || (isChart && entry.name === 'templates');
      if (!entry.isDirectory() && !(await shouldFollow(name, followed))) continue;
      for (const file of await filesUnder(name, holdsTemplates, followed)) found.push(file);
    } else found.push({ name, wasFound: true, isTemplate });
  }
  return found;
}

export async function filesIn(path: string): Promise<InputFile[]> {
  try {
    const isDirectory = path !== STANDARD_INPUT && (await stat(path)).isDirectory();
    if (!isDirectory) return [{ name: path, wasFound: false }];
    return (await filesUnder(path)).flatMap((file) => {
      if (MANIFEST_NAME.test(file.name)) return file;
      return TEMPLATE_NAME.test(file.name) ? { ...file, isTemplate: true } : [];
    });
  } catch (error) {
    throw unreadable(path, error);
  }
}

const SMALL_FILE_BYTES = 1024 * 1024;

/** A repository has thousands of small files, and a stream for each costs more than parsing it. */
function isSmallFile(name: string): boolean {
  const stats = statSync(name);
  return stats.isFile() && stats.size <= SMALL_FILE_BYTES;
}

async function* textOf(name: string, standardInput: () => Readable): AsyncGenerator<string> {
  try {
    if (name === STANDARD_INPUT) yield* decoded(standardInput());
    else if (isSmallFile(name)) yield readText(name);
    else yield* decoded(createReadStream(name));
  } catch (error) {
    throw unreadable(name, error);
  }
}

export const opened = (file: InputFile, standardInput: () => Readable): OpenFile => ({
  ...file,
  text: { [Symbol.asyncIterator]: () => textOf(file.name, standardInput) },
});

/** @param paths files, directories, and `-` for standard input */
export async function* openFiles(
  paths: readonly string[],
  standardInput: () => Readable,
): AsyncGenerator<OpenFile> {
  for (const path of new Set(paths))
    for (const file of await filesIn(path)) yield opened(file, standardInput);
}
