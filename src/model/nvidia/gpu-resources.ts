// The GPUs that a node offers to pods, as extended resources or in ResourceSlices.
import { derived } from '../../base/data/derived.ts';
import type { Node, Quantity, ResourceList } from '../../base/kubernetes/kubernetes.ts';
import { parseQuantity } from '../../base/kubernetes/quantity.ts';
import type { Facts } from '../facts/facts.ts';

/** GPUs can be offered under any name in nvidia.com, but the Network Operator uses that domain too. */
const NETWORK_RESOURCE = /hostdev|mlnx|sriov|rdma|roce|nic|net|infiniband|\/ib|vf/;

const count = (quantity: Quantity | undefined): number =>
  Number((parseQuantity(quantity) ?? 0n) / 1000n);

/** An unhealthy GPU stays in the capacity, and leaves only what is allocatable. */
export const gpusOf = ({ status }: Node): { name: string; usable: number; present: number }[] =>
  Object.entries({ ...status?.capacity, ...status?.allocatable })
    .filter(([name]) => !NETWORK_RESOURCE.test(name))
    .map(([name, amount]) => ({
      name,
      usable: count(amount),
      present: count(status?.capacity?.[name] ?? amount),
    }));

/** The result is cached, because the nodes of a pool share one list. */
const listsGpu = derived((resources: ResourceList) =>
  Object.entries(resources).some(
    ([name, amount]) => !NETWORK_RESOURCE.test(name) && count(amount) > 0,
  ),
);

const nodesWithSlices = derived(
  ({ objects }: Facts['resourceSlices']) =>
    new Set(
      [...objects.values()].flatMap(({ spec }) => (spec?.devices?.length ? spec.nodeName : [])),
    ),
);

/** Whether a pod can get a GPU on the node. Shared GPUs, MIG devices and vGPUs count too. */
export function hasUsableGpu({ metadata, status }: Node, facts: Facts<'resourceSlices'>): boolean {
  const resources = status?.allocatable ?? status?.capacity;
  return (
    (resources !== undefined && listsGpu(resources)) ||
    nodesWithSlices(facts.resourceSlices).has(metadata.name ?? '')
  );
}
