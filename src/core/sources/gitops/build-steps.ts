// What Kustomize and Flux do to the files of a stack before they apply them. `check` can judge the
// files without these steps. But a change of a step changes the cluster, so `plan` compares them.
import type { Field } from '../../../base/data/field.ts';
import { isNvidiaResource } from '../../../model/api/nvidia.ts';
import type { HelmRelease, Unresolved } from '../helm/release.ts';
import { type Input, isFromCluster, type Position } from '../manifest.ts';
import { asDocument, type Document, isKustomization, positionOf } from './document.ts';
import { unresolvedAt } from './installation.ts';
import {
  canChange,
  contentOfFile,
  contentOfGenerator,
  generatorsIn,
  kustomizationsOver,
} from './kustomizations.ts';
import { asTarget } from './patch-target.ts';
import { replacementsOf } from './replacements.ts';
import { type Files, Repository } from './repository.ts';

const BUILD_BOTH = 'To see the effect, compare what "kustomize build" prints for both sides.';

/** These rename or change every object that the kustomization builds. */
function transformationsIn({ files }: Repository, holder: Document): Unresolved[] {
  return ['namePrefix', 'nameSuffix', 'transformers']
    .map((name) => holder.root.get(name))
    .filter(({ exists }) => exists)
    .map((field) => ({
      ...unresolvedAt(holder, field, `gpu-gate does not apply ${field.label}. ${BUILD_BOTH}`),
      content: [field.value, field.texts.map((path) => contentOfFile(files, holder.file, path))],
    }));
}

/** A generator's object is no fact, so the plan would not see that a driver's ConfigMap changes. */
function namedGenerators({ documents, files }: Repository, written: string): Unresolved[] {
  const isNamed = (generator: Field): boolean =>
    written.includes(`":${JSON.stringify(generator.get('name').text)}`);
  return documents.filter(isKustomization).flatMap((holder) =>
    generatorsIn(holder)
      .filter(isNamed)
      .map((generator) => ({
        ...unresolvedAt(
          holder,
          generator,
          `this generator makes an object that the policy names. ${BUILD_BOTH}`,
        ),
        content: contentOfGenerator(files, holder, generator),
      })),
  );
}

/** The definitions of the variables, such as `${VERSION}`, that are left in the policy or the values. */
function variablesIn({ documents }: Repository, written: string): Unresolved[] {
  const names = new Set([...written.matchAll(/\$\{([a-z_]\w*)/gi)].map(([, name]) => name));
  if (names.size === 0) return [];
  return documents.flatMap((document) =>
    ['spec.postBuild.substitute', 'data', 'stringData']
      .flatMap((section) => document.root.get(section).entries)
      .filter(([name]) => names.has(name))
      .map(([name, field]) => ({
        ...positionOf(document, field),
        message: `gpu-gate does not substitute the variable ${name}. Substitute the variables on both sides, and compare the results.`,
        content: [name, field.value],
      })),
  );
}

export interface BuildSteps {
  steps: Unresolved[];
  /** For each policy, release and patch: how many kustomizations build it. */
  uses: Map<string, Position & { count: number }>;
}

/** @param unread the parts of the input that gpu-gate has reported as not checked */
export function buildStepsOf(
  input: Input,
  files: Files,
  release: HelmRelease | undefined,
  unread: readonly Unresolved[],
): BuildSteps {
  const documents = [...input.manifests, ...input.others].flatMap(asDocument);
  const repository = new Repository(documents, input.files, files);
  const policies = input.manifests.filter(
    (each) => isNvidiaResource(each.object) && !isFromCluster(each),
  );
  const written = JSON.stringify([
    policies.map(({ object }) => ({ ...object, metadata: {} })),
    release?.layers.map(({ values }) => values),
  ]);
  const sources: (readonly [string, Position])[] = [
    ...policies.map(
      ({ object, locate }) => [`${object.kind}/${object.metadata.name ?? ''}`, locate([])] as const,
    ),
    ...(release ? [['release', release.locate([])] as const] : []),
    ...(release?.layers ?? []).map(
      ({ locate, values }) => [JSON.stringify(values), locate([])] as const,
    ),
  ];
  const holders = documents
    .filter(isKustomization)
    .filter((holder) =>
      sources.some(([, { file }]) => file === holder.file || canChange(repository, holder, file)),
    );
  const parts = unread.map((each) => [JSON.stringify(each.content), each] as const);
  return {
    steps: [
      ...holders.flatMap((holder) => transformationsIn(repository, holder)),
      ...policies.flatMap(asDocument).flatMap((each) => replacementsOf(repository, asTarget(each))),
      ...namedGenerators(repository, written),
      ...variablesIn(repository, written),
    ],
    uses: new Map(
      [...sources, ...parts].map(([id, { file, line }]) => [
        id,
        { file, line, count: kustomizationsOver(repository, file).length },
      ]),
    ),
  };
}
