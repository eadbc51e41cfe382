import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  builtInSteps,
  daemonSet,
  driverAt,
  FEATURE,
  foundNode,
  OFF,
  POLICY,
  UPGRADE_STATE,
} from '../support/builtin.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { healingSteps } from '../support/healing.ts';
import { expectReady } from '../support/kubelet.ts';
import { env, NAMESPACE, namespace, object, PROXY } from '../support/objects.ts';
import { processEnv } from '../support/offline.ts';
import { APPS, operatorSet } from '../support/stack.ts';
import { crashing, running } from '../support/statuses.ts';

describeCluster('the built-in controller', (cluster) => {
  const { podOf, setStatus, restartController, reconciled } = healingSteps(cluster);
  const {
    kubelets,
    startBuiltIn,
    kubectl,
    edit,
    nodeNamed,
    conditionOf,
    restartsAfter,
    rewriteAsOperator,
  } = builtInSteps(cluster);

  beforeAll(async () => {
    await startBuiltIn();
    await eventually(() => cluster.put(POLICY));
    await eventually(async () => expect(await conditionOf('Ready')).toBeDefined(), 30_000);
  });
  afterAll(() => kubelets.stop());

  test('from policy to ready: it says what each operand waits for, and its pods pass through the webhook', async () => {
    kubelets.statusOf = () => undefined;
    await cluster.put(
      foundNode('gpu-1'),
      foundNode('gpu-2', '22.04', { 'nvidia.com/gpu.deploy.dcgm': 'false' }),
    );
    await eventually(
      async () =>
        expect((await conditionOf('ToolkitReady')).message).toBe(
          'On 2 nodes (gpu-1 and gpu-2) it waits for the driver.',
        ),
      30_000,
    );
    kubelets.statusOf = (pod) => running(pod, 0);
    await expectReady(cluster, POLICY);
    expect(processEnv((await podOf(APPS.driver)).spec.containers[0]).HTTPS_PROXY).toBe(PROXY);
    expect((await nodeNamed('gpu-2')).metadata.labels).toMatchObject({
      'nvidia.com/gpu.deploy.driver': 'true',
      'nvidia.com/gpu.deploy.dcgm': 'false',
    });
    expect(
      (await cluster.get(namespace())).metadata.labels['pod-security.kubernetes.io/enforce'],
    ).toBe('privileged');
  });

  test('an edit goes node by node, and on each the toolkit alone and first', async () => {
    const changed = { env: env({ EXAMPLE: '1' }) };
    expect(await restartsAfter(() => edit({ toolkit: changed, devicePlugin: changed }))).toEqual([
      'toolkit gpu-1',
      'device-plugin gpu-1',
      'toolkit gpu-2',
      'device-plugin gpu-2',
    ]);
  });

  test('drift is repaired, a disabled operand is removed, and one that fails stops no other', async () => {
    const plugin = daemonSet(APPS.plugin);
    const before = (await cluster.get(plugin)).spec;
    const labels = { 'gpugate.dev/operand': 'gfd' };
    const copy = object('v1', 'ConfigMap', 'an-admins-copy', {}, { namespace: NAMESPACE, labels });
    await cluster.put(copy);
    await kubectl(`set env daemonset/${APPS.plugin} DRIFT=1`);
    await kubectl('delete serviceaccount nvidia-driver');
    await eventually(async () => expect((await cluster.get(plugin)).spec).toEqual(before));
    await eventually(() => kubectl('get serviceaccount nvidia-driver'));

    await edit({ gfd: { enabled: true }, driver: { repoConfig: { configMapName: 'absent' } } });
    await podOf('gpu-feature-discovery');
    await eventually(async () =>
      expect((await conditionOf('DriverReady')).message).toContain('absent'),
    );
    expect(
      await restartsAfter(() => edit({ gfd: OFF, driver: { repoConfig: null } })),
    ).not.toContain('driver gpu-1');
    expect(await kubectl('get daemonsets,serviceaccounts,clusterroles -o name')).not.toContain(
      'feature-discovery',
    );
    expect(await cluster.get(copy)).toBeDefined();
  });

  test('a driver upgrade cordons, respects a disruption budget, and survives a restart', async () => {
    const where = { namespace: 'default', labels: { app: 'train' } };
    const containers = [
      { name: 'job', image: 'job', resources: { limits: { 'nvidia.com/gpu': 1 } } },
    ];
    const job = object(
      'v1',
      'Pod',
      'train',
      { spec: { nodeName: 'gpu-1', terminationGracePeriodSeconds: 0, containers } },
      where,
    );
    const budget = object(
      'policy/v1',
      'PodDisruptionBudget',
      'train',
      { spec: { minAvailable: 1, selector: { matchLabels: where.labels } } },
      where,
    );
    await cluster.put({ ...job, status: running(job) }, budget);

    const restarts = await restartsAfter(async () => {
      await edit(driverAt('580.2.2'));
      await cluster.eventSaying('disruption budget');
      expect(await nodeNamed('gpu-1')).toMatchObject({
        spec: { unschedulable: true },
        metadata: { labels: { [UPGRADE_STATE]: 'pod-deletion-required' } },
      });
      expect((await nodeNamed('gpu-2')).spec.unschedulable).toBeUndefined();
      expect(kubelets.started).toEqual([]);
      await restartController();
      await cluster.remove(budget);
    });
    expect(restarts).toEqual([
      'driver gpu-1',
      'validator gpu-1',
      'driver gpu-2',
      'validator gpu-2',
    ]);
    expect(await cluster.get(job)).toBeUndefined();
    expect((await nodeNamed('gpu-2')).spec.unschedulable).toBeUndefined();
  });

  test('it stops on a failed node, writes nothing meanwhile, and goes on when the change is taken back', async () => {
    kubelets.statusOf = (pod) =>
      pod.spec.containers[0].image.includes('580.3.3') ? crashing(pod) : running(pod, 0);
    const restarts = await restartsAfter(async () => {
      await edit(driverAt('580.3.3'));
      await eventually(
        async () => expect((await conditionOf('DriverReady')).message).toContain('keeps crashing'),
        30_000,
      );
      const versions = () =>
        kubectl(
          'get nodes,clusterpolicies,daemonsets -o jsonpath={.items[*].metadata.resourceVersion}',
        );
      await reconciled('operands', 'rollout');
      const before = await versions();
      await reconciled('operands', 'rollout');
      expect(await versions()).toBe(before);
      await edit(driverAt('580.2.2'));
    });
    expect(restarts.filter((each) => each.startsWith('driver'))).toEqual([
      'driver gpu-1',
      'driver gpu-1',
    ]);
  });

  test('a node of another OS gets its own driver, and no other driver restarts', async () => {
    const restarts = await restartsAfter(async () => {
      await cluster.put(foundNode('gpu-3', '24.04'));
      await eventually(() => expect(kubelets.started).toContain('driver gpu-3'));
    });
    expect(restarts.filter((each) => !each.endsWith('gpu-3'))).toEqual([]);
    const images = (await cluster.pods())
      .map(({ spec }) => spec.containers[0].image)
      .filter((image) => image.includes('/driver:'));
    expect(images.map((image) => image.split('-').at(-1)).sort()).toEqual([
      'ubuntu22.04',
      'ubuntu22.04',
      'ubuntu24.04',
    ]);
  });

  test('a node keeps its operands without feature labels, and loses them when switched off or removed', async () => {
    const podsOn = async (name) =>
      (await cluster.pods()).filter((pod) =>
        JSON.stringify(pod.spec.affinity).includes(`"${name}"`),
      );
    const before = await podsOn('gpu-2');
    await kubectl(
      `label node gpu-2 ${FEATURE}pci-10de.present- ${FEATURE}system-os_release.ID- ${FEATURE}system-os_release.VERSION_ID-`,
    );
    await kubectl('label node gpu-1 nvidia.com/gpu.deploy.operands=false');
    await cluster.remove(foundNode('gpu-3'));
    await eventually(async () => expect(await podsOn('gpu-1')).toEqual([]), 30_000);
    expect(await podsOn('gpu-2')).toEqual(before);
    await cluster.put(foundNode('gpu-2'));
    await kubectl('label node gpu-1 nvidia.com/gpu.deploy.operands-');
    await podOf(APPS.driver, 'gpu-1');
    await expectReady(cluster, POLICY);
  });

  test("it stands down while NVIDIA's operator runs, and adopts its DaemonSets with no restart", async () => {
    await cluster.put(operatorSet());
    await cluster.eventSaying('stands down');
    for (const name of Object.values(APPS)) await rewriteAsOperator(name);
    await kubectl(`delete pods -l app=${APPS.driver}`);
    for (const name of Object.values(APPS).slice(1))
      await kubectl(`rollout status daemonset/${name} --timeout=60s`);
    await setStatus(POLICY, { state: 'notReady', conditions: [] });
    await reconciled('operands');
    expect((await cluster.get(POLICY)).status.state).toBe('notReady');
    const { uid } = (await cluster.get(daemonSet(APPS.driver))).metadata;

    expect(
      await restartsAfter(() => kubectl('scale deployment gpu-operator --replicas=0')),
    ).toEqual([]);
    const adopted = await cluster.get(daemonSet(APPS.driver));
    expect(adopted.metadata).toMatchObject({ uid, labels: { 'gpugate.dev/operand': 'driver' } });
    expect(processEnv(adopted.spec.template.spec.containers[0]).DRIVER_CONFIG_DIGEST).toBe('1234');
    expect(JSON.stringify(adopted)).not.toMatch(/last-applied-hash|their-operator/);
  });

  test('a change that renames the driver stops none, whichever DaemonSet selects it, and then goes node by node', async () => {
    for (const index of [1, 2])
      await kubectl(`label node gpu-${index} ${FEATURE}kernel-version.full=6.8.0-${index}-generic`);
    const drivers = async () =>
      (await cluster.pods())
        .filter(({ spec }) => spec.containers[0].name === 'nvidia-driver-ctr')
        .map(({ metadata }) => metadata.uid)
        .sort();
    const before = await drivers();
    await edit({ driver: { usePrecompiled: true, upgradePolicy: { autoUpgrade: false } } });
    await eventually(
      async () =>
        expect((await conditionOf('DriverReady')).message).toBe(
          'On 2 nodes (gpu-1 and gpu-2) it waits for an admin to delete its outdated pod, as autoUpgrade is off.',
        ),
      60_000,
    );
    expect(await drivers()).toEqual(before);

    kubelets.pausesOperands = true;
    const restarts = await restartsAfter(() =>
      edit({ driver: { upgradePolicy: { autoUpgrade: true } } }),
    );
    expect(restarts.filter((each) => /^(driver|validator)/.test(each))).toEqual([
      'driver gpu-1',
      'validator gpu-1',
      'driver gpu-2',
      'validator gpu-2',
    ]);
    await eventually(async () => expect(await cluster.get(daemonSet(APPS.driver))).toBeUndefined());
  });

  test('the toolkit is removed once its dependants hang, though nothing else changes', async () => {
    kubelets.isHanging = true;
    await edit({ toolkit: OFF, devicePlugin: OFF });
    const plugins = async () =>
      (await cluster.pods()).filter((pod) => pod.metadata.labels.app === APPS.plugin);
    await eventually(async () =>
      expect((await plugins()).filter(({ metadata }) => !metadata.deletionTimestamp)).toEqual([]),
    );
    await reconciled('operands');
    const daemonSets = () => kubectl('get daemonsets -o name');
    expect(await daemonSets()).toContain(APPS.toolkit);
    for (const { metadata } of await plugins())
      await kubectl(`delete pod ${metadata.name} --grace-period=6 --wait=false`);
    await eventually(async () => expect(await daemonSets()).not.toContain(APPS.toolkit), 20_000);
    kubelets.isHanging = false;
  });

  test('deleting the policy removes every operand, and the rights were enough throughout', async () => {
    await cluster.remove(POLICY);
    await eventually(
      async () =>
        expect(
          await kubectl('get daemonsets,runtimeclasses,clusterroles,serviceaccounts -o name'),
        ).not.toContain('nvidia'),
      90_000,
    );
    expect(cluster.release.replicas.map(({ program }) => program.output).join()).not.toContain(
      'forbidden',
    );
  });
});
