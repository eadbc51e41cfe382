export interface ProxyUrl {
  /** Trimmed, with the port written out, since clients disagree on the default. */
  normal: string;
  hasCredentials: boolean;
}

const SHAPE = /^([a-z][a-z0-9+.-]*):\/\/(?:(.*)@)?([^@/?#]*)([^@]*)$/is;
const ENCODED_USERINFO = /^(?:[\w.~!$&'()*+,;=:-]|%[0-9a-f]{2})*$/i;
const DEFAULT_PORTS = new Map([
  ['http', '80'],
  ['https', '443'],
  ['socks5', '1080'],
  ['socks5h', '1080'],
]);

function parseAuthority(authority: string): URL | undefined {
  // Use an unknown scheme, because `URL` drops a port that is the default of a known one.
  const text = `proxy://${authority}`;
  const address = URL.canParse(text) && !/\s/.test(text) ? new URL(text) : undefined;
  return address && /^(?:[\w.-]+|\[[\da-f:.]+\])$/i.test(address.hostname) ? address : undefined;
}

/**
 * Percent-encodes the characters in the credentials that a shell interprets inside double quotes.
 * On OpenShift, the driver writes its variables to a script in double quotes, and the driver
 * toolkit runs that script.
 */
export const withEncodedCredentials = (text: string): string =>
  text.replace(/:\/\/.*@/s, (userinfo) =>
    userinfo.replace(
      /[$`"\\]/g,
      (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
    ),
  );

/** For a URL that we pass on to pods, and can therefore encode first. */
export const parseInjectedUrl = (text: string): ReturnType<typeof parseProxyUrl> =>
  parseProxyUrl(withEncodedCredentials(text));

/** A problem never repeats the URL, which may hold a password. */
export function parseProxyUrl(text: string): ProxyUrl | { problem: string } {
  const match = SHAPE.exec(text.trim());
  if (!match)
    return { problem: 'has no scheme such as http://, without which apt makes no request' };
  const [, written = '', userinfo, authority = '', rest = ''] = match;
  const scheme = written.toLowerCase();

  const defaultPort = DEFAULT_PORTS.get(scheme);
  if (!defaultPort) return { problem: 'has a scheme other than http, https or socks5' };
  if (userinfo !== undefined && !ENCODED_USERINFO.test(userinfo)) {
    return { problem: 'has a user name or password that is not percent-encoded' };
  }
  const address = parseAuthority(authority);
  if (!address) return { problem: 'has no usable host and port' };
  if (rest !== '' && rest !== '/')
    return { problem: 'has a path or other text after the host and port' };

  const credentials = userinfo ? `${userinfo}@` : '';
  return {
    normal: `${scheme}://${credentials}${address.hostname.toLowerCase()}:${address.port || defaultPort}`,
    hasCredentials: credentials !== '',
  };
}

/** The URL without its credentials. Undefined if it is faulty, because any part may then be secret. */
export function maskedProxyUrl(text: string): string | undefined {
  const url = parseInjectedUrl(text);
  return 'problem' in url ? undefined : url.normal.replace(/\/\/.*@/s, '//***@');
}
