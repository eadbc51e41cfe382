import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { pathTo } from '../../dev/cluster/objects.ts';
import {
  builtInSteps,
  daemonSet,
  driverAt,
  FEATURE,
  foundNode,
  POLICY,
  UPGRADE_STATE,
} from '../support/builtin.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { DriverWatch } from '../support/driver-watch.ts';
import { inDefault, job } from '../support/gpu-job.ts';
import { healingSteps } from '../support/healing.ts';
import { expectReady } from '../support/kubelet.ts';
import { namespace, namespaced } from '../support/objects.ts';
import { APPS, operatorSet } from '../support/stack.ts';
import { ago, crashing, running, withoutSandbox } from '../support/statuses.ts';

const KERNEL = `${FEATURE}kernel-version.full`;
const OS_VERSION = `${FEATURE}system-os_release.VERSION_ID`;
const VALUES = { serve: { replicas: 1 }, controller: { replaceIntervalSeconds: 1 } };

describeCluster('GPU jobs under the built-in controller', (cluster) => {
  const { podOf, setStatus, reconciled } = healingSteps(cluster);
  const { kubelets, kubectl, edit, nodeNamed, conditionOf, restartsAfter, rewriteAsOperator } =
    builtInSteps(cluster);
  const driverWatch = new DriverWatch();
  const jobs = [job('train-1', 'gpu-1'), job('train-2', 'gpu-2')];
  const runningJobs = async () =>
    (await cluster.get('/api/v1/namespaces/default/pods')).items.map(
      ({ metadata }) => metadata.name,
    );
  const drivers = async () =>
    (await cluster.pods())
      .filter(({ spec }) => spec.nodeName && spec.containers[0].name === 'nvidia-driver-ctr')
      .sort((a, b) => a.spec.nodeName.localeCompare(b.spec.nodeName));
  const driverUids = async () => (await drivers()).map(({ metadata }) => metadata.uid);
  const autoUpgrade = (isOn) => edit({ driver: { upgradePolicy: { autoUpgrade: isOn } } });
  const driverSays = (words) =>
    eventually(
      async () => expect((await conditionOf('DriverReady')).message).toContain(words),
      30_000,
    );

  beforeAll(async () => {
    await cluster.put(
      namespace(),
      ...['gpu-1', 'gpu-2'].map((name) => foundNode(name, '22.04', { [KERNEL]: '6.8.0-1' })),
    );
    await cluster.release.install({
      ...VALUES,
      controller: { ...VALUES.controller, operands: 'builtin' },
    });
    await cluster.release.start();
    kubelets.start(cluster);
    driverWatch.start(cluster);
    await eventually(() => cluster.put(POLICY));
    await expectReady(cluster, POLICY);
    await cluster.put(...jobs);
  });
  afterEach(() => expect(driverWatch.faults.splice(0)).toEqual([]));
  afterAll(() => Promise.all([kubelets.stop(), driverWatch.stop()]));

  test('a new label and toleration restart the drivers, and evict no job', async () => {
    const daemonsets = { labels: { chart: '2' }, tolerations: [{ operator: 'Exists' }] };
    expect(await restartsAfter(() => edit({ daemonsets }))).toEqual(
      expect.arrayContaining(['driver gpu-1', 'driver gpu-2']),
    );
    expect(await runningJobs()).toEqual(['train-1', 'train-2']);
    expect((await nodeNamed('gpu-2')).spec.unschedulable).toBeUndefined();
  });

  test('an upgrade evicts a pod that holds a GPU by a ResourceClaim, and none that holds a network card', async (context) => {
    if (!(await cluster.isAtLeast(34))) context.skip();
    for (const [name, driver] of Object.entries({ gpu: 'gpu.nvidia.com', nic: 'dra.net' })) {
      const devices = { requests: [{ name, exactly: { deviceClassName: driver } }] };
      const results = [{ request: name, driver, pool: 'gpu-1', device: name }];
      await cluster.put(
        inDefault('resource.k8s.io/v1', 'ResourceClaim', name, {
          spec: { devices },
          status: { allocation: { devices: { results } } },
        }),
        job(name, 'gpu-1', { resourceClaims: [{ name, resourceClaimName: name }] }, {}),
      );
    }
    await restartsAfter(() => edit(driverAt('580.2.2')));
    expect(await runningJobs()).toEqual(['nic']);
    await cluster.remove(job('nic', 'gpu-1'));
  });

  test('the emergency switch holds an upgrade back', async () => {
    await cluster.put(...jobs);
    await kubectl('label namespace gpu-operator gpugate.dev/disabled=true');
    await reconciled('rollout');
    await edit(driverAt('580.2.3'));
    await driverSays('its outdated pod to be replaced');
    await reconciled('rollout');
    for (const name of ['gpu-1', 'gpu-2'])
      expect((await nodeNamed(name)).metadata.labels[UPGRADE_STATE] ?? '').not.toMatch(/required/);
    expect(await runningJobs()).toEqual(['train-1', 'train-2']);
    expect((await cluster.events()).map(({ reason }) => reason)).toContain('RolloutPaused');

    expect(
      await restartsAfter(() => kubectl('label namespace gpu-operator gpugate.dev/disabled-')),
    ).toContain('driver gpu-1');
  });

  test('a changed OS label leaves the driver to the upgrade policy', async () => {
    await cluster.put(...jobs);
    await autoUpgrade(false);
    const before = await driverUids();
    await kubectl(`label node gpu-2 --overwrite ${OS_VERSION}=24.04`);
    await driverSays('(gpu-2) it waits for an admin to delete its outdated pod');
    expect(await driverUids()).toEqual(before);

    expect(await restartsAfter(() => autoUpgrade(true))).toContain('driver gpu-2');
    expect((await drivers())[1].spec.containers[0].image).toMatch(/ubuntu24.04$/);
    expect(await runningJobs()).toEqual(['train-1']);
  });

  test('a driver that fails on the new OS of a node without jobs is replaced at once', async () => {
    await autoUpgrade(false);
    await kubectl(`label node gpu-2 --overwrite ${OS_VERSION}=22.04`);
    await driverSays('(gpu-2) it waits for an admin');
    const [, wrong] = await drivers();
    await restartsAfter(() => setStatus(wrong, crashing(wrong)));
    expect((await drivers())[1].spec.containers[0].image).toMatch(/ubuntu22.04$/);
  });

  test("the switch holds when NVIDIA's operator is scaled up again", async () => {
    await cluster.put(operatorSet());
    await cluster.eventSaying('stands down');
    await kubectl('scale deployment gpu-operator --replicas=0');
    await eventually(() => kubectl('get configmap gpu-gate-takeover'), 30_000);

    const { spec } = operatorSet().spec.template;
    const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'r', uid: '1' };
    const pod = namespaced('Pod', 'operator', { spec });
    Object.assign(pod.metadata, { labels: { app: 'gpu-operator' }, ownerReferences: [owner] });
    await eventually(() => expect(cluster.put(pod)).rejects.toThrow('must stay at zero replicas'));
    const restarts = await restartsAfter(async () => {
      await kubectl('scale deployment gpu-operator --replicas=1');
      await cluster.eventSaying('scaled to zero again');
    });
    expect(restarts).toEqual([]);
    expect((await cluster.get(operatorSet())).spec.replicas).toBe(0);
  });

  test('a driver outlives its toleration of a NoExecute taint while a job runs', async () => {
    const before = await driverUids();
    const tolerations = [{ operator: 'Exists' }];
    await cluster.client.merge(pathTo(jobs[0]), {
      spec: { tolerations: [...(await cluster.get(jobs[0])).spec.tolerations, ...tolerations] },
    });
    await kubectl('taint node gpu-1 dedicated=ml:NoExecute');
    await edit({ daemonsets: { tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] } });
    await cluster.eventSaying('removed when no GPU job runs on node gpu-1');
    expect(await driverUids()).toEqual(before);
    await kubectl('taint node gpu-1 dedicated-');
    await restartsAfter(() =>
      edit({ daemonsets: { tolerations }, driver: { upgradePolicy: { autoUpgrade: true } } }),
    );
    expect(await runningJobs()).toEqual(['train-1']);
  });

  test('a driver that is switched off stays until the jobs on its node have ended', async () => {
    const [busy] = await driverUids();
    await edit({ driver: { enabled: false } });
    await cluster.eventSaying('removed when no GPU job runs on node gpu-1');
    await eventually(async () => expect(await driverUids()).toEqual([busy]), 30_000);
    // A job that still pulls its image has been promised a GPU too.
    const pulling = job('pulling', 'gpu-1');
    const state = { waiting: { reason: 'ContainerCreating' } };
    const containerStatuses = [{ ...pulling.status.containerStatuses[0], ready: false, state }];
    await cluster.put({ ...pulling, status: { phase: 'Pending', containerStatuses } });
    await cluster.remove(jobs[0]);
    await cluster.eventSaying(
      'remove the driver, because that would take the GPUs from default/pulling.',
    );
    expect(await driverUids()).toEqual([busy]);
    await cluster.remove(pulling);
    await eventually(async () => expect((await nodeNamed('gpu-1')).spec.unschedulable).toBe(true));
    await eventually(async () => expect(await driverUids()).toEqual([]), 30_000);
    await restartsAfter(() => edit({ driver: { enabled: true } }));
  });

  test('a precompiled driver outlives the feature label of its kernel', async () => {
    await restartsAfter(() =>
      edit({ driver: { usePrecompiled: true, upgradePolicy: { autoUpgrade: true } } }),
    );
    const before = await driverUids();
    await kubectl(`label node gpu-1 ${KERNEL}-`);
    await driverSays('not all on gpu-1');
    await kubectl(`label node gpu-1 ${KERNEL}=6.8.0-1`);
    await eventually(async () => expect((await conditionOf('DriverReady')).status).toBe('True'));
    expect(await driverUids()).toEqual(before);
    await restartsAfter(() => edit({ driver: { usePrecompiled: false } }));
  });

  test('the status names a runtime that cannot start a pod', async () => {
    kubelets.statusOf = withoutSandbox;
    const old = await podOf(APPS.plugin);
    await cluster.remove(old);
    const pod = await podOf(APPS.plugin, 'gpu-1', old);
    const { name, namespace: where, uid } = pod.metadata;
    await cluster.put(
      namespaced('Event', 'sandbox', {
        type: 'Warning',
        reason: 'FailedCreatePodSandBox',
        message: 'failed to set up the network',
        involvedObject: { kind: 'Pod', name, namespace: where, uid },
        lastTimestamp: ago(0),
      }),
    );
    await eventually(async () =>
      expect((await conditionOf('DevicePluginReady')).message).toContain("the node's runtime"),
    );
    kubelets.statusOf = (each) => running(each, 0);
    await restartsAfter(() => cluster.remove(pod));
  });

  test('each failed node has an Event of its own', async () => {
    for (const pod of await drivers()) await setStatus(pod, crashing(pod));
    await kubectl(`label nodes --all --overwrite ${UPGRADE_STATE}=upgrade-failed`);
    await eventually(async () => {
      const { items } = await cluster.get('/api/v1/namespaces/default/events');
      const failures = items.filter(({ reason }) => reason === 'DriverUpgradeFailed');
      expect(failures.map(({ involvedObject }) => involvedObject.name).sort()).toEqual([
        'gpu-1',
        'gpu-2',
      ]);
    });
    for (const pod of await drivers()) await setStatus(pod, running(pod));
    await expectReady(cluster, POLICY);
  });

  test("after a hand-back, the drivers are up to date for NVIDIA's operator, until it changes them", async () => {
    const before = await driverUids();
    for (const { program } of cluster.release.replicas) await program.stop('SIGTERM');
    await cluster.release.stop();
    await cluster.release.install(VALUES);
    await cluster.release.start();
    await eventually(() => expect(kubectl('get configmap gpu-gate-takeover')).rejects.toThrow());
    await kubectl('scale deployment gpu-operator --replicas=1');
    await podOf('gpu-operator');

    // Kubernetes counts the pods by the same label that NVIDIA's operator compares.
    const expectUpdated = (count) =>
      eventually(async () => {
        const { metadata, status } = await cluster.get(daemonSet(APPS.driver));
        expect([status.observedGeneration, status.updatedNumberScheduled ?? 0]).toEqual([
          metadata.generation,
          count,
        ]);
      }, 30_000);
    await rewriteAsOperator(APPS.driver);
    await expectUpdated(2);
    expect(await driverUids()).toEqual(before);
    await cluster.client.merge(pathTo(daemonSet(APPS.driver)), {
      spec: { template: { metadata: { labels: { chart: '3' } } } },
    });
    await expectUpdated(0);
  });
});
