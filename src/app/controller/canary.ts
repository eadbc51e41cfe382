import type { Pod } from '../../base/kubernetes/kubernetes.ts';
import type { KubeClient } from '../../io/client/client.ts';
import { dryRun } from '../../io/client/dry-run.ts';
import { askingForEcho, echoedStamp } from '../../model/api/echo.ts';
import { DISABLED_LABEL, SETTINGS_CONFIG_MAP, STATUS_CONFIG_MAP } from '../../model/api/names.ts';
import { CANARY_KEY, CANARY_OK } from '../../model/api/status.ts';
import { isDisabled } from '../../model/facts/emergency-switch.ts';
import { findConfigMap } from '../../model/facts/facts.ts';
import type { ControllerMetrics } from './metrics.ts';
import { defineReconciler, type Reconciler } from './reconciler.ts';
import { StateMap } from './state-map.ts';

const PERIOD_MS = 60_000;
const RETRY_MS = 3_000;
/** The controller is often up a few seconds before `serve` is. */
const FAILURES_TO_REPORT = 4;

const USUAL_CAUSES =
  'The API server does not reach gpu-gate, so new pods are not changed. The usual causes: ' +
  "(1) the API server's own NO_PROXY lacks .svc, so it calls the webhook through the proxy; " +
  '(2) no gpu-gate-serve pod is ready; ' +
  '(3) a firewall or NetworkPolicy blocks webhook.port; ' +
  '(4) the API server cannot reach pod addresses, which webhook.hostNetwork mends; ' +
  '(5) the MutatingWebhookConfiguration gpu-gate is gone.';

export const switchedOffMessage = (namespace: string): string =>
  `gpu-gate is switched off by the label ${DISABLED_LABEL} on namespace ${namespace}, so new pods are not changed. ` +
  `To switch it on again, run: kubectl label namespace ${namespace} ${DISABLED_LABEL}-`;

/** The pod meets the restricted level, so Pod Security neither refuses it nor warns. */
function canaryPod(namespace: string): Pod {
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  return askingForEcho({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { generateName: 'gpu-gate-canary-', namespace },
    spec: {
      containers: [{ name: 'canary', image: 'never-pulled.invalid/canary:1', securityContext }],
    },
  });
}

/**
 * Checks with a dry run that the API server calls `serve`. Returns the problem, if there is one.
 */
export async function canaryFailure(
  client: KubeClient,
  namespace: string,
): Promise<string | undefined> {
  const { warnings, refusal } = await dryRun(client, canaryPod(namespace));
  if (echoedStamp(warnings) !== undefined) return undefined;
  if (refusal === undefined) return USUAL_CAUSES;
  // The API server checks RBAC before it calls any webhook.
  return refusal.includes('cannot create resource')
    ? `The canary needs the right to create pods, for its dry run: ${refusal}`
    : `${USUAL_CAUSES} The API server said: ${refusal}`;
}

export function canaryReconciler(client: KubeClient, metrics: ControllerMetrics): Reconciler {
  let failures = 0;
  let reported: string | undefined;

  /**
   * A lasting failure keeps its first message, because the API server's message can contain a port
   * that changes each time.
   */
  async function probe(namespace: string): Promise<string | undefined> {
    const failure = await canaryFailure(client, namespace);
    failures = failure === undefined ? 0 : failures + 1;
    if (failures === FAILURES_TO_REPORT || failures === 0) reported = failure;
    return failures === 0 ? CANARY_OK : reported;
  }

  return defineReconciler({
    name: 'canary',
    kinds: ['namespaces'],
    alsoReads: ['configMaps'],
    async reconcile(facts) {
      const { namespace } = facts;
      const message = isDisabled(facts) ? switchedOffMessage(namespace) : await probe(namespace);
      if (message === undefined) return { events: [], againMs: RETRY_MS };

      metrics.canary.set({ served_namespace: namespace }, Number(message === CANARY_OK));
      await new StateMap(client, namespace, STATUS_CONFIG_MAP).write({ [CANARY_KEY]: message });
      if (message === CANARY_OK) return { events: [], againMs: PERIOD_MS };
      const about = findConfigMap(facts, SETTINGS_CONFIG_MAP);
      return {
        events: about ? [{ about, reason: 'CanaryFailed', message }] : [],
        againMs: RETRY_MS,
      };
    },
  });
}
