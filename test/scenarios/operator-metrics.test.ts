import { afterAll, beforeAll, expect, test } from 'vitest';
import { openCrd, pathTo } from '../../dev/cluster/objects.ts';
import { Release } from '../../dev/cluster/release.ts';
import { builtInSteps, driverAt, foundNode, OFF, POLICY } from '../support/builtin.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { expectReady } from '../support/kubelet.ts';
import { NAMESPACE, namespace, namespaced, object } from '../support/objects.ts';
import { lacksPromtool, promtool } from '../support/prometheus.ts';
import { operatorSet } from '../support/stack.ts';
import { running } from '../support/statuses.ts';

const SERVICE = namespaced('Service', 'gpu-operator');
const GPU_CLUSTER = object('nvidia.com/v1alpha1', 'GPUCluster', 'gpu-cluster', { spec: {} });
const SKIP = 'nvidia.com/gpu-driver-upgrade.skip';
const PORT = { name: 'gpu-operator-metrics', port: 8080, protocol: 'TCP' };
/** These addresses are only stored. Nothing is sent to them. */
const [CONTROLLER_IP, OPERATOR_IP, OTHER_IP] = ['192.0.2.10', '192.0.2.20', '192.0.2.30'];

async function metricsOf({ opsListen }): Promise<Record<string, number>> {
  const text = await (await fetch(`http://${opsListen}/metrics`)).text();
  return Object.fromEntries(
    [...text.matchAll(/^gpu_operator_(\w+) (\S+)$/gm)].map(([, name, value]) => [
      name,
      Number(value),
    ]),
  );
}

describeCluster("the metrics of NVIDIA's operator, from the built-in controller", (cluster) => {
  const { kubelets, kubectl, edit } = builtInSteps(cluster);
  const { release } = cluster;
  const values = {
    serve: { replicas: 1 },
    controller: { operands: 'builtin', replaceIntervalSeconds: 1 },
  };
  let leader;
  const expectMetrics = (expected) =>
    eventually(async () => expect(await metricsOf(leader)).toMatchObject(expected), 30_000);
  const metrics = async () => (await fetch(`http://${leader.opsListen}/metrics`)).text();
  const upgrades = (pending, in_progress, failed, done, available) =>
    Object.fromEntries(
      Object.entries({ pending, in_progress, failed, done, available }).map(([name, count]) => [
        `nodes_upgrades_${name}`,
        count,
      ]),
    );

  const expectUpgrades = (state) =>
    eventually(
      async () => expect(await metrics()).toContain(`gpugate_driver_upgrades{state="${state}"} 1`),
      30_000,
    );

  /** What kube-proxy and Prometheus would connect to. */
  const expectTargets = (...targets) =>
    eventually(async () => {
      const { items } = await cluster.get(
        `/apis/discovery.k8s.io/v1/namespaces/${NAMESPACE}/endpointslices`,
      );
      const slices = items.filter(
        ({ metadata }) => metadata.labels['kubernetes.io/service-name'] === 'gpu-operator',
      );
      expect(
        slices.flatMap(({ endpoints, ports }) =>
          (endpoints ?? []).map(
            ({ addresses }) => `${ports[0].name} ${addresses[0]}:${ports[0].port}`,
          ),
        ),
      ).toEqual(targets.map((target) => `${PORT.name} ${target}`));
    }, 45_000);

  async function startPod(labelSelector, ip) {
    await eventually(async () => {
      const path = `/api/v1/namespaces/${NAMESPACE}/pods`;
      const [pod] = (await cluster.client.send<any>({ path, query: { labelSelector } })).items;
      const { name } = pod.metadata;
      const body = { metadata: { name }, target: { kind: 'Node', name: 'cpu-1' } };
      await cluster.client.send({ method: 'POST', path: `${path}/${name}/binding`, body });
      const status = { ...running(pod), podIP: ip, podIPs: [{ ip }] };
      await cluster.client.merge(`${path}/${name}/status`, { status });
    });
  }

  /** NVIDIA's operator replaces the whole Service when it starts. */
  async function startOperator() {
    await cluster.put(operatorSet());
    await kubectl('scale deployment gpu-operator --replicas=1');
    await startPod('app=gpu-operator', OPERATOR_IP);
    const { metadata, spec } = await cluster.get(SERVICE);
    await cluster.client.send({
      method: 'PUT',
      path: pathTo(SERVICE),
      query: { fieldManager: 'gpu-operator' },
      body: {
        ...SERVICE,
        metadata: { ...metadata, managedFields: undefined, labels: { app: 'gpu-operator' } },
        spec: { clusterIP: spec.clusterIP, selector: { app: 'gpu-operator' }, ports: [PORT] },
      },
    });
    await expectTargets(`${OPERATOR_IP}:8080`);
  }

  beforeAll(async () => {
    const crd = openCrd('monitoring.coreos.com', 'ServiceMonitor');
    await cluster.put(namespace(), { ...crd, spec: { ...crd.spec, scope: 'Namespaced' } });
    // It is stored before the webhook exists, which would deny it.
    await cluster.put(openCrd('nvidia.com', 'GPUCluster', 'v1alpha1'), GPU_CLUSTER);
    await release.install({ ...values, opsPort: 9090 });
    await release.start();
    leader = release.replicas.find(({ component }) => component === 'controller');
    kubelets.start(cluster);
  });
  afterAll(() => kubelets.stop());

  test('while a GPUCluster exists, the controller stands down and has no such metric', async () => {
    await cluster.eventSaying("A GPUCluster exists, which only NVIDIA's operator serves.");
    expect(await metricsOf(leader)).toEqual({});
    expect(await metrics()).toMatch(/^gpugate_standing_down\S+ 1$/m);
    await cluster.remove(GPU_CLUSTER);
  });

  test('the values follow the policy and the nodes, and only the leader has them', async () => {
    await expectMetrics({ reconciliation_status: -1, reconciliation_total: 0 });
    expect(await metrics()).toMatch(/^gpugate_standing_down\S+ 0$/m);
    const standby = await release.launch('controller');
    const operator = { metrics: { serviceMonitor: { interval: '45s' } } };
    await eventually(() =>
      cluster.put({
        ...POLICY,
        spec: { ...POLICY.spec, operator, toolkit: OFF, devicePlugin: OFF },
      }),
    );
    await expectMetrics({ reconciliation_status: 0, reconciliation_has_nfd_labels: 0 });
    await cluster.put(foundNode('gpu-1'), foundNode('gpu-2'), object('v1', 'Node', 'cpu-1'));
    await expectMetrics({
      gpu_nodes_total: 2,
      reconciliation_status: 1,
      reconciliation_has_nfd_labels: 1,
      driver_auto_upgrade_enabled: 1,
      ...upgrades(0, 0, 0, 2, 1),
    });
    const seen = await metricsOf(leader);
    expect(seen.reconciliation_failed_total).toBeGreaterThan(0);
    expect(seen.reconciliation_total).toBeGreaterThan(seen.reconciliation_failed_total ?? 0);
    expect(seen.reconciliation_last_success_ts_seconds).toBeCloseTo(Date.now() / 1000, -3);
    expect(await metricsOf(standby)).toEqual({});
    await standby.program.stop();
    expect(await kubectl('get servicemonitor gpu-operator -o jsonpath={..interval}')).toBe('45s');
  });

  test.skipIf(lacksPromtool)(
    'promtool objects only to names that NVIDIA and prom-client chose',
    async () => {
      const { stderr } = await promtool(['check', 'metrics'], {}, await metrics());
      expect(stderr.match(/^(?!nodejs_active_)\w+/gm)).toEqual(['gpu_operator_gpu_nodes_total']);
    },
  );

  test('an upgrade is counted as it begins, fails and ends', async () => {
    const state = { waiting: { reason: 'ImagePullBackOff' } };
    const containerStatuses = [
      {
        name: 'nvidia-driver-ctr',
        image: 'driver',
        imageID: '',
        ready: false,
        restartCount: 0,
        state,
      },
    ];
    kubelets.statusOf = () => undefined;
    // A node that is cordoned and left out uses up maxUnavailable.
    await kubectl('cordon gpu-2');
    await kubectl(`label node gpu-2 ${SKIP}=true`);
    await edit(driverAt('580.2.2'));
    await expectUpgrades('blocked');
    await kubectl('uncordon gpu-2');
    await kubectl(`label node gpu-2 ${SKIP}-`);
    await expectUpgrades('in-progress');
    await expectMetrics({ reconciliation_status: 0, ...upgrades(1, 1, 0, 0, 0) });
    kubelets.statusOf = (pod) =>
      JSON.stringify(pod).includes('580.2.2') ? { containerStatuses } : running(pod, 0);
    await expectMetrics(upgrades(1, 1, 1, 0, 0));
    await expectUpgrades('failed');
    await edit(driverAt('580.1.1'));
    await expectMetrics({ reconciliation_status: 1, ...upgrades(0, 0, 0, 2, 1) });
  });

  test("the Service leads to the controller's port, also after a hand-back and a takeover", async () => {
    await startPod('app.kubernetes.io/component=controller', CONTROLLER_IP);
    await expectTargets(`${CONTROLLER_IP}:9090`);
    await cluster.put(operatorSet());
    await eventually(async () => expect(await metricsOf(leader)).toEqual({}));
    await startOperator();
    await kubectl('scale deployment gpu-operator --replicas=0');
    await expectTargets(`${CONTROLLER_IP}:9090`);
    await expectMetrics({ gpu_nodes_total: 2 });
  });

  test('from another namespace, the leader names itself in the Endpoints', async () => {
    await release.stop();
    await release.helm(['uninstall', 'gpu-gate']);
    await kubectl('delete crd policyoverrides.gpugate.dev');
    await startOperator();
    const elsewhere = new Release(cluster, 'gpu-gate');
    await elsewhere.install({ ...values, operandNamespace: NAMESPACE });
    leader = await elsewhere.launch('controller', [`--pod-ip=${OTHER_IP}`]);
    try {
      await kubectl('scale deployment gpu-operator --replicas=0');
      await expectTargets(leader.opsListen.replace('127.0.0.1', OTHER_IP));
      await expectReady(cluster, POLICY);
      expect(leader.program.output).not.toContain('forbidden');
    } finally {
      await elsewhere.stop();
    }
    await startOperator();
  });
});
