// Finds each installation of NVIDIA's chart in the input.
import valid from 'semver/functions/valid.js';
import { InputError } from '../../../base/data/errors.ts';
import { entryOf } from '../../../base/data/json.ts';
import { parseYaml } from '../../../base/data/yaml.ts';
import { apiGroup, type KubeObject } from '../../../base/kubernetes/kubernetes.ts';
import { mergeLayers } from '../helm/merge.ts';
import type { HelmRelease } from '../helm/release.ts';
import {
  fileOf,
  type Input,
  type Manifest,
  type OtherDocument,
  type Position,
} from '../manifest.ts';
import {
  areAmdValues,
  areNvidiaValues,
  NVIDIA_CHART_NAME,
  NVIDIA_REPOSITORY,
  OTHER_VENDOR,
  umbrellaKeyIn,
} from '../nvidia-values.ts';
import { OWN_CHART, type OwnImage, ownImageIn } from '../own-image.ts';
import { argoInstallations, argoSetInstallations } from './argo.ts';
import { type ChartUse, isNvidiaChart, usesIn } from './charts.ts';
import {
  asDocument,
  baseNameOf,
  type Document,
  documentOf,
  isKustomization,
  nameOf,
  positionOf,
  typeOf,
} from './document.ts';
import { fleetInstallations } from './fleet.ts';
import { fluxInstallations } from './flux.ts';
import { helmfileInstallations } from './helmfile.ts';
import { type Installation, unresolvedAt, type ValuesSource } from './installation.ts';
import { kustomizeInstallations } from './kustomize.ts';
import { valuesInFile } from './layers.ts';
import { asTarget } from './patch-target.ts';
import { isPatch, patchesOf } from './patches.ts';
import { isUnknown, withActionsQuoted } from './placeholders.ts';
import { rancherConfigInstallations, rancherInstallations } from './rancher.ts';
import { type Files, Repository } from './repository.ts';
import { releaseOf, valuesOf } from './resolve.ts';
import { asValuesFile, type ReleaseOptions, releasesInValuesFiles } from './values-files.ts';

type Reader = (repository: Repository, document: Document) => Installation[];

const READERS: Readonly<Record<string, Reader>> = {
  'helm.toolkit.fluxcd.io/HelmRelease': fluxInstallations,
  'argoproj.io/Application': argoInstallations,
  'argoproj.io/ApplicationSet': argoSetInstallations,
  'helm.cattle.io/HelmChart': rancherInstallations,
  'helm.cattle.io/HelmChartConfig': rancherConfigInstallations,
};

/** Whether the object describes a release, its source or its patches. */
export const concernsRelease = ({ apiVersion, kind }: KubeObject): boolean =>
  `${apiGroup(apiVersion)}/${kind}` in READERS ||
  /^(?:source\.toolkit|kustomize)\./.test(apiVersion);

function readerOf(document: Document): Reader | undefined {
  if (isKustomization(document)) return kustomizeInstallations;
  if (
    /helmfile(?:\.d[\\/][^\\/]*|[^\\/]*)$/.test(document.file) &&
    !document.root.get('kind').exists
  )
    return helmfileInstallations;
  if (/^fleet\.ya?ml$/.test(baseNameOf(document.file))) return fleetInstallations;
  return entryOf(READERS, typeOf(document));
}

/** A chart of Argo CD Applications often fills in only a few values, such as the repository's URL. */
function documentsInTemplate({ file, text }: Input['templates'][number]): Document[] {
  const quoted = text.includes('gpu-operator') ? withActionsQuoted(text) : undefined;
  const parsed = parseYaml(quoted ?? '');
  if ('problem' in parsed) return [];
  return parsed.map((yaml) => documentOf(file, yaml)).filter(readerOf);
}

/** The values of another chart can be broken in ways that are not ours to report. */
function sourcesOfAnyChart(installation: Installation): ValuesSource[] {
  try {
    return installation.sources();
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** As in `gpu-operator-v25.3.0.tgz` and `oci://HOST/gpu-operator:v25.3.0`. */
const VERSION_IN_NAME = /gpu-operator[-:](v?\d+\.\d+\.\d+)/;

/** For a chart that is not in the repository, the name and the values must tell. */
function remoteUses(installation: Installation): ChartUse[] {
  const { document, chart, repository = '' } = installation;
  const version = installation.version ?? VERSION_IN_NAME.exec(chart)?.[1];
  if (OTHER_VENDOR.test(`${repository} ${chart}`)) return [];
  const { values } = mergeLayers(valuesOf(sourcesOfAnyChart(installation)).layers);
  const isOriginal = isNvidiaChart(chart) && NVIDIA_REPOSITORY.test(repository || chart);
  const key = isOriginal ? undefined : umbrellaKeyIn(values);
  if (key !== undefined) return [{ key, conditions: [`${key}.enabled`] }];
  const isUnnamed = chart === '' || isUnknown(chart);
  const isOurs = isUnnamed
    ? [nameOf(document), repository].some((name) => NVIDIA_CHART_NAME.test(name)) ||
      areNvidiaValues(values)
    : isNvidiaChart(chart);
  return isOurs && !areAmdValues(values) ? [{ version }] : [];
}

const UNKNOWN_UMBRELLA =
  "this release installs NVIDIA's chart through an umbrella chart that is not in the input. To check the version and the values that the umbrella chart sets, add its folder.";

/** The values that the user's own chart sets, which come before those of the release. */
function valuesOfChart(
  repository: Repository,
  { document, at = document.root }: Installation,
  chart: Document | undefined,
  uses: readonly ChartUse[],
): ValuesSource[] {
  if (!chart)
    return uses[0]?.key === undefined ? [] : [unresolvedAt(document, at, UNKNOWN_UMBRELLA)];
  repository.markAsRead(chart);
  return valuesInFile(repository, repository.files.beside(chart.file, 'values.yaml'), chart) ?? [];
}

function releasesOf(
  repository: Repository,
  installation: Installation,
  { chartVersion }: ReleaseOptions,
): HelmRelease[] {
  const { document, chartFile } = installation;
  const [chart] = chartFile === undefined ? [] : repository.documentsIn(chartFile, document.file);
  const uses = chart ? usesIn(repository, chart) : remoteUses(installation);
  if (uses.length > 0 && isPatch(repository, document)) return [];
  // AMD's chart can have the same name, and nothing is said about it.
  if (uses.length > 0 || NVIDIA_CHART_NAME.test(installation.chart))
    for (const each of [document, ...(installation.parts ?? [])]) repository.markAsRead(each);
  if (uses.length === 0) return [];
  const values = valuesOf([
    ...valuesOfChart(repository, installation, chart, uses),
    ...installation.sources(),
    // Two parts can be one object, before and after its variables are substituted.
    ...[
      document,
      ...(installation.parts ?? []).filter((each) => typeOf(each) !== typeOf(document)),
    ].flatMap((each) => patchesOf(repository, asTarget(each))),
  ]);
  return uses.flatMap((use) => releaseOf(installation, values, use, chartVersion) ?? []);
}

/** The image of each installation of gpu-gate's own chart. Values from a Secret are left out. */
export function ownReleases(input: Input, files: Files): OwnImage[] {
  const documents = [...input.manifests, ...input.others].flatMap(asDocument);
  const repository = new Repository(documents, input.files, files);
  return documents
    .flatMap((document) => readerOf(document)?.(repository, document) ?? [])
    .filter(({ chart }) => chart.split('/').at(-1) === OWN_CHART)
    .map((installation) => {
      const { document, at, version } = installation;
      const { layers } = valuesOf(sourcesOfAnyChart(installation));
      const { values } = mergeLayers(layers.filter(({ isSecret }) => !isSecret));
      const locate = (): Position => positionOf(document, at);
      return ownImageIn(
        values,
        { locate },
        { ...installation, version: valid(version) ?? undefined },
      );
    });
}

export interface FoundReleases {
  releases: HelmRelease[];
  /** The input without the documents that the releases have taken up. */
  rest: Input;
}

export function findReleases(
  input: Input,
  files: Files,
  options: ReleaseOptions = {},
): FoundReleases {
  const others = input.others.flatMap(asDocument);
  const templated = input.templates.flatMap(documentsInTemplate);
  const repository = new Repository(
    [...input.manifests.flatMap(asDocument), ...others, ...templated],
    input.files,
    files,
  );
  const releases = repository.documents.flatMap((document) =>
    (readerOf(document)?.(repository, document) ?? []).flatMap((installation) =>
      releasesOf(repository, installation, options),
    ),
  );
  const valuesFiles = others.flatMap((document, index) =>
    repository.isRead(document)
      ? []
      : (asValuesFile(repository, document, !input.others[index]?.wasFound, options) ?? []),
  );
  for (const { document } of valuesFiles) repository.markAsRead(document);
  const isLeft = (each: Manifest | OtherDocument): boolean =>
    !repository.isRead({ file: fileOf(each), yaml: each.yaml });
  const isLeftTemplate = ({ file }: { file: string }): boolean =>
    ![{ file }, ...templated.filter((each) => each.file === file)].some((each) =>
      repository.isRead(each),
    );
  return {
    releases: [...releases, ...releasesInValuesFiles(repository, valuesFiles, options)],
    rest: {
      ...input,
      manifests: input.manifests.filter(isLeft),
      others: input.others.filter(isLeft),
      templates: input.templates.filter(isLeftTemplate),
    },
  };
}
