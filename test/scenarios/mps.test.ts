// A job that shares a GPU through MPS ends when the MPS daemon of its node stops.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { builtInSteps, daemonSet, foundNode, OFF, POLICY } from '../support/builtin.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { job } from '../support/gpu-job.ts';
import { expectReady } from '../support/kubelet.ts';
import { namespace } from '../support/objects.ts';

const DAEMON = 'nvidia-device-plugin-mps-control-daemon';
const tolerations = [{ operator: 'Exists' }];

describeCluster('MPS under the built-in controller, with drivers on the hosts', (cluster) => {
  const { kubelets, kubectl, edit, nodeNamed, restartsAfter } = builtInSteps(cluster);
  const sharing = job('sharing', 'gpu-1', { tolerations });
  const daemons = async () =>
    (await cluster.pods())
      .filter(({ metadata }) => metadata.labels.app === DAEMON)
      .map(({ spec, metadata }) => `${spec.nodeName} ${metadata.uid}`)
      .sort();
  const expectOperands = (nodeName, apps) =>
    eventually(async () => {
      const pods = (await cluster.pods()).filter(({ spec }) => spec.nodeName === nodeName);
      expect(pods.map(({ metadata }) => metadata.labels.app).sort()).toEqual(apps);
    }, 30_000);

  beforeAll(async () => {
    const labels = { 'nvidia.com/mps.capable': 'true' };
    await cluster.put(
      namespace(),
      ...['gpu-1', 'gpu-2'].map((name) => foundNode(name, '22.04', labels)),
    );
    await cluster.release.install({
      serve: { replicas: 1 },
      controller: { replaceIntervalSeconds: 1, operands: 'builtin' },
    });
    await cluster.release.start();
    kubelets.start(cluster);
    const spec = { ...POLICY.spec, driver: OFF, gfd: {}, daemonsets: { tolerations } };
    await eventually(() => cluster.put({ ...POLICY, spec }));
    await expectReady(cluster, POLICY);
  });
  afterAll(() => kubelets.stop());

  test('the daemons outlive the label of GPU Feature Discovery', async () => {
    const before = await daemons();
    await eventually(async () =>
      expect((await cluster.get(daemonSet(DAEMON))).spec.template.spec.affinity).toBeDefined(),
    );
    await kubectl('label node gpu-1 nvidia.com/mps.capable-');
    await kubectl('label node gpu-2 --overwrite nvidia.com/mps.capable=false');
    await eventually(async () => expect(await daemons()).toEqual([before[0]]), 30_000);
    await kubectl('label nodes --all --overwrite nvidia.com/mps.capable=true');
    await eventually(async () => expect(await daemons()).toHaveLength(2), 30_000);
    await expectReady(cluster, POLICY);
    expect(await daemons()).toContain(before[0]);
  });

  test('a daemon outlives its toleration of a NoExecute taint while a job runs', async () => {
    await cluster.put(sharing);
    const before = await daemons();
    await kubectl('taint nodes --all dedicated=ml:NoExecute');
    await edit({ daemonsets: { tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] } });
    await cluster.eventSaying('It stays while a GPU job runs on node gpu-1');
    await expectOperands('gpu-1', ['gpu-feature-discovery', DAEMON]);
    expect(await daemons()).toContain(before[0]);

    await cluster.remove(sharing);
    await expectOperands('gpu-1', []);
    await expectOperands('gpu-2', []);
    await restartsAfter(() => edit({ daemonsets: { tolerations } }));
  });

  test('a daemon that is switched off stays while a job runs on its node', async () => {
    await cluster.put(sharing);
    const [busy] = await daemons();
    expect(busy).toMatch(/^gpu-1 /);
    await kubectl('label node gpu-1 nvidia.com/gpu.deploy.operands=false');
    await eventually(async () => {
      const about = (await cluster.events()).filter(({ involvedObject }) =>
        busy.endsWith(involvedObject.uid),
      );
      expect(about.map(({ message }) => message).join()).toContain('jobs that use MPS would end');
    }, 30_000);
    await eventually(async () =>
      expect((await nodeNamed('gpu-1')).metadata.labels).not.toHaveProperty([
        'nvidia.com/gpu.deploy.dcgm',
      ]),
    );
    await restartsAfter(() => kubectl('label node gpu-1 nvidia.com/gpu.deploy.operands-'));
    expect(await daemons()).toContain(busy);

    await edit({ devicePlugin: OFF });
    await eventually(async () => expect(await daemons()).toEqual([busy]), 30_000);
    await cluster.remove(sharing);
    await eventually(async () => expect(await daemons()).toEqual([]), 30_000);
  });
});
