// A release is made from one commit, and from nothing else that lies in the checkout.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../src/base/data/errors.ts';
import { enumerate } from '../../src/base/data/text.ts';
import { changesOf } from './notes.ts';
import type { Programs } from './programs.ts';
import { type Release, repositoriesIn } from './release.ts';
import { filesWithVersion, isReleasable, withVersion } from './version.ts';

function checkTags({ git }: Programs, version: string, commit: string, given?: string): void {
  const expected = `v${version}`;
  const tags = git(['tag', '--points-at', commit]).split('\n');
  const claims = [...tags.filter((tag) => /^v?\d+\.\d/.test(tag)), given ?? expected];
  const wrong = claims.find((tag) => ![expected, version].includes(tag));
  if (wrong !== undefined)
    throw new InputError(
      `The tag "${wrong}" disagrees with package.json, which has the version ${version}. The tag must be ${expected}.`,
    );
  if (git(['tag', '--list', expected]) !== '' && !tags.includes(expected))
    throw new InputError(
      `The tag ${expected} is on another commit. Run "git checkout ${expected}", or choose a new version with "npm version".`,
    );
}

/** @returns the commit. @throws InputError if the checkout is not exactly this version */
export function checkCommit(programs: Programs, version: string, tag?: string): string {
  const { git } = programs;
  if (!isReleasable(version))
    throw new InputError(
      `package.json has the version "${version}". Use a version such as 1.2.3 or 1.2.3-rc.1.`,
    );
  const changes = git(['status', '--porcelain', '--untracked-files=normal']);
  if (changes !== '')
    throw new InputError(`These changes are not committed. Commit or remove them:\n${changes}`);
  const commit = git(['rev-parse', 'HEAD']);
  checkTags(programs, version, commit, tag);
  const outdated = filesWithVersion().filter((file) => {
    const text = readFileSync(file, 'utf8');
    return withVersion(text, version) !== text;
  });
  if (outdated.length > 0)
    throw new InputError(
      `The version in ${enumerate(outdated)} is not ${version}. Run "npm run generate", and commit the result.`,
    );
  if (changesOf(readFileSync('CHANGELOG.md', 'utf8'), version) === '')
    throw new InputError(
      `CHANGELOG.md has no text under the heading "## ${version}", so the release would have no notes. Add the changes there, and commit them.`,
    );
  return commit;
}

export function editJson(file: string, edit: (value: object) => object): void {
  const edited = edit(JSON.parse(readFileSync(file, 'utf8')) as object);
  writeFileSync(file, `${JSON.stringify(edited, undefined, 2)}\n`);
}

export function exportCommit({ programs, flags, commit, scratch, source }: Release): void {
  const archive = join(scratch, 'source.tar');
  programs.git(['-c', 'tar.umask=022', 'archive', `--output=${archive}`, commit]);
  mkdirSync(source);
  programs.tar(['-xpf', archive, '-C', source]);
  // `gpu-gate images` lists this image, if the user's values name no other.
  const config = { imageRepository: repositoriesIn(flags.registry).image };
  editJson(join(source, 'package.json'), (project) => ({ ...project, config }));
}
