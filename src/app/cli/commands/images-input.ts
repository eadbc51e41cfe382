// Reads what `check` reads, and the objects that name the images beside the operands.
import { InputError } from '../../../base/data/errors.ts';
import { isRecord } from '../../../base/data/json.ts';
import { parseSystem } from '../../../core/images/machines.ts';
import { withoutSecretImages } from '../../../core/images/release-gaps.ts';
import { programOf } from '../../../core/images/workloads.ts';
import { mattersToCheck } from '../../../core/reports/check.ts';
import type { ImagesInput } from '../../../core/reports/images.ts';
import { ownReleases } from '../../../core/sources/gitops/find-releases.ts';
import { fileOf, type Input } from '../../../core/sources/manifest.ts';
import { type OwnImage, ownImageIn } from '../../../core/sources/own-image.ts';
import { asUnappliedPatch, uncheckedIn } from '../../../core/sources/unchecked.ts';
import { unparsedIn } from '../../../core/sources/unparsed.ts';
import { CHART_FAILS } from '../../../core/validation/values-rules.ts';
import { kustomizePatches } from '../../../io/files/kustomize.ts';
import { neighboursAmong } from '../../../io/files/neighbours.ts';
import { repositoryFiles } from '../../../io/files/repository-files.ts';
import { isNvidiaResource } from '../../../model/api/nvidia.ts';
import type { ImagesFlags } from '../images-flags.ts';
import { readFiles, readObjects, readSurroundings } from '../input.ts';
import { applyRelease, describeProblem, operatorOfVersion, releasesIn } from '../releases.ts';

async function ownImagesIn(input: Input, rest: Input, file?: string): Promise<OwnImage[]> {
  const stray = rest.others.find(
    ({ value, wasFound }) => !wasFound && isRecord(value) && isRecord(value.settings),
  );
  if (stray)
    throw new InputError(
      `${fileOf(stray)} looks like values for gpu-gate's chart. Pass it with --values.`,
    );
  if (file === undefined) return ownReleases(input, repositoryFiles());
  const [values] = (await readFiles([file])).others;
  return [ownImageIn(values?.value, values ?? { locate: () => ({ file, line: 1 }) })];
}

export async function readImagesInput(
  paths: readonly string[],
  flags: ImagesFlags,
): Promise<ImagesInput> {
  const standIns = { systems: (flags.os ?? []).map(parseSystem), kernels: flags.kernel ?? [] };
  const input = await readObjects(paths, {
    keepsWhole: (object) => mattersToCheck(object) || programOf(object) !== undefined,
  });
  const { releases: found, rest } = releasesIn(input, flags);
  const surroundings = await readSurroundings(input, flags, flags.cluster ? found[0] : undefined, {
    moreKinds: ['driverToolkits'],
  });
  const { operator } = surroundings.namespaces;
  const isFixed =
    flags.cluster === true || (flags.namespace ?? flags.operatorNamespace) !== undefined;
  const releases = found.map((release) =>
    applyRelease(
      flags.showSecrets ? release : withoutSecretImages(release),
      isFixed ? operator : (release.namespace ?? operator),
      flags,
    ),
  );
  const failure = releases
    .flatMap(({ findings }) => findings)
    .find(({ rule, severity }) => rule === CHART_FAILS.id && severity === 'deny');
  if (failure) throw new InputError(`${describeProblem(failure)} ${failure.fix}`);

  const patches = kustomizePatches(input);
  const assumed = releases.length > 0 ? [] : operatorOfVersion(flags.chartVersion, operator);
  return {
    written: [...assumed, ...input.manifests.filter((each) => !patches.includes(each))],
    releases,
    isRenderedByHelm: flags.chart !== undefined,
    hasAssumedOperator: assumed.length > 0,
    ownImages: await ownImagesIn(input, rest, flags.values),
    unchecked: [
      ...unparsedIn(rest, repositoryFiles()),
      ...uncheckedIn(input, rest),
      ...patches.filter(({ object }) => isNvidiaResource(object)).map(asUnappliedPatch),
    ],
    surroundings,
    neighboursAmong,
    standIns,
  };
}
