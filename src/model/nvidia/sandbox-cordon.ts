// A node is cordoned while its sandbox managers or its workload change, so that no virtual machine
// is scheduled there. The node's annotations record this, so any leader can finish the change.
import type { Node } from '../../base/kubernetes/kubernetes.ts';
import type { NodeEdit } from '../../base/kubernetes/node-edit.ts';

const SINCE = 'gpugate.dev/sandbox-cordon-since';
const WAS_CORDONED = 'gpugate.dev/sandbox-was-cordoned';

export const isCordonedByUs = ({ metadata }: Node): boolean =>
  metadata.annotations?.[SINCE] !== undefined;

/** Whether the node has our cordon, and an admin had not cordoned it before. */
export const isCordonedOnlyByUs = (node: Node): boolean =>
  isCordonedByUs(node) && !node.metadata.annotations?.[WAS_CORDONED];

export const timeCordoned = ({ metadata }: Node, now: number): number =>
  now - Date.parse(metadata.annotations?.[SINCE] ?? '');

export const cordon = (node: Node, now: number): NodeEdit => ({
  annotations: {
    [SINCE]: new Date(now).toISOString(),
    [WAS_CORDONED]: node.spec?.unschedulable ? 'true' : undefined,
  },
  unschedulable: true,
});

/** A node that an admin had cordoned stays cordoned. */
export const uncordon = (node: Node): NodeEdit => ({
  annotations: { [SINCE]: undefined, [WAS_CORDONED]: undefined },
  unschedulable: isCordonedOnlyByUs(node) ? false : undefined,
});
