import { expiryOf } from '../../base/network/pem.ts';
import { bundleOf, certificatesIn, endOf, isTrustedBy, pairProblem } from './chain.ts';
import type { KeyPair } from './issue.ts';
import type { Stored } from './stored.ts';

export interface SelfManagedState {
  stored: Stored;
  /** The `caBundle` of each webhook, decoded. */
  published: readonly string[];
  name: string;
  lifetimeMs: number;
  now: number;
}

export type SelfManagedStep =
  /** Issue the `next` certificate. Store it with its own CA and the CAs in `keep`. */
  | { action: 'issue'; keep: string }
  | { action: 'publish' }
  | { action: 'store'; stored: Stored }
  | { action: 'wait'; until: number };

/** The time for every API server to see a new `caBundle`. It is short during an outage. */
const PLANNED_OVERLAP_MS = 10 * 60 * 1000;
const URGENT_OVERLAP_MS = 2000;
const MOST_KEPT_CAS = 20;

/**
 * The old CAs to keep. Normally that is only the CA of the served certificate. If the Secret has no
 * usable certificate, replicas still serve the one in their memory, so every CA that has not
 * expired may be needed. A bundle has its newest CA first.
 */
function worthKeeping({ stored, published, now }: SelfManagedState, serving?: KeyPair): string {
  const cas = [stored.trust, ...published]
    .flatMap(certificatesIn)
    .filter((ca) => (serving ? isTrustedBy(serving.cert, String(ca), now) : expiryOf(ca) > now));
  return bundleOf(certificatesIn(bundleOf(cas)).slice(0, MOST_KEPT_CAS));
}

/** The steps of a rotation are: issue a certificate, publish both CAs, wait, switch. */
export function planStep(state: SelfManagedState): SelfManagedStep {
  const { stored, published, name, lifetimeMs, now } = state;
  const [serving, next] = [stored.serving, stored.next].map((pair) =>
    pair && !pairProblem(pair, name, now) && isTrustedBy(pair.cert, stored.trust, now)
      ? pair
      : undefined,
  );
  const renewAt = serving ? endOf(serving) - lifetimeMs / 3 : now;

  if (!next && renewAt <= now) return { action: 'issue', keep: worthKeeping(state, serving) };
  if (published.some((bundle) => bundle !== stored.trust)) return { action: 'publish' };
  if (!next) return { action: 'wait', until: renewAt };

  const overlap = serving
    ? Math.min(PLANNED_OVERLAP_MS, lifetimeMs / 10, (endOf(serving) - now) / 2)
    : URGENT_OVERLAP_MS;
  if (stored.switchAt === undefined || stored.switchAt > now + 2 * overlap) {
    // If the bundle has only one CA, there is no earlier certificate, so no wait is needed.
    const isFirst = certificatesIn(stored.trust).length === 1;
    return { action: 'store', stored: { ...stored, switchAt: isFirst ? now : now + overlap } };
  }
  if (now < stored.switchAt) return { action: 'wait', until: stored.switchAt };
  return { action: 'store', stored: { trust: stored.trust, serving: stored.next } };
}
