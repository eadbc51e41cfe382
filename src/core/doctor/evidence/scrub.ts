import { stripVTControlCharacters } from 'node:util';
import { MASK } from '../../../base/data/passwords.ts';
import { redactText } from '../../../base/data/redaction.ts';
import { printable } from '../../../base/data/text.ts';
import { allContainers, secretText } from '../../../base/kubernetes/kubernetes.ts';
import { URL_NAMES } from '../../../base/network/environment.ts';
import { type Facts, sole } from '../../../model/facts/facts.ts';

const LONGEST = 600;
/** A longer line may have been cut inside a password, which no pattern would then recognise. */
const LONGEST_WHOLE = 1500;
const SHORTEST_PASSWORD = 4;

function proxyUrlsIn(facts: Facts<'pods' | 'proxies' | 'secrets'>): string[] {
  const proxy = sole(facts.proxies)?.spec;
  const urls = new Set([proxy?.httpProxy, proxy?.httpsProxy]);
  const containers = new Set(
    [...facts.pods.objects.values()].flatMap(({ spec }) => allContainers(spec)),
  );
  for (const { env = [] } of containers)
    for (const { name, value } of env) if (URL_NAMES.includes(name)) urls.add(value);
  for (const secret of facts.secrets.objects.values())
    for (const key of Object.keys(secret.data ?? {}))
      if (/proxy/i.test(key)) urls.add(secretText(secret, key));
  return [...urls].filter((url) => url !== undefined);
}

const percentDecoded = (text: string): string =>
  new URLSearchParams(`p=${text.replace(/[+&]/g, encodeURIComponent)}`).get('p') ?? text;

/**
 * The forms in which a client can print the password of a URL: whole, decoded, or cut at a
 * character that has a meaning in a URL. A shell prints the word after a `$` as a variable's name.
 */
function passwordFormsIn(url: string): string[] {
  // A token stands alone before the `@`, with no user's name.
  const password = /^(?:\w+:\/\/)?(?:[^:]*:)?(.+)@/s.exec(url)?.[1] ?? '';
  return [password, percentDecoded(password)]
    .flatMap((form) => [form, ...form.split(/[\s/?#@:]/), ...(form.match(/(?<=\$)\w+/g) ?? [])])
    .filter(({ length }) => length >= SHORTEST_PASSWORD);
}

/** @returns a function that makes a line of a log or an Event safe to print */
export function scrubber(facts: Facts<'pods' | 'proxies' | 'secrets'>): (line: string) => string {
  const passwords = proxyUrlsIn(facts)
    .flatMap(passwordFormsIn)
    .sort((a, b) => b.length - a.length);
  return (line) => {
    const withoutKnown = passwords.reduce(
      (text, password) => text.replaceAll(password, MASK),
      stripVTControlCharacters(line),
    );
    const clean = redactText(withoutKnown.slice(0, 10 * LONGEST)).replaceAll('\t', ' ');
    if (clean.length <= LONGEST) return printable(clean);
    if (line.length > LONGEST_WHOLE)
      return printable(`${clean.slice(0, LONGEST).toWellFormed()}...`);
    // Go programs put the innermost cause at the end of a message.
    const [start, end] = [clean.slice(0, LONGEST / 2), clean.slice(-LONGEST / 2)];
    return printable(`${start}...${end}`.toWellFormed());
  };
}
