import { type Secret, secretText } from '../../base/kubernetes/kubernetes.ts';
import { expiryOf, parseCertificates } from '../../base/network/pem.ts';
import { bundleOf, certificatesIn, endOf, isTrustedBy, pairProblem } from './chain.ts';
import type { Generation } from './issue.ts';

/**
 * The time for every API server to see a new CA. It is short, because a replica that starts during
 * this time must wait.
 */
const OVERLAP_MS = 10_000;
/** The time for every replica to stop using an old CA, even if that takes a rolling restart. */
const RETIREMENT_MS = 60 * 60 * 1000;

/** Reads the Secret that cert-manager or an admin fills. Returns its certificate or a problem. */
export function readProvided(
  secret: Secret | undefined,
  name: string,
  now: number,
): Generation | { problem: string } {
  if (!secret) return { problem: 'it does not exist' };
  const [cert, key, given] = ['tls.crt', 'tls.key', 'ca.crt'].map((each) =>
    secretText(secret, each),
  );
  if (!cert || !key) return { problem: `it has no ${cert ? 'tls.key' : 'tls.crt'}` };
  const problem = pairProblem({ cert, key }, name, now);
  if (problem) return { problem };
  // If the Secret has no CA, the API server is told to trust the leaf certificate itself.
  const cas = given?.trim() ? parseCertificates(given) : certificatesIn(cert).slice(0, 1);
  if ('problem' in cas) return { problem: `ca.crt ${cas.problem}` };
  const ca = bundleOf(cas);
  return isTrustedBy(cert, ca, now)
    ? { cert, key, ca }
    : { problem: 'no valid chain leads from tls.crt to a certificate in ca.crt' };
}

export interface ProvidedState {
  /** The certificate in the Secret, if it is usable. */
  offered?: Generation;
  /** The certificate that this replica serves. */
  served?: Generation;
  published: readonly string[];
  /** The time when this replica first saw the offered CAs in every `caBundle`. */
  publishedSince?: number;
  now: number;
}

export type ProvidedStep =
  | { action: 'publish'; bundle: string }
  | { action: 'serve'; generation: Generation }
  | { action: 'wait'; until: number };

export const isPublished = ({ ca }: Generation, published: readonly string[]): boolean =>
  published.every((bundle) => {
    const present = certificatesIn(bundle).map(String);
    return certificatesIn(ca).every((each) => present.includes(String(each)));
  });

/** Publishes the new CAs. Old ones that have not expired stay, as a replica may still need them. */
function adding({ ca }: Generation, { published, now }: ProvidedState): ProvidedStep {
  const others = published.flatMap(certificatesIn).filter((each) => expiryOf(each) > now);
  return { action: 'publish', bundle: bundleOf([...certificatesIn(ca), ...others]) };
}

/** Waiting helps only while an older certificate still works, on this replica or another. */
function needsOverlap({ served, published, now }: ProvidedState): boolean {
  if (!served) return published.some((bundle) => certificatesIn(bundle).length > 1);
  return endOf(served) > now && published.every((bundle) => isTrustedBy(served.cert, bundle, now));
}

/** To change the CA: publish both CAs, wait, switch the certificate, wait, remove the old CA. */
export function planProvided(state: ProvidedState): ProvidedStep {
  const { offered, served, published, now, publishedSince = now } = state;
  if (!offered) {
    return served && !isPublished(served, published)
      ? adding(served, state)
      : { action: 'wait', until: Infinity };
  }
  if (!isPublished(offered, published)) return adding(offered, state);

  if (offered.cert !== served?.cert || offered.ca !== served.ca) {
    const switchAt = Math.min(publishedSince + OVERLAP_MS, served ? endOf(served) : Infinity);
    return now < switchAt && needsOverlap(state)
      ? { action: 'wait', until: switchAt }
      : { action: 'serve', generation: offered };
  }
  if (published.every((bundle) => bundle === offered.ca))
    return { action: 'wait', until: endOf(offered) };
  const retireAt = publishedSince + RETIREMENT_MS;
  return now < retireAt
    ? { action: 'wait', until: retireAt }
    : { action: 'publish', bundle: offered.ca };
}
