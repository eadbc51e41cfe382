// Makes a release of the checked-out commit. docs/releasing.md describes it.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import project from '../package.json';
import { InputError } from '../src/base/data/errors.ts';
import { packChart, packCommand, writeChecksums, writeSboms } from './release/files.ts';
import { readFlags } from './release/flags.ts';
import { buildBundle, buildImage, pullBases } from './release/image.ts';
import { writeNotes } from './release/notes.ts';
import { findPrograms } from './release/programs.ts';
import { Registry } from './release/registry.ts';
import type { Release } from './release/release.ts';
import { checkKey, signChecksums, signDigests } from './release/signatures.ts';
import { checkCommit, exportCommit } from './release/source.ts';

const step = (text: string): void => console.error(`\n== ${text}`);

async function release(scratch: string): Promise<void> {
  const flags = readFlags();
  const { version } = project;
  const programs = findPrograms();
  const release: Release = {
    flags,
    programs,
    version,
    commit: checkCommit(programs, version, flags.tag),
    scratch,
    source: join(scratch, 'source'),
    output: resolve('release', version),
  };
  checkKey(release);
  const registry = await Registry.open(release);
  registry.checkUnreleased();

  exportCommit(release);
  step('Pulling the base image');
  const bases = pullBases(release);
  step('Building the bundle');
  const bundle = buildBundle(release);
  step(`Building the image for ${flags.platform.join(' and ')}`);
  const image = buildImage(release, bundle, bases);
  step('Packing the chart and the command, and listing their contents');
  rmSync(release.output, { recursive: true, force: true });
  mkdirSync(release.output, { recursive: true });
  const chart = packChart(release, image.digest);
  packCommand(release, bundle);
  writeSboms(release, bundle, image);
  writeChecksums(release);
  signChecksums(release);

  step(`Pushing to ${flags.registry}`);
  const pushed = [registry.pushImage(image), registry.pushFiles(), registry.pushChart(chart)];
  signDigests(release, pushed);
  // The tags come last. So a user never finds an unsigned version, and a failed run can be repeated.
  registry.checkUnreleased();
  for (const reference of pushed) registry.tag(reference);

  writeNotes(release, pushed);
  step(`Released ${version}. Its files are in ${release.output}`);
  console.log(pushed.join('\n'));
}

const scratch = mkdtempSync(join(tmpdir(), 'gpu-gate-release-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
// With a handler, Ctrl-C ends only the running program, and this script then cleans up.
process.on('SIGINT', () => process.exit(130));
try {
  await release(scratch);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(`\nThe release has stopped. ${error.message}`);
  process.exitCode = 2;
}
