// The checks that the API server, a Go program, makes on a webhook's certificate.
import { createPrivateKey, type X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { messageOf } from '../../base/data/errors.ts';
import { expiryOf, parseCertificates } from '../../base/network/pem.ts';
import type { KeyPair } from './issue.ts';

const SERVER_OR_ANY_USE = ['1.3.6.1.5.5.7.3.1', '2.5.29.37.0'];
/** SHA-1 with RSA and with ECDSA, in DER. Node 20 does not expose a certificate's algorithm. */
const SHA1_IDENTIFIERS = ['06092a864886f70d010105', '06072a8648ce3d0401'];

export function certificatesIn(pem: string): X509Certificate[] {
  const parsed = parseCertificates(pem);
  return 'problem' in parsed ? [] : parsed;
}

/** The same list of certificates always gives the same text, so that replicas agree on it. */
export const bundleOf = (certificates: readonly X509Certificate[]): string =>
  [...new Set(certificates.map(String))].join('');

const usesSha1 = ({ raw }: X509Certificate): boolean =>
  SHA1_IDENTIFIERS.some((identifier) => raw.includes(identifier, 0, 'hex'));

/** Whether a client that trusts `bundle` accepts this leaf and the intermediates after it. */
export function isTrustedBy(cert: string, bundle: string, now: number): boolean {
  const anchors = certificatesIn(bundle).filter((ca) => expiryOf(ca) > now);
  const reaches = (subject: X509Certificate, rest: readonly X509Certificate[]): boolean => {
    if (anchors.some(({ raw }) => raw.equals(subject.raw))) return true;
    const signed = (ca: X509Certificate): boolean =>
      ca.ca && expiryOf(ca) > now && subject.checkIssued(ca) && subject.verify(ca.publicKey);
    if (usesSha1(subject)) return false;
    if (anchors.some(signed)) return true;
    const issuer = rest.find(signed);
    const others = rest.filter((each) => each !== issuer);
    return issuer !== undefined && reaches(issuer, others);
  };
  const [leaf, ...intermediates] = certificatesIn(cert);
  return leaf !== undefined && reaches(leaf, intermediates);
}

function keyProblem(leaf: X509Certificate, pair: KeyPair): string | undefined {
  try {
    if (!leaf.checkPrivateKey(createPrivateKey(pair.key)))
      return 'tls.key is not the key of the first certificate in tls.crt';
  } catch {
    return 'tls.key is not an unencrypted PEM private key';
  }
  try {
    createSecureContext({ cert: pair.cert, key: pair.key });
    return undefined;
  } catch (error) {
    return `tls.crt cannot be used for TLS: ${messageOf(error)}`;
  }
}

/** Why a client that connects to `name` would refuse the pair, whichever CAs it trusts. */
export function pairProblem(pair: KeyPair, name: string, now: number): string | undefined {
  const chain = parseCertificates(pair.cert);
  if ('problem' in chain) return `tls.crt ${chain.problem}`;
  const [leaf] = chain;
  if (!leaf?.checkHost(name, { subject: 'never', partialWildcards: false }))
    return `tls.crt lacks the subject alternative name ${name}`;
  if (expiryOf(leaf) <= now) return `tls.crt expired on ${leaf.validTo}`;
  if (Date.parse(leaf.validFrom) > now) return `tls.crt is not valid before ${leaf.validFrom}`;
  if (usesSha1(leaf)) return 'tls.crt is signed with SHA-1, which the API server refuses';
  // Despite its name and type, `keyUsage` is the extended key usage, and can be undefined.
  const uses = leaf.keyUsage as string[] | undefined;
  if (uses && !uses.some((use) => SERVER_OR_ANY_USE.includes(use)))
    return 'tls.crt is not for server authentication';
  return keyProblem(leaf, pair);
}

/** The time at which the pair's leaf certificate expires. */
export function endOf({ cert }: KeyPair): number {
  const [leaf] = certificatesIn(cert);
  return leaf ? expiryOf(leaf) : 0;
}
