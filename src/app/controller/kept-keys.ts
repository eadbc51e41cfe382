// Pods use keys of the bundle that release 0.1.0 does not write. After a rollback, that release's
// apply would delete them under running pods. A key stays if a second field manager owns it too.
import { digest } from '../../base/data/digest.ts';
import type { ConfigMap } from '../../base/kubernetes/kubernetes.ts';
import type { KubeClient } from '../../io/client/client.ts';
import { BUNDLE_KEYS, CONTROLLER_NAME } from '../../model/api/names.ts';

const NEW_KEYS: readonly string[] = [BUNDLE_KEYS.aptSystemStore, BUNDLE_KEYS.trustScript];
/** It shows that the second manager owns the present text, so a write that failed is tried again. */
const KEPT_ANNOTATION = 'gpugate.dev/kept-keys';

export async function keepNewKeys(
  client: KubeClient,
  path: string,
  { apiVersion, kind, data = {} }: ConfigMap,
  { metadata: { name, uid, annotations } }: ConfigMap,
): Promise<void> {
  const kept = Object.entries(data).filter(([key]) => NEW_KEYS.includes(key));
  if (kept.length === 0 || annotations?.[KEPT_ANNOTATION] === digest(kept)) return;
  await client.send({
    method: 'PATCH',
    path,
    query: { fieldManager: `${CONTROLLER_NAME}-kept-keys`, force: 'true' },
    contentType: 'application/apply-patch+yaml',
    body: {
      apiVersion,
      kind,
      // With the uid, the apply cannot create a bundle that has just been deleted.
      metadata: { name, uid, annotations: { [KEPT_ANNOTATION]: digest(kept) } },
      data: Object.fromEntries(kept),
    },
  });
}
