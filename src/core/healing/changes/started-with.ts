// Works out which version of each proxy Secret and bundle a running pod started with.
import { derived } from '../../../base/data/derived.ts';
import { allContainers, type Container, type Pod } from '../../../base/kubernetes/kubernetes.ts';
import {
  effectiveVariable,
  PROXY_FIELDS,
  type ProxyField,
  URL_VARIABLES,
} from '../../../base/network/environment.ts';
import {
  BUNDLE_DIRECTORY,
  DIGEST_ANNOTATION,
  ENCODED_PROXY_SECRET,
  SECRET_INDEX_CONFIG_MAP,
} from '../../../model/api/names.ts';
import { findConfigMap, objectKey } from '../../../model/facts/facts.ts';
import { encodedKey, indexAsConfigMap, secretIndex } from '../../../model/facts/secret-index.ts';
import type { Operand } from '../../../model/nvidia/operand.ts';
import type { MutationFacts } from '../../mutation/context.ts';
import { hasCurrentStamp } from '../../mutation/mutate-pod.ts';
import { bundleKey, secretKey, type Version, type Versions } from './versions.ts';

/** One version of each object, by the keys of `Versions`. */
export type ChosenVersions = Readonly<Record<string, Version | undefined>>;

export const bundleOf = ({ volumeMounts }: Container): string | undefined =>
  volumeMounts?.find(({ mountPath }) => mountPath === BUNDLE_DIRECTORY)?.name;

/** The Secret that the container takes a proxy URL from. For our encoded copy, it is the original. */
export function proxySecretOf(
  { env }: Container,
  field: ProxyField,
  facts: MutationFacts,
): string | undefined {
  const [, name] = URL_VARIABLES[field];
  const reference = effectiveVariable(env, name)?.valueFrom?.secretKeyRef;
  if (reference?.name !== ENCODED_PROXY_SECRET) return reference?.name;
  const isOriginal = (each: { name: string }): boolean =>
    encodedKey(each.name, field) === reference.key;
  return secretIndex(facts).secrets.find(isOriginal)?.name ?? reference.name;
}

/** The proxy Secrets and bundles that the pod refers to. */
export const referencesOf = (pod: Pod, facts: MutationFacts): string[] => [
  ...new Set(
    allContainers(pod.spec).flatMap((container) => [
      ...PROXY_FIELDS.flatMap((field) => proxySecretOf(container, field, facts) ?? []).map(
        secretKey,
      ),
      ...[bundleOf(container) ?? []].flat().map(bundleKey),
    ]),
  ),
];

const startOf = derived(({ since }: Version) => Date.parse(since));

/** If the pod is older than all versions that we remember, the oldest one is the closest. */
export function versionAtCreation(
  { metadata }: Pod,
  list: readonly Version[],
): Version | undefined {
  const createdAt = Date.parse(metadata.creationTimestamp ?? '');
  return list.findLast((version) => startOf(version) < createdAt) ?? list[0];
}

function factsWith(chosen: ChosenVersions, facts: MutationFacts): MutationFacts {
  const index = secretIndex(facts);
  const secrets = index.secrets.map((each) => ({
    ...each,
    revision: chosen[secretKey(each.name)]?.id ?? each.revision,
  }));
  const objects = new Map(facts.configMaps.objects).set(
    objectKey(SECRET_INDEX_CONFIG_MAP, facts.namespace),
    indexAsConfigMap({ ...index, secrets }, facts.namespace),
  );
  for (const [key, version] of Object.entries(chosen)) {
    const [, name = ''] = key.split('/');
    const bundle = key === bundleKey(name) ? findConfigMap(facts, name) : undefined;
    if (!bundle || !version) continue;
    const metadata = { ...bundle.metadata, annotations: { [DIGEST_ANNOTATION]: version.id } };
    objects.set(objectKey(name, facts.namespace), { ...bundle, metadata });
  }
  return { ...facts, configMaps: { ...facts.configMaps, objects } };
}

/**
 * Versions that give the pod its stamp are certain. If other settings have changed too, no versions
 * give that stamp. Then the pod's age decides, which can be wrong by a few seconds.
 */
export function startedWith(
  { pod, operand }: { pod: Pod; operand: Operand },
  versions: Versions,
  facts: MutationFacts,
): { chosen: ChosenVersions; explainsStamp: boolean } {
  const lists = referencesOf(pod, facts).map((key) => [key, versions[key] ?? []] as const);
  const byAge = Object.fromEntries(lists.map(([key, list]) => [key, versionAtCreation(pod, list)]));
  const others = lists.flatMap(([key, list]) =>
    list.filter((each) => each !== byAge[key]).map((each) => ({ ...byAge, [key]: each })),
  );
  if (others.length === 0) return { chosen: byAge, explainsStamp: false };
  const givesStamp = (chosen: ChosenVersions): boolean =>
    hasCurrentStamp(pod, operand, factsWith(chosen, facts));
  const certain = [byAge, ...others].find(givesStamp);
  return { chosen: certain ?? byAge, explainsStamp: certain !== undefined };
}
