// Limits the result of `check` to what a commit can have caused.
import { valueAt } from '../../base/data/json.ts';
import { isNvidiaResource } from '../../model/api/nvidia.ts';
import { isOverride } from '../../model/api/override.ts';
import type { AppliedRelease } from '../sources/helm/applied-release.ts';
import { fileOf, type Manifest } from '../sources/manifest.ts';
import type { CheckResult } from './check.ts';

type FileTest = (file: string) => boolean;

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
  const ofReleases = releases.flatMap(({ release }) => {
    const files = [release, ...release.layers].map(fileOf);
    const values = release.layers.map((layer) => layer.values);
    return files.some(isChanged) || namesChanged(values) ? files : [];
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
