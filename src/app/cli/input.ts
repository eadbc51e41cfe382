import { InputError, messageOf } from '../../base/data/errors.ts';
import { isRecord } from '../../base/data/json.ts';
import type { KubeObject, Pod } from '../../base/kubernetes/kubernetes.ts';
import { MUTATION_KINDS } from '../../core/mutation/context.ts';
import type { Surroundings } from '../../core/sources/assemble.ts';
import { type ChartValues, parseValues } from '../../core/sources/chart-values.ts';
import { concernsRelease } from '../../core/sources/gitops/find-releases.ts';
import type { HelmRelease } from '../../core/sources/helm/release.ts';
import { isFact, isStray, trimmedIfNumerous } from '../../core/sources/keep.ts';
import {
  describePosition,
  type Input,
  isFromCluster,
  joinedInputs,
  type Manifest,
} from '../../core/sources/manifest.ts';
import { completeNamespaces, findNamespaces } from '../../core/sources/namespaces.ts';
import { readManifests, type ReadOptions } from '../../core/sources/reader.ts';
import { secretsMadeBy } from '../../core/sources/secret-makers.ts';
import { unparsedIn } from '../../core/sources/unparsed.ts';
import { VALIDATION_KINDS } from '../../core/validation/subject.ts';
import { CHART_FAILS } from '../../core/validation/values-rules.ts';
import { opened, openFiles } from '../../io/files/files.ts';
import { listedFiles } from '../../io/files/listed-files.ts';
import { repositoryFiles } from '../../io/files/repository-files.ts';
import { isNvidiaResource } from '../../model/api/nvidia.ts';
import type { FactKind } from '../../model/facts/facts.ts';
import type { InputFlags } from './flags.ts';
import { applyOneRelease, describeProblem, releasesIn, tooManyReleases } from './releases.ts';
import { unappliedPatches } from './unapplied-patches.ts';

/** Pods and Events are many on a large cluster, and no decision of admission rests on them. */
const DECISION_KINDS = [
  ...MUTATION_KINDS,
  ...VALIDATION_KINDS,
  'secrets',
  'nvidiaCrds',
  'daemonSets',
] as const;

export const readFiles = (paths: readonly string[], options?: ReadOptions): Promise<Input> =>
  readManifests(
    openFiles(paths, () => process.stdin),
    options,
  );

/** The facts, and the objects from which Secrets will be made. */
export function keepFacts(manifest: Manifest, trimPod?: Needs['trimPod']): Manifest | undefined {
  if (isFact(manifest.object)) return trimmedIfNumerous(manifest, trimPod);
  return secretsMadeBy(manifest.object).length > 0 ? manifest : undefined;
}

/** Of two objects with no `---` between them, kubectl would apply only the second. */
function refuseJoined(manifest: Manifest): void {
  if (manifest.isJoined && !isFromCluster(manifest))
    throw new InputError(
      `${describePosition(manifest.locate([]))}: a second object starts here. Put a line with --- between the two objects.`,
    );
}

interface Needs extends Pick<ReadOptions, 'watch'> {
  /** What to read from the cluster, beside what admission needs. */
  moreKinds?: readonly FactKind[];
  /** The objects to keep whole, whether they are facts or not. */
  keepsWhole?: (object: KubeObject) => boolean;
  /** For a command that needs other parts of a pod than the facts have. */
  trimPod?: (pod: Pod) => Pod;
  /** The command cannot work without a policy, so a release that gives none is an error. */
  needsPolicy?: boolean;
}

export async function readValues(file: string): Promise<ChartValues> {
  const { manifests, others } = await readFiles([file]);
  const values = others[0]?.value ?? {};
  if (manifests.length > 0 || others.length > 1 || !isRecord(values))
    throw new InputError(
      `${file}: is not a Helm values file. Pass --values a file with one YAML mapping, such as the file that you pass to helm install.`,
    );
  try {
    return parseValues(values);
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`);
  }
}

/** Keeps the objects that a command needs, and the documents that can describe a release. */
export const optionsFor = ({ keepsWhole, trimPod, watch }: Needs): ReadOptions => ({
  watch,
  keepsUnparsed: true,
  keep(manifest) {
    const { object } = manifest;
    if (isFact(object) && isStray(manifest)) return undefined;
    refuseJoined(manifest);
    return concernsRelease(object) || keepsWhole?.(object)
      ? manifest
      : keepFacts(manifest, trimPod);
  },
});

/** Adds the files that the input's kustomizations build, such as the base of an overlay. */
export async function withListedFiles(input: Input, options: ReadOptions): Promise<Input> {
  let all = input;
  let listed = await listedFiles(input, input.files);
  while (listed.length > 0) {
    const files = listed.map((file) => opened(file, () => process.stdin));
    const added = await readManifests(files, options);
    all = joinedInputs([all, added]);
    listed = await listedFiles(added, all.files);
  }
  return all;
}

export async function readObjects(paths: readonly string[], needs: Needs = {}): Promise<Input> {
  const options = optionsFor(needs);
  return withListedFiles(await readFiles(paths, options), options);
}

/** @param release one that the input describes. The operator runs in its namespace. */
export async function readSurroundings(
  { manifests }: Input,
  flags: InputFlags,
  release?: HelmRelease,
  { moreKinds = [] }: Needs = {},
): Promise<Surroundings> {
  const values = flags.values === undefined ? undefined : await readValues(flags.values);
  const given = {
    operand: flags.namespace ?? values?.namespaces.operand ?? release?.namespace,
    operator: flags.operatorNamespace ?? values?.namespaces.operator,
  };
  const found = findNamespaces(
    manifests.map(({ object }) => object),
    given,
  );
  const where = flags.cluster
    ? await (
        await import('../../io/cluster/cluster.ts')
      ).lookAtCluster(flags, found, { kinds: [...DECISION_KINDS, ...moreKinds] })
    : { namespaces: completeNamespaces(found) };
  return { ...values, ...where };
}

export const hasPolicy = (manifests: readonly Manifest[]): boolean =>
  manifests.some(({ object }) => object.kind === 'ClusterPolicy' && isNvidiaResource(object));

export interface ClusterInput {
  /** The objects in the files, after those that a release installs. */
  manifests: Manifest[];
  /** Only the objects in the files. */
  written: Manifest[];
  surroundings: Surroundings;
  warnings: string[];
}

/** Everything that a command is told about one cluster: files, a values file and the cluster itself. */
export async function readInput(
  paths: readonly string[],
  flags: InputFlags,
  needs: Needs = {},
): Promise<ClusterInput> {
  const input = await readObjects(paths, needs);
  const unparsed = unparsedIn(input, repositoryFiles()).map(({ message }) => message);
  // A policy that is in the files is the one that the user means, also beside a release.
  const usesReleases = !hasPolicy(input.manifests) || flags.chart !== undefined;
  const found = usesReleases ? releasesIn(input, flags).releases : [];
  const tooMany = needs.needsPolicy ? undefined : tooManyReleases(found);
  const releases = tooMany ? [] : found;
  const surroundings = await readSurroundings(input, flags, releases[0], needs);
  const applied = applyOneRelease(releases, surroundings.namespaces.operator, flags);
  const failure = applied.findings.find(
    ({ rule, severity }) => rule === CHART_FAILS.id && severity === 'deny',
  );
  if (failure && needs.needsPolicy)
    throw new InputError(`${describeProblem(failure)} ${failure.fix}`);
  return {
    manifests: [...applied.manifests, ...input.manifests],
    written: input.manifests,
    surroundings,
    warnings: [
      ...unparsed,
      ...(tooMany ? [`${tooMany} For now, no release is used.`] : []),
      ...[...applied.findings, ...applied.notChecked, ...unappliedPatches(input)].map(
        describeProblem,
      ),
    ],
  };
}
