// Turns the releases of NVIDIA's chart in the input into the objects that they install.
import { InputError } from '../../base/data/errors.ts';
import { quote } from '../../base/data/text.ts';
import { findReleases, type FoundReleases } from '../../core/sources/gitops/find-releases.ts';
import type { AppliedRelease } from '../../core/sources/helm/applied-release.ts';
import { applyChart } from '../../core/sources/helm/apply-chart.ts';
import { ignoredValuesIn } from '../../core/sources/helm/ignored-values.ts';
import { mergeLayers } from '../../core/sources/helm/merge.ts';
import type { HelmRelease } from '../../core/sources/helm/release.ts';
import { renderedManifests } from '../../core/sources/helm/rendered-by-helm.ts';
import { hasSecrets, withoutSecrets } from '../../core/sources/helm/secret-values.ts';
import { describePosition, type Input, type Manifest } from '../../core/sources/manifest.ts';
import type { Unchecked } from '../../core/sources/unchecked.ts';
import { helmTemplate } from '../../io/files/helm-template.ts';
import { repositoryFiles } from '../../io/files/repository-files.ts';
import type { Finding } from '../../model/api/finding.ts';
import type { ChartFlags } from './flags.ts';

export function releasesIn(input: Input, { chart, chartVersion }: ChartFlags): FoundReleases {
  const trustsNamedFiles = chart !== undefined || chartVersion !== undefined;
  const found = findReleases(input, repositoryFiles(), { chartVersion, trustsNamedFiles });
  if (chart !== undefined && found.releases.length === 0)
    throw new InputError(
      "--chart needs values for the chart, but the input has none. Name a values file, or a file with a release of NVIDIA's chart.",
    );
  return found;
}

function runHelm(
  release: AppliedRelease['release'],
  chart: string,
  flags: ChartFlags,
): AppliedRelease {
  const { version, namespace, layers, unresolved } = release;
  const result = helmTemplate({ chart, version, namespace, values: mergeLayers(layers).values });
  if ('yaml' in result)
    return { release, ...renderedManifests(release, result.yaml), findings: [] };
  const reason =
    hasSecrets(release) && !flags.showSecrets
      ? "Some values come from a Secret, so Helm's message is not shown. To see it, add --show-secrets."
      : result.failure;
  const doubt =
    unresolved.length > 0 ? ' Helm did not get the values that gpu-gate could not read.' : '';
  throw new InputError(
    `${describePosition(release.locate([]))}: helm template failed with the chart ${quote(chart)}. ${reason}${doubt}`,
  );
}

export function applyRelease(
  given: HelmRelease,
  namespace: string,
  flags: ChartFlags,
): AppliedRelease {
  const release = { ...given, namespace };
  const applied =
    flags.chart === undefined
      ? { release, ...applyChart(release) }
      : runHelm(release, flags.chart, flags);
  return { ...applied, findings: [...ignoredValuesIn(release), ...applied.findings] };
}

/** For a policy that is written by hand, `--chart-version` tells which operator will read it. */
export function operatorOfVersion(version: string | undefined, namespace: string): Manifest[] {
  if (version === undefined) return [];
  const locate = (): { file: string; line: number } => ({ file: '--chart-version', line: 1 });
  return applyChart({ version, namespace, layers: [], unresolved: [], locate }).manifests.filter(
    ({ object }) => object.kind === 'Deployment',
  );
}

export const describeProblem = ({ file = '', line = 1, message }: Finding | Unchecked): string =>
  `${describePosition({ file, line })}: ${message}`;

/** @returns what is wrong, if the input has several releases */
export function tooManyReleases([release, other]: readonly HelmRelease[]): string | undefined {
  if (!release || !other) return undefined;
  return `A cluster can have only one release of NVIDIA's chart, but the input has one at ${describePosition(release.locate([]))} and another at ${describePosition(other.locate([]))}. Name the files of one release, or pass what "kustomize build" prints.`;
}

/** For a command that describes one cluster. Its output can show any of the values. */
export function applyOneRelease(
  releases: readonly HelmRelease[],
  namespace: string,
  flags: ChartFlags,
): Omit<AppliedRelease, 'release'> {
  const tooMany = tooManyReleases(releases);
  if (tooMany) throw new InputError(tooMany);
  const [release] = releases;
  if (!release)
    return {
      manifests: operatorOfVersion(flags.chartVersion, namespace),
      findings: [],
      notChecked: [],
    };
  return applyRelease(flags.showSecrets ? release : withoutSecrets(release), namespace, flags);
}
