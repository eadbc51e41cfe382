import { beforeAll, expect, test } from 'vitest';
import { NVIDIA_CRDS } from '../../dev/cluster/objects.ts';
import { canaryFailure } from '../../src/app/controller/canary.ts';
import { evict, refusalEvents } from '../../src/app/controller/eviction.ts';
import { dryRunReplacement } from '../../src/app/controller/replacement-dry-run.ts';
import { KubeClient } from '../../src/io/client/client.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { daemonSet, healingSteps, operandPodReader } from '../support/healing.ts';
import {
  NAMESPACE,
  namespace,
  namespaced,
  node,
  object,
  PROXY,
  WITH_PROXY,
} from '../support/objects.ts';
import { bareFacts, processEnv } from '../support/offline.ts';
import { ago, crashing, initialising, running, withoutSandbox } from '../support/statuses.ts';

const [DRIVER, TOOLKIT, PLUGIN] = ['driver', 'container-toolkit', 'device-plugin'].map(
  (name) => `nvidia-${name}-daemonset`,
);
const NODES = ['gpu-1', 'gpu-2', 'gpu-3'];
const UPGRADE_STATE = 'nvidia.com/gpu-driver-upgrade-state';
const driver = daemonSet(DRIVER, 'nvidia-driver-ctr', 'k8s-driver-manager');
const budgetOf = (name, minAvailable) =>
  object(
    'policy/v1',
    'PodDisruptionBudget',
    name,
    { spec: { minAvailable, selector: driver.spec.selector } },
    { namespace: NAMESPACE },
  );
const proxyOf = (pod) => processEnv(pod.spec.containers[0]).HTTPS_PROXY;

describeCluster('pods that admission missed', (cluster) => {
  const {
    podOf,
    successorOf,
    setStatus,
    expectHeld,
    eventsAbout,
    status,
    metrics,
    restartController,
  } = healingSteps(cluster);
  const label = (name, labels) =>
    cluster.client.merge(`/api/v1/nodes/${name}`, { metadata: { labels } });
  const setImage = (image) =>
    cluster.kubectl([
      'set',
      'image',
      '-n',
      NAMESPACE,
      `ds/${DRIVER}`,
      `nvidia-driver-ctr=${image}`,
    ]);

  beforeAll(async () => {
    await cluster.put(
      ...NVIDIA_CRDS,
      namespace(),
      ...NODES.map((name) => node('ubuntu', { name })),
    );
    await cluster.put(driver, daemonSet(TOOLKIT, 'toolkit'), daemonSet(PLUGIN, 'plugin'));
    for (const app of [DRIVER, TOOLKIT, PLUGIN]) {
      for (const name of NODES) {
        const pod = await podOf(app, name);
        const isStuck = name === 'gpu-1';
        await setStatus(
          pod,
          isStuck ? (app === DRIVER ? crashing : initialising)(pod) : running(pod),
        );
      }
    }
    await cluster.release.install({
      settings: WITH_PROXY,
      controller: { replaceIntervalSeconds: 1 },
    });
  });

  test('nothing is evicted while the webhook is not reached', async () => {
    await cluster.release.launch('controller');
    await expectHeld(await podOf(DRIVER), 'the API server does not reach gpu-gate');
    expect(await status()).toMatchObject({
      'stale-pods.json': '{"device-plugin":3,"driver":3,"toolkit":3}',
    });
    expect(await metrics()).toContain('gpugate_stale_pods{operand="driver"} 3');
    // Only the driver that has failed needs an admin.
    expect(await metrics()).toContain('gpugate_stale_pods_needing_action{operand="driver"} 1');
  });

  test('a canary without the right to a dry run says so, and blames no proxy', async () => {
    const { stdout } = await cluster.kubectl(['create', 'token', 'default', '-n', NAMESPACE]);
    const client = new KubeClient('test', {
      kubeconfig: cluster.writeKubeconfig('nobody', stdout.trim()),
    });
    expect(await canaryFailure(client, NAMESPACE)).toMatch(/^The canary needs the right/);
    client.close();
  });

  test('once it is reached, the driver that fails is replaced, and those that work or wait are not', async () => {
    const [failing, working, waiting] = [
      await podOf(DRIVER),
      await podOf(DRIVER, 'gpu-2'),
      await podOf(PLUGIN),
    ];
    await cluster.release.start();
    expect(proxyOf(await successorOf(failing))).toBe(PROXY);
    await expectHeld(working, 'a working driver is never replaced');
    await expectHeld(waiting, 'only waits');
    await expectHeld(await podOf(PLUGIN, 'gpu-2'), 'it works');
    expect(await eventsAbout(failing, 'PodReplaced')).toHaveLength(1);
  });

  test('the dry run of a replacement catches a watch that lags, and a pod that cannot be evicted at all', async () => {
    const snapshot = async () => {
      const kinds = 'nodes,pods,daemonsets,controllerrevisions,configmaps';
      const { stdout } = await cluster.kubectl(['get', kinds, '-n', NAMESPACE, '-o', 'json']);
      return bareFacts(JSON.parse(stdout).items, WITH_PROXY);
    };
    const verdictOn = (facts) => {
      const subject: any = operandPodReader()(facts).find(
        ({ operand, nodeName }) => operand === 'driver' && nodeName === 'gpu-3',
      );
      // The one cause for which the stamp is not compared: these facts lack the cluster's network.
      return dryRunReplacement(cluster.client, { ...subject, cause: 'stuck-runtime' }, facts);
    };
    const before = await snapshot();
    expect(await verdictOn(before)).toBeUndefined();

    const budgets = ['a', 'b'].map((name) => budgetOf(name, 0));
    await cluster.put(...budgets);
    expect(await verdictOn(before)).toContain('more than one PodDisruptionBudget');
    await cluster.remove(...budgets);

    await label('gpu-3', { [UPGRADE_STATE]: 'cordon-required' });
    expect(await verdictOn(before)).toContain('has just changed');
    await label('gpu-3', { [UPGRADE_STATE]: null });
    expect(await verdictOn(before)).toBeUndefined();

    await setImage('newer');
    await eventually(async () =>
      expect((await cluster.get(driver)).status.observedGeneration).toBe(2),
    );
    expect(await verdictOn(before)).toContain('has just changed');
    expect(await verdictOn({ ...(await snapshot()), revisions: before.revisions })).toContain(
      'has just changed',
    );
  });

  test('a failing driver stays while its node is mid-upgrade, and while its template is newer', async () => {
    const pod = await podOf(DRIVER, 'gpu-2');
    await label('gpu-2', { [UPGRADE_STATE]: 'drain-required' });
    await setStatus(pod, crashing(pod));
    await expectHeld(pod, 'in the middle of a driver upgrade');
    await label('gpu-2', { [UPGRADE_STATE]: 'upgrade-failed' });
    await expectHeld(pod, 'a newer template');
  });

  test('it stays while its replacement would be refused, while GPU jobs run, and while a disruption budget forbids', async () => {
    const pod = await podOf(DRIVER, 'gpu-2');
    const range = namespaced('LimitRange', 'ratio', {
      spec: { limits: [{ type: 'Pod', max: { memory: '1Gi' } }] },
    });
    const budget = budgetOf('drivers', 3);
    await cluster.put(range, budget);
    await setImage('operand');
    await expectHeld(pod, 'its replacement would be refused');

    const containers = [
      { name: 'job', image: 'job', resources: { limits: { 'nvidia.com/gpu': 1 } } },
    ];
    const spec = { nodeName: 'gpu-2', terminationGracePeriodSeconds: 0, containers };
    const job = object('v1', 'Pod', 'train', { spec }, { namespace: 'default' });
    await cluster.put({ ...job, status: running(job) });
    await cluster.remove(range);
    await expectHeld(pod, 'GPU jobs run on its node (default/train)');
    // As after a reboot: the job cannot start before the driver works.
    await setStatus(job, withoutSandbox(job));
    await expectHeld(pod, 'disruption budget');
    expect((await status())['replacements.json']).not.toContain(pod.metadata.uid);
    await cluster.remove(budget);
    const successor = await successorOf(pod);
    expect(proxyOf(successor)).toBe(PROXY);
    await setStatus(successor, running(successor));
    await label('gpu-2', { [UPGRADE_STATE]: 'upgrade-done' });
  });

  test('stale rolls working pods one by one, the toolkit last on each node, and never a driver', async () => {
    const order: any[] = [];
    for (const name of ['gpu-2', 'gpu-3'])
      order.push(await podOf(PLUGIN, name), await podOf(TOOLKIT, name));
    await cluster.configure({ proxy: { secretRef: { name: 'deleted' } } });
    await restartController('--replace-pods=stale');
    await expectHeld(order[0], 'that the settings name cannot be used');
    await cluster.configure(WITH_PROXY);
    for (const [index, pod] of order.entries()) {
      const successor = await successorOf(pod);
      if (index === 0) await new Promise((resolve) => setTimeout(resolve, 2500));
      for (const later of order.slice(index + 1)) expect(await cluster.get(later)).toBeDefined();
      await setStatus(successor, running(successor));
    }
    await eventually(async () =>
      expect((await status())['stale-pods.json']).toBe(
        '{"device-plugin":1,"driver":1,"toolkit":1}',
      ),
    );
  });

  test('pods that hang for lack of the runtime are reported, and the toolkit is restarted once', async () => {
    const [toolkit, victim] = [await podOf(TOOLKIT), await podOf(PLUGIN)];
    await setStatus(victim, withoutSandbox(victim));
    await cluster.put(
      namespaced('Event', 'sandbox', {
        involvedObject: {
          kind: 'Pod',
          namespace: NAMESPACE,
          name: victim.metadata.name,
          uid: victim.metadata.uid,
        },
        reason: 'FailedCreatePodSandBox',
        message: 'failed to get sandbox runtime: no runtime for "nvidia" is configured',
        lastTimestamp: ago(0),
      }),
    );
    await setStatus(toolkit, running(toolkit));
    await expectHeld(toolkit, 'restartStuckToolkit is off', 'RuntimeNotConfigured');

    await restartController('--restart-stuck-toolkit');
    const successor = await successorOf(toolkit);
    await setStatus(successor, running(successor));
    await restartController('--restart-stuck-toolkit');
    await expectHeld(successor, 'did not help', 'RuntimeNotConfigured');
  });

  test('a pod that is already gone does not count as a refused eviction', async () => {
    const pod = await podOf(DRIVER);
    const gone = { ...pod, metadata: { ...pod.metadata, name: 'gone' } };
    expect(refusalEvents(gone, await evict(cluster.client, gone))).toEqual([]);
    expect(refusalEvents(pod, 'a budget')).toMatchObject([{ reason: 'EvictionRefused' }]);
  });

  test('replicas of serve that are all broken do not block a drain', async ({ skip }) => {
    skip(!(await cluster.isAtLeast(27)), 'needs unhealthyPodEvictionPolicy');
    await eventually(async () => {
      const selector = '--selector=app.kubernetes.io/component=serve';
      const { stdout } = await cluster.kubectl([
        'get',
        'pods',
        '-n',
        NAMESPACE,
        selector,
        '-o',
        'json',
      ]);
      const replicas = JSON.parse(stdout).items;
      expect(replicas).toHaveLength(2);
      for (const replica of replicas) await setStatus(replica, crashing(replica));
      expect(await evict(cluster.client, replicas[0], { isDryRun: true })).toBeUndefined();
    });
  });
});
