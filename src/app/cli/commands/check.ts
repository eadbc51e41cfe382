import { ACCEPT_WORDS, acceptFindings, type CheckReport } from '../../../core/reports/accept.ts';
import { affectedFiles, limitedTo } from '../../../core/reports/changed.ts';
import { type CheckInput, checkInput, mattersToCheck } from '../../../core/reports/check.ts';
import type { Input } from '../../../core/sources/manifest.ts';
import { unparsedIn } from '../../../core/sources/unparsed.ts';
import { changedFiles } from '../../../io/files/changed.ts';
import { kustomizePatches } from '../../../io/files/kustomize.ts';
import { MatchingTexts } from '../../../io/files/matching-texts.ts';
import { neighboursAmong } from '../../../io/files/neighbours.ts';
import { repositoryFiles } from '../../../io/files/repository-files.ts';
import type { InputFlags } from '../flags.ts';
import { readObjects, readSurroundings } from '../input.ts';
import { applyRelease, operatorOfVersion, releasesIn } from '../releases.ts';

export interface CheckFlags extends InputFlags {
  changed?: boolean;
}

async function withReleases(input: Input, flags: CheckFlags): Promise<CheckInput> {
  const { releases, rest } = releasesIn(input, flags);
  const surroundings = await readSurroundings(
    input,
    flags,
    flags.cluster ? releases[0] : undefined,
  );
  const { operator } = surroundings.namespaces;
  // Each release has a namespace of its own, unless the user says where the operator runs.
  const isFixed =
    flags.cluster === true || (flags.namespace ?? flags.operatorNamespace) !== undefined;
  return {
    ...input,
    manifests: [...operatorOfVersion(flags.chartVersion, operator), ...input.manifests],
    rest,
    releases: releases.map((release) =>
      applyRelease(release, isFixed ? operator : (release.namespace ?? operator), flags),
    ),
    surroundings,
    showsSecrets: flags.showSecrets,
    mayBeEmpty: flags.changed,
  };
}

export async function check(paths: readonly string[], flags: CheckFlags): Promise<CheckReport> {
  const changed = flags.changed ? await changedFiles(paths) : undefined;
  const texts = new MatchingTexts(ACCEPT_WORDS);
  const read = await readObjects(changed?.directories ?? paths, {
    keepsWhole: mattersToCheck,
    watch: texts.watch,
  });
  const input = await withReleases(read, flags);
  const files = repositoryFiles();
  const layout = {
    patches: kustomizePatches(input),
    neighboursAmong,
    unparsed: unparsedIn(input.rest, files),
  };
  const result = checkInput(input, layout, Date.now());
  // A values file that only a release names can accept a finding too.
  for (const { file } of result.findings) {
    const text = file && !input.files.includes(file) ? files.textOf(file, file) : undefined;
    if (file && text) texts.byName.set(file, text);
  }
  if (!changed) return acceptFindings(result, texts.byName, input);
  const isAffected = affectedFiles(input, changed.has);
  const affected = new Map([...texts.byName].filter(([file]) => isAffected(file)));
  return { ...acceptFindings(limitedTo(result, isAffected), affected, input), mayBeEmpty: true };
}
