// The differences in a container's variables and resources.
import { isDeepStrictEqual } from 'node:util';
import { enumerate } from '../../../base/data/text.ts';
import type { Container } from '../../../base/kubernetes/kubernetes.ts';
import { parseQuantity } from '../../../base/kubernetes/quantity.ts';
import {
  BUNDLE_VARIABLES,
  effectiveVariable,
  NO_PROXY_VARIABLES,
  URL_NAMES,
  WGETRC_VARIABLE,
} from '../../../base/network/environment.ts';
import { RESOURCE_NAMES } from '../../settings/effective.ts';
import { type Change, type Comparison, layersBehind, without } from './comparison.ts';

/** The proxy and the CA have their own sentences. */
const REPORTED_ELSEWHERE = [
  ...URL_NAMES,
  ...NO_PROXY_VARIABLES,
  ...BUNDLE_VARIABLES,
  WGETRC_VARIABLE,
  'BASH_ENV',
];

const namesIn = ({ env = [] }: Container): string[] => [...new Set(env.map(({ name }) => name))];

/** The API server drops an empty value, and adds a version to a `fieldRef`. */
function valueIn(container: Container | undefined, name: string): unknown {
  const variable = effectiveVariable(container?.env, name);
  return (
    variable &&
    (variable.valueFrom?.fieldRef?.fieldPath ?? variable.valueFrom ?? variable.value ?? '')
  );
}

/** The values are never shown, because any variable can hold a secret. */
export function envChanges(comparison: Comparison): Change[] {
  const { running, due, applied, isSameTemplate } = comparison;
  const layersOf = (name: string): string[] => layersBehind(comparison, 'env', `gets ${name} `);
  const differs = (name: string): boolean =>
    !isDeepStrictEqual(valueIn(running, name), valueIn(due, name));
  const isSet = (name: string): boolean => layersOf(name).length > 0;
  const set = namesIn(due)
    .filter((name) => isSet(name) && differs(name))
    .map((name): Change => {
      const what = valueIn(running, name) === undefined ? 'is missing' : 'has an old value';
      return { kind: 'env', text: `the variable ${name} ${what}`, layers: layersOf(name) };
    });
  // Without this condition, a variable from an older template would look like one of ours.
  if (!isSameTemplate || !applied.includes('env')) return set;
  const left = without(namesIn(running), REPORTED_ELSEWHERE).filter(
    (name) => !isSet(name) && differs(name),
  );
  if (left.length === 0) return set;
  // The pod does not tell whether earlier settings or another webhook set them.
  return [...set, { kind: 'env', text: `the current settings do not set ${enumerate(left)}` }];
}

export function resourceChanges(comparison: Comparison): Change[] {
  const { running, due, applied, isSameTemplate } = comparison;
  return RESOURCE_NAMES.flatMap((name) =>
    (['limits', 'requests'] as const).flatMap((bound): Change[] => {
      const what = `${name} ${bound === 'limits' ? 'limit' : 'request'}`;
      const [old, wanted] = [running, due].map(({ resources }) => resources?.[bound]?.[name]);
      const layers = layersBehind(comparison, 'resources', what);
      const isOurs = layers.length > 0 || (isSameTemplate && applied.includes('resources'));
      if (!isOurs || wanted === undefined || parseQuantity(old) === parseQuantity(wanted))
        return [];
      const text = `the ${what} changed from ${String(old ?? 'none')} to ${String(wanted)}`;
      return [{ kind: 'resources', text, layers }];
    }),
  );
}
