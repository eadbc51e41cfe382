import { X509Certificate } from 'node:crypto';
import { enumerate, quote } from '../data/text.ts';

const MARKER = /-----(BEGIN|END) ([A-Z0-9 ]{1,40})-----/g;
const BEGIN_LINE = '-----BEGIN CERTIFICATE-----';
const END_LINE = '-----END CERTIFICATE-----';
const DASHES = '-----';

export interface PemProblem {
  problem: string;
  /** We refuse the text, but a client would skip the bad part and trust the rest. */
  isReadable?: boolean;
  /** Every block is complete, but a partial marker line shows that another block is missing. */
  isCutOff?: boolean;
}

function decode(body: string): X509Certificate | undefined {
  const base64 = body.replace(/\s/g, '');
  if (!/^[A-Za-z0-9+/]+={0,2}$/.test(base64)) return undefined;
  try {
    const der = Buffer.from(base64, 'base64');
    const certificate = new X509Certificate(der);
    // OpenSSL ignores whatever follows the certificate, which may be a second one.
    return certificate.raw.equals(der) ? certificate : undefined;
  } catch {
    return undefined;
  }
}

/** A line of only dashes is a separator, unless it is an unfinished last line. */
function hasCutMarker(pem: string): boolean {
  const lines = pem.replace(MARKER, '\n').split('\n');
  return lines.some((text, index) => {
    const line = text.trim();
    return line.length > DASHES.length
      ? BEGIN_LINE.startsWith(line) || END_LINE.endsWith(line)
      : line !== '' && index === lines.length - 1 && DASHES.startsWith(line);
  });
}

/** Finds damaged marker lines, which would otherwise be accepted as comments. */
function damageBetweenBlocks(pem: string, markers: number): PemProblem | undefined {
  if (pem.match(/(?:BEGIN|END) CERTIFICATE/g)?.length !== markers)
    return { problem: 'is broken PEM: a BEGIN or END line is damaged' };
  if (!hasCutMarker(pem)) return undefined;
  return {
    problem: 'is cut off inside a BEGIN or END line, so at least one certificate is missing',
    isReadable: true,
    isCutOff: true,
  };
}

/**
 * Accepts only certificates and the comments between them, because one corrupt block makes most
 * clients distrust the whole file. A problem never quotes the content.
 */
export function parseCertificates(pem: string): X509Certificate[] | PemProblem {
  if (pem.trim() === '') return { problem: 'is empty' };
  if (pem.includes('PRIVATE KEY')) return { problem: 'holds a private key', isReadable: true };

  const markers = [...pem.matchAll(MARKER)];
  const certificates: X509Certificate[] = [];
  for (let index = 0; index < markers.length; index += 2) {
    const [begin, end] = [markers[index], markers[index + 1]];
    const block = `block ${index / 2 + 1}`;
    if (begin?.[1] !== 'BEGIN' || end?.[1] !== 'END' || begin[2] !== end[2]) {
      return { problem: `is broken PEM: ${block} lacks its BEGIN or END line` };
    }
    if (begin[2] !== 'CERTIFICATE')
      return {
        problem: `holds a ${quote(begin[2])} in ${block}, not a certificate`,
        isReadable: true,
      };
    const certificate = decode(pem.slice(begin.index + begin[0].length, end.index));
    if (!certificate) return { problem: `is broken PEM: ${block} is not a certificate` };
    certificates.push(certificate);
  }
  if (certificates.length === 0) return { problem: 'holds no PEM certificate' };
  return damageBetweenBlocks(pem, markers.length) ?? certificates;
}

const day = (time: string): string => new Date(time).toISOString().slice(0, 10);

export const expiryOf = (certificate: X509Certificate): number => Date.parse(certificate.validTo);

/** The certificate's common name, or else its whole subject. */
export function commonName(certificate: X509Certificate): string {
  // Node.js gives no text for an empty subject.
  const subject = (certificate.subject as string | undefined) ?? '';
  return /^CN=(.*)$/m.exec(subject)?.[1] ?? subject.replaceAll('\n', ', ');
}

export const nameOf = (certificate: X509Certificate): string => quote(commonName(certificate));

/**
 * Names the certificates that are expired or not yet valid. A certificate is left out if the list
 * also holds a valid one with the same subject and key.
 *
 * @returns the end of a sentence that starts with the text's name, as in a `PemProblem`
 */
export function expiryProblem(
  certificates: readonly X509Certificate[],
  now: number,
): string | undefined {
  const hasExpired = (each: X509Certificate): boolean => expiryOf(each) < now;
  const isValid = (each: X509Certificate): boolean =>
    !hasExpired(each) && Date.parse(each.validFrom) <= now;
  const valid = certificates.filter(isValid);
  const isRenewed = (old: X509Certificate): boolean =>
    valid.some((each) => each.subject === old.subject && each.publicKey.equals(old.publicKey));
  const faults = certificates
    .filter((each) => !isValid(each) && !isRenewed(each))
    .map((each) =>
      hasExpired(each)
        ? `${nameOf(each)} expired on ${day(each.validTo)}`
        : `${nameOf(each)} is not valid before ${day(each.validFrom)}`,
    );
  if (faults.length === 0) return undefined;
  const what = faults.length > 1 ? `${faults.length} certificates` : 'a certificate';
  return `holds ${what} that clients refuse: ${enumerate(faults)}`;
}
