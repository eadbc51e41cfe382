// Guesses which key the user meant. No guess is better than a wrong one.
import { distance } from 'fastest-levenshtein';
import { entryOf, isRecord } from '../../../base/data/json.ts';
import { type ChartFacts, SUBCHART } from '../../../model/nvidia/chart/facts.ts';
import { keysOf } from '../../../model/nvidia/chart/keys.ts';
import { exactKeyOf } from './field-keys.ts';

/** Names that other charts use for the same thing. */
const USUAL_NAMES: Readonly<Record<string, string>> = {
  tag: 'version',
  registry: 'repository',
  pullPolicy: 'imagePullPolicy',
  pullSecrets: 'imagePullSecrets',
  extraEnv: 'env',
  extraArgs: 'args',
  nvidiaDriver: 'driver',
  containerToolkit: 'toolkit',
  gpuFeatureDiscovery: 'gfd',
  gpuDirectStorage: 'gds',
  nodeFeatureDiscovery: SUBCHART,
};

const plain = (word: string): string => word.toLowerCase().replace(/[-_.]/g, '');
const letters = (word: string): string => word.split('').sort().join('');

/** Two letters that changed places count as one slip. */
function slips(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && letters(a) === letters(b) ? 1 : edits;
}

/** Short names such as `nfd`, `gfd` and `gds` are one letter apart, so they must match more closely. */
export function misspeltName(name: string, candidates: readonly string[]): string | undefined {
  const own = plain(name);
  return candidates
    .map((candidate) => ({ candidate, slips: slips(own, plain(candidate)) }))
    .filter(({ candidate, slips }) => {
      if (slips === 1 && letters(own) === letters(plain(candidate))) return true;
      const length = Math.max(own.length, candidate.length);
      return slips <= Number(length >= 5) + Number(length >= 10);
    })
    .sort((a, b) => a.slips - b.slips)[0]?.candidate;
}

const isSubsequence = (short: readonly string[], long: readonly string[]): boolean =>
  long.reduce((found, step) => found + Number(step === short[found]), 0) === short.length;

/** The key with a section too few or too many, if there is only one such key. */
function misplacedKey(
  steps: readonly string[],
  value: unknown,
  facts: ChartFacts,
): string | undefined {
  const { named, sections, whole } = keysOf(facts);
  const inside = isRecord(value) ? Object.keys(value) : [];
  const fitting = [...named].filter((key) => {
    const other = key.split('.');
    const isAlike =
      isSubsequence(steps, other) ||
      (isSubsequence(other, steps) && other[0] === steps[0] && other.length > 1) ||
      key === steps.slice(1).join('.');
    if (!isAlike || other.at(-1) !== steps.at(-1) || key === steps.slice(0, -1).join('.'))
      return false;
    return (
      !sections.has(key) || whole.has(key) || inside.some((name) => named.has(`${key}.${name}`))
    );
  });
  const [nearest, ...others] = fitting.sort((a, b) => a.length - b.length);
  // A field such as `resources` exists in many sections, and each of them means another pod.
  const isGeneral = [...named].filter((key) => key.endsWith(`.${steps.at(-1) ?? ''}`)).length > 3;
  return others.length > 0 || isGeneral ? undefined : nearest;
}

/** `migStrategy` for `mig.strategy`, or `driverVersion` for `driver.version`. */
function joinedKey(steps: readonly string[], named: ReadonlySet<string>): string | undefined {
  return [...named].find((key) => plain(key) === plain(steps.join('')));
}

/** @param steps of a key that this release does not name, in a section that it does */
export function intendedKey(
  steps: readonly string[],
  value: unknown,
  facts: ChartFacts,
): string | undefined {
  const { named } = keysOf(facts);
  const name = steps.at(-1) ?? '';
  const prefix = steps
    .slice(0, -1)
    .map((step) => `${step}.`)
    .join('');
  const ofPolicy = exactKeyOf(facts.objects.ClusterPolicy ?? [], ['spec', ...steps])?.join('.');
  if (ofPolicy && named.has(ofPolicy)) return ofPolicy;
  const siblings = [...named, SUBCHART]
    .filter((key) => key.startsWith(prefix) && !key.includes('.', prefix.length))
    .map((key) => key.slice(prefix.length));
  const sibling =
    siblings.find((each) => each === entryOf(USUAL_NAMES, name)) ?? misspeltName(name, siblings);
  return sibling
    ? prefix + sibling
    : (joinedKey(steps, named) ?? misplacedKey(steps, value, facts));
}
