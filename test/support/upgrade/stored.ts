// What the cluster holds, and what must never happen to it during an upgrade.
import { allContainers } from '../../../src/base/kubernetes/kubernetes.ts';
import { OWN_NAMESPACE_KEY, TRIALS_KEY } from '../../../src/model/api/names.ts';
import { HISTORY_KEY } from '../../../src/model/api/status.ts';
import { identifyOperand } from '../../../src/model/nvidia/operand.ts';
import { UPGRADE_STATE } from '../builtin.ts';
import type { TestCluster } from '../cluster.ts';
import { watchNodesAndPods } from '../cluster-watch.ts';
import { NAMESPACE } from '../objects.ts';

const COLLECTIONS = {
  ConfigMap: `/api/v1/namespaces/${NAMESPACE}/configmaps`,
  Secret: `/api/v1/namespaces/${NAMESPACE}/secrets?fieldSelector=type!=helm.sh/release.v1`,
  Pod: `/api/v1/namespaces/${NAMESPACE}/pods?labelSelector=app.kubernetes.io/name!=gpu-gate`,
  DaemonSet: `/apis/apps/v1/namespaces/${NAMESPACE}/daemonsets`,
  Node: '/api/v1/nodes',
  PolicyOverride: '/apis/gpugate.dev/v1/policyoverrides',
  ClusterPolicy: '/apis/nvidia.com/v1/clusterpolicies',
};

/** What a key of a ConfigMap or Secret means, without the parts in which the releases may differ. */
function meaningOf(key: string, text: string) {
  // Each release writes its own hook for apt. `missingFiles` checks that the keys stay.
  if (key.startsWith('apt')) return undefined;
  // Release 0.1.0 has one trial for each operand, and later releases have one for each DaemonSet.
  if (key === TRIALS_KEY) {
    const trials = JSON.parse(text).map(
      ({ patch, operand, verdict, since }) => `${patch} ${operand} ${verdict} ${since}`,
    );
    return [...new Set(trials)];
  }
  // An entry ends by itself, a while after its pod has been replaced. stored-state.test.ts reads old entries.
  if (key === HISTORY_KEY) return undefined;
  // Release 0.1.0 has no such key, so a rollback removes it.
  if (key === OWN_NAMESPACE_KEY) return undefined;
  return key.endsWith('.json') ? JSON.parse(text) : text;
}

const opened = (data = {}) =>
  Object.fromEntries(
    Object.entries<string>(data)
      .map(([key, text]) => [key, meaningOf(key, text)])
      .filter(([, meaning]) => meaning !== undefined),
  );

/** The objects by `Kind/name`, without the fields that change by themselves. */
export async function storedObjects(cluster: TestCluster) {
  const stored: Record<string, any> = {};
  for (const [kind, path] of Object.entries(COLLECTIONS)) {
    for (const { metadata, spec, data } of (await cluster.get(path)).items) {
      const { name, uid, labels = {}, annotations = {} } = metadata;
      stored[`${kind}/${name}`] = { uid, labels, annotations, spec, data: opened(data) };
    }
  }
  return stored;
}

/** The keys of our ConfigMaps that a pod mounts as files, but would not find at its next start. */
export async function missingFiles(cluster: TestCluster) {
  const { items } = await cluster.get(COLLECTIONS.ConfigMap);
  const keysOf = (name) => items.find(({ metadata }) => metadata.name === name)?.data ?? {};
  return (await cluster.pods()).flatMap(({ metadata, spec }) =>
    allContainers(spec)
      .flatMap(({ volumeMounts = [] }) => volumeMounts)
      .filter(({ name, subPath }) => name.startsWith('gpu-gate-') && subPath)
      .filter(({ name, subPath = '' }) => !(subPath in keysOf(name)))
      .map(({ name, subPath }) => `${metadata.name} mounts ${subPath} of ${name}`),
  );
}

/** Notes each operand pod that is stopped, and each node that is cordoned or queued for an upgrade. */
export class Disruptions {
  readonly seen = new Set<string>();
  #stop: (() => Promise<void>) | undefined;

  start(cluster: TestCluster) {
    this.#stop = watchNodesAndPods(cluster, {
      onNode: ({ metadata: { name, labels }, spec }) => {
        const state = labels[UPGRADE_STATE] ?? 'upgrade-done';
        if (spec.unschedulable) this.seen.add(`${name} was cordoned`);
        if (state !== 'upgrade-done') this.seen.add(`${name} was at ${state}`);
      },
      onPod: (type, pod) => {
        if (identifyOperand(pod) && (type === 'delete' || pod.metadata.deletionTimestamp))
          this.seen.add(`${pod.metadata.name} was stopped`);
      },
      onFailure: (text) => this.seen.add(text),
    });
  }

  async stop() {
    await this.#stop?.();
  }
}
