// What the scenarios of the built-in controller share.
import { pathTo } from '../../dev/cluster/objects.ts';
import { succeeded } from '../../dev/cluster/programs.ts';
import type { TestCluster } from './cluster.ts';
import { expectReady, Kubelets } from './kubelet.ts';
import { NAMESPACE, namespace, node, object, policy, WITH_PROXY } from './objects.ts';
import { APPS } from './stack.ts';

export const FEATURE = 'feature.node.kubernetes.io/';
export const UPGRADE_STATE = 'nvidia.com/gpu-driver-upgrade-state';
export const OFF = { enabled: false };

export const foundNode = (name, version = '22.04', labels = {}) =>
  node('ubuntu', {
    name,
    labels: {
      [`${FEATURE}pci-10de.present`]: 'true',
      [`${FEATURE}system-os_release.VERSION_ID`]: version,
      ...labels,
    },
    status: { nodeInfo: { containerRuntimeVersion: 'containerd://1.7.27' } },
  });
export const driverAt = (version) => ({
  driver: { repository: 'registry.example.com', image: 'driver', version },
});
export const POLICY = policy({
  driver: {
    ...driverAt('580.1.1').driver,
    upgradePolicy: { autoUpgrade: true, podDeletion: { force: true } },
  },
  psa: { enabled: true },
  dcgm: OFF,
  dcgmExporter: OFF,
  gfd: OFF,
});
export const daemonSet = (name) =>
  object('apps/v1', 'DaemonSet', name, {}, { namespace: NAMESPACE });

export function builtInSteps(cluster: TestCluster) {
  const kubelets = new Kubelets();
  const kubectl = async (command) =>
    succeeded(await cluster.kubectl([...command.split(' '), '-n', NAMESPACE]));

  async function startBuiltIn() {
    await cluster.put(namespace(), object('v1', 'Node', 'gpu-1'));
    await cluster.release.install({
      settings: WITH_PROXY,
      serve: { replicas: 1 },
      webhook: { pods: { failurePolicy: 'Fail' } },
      controller: { operands: 'builtin', replaceIntervalSeconds: 1 },
    });
    await cluster.release.start();
    kubelets.start(cluster);
  }

  /** What NVIDIA's operator does: it writes a DaemonSet whole, with its own marks and digest. */
  async function rewriteAsOperator(name) {
    const { metadata, spec, ...stored } = await cluster.get(daemonSet(name));
    spec.template.metadata.labels['app.kubernetes.io/managed-by'] = 'their-operator';
    delete spec.template.metadata.annotations['gpugate.dev/template'];
    for (const variable of spec.template.spec.containers[0].env ?? [])
      if (variable.name === 'DRIVER_CONFIG_DIGEST') variable.value = '1234';
    const theirs = {
      ...metadata,
      resourceVersion: undefined,
      labels: { app: name },
      annotations: { 'nvidia.com/last-applied-hash': '1' },
    };
    const updateStrategy = { type: name === APPS.driver ? 'OnDelete' : 'RollingUpdate' };
    await cluster.client.send({
      method: 'PUT',
      path: pathTo(daemonSet(name)),
      body: { ...stored, metadata: theirs, spec: { ...spec, updateStrategy } },
    });
  }

  return {
    kubelets,
    startBuiltIn,
    kubectl,
    rewriteAsOperator,
    edit: (spec) => cluster.client.merge(pathTo(POLICY), { spec }),
    nodeNamed: (name) => cluster.get(`/api/v1/nodes/${name}`),
    conditionOf: async (type) =>
      (await cluster.get(POLICY)).status.conditions.find((each) => each.type === type),
    /** @returns the pods that were started until the policy was ready again */
    restartsAfter: async (change) => {
      kubelets.started = [];
      await change();
      await expectReady(cluster, POLICY);
      return kubelets.started;
    },
  };
}
