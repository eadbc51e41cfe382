// Most stale pods do no harm, or gpu-gate replaces them when they do. This file finds the others.
import { derived } from '../../base/data/derived.ts';
import { allContainers, type Container, controllerOf } from '../../base/kubernetes/kubernetes.ts';
import { API_HOST_VARIABLE, effectiveVariable } from '../../base/network/environment.ts';
import { bypassesProxy, parseNoProxy } from '../../base/network/no-proxy.ts';
import { clusterNetwork, type ClusterNetwork } from '../../model/facts/network.ts';
import { hasCurrentTemplate, isOurs } from '../../model/facts/revisions.ts';
import { labelOf } from '../../model/nvidia/node.ts';
import { isDownloader, isDriver } from '../../model/nvidia/operand.ts';
import { isMidUpgrade, SKIP_UPGRADE_LABEL, stateOf } from '../../model/nvidia/upgrade-state.ts';
import type { PodChange } from './changes/pod-changes.ts';
import { hasProxy, noProxyOf } from './changes/proxy-changes.ts';
import type { EvictionCandidate, HealingFacts } from './healing.ts';
import type { HealingPolicy } from './holds.ts';
import { driversAmong, type RenewalFacts } from './renewal/drivers.ts';

/** The changes that can cut off a container that is using the proxy now. */
const BREAK_CONNECTIONS: readonly PodChange['kind'][] = ['proxy', 'password', 'noProxy', 'unknown'];
/** A container that restarts reads its Secret and its bundle again, but keeps the pod's spec. */
const OUTLAST_RESTARTS: readonly PodChange['kind'][] = ['proxy', 'noProxy', 'bundle'];

/** Downloaders use the proxy only when they start. The other containers call only the API server. */
function usesProxyNow(container: Container, { apiAddresses }: ClusterNetwork): boolean {
  if (isDownloader(container.name) || !hasProxy(container)) return false;
  if (noProxyOf(container).includes(`$(${API_HOST_VARIABLE})`)) return false;
  const entries = parseNoProxy(noProxyOf(container));
  const own = effectiveVariable(container.env, API_HOST_VARIABLE)?.value;
  return !(own ? [own] : apiAddresses).some((address) => bypassesProxy(entries, address));
}

/** The result is cached, because thousands of pods share one container object. */
const proxyUserCheck = derived((network: ClusterNetwork) =>
  derived((container: Container) => usesProxyNow(container, network)),
);

/** Whether healing would replace the pod if it failed. */
function isHealable(
  subject: EvictionCandidate,
  policy: HealingPolicy,
  facts: HealingFacts,
): boolean {
  const awaitsAdminsUpgrade =
    isDriver(subject) &&
    hasCurrentTemplate(subject.pod, facts) === false &&
    !isMidUpgrade(subject.node);
  return (
    policy.replacePods !== 'never' &&
    controllerOf(subject.pod) !== undefined &&
    !awaitsAdminsUpgrade
  );
}

/** Whether an upgrade to a newer template is going to replace the driver. Other alerts watch that. */
function isDueForUpgrade(subject: EvictionCandidate, facts: RenewalFacts): boolean {
  const [driver] = driversAmong([subject], facts);
  if (!driver?.daemonSet || driver.isSameTemplate !== false) return false;
  const { node, daemonSet, pool } = driver;
  if (labelOf(node, SKIP_UPGRADE_LABEL) === 'true' || stateOf(node) === 'failed') return false;
  // The built-in controller does not label the nodes that wait for their turn.
  return isOurs(daemonSet)
    ? pool?.upgradePolicy.get('autoUpgrade').isOn === true
    : isMidUpgrade(node);
}

/** Why an admin must replace a stale pod that gpu-gate does not replace. Undefined if nobody must. */
export function reasonToAct(
  subject: EvictionCandidate,
  changes: readonly PodChange[],
  policy: HealingPolicy,
  facts: RenewalFacts,
): string | undefined {
  if (subject.cause === 'failed') return 'the pod has failed';
  if (isDueForUpgrade(subject, facts)) return undefined;
  const { spec } = subject.pod;
  const isAffected = ({ name }: Container, kinds: readonly PodChange['kind'][]): boolean =>
    changes.some(
      ({ kind, containers }) =>
        kinds.includes(kind) && (containers.length === 0 || containers.includes(name)),
    );
  const user = spec.containers.find(
    (each) => isAffected(each, BREAK_CONNECTIONS) && proxyUserCheck(clusterNetwork(facts))(each),
  );
  if (user) return `container ${user.name} still calls the API server with the old proxy settings`;
  if (changes.some(({ kind }) => kind === 'env' || kind === 'patch'))
    return 'a variable or a patch takes effect only in a new pod';
  const downloader = allContainers(spec).find(
    (each) => isDownloader(each.name) && isAffected(each, OUTLAST_RESTARTS),
  );
  return downloader && !isHealable(subject, policy, facts)
    ? `if container ${downloader.name} restarts, its downloads can fail, and gpu-gate would not replace the pod then`
    : undefined;
}
