// Which trusted CA an admin must renew next.
import type { X509Certificate } from 'node:crypto';
import { derived } from '../../base/data/derived.ts';
import { groupedBy } from '../../base/data/groups.ts';
import { commonName, expiryOf } from '../../base/network/pem.ts';
import type { BundleRecipe } from '../settings/effective.ts';
import { enforcedLayers, type LayerFacts, OPENSHIFT_LAYER } from '../settings/layers.ts';
import type { Authorities } from './ca-sources.ts';

export interface CaExpiry {
  layer: string;
  subject: string;
  /** In milliseconds since 1970. */
  expiry: number;
}

/** The certificates of each bundle that pods get. */
export function trustedByBundle(
  recipes: readonly BundleRecipe[],
  authorities: readonly Authorities[],
  facts: LayerFacts,
): Authorities[][] {
  const overrides = enforcedLayers(facts).filter(
    ({ override, settings }) => override && settings.trustedCA?.sources?.length,
  );
  const hasLayer = ({ sources }: BundleRecipe, name: string): boolean =>
    sources.some(({ layer }) => layer === name);
  // If an override gives CAs to every pod, the bundle without overrides is only a fallback.
  const isOverridden = overrides.some(({ match }) => Object.keys(match).length === 0);
  return recipes
    .filter((recipe) => !isOverridden || overrides.some(({ name }) => hasLayer(recipe, name)))
    .map((recipe) => authorities.filter(({ layer }) => hasLayer(recipe, layer)));
}

/** Subjects are compared, so that an older or a cross-signed copy of a public root matches too. */
const subjectsOf = derived(
  (certificates: readonly X509Certificate[]) => new Set(certificates.map(({ subject }) => subject)),
);

/**
 * OpenShift appends its own list of public roots to the admin's certificates. That list has roots
 * that ours lacks, so everything after the first public root counts as public.
 */
function privateOnes({ layer, certificates }: Authorities, roots: Set<string>): X509Certificate[] {
  const first = certificates.findIndex(({ subject }) => roots.has(subject));
  return layer === OPENSHIFT_LAYER && first >= 0
    ? certificates.slice(0, first)
    : certificates.filter(({ subject }) => !roots.has(subject));
}

/** A successor has the same subject and a later end, and is valid by the time it is needed. */
const succeeds = (next: X509Certificate, old: X509Certificate, now: number): boolean =>
  expiryOf(next) > expiryOf(old) && Date.parse(next.validFrom) <= Math.max(expiryOf(old), now);

/**
 * For each layer, the private CA that expires first and has no successor in the same bundle.
 *
 * @param bundles the certificates of each bundle
 */
export function nextCaExpiries(
  bundles: readonly (readonly Authorities[])[],
  publicRoots: readonly X509Certificate[],
  now: number,
): CaExpiry[] {
  const earliest = new Map<string, CaExpiry>();
  for (const bundle of bundles) {
    const own = bundle.flatMap((source) =>
      privateOnes(source, subjectsOf(publicRoots)).map((ca) => ({ layer: source.layer, ca })),
    );
    const unrenewed = [...groupedBy(own, ({ ca }) => ca.subject).values()].flatMap((namesakes) =>
      namesakes.filter(({ ca }) => !namesakes.some((other) => succeeds(other.ca, ca, now))),
    );
    for (const { layer, ca } of unrenewed)
      if (expiryOf(ca) < (earliest.get(layer)?.expiry ?? Infinity))
        earliest.set(layer, { layer, subject: commonName(ca), expiry: expiryOf(ca) });
  }
  return [...earliest.values()];
}
