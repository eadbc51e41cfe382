// The changes of a generated fleet that come from its nodes: a new OS or kernel, an outage of Node
// Feature Discovery, and a node that an admin switches off.
import { FEATURE } from './builtin.ts';
import type { TestCluster } from './cluster.ts';

export const OS_VERSION = `${FEATURE}system-os_release.VERSION_ID`;
export const KERNEL = `${FEATURE}kernel-version.full`;
const OPERANDS = 'nvidia.com/gpu.deploy.operands';

export function platformChanges(cluster: TestCluster, names: string[]) {
  const features = new Map(
    names.map((name, index) => [
      name,
      {
        [`${FEATURE}pci-10de.present`]: 'true',
        [`${FEATURE}system-os_release.ID`]: 'ubuntu',
        [OS_VERSION]: index % 2 === 0 ? '22.04' : '24.04',
        [KERNEL]: '6.8.0-1',
      },
    ]),
  );
  const switchedOff = new Set<string>();
  const label = (node, labels) =>
    cluster.client.merge(`/api/v1/nodes/${node}`, { metadata: { labels } });
  const discover = (node) => label(node, features.get(node));
  function flip(node, key, [first, second]) {
    const labels = features.get(node) ?? {};
    labels[key] = labels[key] === first ? second : first;
    return discover(node);
  }
  const endOutages = () => Promise.all(names.map(discover));
  function switchNode(node) {
    if (!switchedOff.delete(node)) switchedOff.add(node);
    return label(node, { [OPERANDS]: switchedOff.has(node) ? 'false' : null });
  }

  return {
    features,
    switchedOff,
    changes: {
      newOs: ({ node }) => flip(node, OS_VERSION, ['22.04', '24.04']),
      newKernel: ({ node }) => flip(node, KERNEL, ['6.8.0-1', '6.8.0-2']),
      switchNode: ({ node }) => switchNode(node),
      discoveryOutage: ({ node }) =>
        label(
          node,
          Object.fromEntries(Object.keys(features.get(node) ?? {}).map((key) => [key, null])),
        ),
    },
    endOutages,
    /** Ends every outage, and switches every node on. */
    async restore() {
      await endOutages();
      for (const node of [...switchedOff]) await switchNode(node);
    },
    /** How the tag of the node's driver image ends. */
    tagEnd(node, isPrecompiled) {
      const labels = features.get(node) ?? {};
      return `${isPrecompiled ? `-${labels[KERNEL]}` : ''}-ubuntu${labels[OS_VERSION]}`;
    },
  };
}
