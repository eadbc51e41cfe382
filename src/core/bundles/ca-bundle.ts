import type { X509Certificate } from 'node:crypto';
import { digest } from '../../base/data/digest.ts';
import type { ConfigMap } from '../../base/kubernetes/kubernetes.ts';
import {
  BUNDLE_DIRECTORY,
  BUNDLE_KEYS,
  DIGEST_ANNOTATION,
  MANAGED_LABELS,
  PARTIAL_LABEL,
} from '../../model/api/names.ts';
import type { BundleRecipe } from '../settings/effective.ts';
import { APT_CONFIGS } from './apt-config.ts';
import {
  type BundleFacts,
  type BundleProblem,
  MAX_CONFIG_MAP_BYTES,
  readCertificates,
} from './ca-sources.ts';
import { TRUST_SCRIPT } from './trust-script.ts';

const byFingerprint = (certificates: readonly X509Certificate[]): Map<string, X509Certificate> =>
  new Map(certificates.map((certificate) => [certificate.fingerprint256, certificate]));

/** Sorts the certificates, so that the order of the sources does not change the bytes. */
const toPem = (certificates: Iterable<[string, X509Certificate]>): string =>
  [...certificates]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, certificate]) => certificate.toString())
    .join('');

export function bundleConfigMap(
  name: string,
  namespace: string,
  merged: string,
  anchors: string,
): ConfigMap {
  const path = `${BUNDLE_DIRECTORY}/${BUNDLE_KEYS.merged}`;
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    // The ConfigMap has no owner. Pods that mount it must be able to restart after `helm
    // uninstall`.
    metadata: {
      name,
      namespace,
      labels: { ...MANAGED_LABELS, [PARTIAL_LABEL]: 'false' },
      annotations: { [DIGEST_ANNOTATION]: digest(merged) },
    },
    data: {
      [BUNDLE_KEYS.merged]: merged,
      [BUNDLE_KEYS.anchors]: anchors,
      ...APT_CONFIGS,
      [BUNDLE_KEYS.trustScript]: TRUST_SCRIPT,
      [BUNDLE_KEYS.wget]: `ca_certificate = ${path}\n`,
    },
  };
}

/** Fails if any source is unusable, because new pods would otherwise lose some of their CAs. */
export function buildBundle(
  recipe: BundleRecipe,
  facts: BundleFacts,
  publicRoots: readonly X509Certificate[],
): ConfigMap | BundleProblem[] {
  const problems: BundleProblem[] = [];
  const certificates: X509Certificate[] = [];
  for (const source of recipe.sources) {
    for (const parsed of readCertificates(source, facts)) {
      if (Array.isArray(parsed)) certificates.push(...parsed);
      else problems.push({ ...parsed, layer: source.layer });
    }
  }
  if (problems.length > 0) return problems;

  const roots = byFingerprint(publicRoots);
  const own = byFingerprint(certificates);
  const merged = toPem(recipe.publicRoots ? new Map([...roots, ...own]) : own);
  const anchors = toPem([...own].filter(([fingerprint]) => !roots.has(fingerprint)));
  const bundle = bundleConfigMap(recipe.name, facts.namespace, merged, anchors);
  const size = Object.entries(bundle.data ?? {})
    .flat()
    .join('').length;
  if (size <= MAX_CONFIG_MAP_BYTES) return bundle;
  const names = recipe.sources.map(
    ({ value, index }) => (value.configMap ?? value.secret)?.name ?? `sources[${index}].pem`,
  );
  return [
    {
      layer: recipe.sources.at(-1)?.layer ?? '',
      message: `The ${own.size} certificates of ${names.join(', ')} make a bundle of ${Math.ceil(size / 1024)} KiB, but a ConfigMap can hold only 1024 KiB. Remove the certificates that you do not need.`,
    },
  ];
}
