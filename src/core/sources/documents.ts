import { InputError } from '../../base/data/errors.ts';
import { entryOf, isRecord } from '../../base/data/json.ts';
import { didYouMean, quote } from '../../base/data/text.ts';
import type { YamlDocument } from '../../base/data/yaml.ts';
import { apiGroup, type KubeObject } from '../../base/kubernetes/kubernetes.ts';
import type { InputFile, Manifest, OtherDocument } from './manifest.ts';
import { partOf } from './split/piece.ts';

const VALIDATED_KINDS: Readonly<Record<string, string>> = {
  ClusterPolicy: 'nvidia.com/v1',
  NVIDIADriver: 'nvidia.com/v1alpha1',
  GPUCluster: 'nvidia.com/v1alpha1',
  PolicyOverride: 'gpugate.dev/v1',
};
const OUR_GROUPS = /^(nvidia\.com|gpugate\.dev)\//;

/** The other kinds that change a result, by their API group. */
const READ_KINDS: Readonly<Record<string, readonly string[]>> = {
  '': ['Node', 'Pod', 'ConfigMap', 'Secret', 'Namespace', 'Service', 'ResourceQuota', 'List'],
  apps: ['Deployment', 'DaemonSet'],
  policy: ['PodDisruptionBudget'],
  'helm.toolkit.fluxcd.io': ['HelmRelease'],
  'argoproj.io': ['Application', 'ApplicationSet'],
  'helm.cattle.io': ['HelmChart', 'HelmChartConfig'],
};

/** These groups have many kinds, so only letter case, width and punctuation count as a slip. */
function intendedKind(apiVersion: string, kind: string): string | undefined {
  const kinds = entryOf(READ_KINDS, apiGroup(apiVersion));
  if (!kinds || kinds.includes(kind)) return undefined;
  const plain = kind.normalize('NFKC').replace(/\W/g, '').toLowerCase();
  return kinds.find((each) => each.toLowerCase() === plain);
}

/** A slip in the type would turn an object that is to be checked into a fact that nothing reads. */
function typeProblem({
  apiVersion,
  kind,
}: Record<string, unknown>): [field: string, problem: string] | undefined {
  if (typeof apiVersion !== 'string') return undefined;
  if (typeof kind !== 'string')
    return OUR_GROUPS.test(apiVersion)
      ? ['apiVersion', 'this document has an apiVersion but no kind.']
      : undefined;
  const intended = intendedKind(apiVersion, kind);
  if (intended)
    return ['kind', `there is no kind ${quote(kind)}. Did you mean ${quote(intended)}?`];
  const expected = entryOf(VALIDATED_KINDS, kind);
  if (!expected) {
    const hint =
      OUR_GROUPS.test(apiVersion) &&
      !kind.endsWith('List') &&
      didYouMean(kind, Object.keys(VALIDATED_KINDS));
    return hint ? ['kind', `there is no kind ${quote(kind)}.${hint}`] : undefined;
  }
  // NVIDIA's versions are for a rule to check, and other projects have kinds of these names.
  const isRight = expected.startsWith('nvidia.com/')
    ? apiVersion.startsWith('nvidia.com/')
    : apiVersion === expected;
  return !isRight && /nvidia|gpu-?gate|^v\d\w*$/i.test(apiVersion)
    ? ['apiVersion', `the apiVersion of ${kind} is ${expected}, not ${quote(apiVersion)}.`]
    : undefined;
}

/** The API server's own lists name the type once, on the list. */
export const itemType = (list: unknown): { apiVersion?: unknown; kind?: string } =>
  isRecord(list) && typeof list.kind === 'string' && /.List$/.test(list.kind)
    ? { apiVersion: list.apiVersion, kind: list.kind.slice(0, -'List'.length) }
    : {};

export const asItemOf = (list: unknown, item: YamlDocument): YamlDocument =>
  isRecord(item.value) ? { ...item, value: { ...itemType(list), ...item.value } } : item;

/** What a parsed document is: one object, a list of them, or something else. */
export function contentsOf(file: InputFile, document: YamlDocument): (Manifest | OtherDocument)[] {
  const { value, lineOf, overwritten } = document;
  const locate: Manifest['locate'] = (path) => ({ file: file.name, line: lineOf(path) });
  const other = { value, locate, wasFound: file.wasFound, yaml: document };
  if (!isRecord(value)) return [other];
  const slip = typeProblem(value);
  if (slip) throw new InputError(`${file.name}:${lineOf([slip[0]])}: ${slip[1]}`);
  if (typeof value.kind !== 'string') return [other];
  if (value.kind.endsWith('List') && Array.isArray(value.items))
    return value.items.flatMap((_, index) =>
      contentsOf(file, asItemOf(value, partOf(document, ['items', index]))),
    );
  if (typeof value.apiVersion === 'string') {
    const metadata = isRecord(value.metadata) ? value.metadata : {};
    const object = { ...value, metadata } as unknown as KubeObject;
    return [{ object, locate, overwritten, wasFound: file.wasFound, yaml: document }];
  }
  // Other charts have values named `kind`, and a kustomization needs no apiVersion.
  if (file.wasFound && !('metadata' in value) && !entryOf(VALIDATED_KINDS, value.kind))
    return [other];
  throw new InputError(`${file.name}:${lineOf([])}: this document has a kind but no apiVersion.`);
}
