import ipaddr from 'ipaddr.js';

/** If it is the whole list, it means "no proxy at all". apt and wget ignore it. */
export const EVERYTHING = '*';

/** An IPv6 address is also listed in brackets, the only form that Python's urllib matches. */
function normalAddress(entry: string): string[] | undefined {
  const bare = entry.replace(/^\[([^\]]*)\](\/\d+)?$/, '$1$2');
  if (ipaddr.IPv6.isValid(bare)) {
    const address = ipaddr.IPv6.parse(bare).toString();
    return [address, `[${address}]`];
  }
  if (!ipaddr.IPv6.isValidCIDR(bare)) return undefined;
  const [network, bits] = ipaddr.IPv6.parseCIDR(bare);
  return [`${network.toString()}/${bits}`];
}

function normalEntry(written: string): string[] {
  // The kubelet expands $(NAME), and names are case-sensitive.
  if (written.includes('$')) return [written];
  let entry = written.toLowerCase().replace(/^(?:[a-z][a-z0-9+.-]*:\/\/)+/, '');
  let end = entry.length;
  while (end > 0 && './'.includes(entry.charAt(end - 1))) end--;
  entry = entry.slice(0, end).replace(/^\*\./, '.');
  if (entry === '') return [];
  return (entry.includes(':') ? normalAddress(entry) : undefined) ?? [entry];
}

/** The entries in the one form that curl, wget, apt, dnf, Python and Go all read alike. */
export const parseNoProxy = (list: string): string[] => [
  ...new Set(list.split(/[\s,;]+/).flatMap(normalEntry)),
];

/** Only Python and Go match a port. We keep it, because without it the entry would match more. */
export const hasPort = (entry: string): boolean => /^(?:[^:]+|\[[^\]]+\]):\d+$/.test(entry);

export const isRange = (entry: string): boolean => entry.includes('/') && ipaddr.isValidCIDR(entry);

/**
 * Such as `10.0.0.0/33` or `example.com/path`. An entry with `$(NAME)` may still expand to a range.
 */
export const matchesNothing = (entry: string): boolean =>
  entry.includes('/') && !entry.includes('$') && !isRange(entry);

function covers(entry: string, host: string): boolean {
  if (!isRange(entry)) return `.${host}`.endsWith(entry.startsWith('.') ? entry : `.${entry}`);
  const range = ipaddr.parseCIDR(entry);
  const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined;
  return address?.kind() === range[0].kind() && address.match(range);
}

/** Whether a Go program with these entries calls the host directly. */
export const bypassesProxy = (entries: readonly string[], host: string): boolean =>
  entries.some((entry) => entry === EVERYTHING || covers(entry, host));
