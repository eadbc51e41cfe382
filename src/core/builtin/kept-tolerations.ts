// If a DaemonSet stops tolerating a NoExecute taint, Kubernetes deletes its pod at once. So the
// DaemonSet of a driver or an MPS daemon keeps the toleration until the controller has removed the pod.
import { barringTaint, isEvictedFrom } from '../../base/kubernetes/daemon-taints.ts';
import type { Node, Toleration, Workload } from '../../base/kubernetes/kubernetes.ts';
import { DAEMON_SET_LABEL } from '../../model/api/names.ts';
import { type Facts, findDaemonSet, listed } from '../../model/facts/facts.ts';
import { labelOf } from '../../model/nvidia/node.ts';
import { asLabelValue } from '../operands/driver/names.ts';

/** On a template: how many tolerations at the end of its list the policy does not ask for. */
const KEPT = 'gpugate.dev/kept-tolerations';

function withTolerations(
  daemonSet: Workload,
  tolerations: readonly Toleration[],
  keptCount: number,
): Workload {
  const { metadata, spec } = daemonSet.spec.template;
  const template = {
    metadata: { ...metadata, annotations: { ...metadata?.annotations, [KEPT]: String(keptCount) } },
    spec: { ...spec, tolerations },
  };
  return { ...daemonSet, spec: { ...daemonSet.spec, template } };
}

/** Adds tolerations for the NoExecute taints of these nodes. They are not in the digest. */
function tolerating(daemonSet: Workload, nodes: readonly Node[]): Workload {
  const { spec } = daemonSet.spec.template;
  const keys = nodes.flatMap((node) =>
    (node.spec?.taints ?? [])
      .filter(({ effect }) => effect === 'NoExecute')
      .filter((taint) => barringTaint(spec, { ...node, spec: { taints: [taint] } }))
      .map(({ key }) => key),
  );
  const kept = [...new Set(keys)]
    .sort()
    .map((key) => ({ key, operator: 'Exists', effect: 'NoExecute' }));
  return kept.length > 0
    ? withTolerations(daemonSet, [...(spec.tolerations ?? []), ...kept], kept.length)
    : daemonSet;
}

/** A driver's DaemonSet keeps its tolerations for the nodes whose label names it. */
export function keepingTolerations(daemonSet: Workload, { nodes }: Facts<'nodes'>): Workload {
  const value = asLabelValue(daemonSet.metadata.name ?? '');
  return tolerating(
    daemonSet,
    listed(nodes).filter((node) => labelOf(node, DAEMON_SET_LABEL) === value),
  );
}

/** The operands that MPS needs keep their tolerations for the nodes on which an MPS daemon works. */
export function keepingMpsTolerations(
  daemonSet: Workload,
  mpsNodes: readonly Node[],
  facts: Facts<'daemonSets'>,
): Workload {
  // A new DaemonSet adopts the pods that have outlived the last one.
  const existing = findDaemonSet(facts, daemonSet.metadata.name);
  return tolerating(
    daemonSet,
    mpsNodes.filter((node) => existing === undefined || !isEvictedFrom(node, existing)),
  );
}

/** Whether the node has a NoExecute taint that the policy does not tolerate for this DaemonSet. */
export function isNoLongerTolerated(node: Node, daemonSet: Workload): boolean {
  if (!node.spec?.taints?.length) return false;
  const { metadata, spec } = daemonSet.spec.template;
  const { tolerations = [] } = spec;
  const asked = tolerations.slice(
    0,
    tolerations.length - Number(metadata?.annotations?.[KEPT] ?? 0),
  );
  return isEvictedFrom(node, withTolerations(daemonSet, asked, 0));
}
