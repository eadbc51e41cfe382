import { messageOf } from '../../base/data/errors.ts';
import type { ConfigMap, StringMap } from '../../base/kubernetes/kubernetes.ts';
import { CONFIG_MAPS, pathOf, SECRETS } from '../../base/kubernetes/resources.ts';
import { expiryProblems } from '../../core/bundles/ca-sources.ts';
import type { BundlePlan, BundlePlanFacts } from '../../core/bundles/plan.ts';
import { OPENSHIFT_LAYER } from '../../core/settings/layers.ts';
import type { KubeClient } from '../../io/client/client.ts';
import { findConfigMap, findSecret } from '../../model/facts/facts.ts';
import { aboutLayer } from './events.ts';
import { keepNewKeys } from './kept-keys.ts';
import type { ReconcileResult } from './reconciler.ts';

const includes = (stored: StringMap | undefined, wanted: StringMap = {}): boolean =>
  Object.entries(wanted).every(([key, value]) => (stored?.[key] ?? '') === value);

const isStored = (stored: ConfigMap | undefined, wanted: ConfigMap): boolean =>
  stored !== undefined &&
  includes(stored.data, wanted.data) &&
  // A Secret must have no extra keys, so that an old password is removed.
  (wanted.kind !== 'Secret' || includes(wanted.data, stored.data)) &&
  includes(stored.metadata.labels, wanted.metadata.labels) &&
  includes(stored.metadata.annotations, wanted.metadata.annotations);

/** Writes the ConfigMaps and the Secrets that pods refer to. */
export async function writeBundles(
  client: KubeClient,
  facts: BundlePlanFacts,
  { secrets, configMaps, problems, authorities }: BundlePlan,
  now: number,
): Promise<ReconcileResult> {
  let failure: Error | undefined;
  for (const wanted of [...secrets, ...configMaps]) {
    const { name = '' } = wanted.metadata;
    const [type, find] =
      wanted.kind === 'Secret'
        ? ([SECRETS, findSecret] as const)
        : ([CONFIG_MAPS, findConfigMap] as const);
    const found = find(facts, name);
    const path = pathOf(type, facts.namespace, name);
    try {
      const isCurrent = found !== undefined && isStored(found, wanted);
      const stored = isCurrent ? found : await client.apply<ConfigMap>(path, wanted);
      await keepNewKeys(client, path, wanted, stored);
    } catch (error) {
      // If one object is refused, for example by a quota, the others are still written.
      failure = new Error(`Cannot write ${wanted.kind} ${name}: ${messageOf(error)}`);
    }
  }
  const events = problems.flatMap(({ layer, reason, message, pending }) =>
    aboutLayer(facts, layer, {
      reason,
      message:
        reason === 'BundleNotBuilt'
          ? `${message} The last good bundle, if there is one, stays in use.`
          : message,
      type: pending ? 'Normal' : 'Warning',
    }),
  );
  const expired = expiryProblems(authorities, now).flatMap(({ layer, message }) =>
    aboutLayer(facts, layer, {
      reason: 'CertificateExpired',
      message,
      // OpenShift's bundle includes public roots, which expire too and which no admin can remove.
      type: layer === OPENSHIFT_LAYER ? 'Normal' : 'Warning',
    }),
  );
  return { events: [...events, ...expired], failure };
}
