// A proxy Secret and a bundle keep their names when their content changes. A pod's spec therefore
// cannot show what the pod started with, so the controller remembers the recent versions.
import versionsSchema from '../../../../schemas/versions.schema.json';
import { derived } from '../../../base/data/derived.ts';
import { parseJson } from '../../../base/data/json.ts';
import { schemaChecker } from '../../../base/data/schema.ts';
import { type ConfigMap, secretText } from '../../../base/kubernetes/kubernetes.ts';
import { PROXY_FIELDS } from '../../../base/network/environment.ts';
import { nameOf, parseCertificates } from '../../../base/network/pem.ts';
import { maskedProxyUrl } from '../../../base/network/proxy-url.ts';
import { BUNDLE_CONFIG_MAP, BUNDLE_KEYS, DIGEST_ANNOTATION } from '../../../model/api/names.ts';
import { type Facts, findSecret, listed } from '../../../model/facts/facts.ts';
import { indexedSecret } from '../../../model/facts/secret-index.ts';
import { type LayerFacts, proxySecretNames } from '../../settings/layers.ts';

export interface Version {
  /** A Secret's salted revision, or a bundle's digest. */
  id: string;
  since: string;
  /** A Secret's masked URLs in the order of `PROXY_FIELDS`, or the names of a bundle's own CAs. */
  contents: string[];
}

/** The keys come from `secretKey` and `bundleKey`. The last version in each list is the current one. */
export type Versions = Readonly<Record<string, readonly Version[] | undefined>>;

export const secretKey = (name: string): string => `Secret/${name}`;
export const bundleKey = (name: string): string => `ConfigMap/${name}`;

const MOST_VERSIONS = 12;
/** The versions share a ConfigMap with the record of evictions, which must always have room. */
const MOST_CHARACTERS = 200_000;

const checkVersions = schemaChecker(versionsSchema);

export function parseVersions(text = ''): Versions {
  const versions = parseJson(text);
  return checkVersions(versions).length === 0 ? (versions as Versions) : {};
}

/** The start of the fingerprint tells a renewed CA from the old one with the same subject. */
const authoritiesIn = derived((bundle: ConfigMap): string[] => {
  const certificates = parseCertificates(bundle.data?.[BUNDLE_KEYS.anchors] ?? '');
  return ('problem' in certificates ? [] : certificates).map(
    (each) => `${nameOf(each)} (SHA-256 ${each.fingerprint256.slice(0, 11)})`,
  );
});

type VersionFacts = LayerFacts & Facts<'configMaps' | 'secrets'>;
type Current = [key: string, id: string | undefined, contents: string[]];

function currentVersions(facts: VersionFacts): Current[] {
  const secrets = proxySecretNames(facts).map((name): Current => {
    const secret = findSecret(facts, name);
    const urls = PROXY_FIELDS.map((field) => (secret && secretText(secret, field)) ?? '');
    const contents = urls.map((url) => maskedProxyUrl(url) ?? '');
    return [secretKey(name), indexedSecret(facts, name)?.revision, contents];
  });
  const bundles = listed(facts.configMaps).flatMap((each): Current[] => {
    const { name = '', annotations } = each.metadata;
    const id = name.startsWith(BUNDLE_CONFIG_MAP) ? annotations?.[DIGEST_ANNOTATION] : undefined;
    return id ? [[bundleKey(name), id, authoritiesIn(each)]] : [];
  });
  return [...secrets, ...bundles];
}

/** Adds the versions that are new, and forgets the objects that no pod can get any more. */
export function withCurrentVersions(stored: Versions, facts: VersionFacts, now: number): Versions {
  const since = new Date(now).toISOString();
  const all = currentVersions(facts).map(([key, id, contents]) => {
    const known = stored[key] ?? [];
    const isNew = id !== undefined && known.at(-1)?.id !== id;
    return [key, isNew ? [...known, { id, since, contents }] : known] as const;
  });
  for (let most = MOST_VERSIONS; most > 0; most--) {
    const versions = Object.fromEntries(all.map(([key, list]) => [key, list.slice(-most)]));
    if (JSON.stringify(versions).length <= MOST_CHARACTERS) return versions;
  }
  return {};
}
