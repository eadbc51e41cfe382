import { messageOf } from '../../base/data/errors.ts';
import type { Pod } from '../../base/kubernetes/kubernetes.ts';
import { pathOf, PODS } from '../../base/kubernetes/resources.ts';
import { hasStatus, type KubeClient } from '../../io/client/client.ts';
import type { EventSpec } from './events.ts';

const ALREADY_GONE = 'the pod no longer exists';

/** Every pod that gpu-gate removes goes through here. Returns the reason if it is refused. */
export async function evict(
  client: KubeClient,
  { metadata }: Pod,
  { isDryRun = false } = {},
): Promise<string | undefined> {
  const { name, namespace, uid } = metadata;
  try {
    await client.send({
      method: 'POST',
      path: `${pathOf(PODS, namespace, name)}/eviction`,
      query: { dryRun: isDryRun ? 'All' : undefined },
      body: {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { name, namespace },
        deleteOptions: { preconditions: { uid } },
      },
    });
    return undefined;
  } catch (error) {
    if (!hasStatus(error, 403, 404, 409, 429)) throw error;
    // A 409 about the uid means that a new pod has the same name.
    const isGone =
      hasStatus(error, 404) || (hasStatus(error, 409) && messageOf(error).includes('UID'));
    return isGone ? ALREADY_GONE : `the eviction was refused: ${messageOf(error)}`;
  }
}

/** A DaemonSet often removes a pod just before we do. The rollout then waits for nothing. */
export const refusalEvents = (about: Pod, refusal: string | undefined): EventSpec[] =>
  refusal === undefined || refusal === ALREADY_GONE
    ? []
    : [{ about, reason: 'EvictionRefused', message: `The rollout waits: ${refusal}` }];
