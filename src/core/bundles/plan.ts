import type { X509Certificate } from 'node:crypto';
import type { ConfigMap, Secret } from '../../base/kubernetes/kubernetes.ts';
import { PARTIAL_LABEL } from '../../model/api/names.ts';
import { findConfigMap } from '../../model/facts/facts.ts';
import type { BundleRecipe } from '../settings/effective.ts';
import { layersOf } from '../settings/layers.ts';
import { buildBundle } from './ca-bundle.ts';
import {
  type Authorities,
  authoritiesOf,
  type BundleFacts,
  type BundleProblem,
} from './ca-sources.ts';
import { trustedByBundle } from './ca-expiry.ts';
import { encodedProxySecret } from './encoded-proxy.ts';
import { caRequest, proxySecret } from './openshift.ts';
import { type RecipeFacts, wantedRecipes } from './recipes.ts';
import { referenceProblems } from './references.ts';
import { saltsSecret, secretIndexConfigMap } from './secret-index.ts';

export type BundlePlanFacts = RecipeFacts & BundleFacts;

export interface BundlePlanProblem extends BundleProblem {
  reason: 'BundleNotBuilt' | 'ReferenceUnusable';
}

/** The objects that pods refer to. Admission uses each only after it has seen that it exists. */
export interface BundlePlan {
  configMaps: ConfigMap[];
  secrets: Secret[];
  /** The names of all wanted bundles, including those that could not be built. */
  bundles: string[];
  problems: BundlePlanProblem[];
  /** The input for `expiryProblems`, which is called later because it needs the time. */
  authorities: Authorities[];
  /** The same certificates, for each bundle that pods get. */
  trusted: Authorities[][];
}

/**
 * If there is no earlier good bundle, builds one without the faulty overrides. The other layers
 * then still work.
 */
function withoutFaulty(
  recipe: BundleRecipe,
  problems: readonly BundleProblem[],
  facts: BundlePlanFacts,
  publicRoots: readonly X509Certificate[],
): ConfigMap | undefined {
  const existing = findConfigMap(facts, recipe.name);
  if (existing && existing.metadata.labels?.[PARTIAL_LABEL] !== 'true') return undefined;
  const faulty = layersOf(facts)
    .filter(({ name, override }) => override && problems.some(({ layer }) => layer === name))
    .map(({ name }) => name);
  const sources = recipe.sources.filter(({ layer }) => !faulty.includes(layer));
  const built =
    sources.length > 0 && faulty.length > 0
      ? buildBundle({ ...recipe, sources }, facts, publicRoots)
      : [];
  return Array.isArray(built)
    ? undefined
    : {
        ...built,
        metadata: {
          ...built.metadata,
          labels: { ...built.metadata.labels, [PARTIAL_LABEL]: 'true' },
        },
      };
}

export function planBundles(
  facts: BundlePlanFacts,
  publicRoots: readonly X509Certificate[],
): BundlePlan {
  const configMaps = [caRequest(facts), secretIndexConfigMap(facts)];
  const problems = layersOf(facts).flatMap((layer) =>
    referenceProblems(layer, facts).map((message): BundlePlanProblem => ({
      reason: 'ReferenceUnusable',
      layer: layer.name,
      message,
    })),
  );
  const recipes = wantedRecipes(facts);
  for (const recipe of recipes) {
    const built = buildBundle(recipe, facts, publicRoots);
    configMaps.push(
      Array.isArray(built) ? withoutFaulty(recipe, built, facts, publicRoots) : built,
    );
    if (Array.isArray(built))
      problems.push(
        ...built.map((problem): BundlePlanProblem => ({ reason: 'BundleNotBuilt', ...problem })),
      );
  }
  const authorities = layersOf(facts).flatMap((layer) => authoritiesOf(layer, facts));
  return {
    configMaps: configMaps.filter((each) => each !== undefined),
    secrets: [proxySecret(facts), encodedProxySecret(facts), saltsSecret(facts)].filter(
      (each) => each !== undefined,
    ),
    bundles: recipes.map(({ name }) => name),
    authorities,
    trusted: trustedByBundle(recipes, authorities, facts),
    // A bad source is reported once, although it breaks every bundle that includes it.
    problems: [
      ...new Map(problems.map((problem) => [problem.layer + problem.message, problem])).values(),
    ],
  };
}
