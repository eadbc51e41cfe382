// Limits the result of `check` to what a commit can have caused.
import { Field } from '../../base/data/field.ts';
import { valueAt } from '../../base/data/json.ts';
import { isNvidiaResource } from '../../model/api/nvidia.ts';
import { isOverride } from '../../model/api/override.ts';
import type { AppliedRelease } from '../sources/helm/applied-release.ts';
import { fileOf, type Manifest } from '../sources/manifest.ts';
import type { CheckResult } from './check.ts';

type FileTest = (file: string) => boolean;

/** The files that use a Flux variable, such as `${VERSION}`, that a changed file defines. */
function usersOfChangedVariables(manifests: readonly Manifest[], isChanged: FileTest): Set<string> {
  const defined = manifests
    .filter((each) => isChanged(fileOf(each)))
    .flatMap(({ object }) =>
      ['spec.postBuild.substitute', 'data'].flatMap((at) => new Field(object).get(at).entries),
    )
    .map(([name]) => name);
  const usesOne = ({ object }: Manifest): boolean =>
    [...JSON.stringify(object).matchAll(/\$\{(\w+)/g)].some(([, name = '']) =>
      defined.includes(name),
    );
  return new Set(
    manifests.filter((each) => each.object.kind === 'HelmRelease' && usesOne(each)).map(fileOf),
  );
}

/**
 * The changed files, and all files of each release that has a changed file. A mistake in a ConfigMap
 * or a Secret is reported where the object is named, so those policies and releases count too.
 */
export function affectedFiles(
  { releases, manifests }: { releases: readonly AppliedRelease[]; manifests: readonly Manifest[] },
  isChanged: FileTest,
): FileTest {
  const changedNames = manifests
    .filter((each) => /^(?:ConfigMap|Secret)$/.test(each.object.kind) && isChanged(fileOf(each)))
    .map(({ object }) => `:${JSON.stringify(object.metadata.name)}`);
  function namesChanged(value: unknown): boolean {
    const text = JSON.stringify([value]);
    return changedNames.some((name) => text.includes(name));
  }
  const ofPolicies = manifests
    .filter(
      ({ object }) =>
        (isNvidiaResource(object) || isOverride(object)) && namesChanged(valueAt(object, ['spec'])),
    )
    .map(fileOf);
  const withVariables = usersOfChangedVariables(manifests, isChanged);
  const ofReleases = releases.flatMap(({ release }) => {
    const files = [release, ...release.layers].map(fileOf);
    const values = release.layers.map((layer) => layer.values);
    return files.some((file) => isChanged(file) || withVariables.has(file)) || namesChanged(values)
      ? files
      : [];
  });
  const affected = new Set([...ofPolicies, ...ofReleases]);
  return (file) => affected.has(file) || isChanged(file);
}

/** A finding without a file is about the settings that the command was given, so it stays. */
export const limitedTo = (result: CheckResult, isAffected: FileTest): CheckResult => ({
  ...result,
  findings: result.findings.filter(({ file }) => file === undefined || isAffected(file)),
  notChecked: result.notChecked.filter(({ file }) => isAffected(file)),
});
