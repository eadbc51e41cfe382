import { afterAll, beforeAll, expect, test } from 'vitest';
import { NVIDIA_CRDS } from '../../dev/cluster/objects.ts';
import { waitFor } from '../../dev/cluster/programs.ts';
import { foundNode, POLICY, UPGRADE_STATE } from '../support/builtin.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { gpuGate } from '../support/command.ts';
import { job } from '../support/gpu-job.ts';
import { daemonSet, healingSteps } from '../support/healing.ts';
import { expectReady, Kubelets } from '../support/kubelet.ts';
import {
  NAMESPACE,
  namespace,
  node,
  PROXY,
  PROXY_WITH_PASSWORD,
  secret,
  WITH_PROXY,
} from '../support/objects.ts';
import { APPS } from '../support/stack.ts';
import { running } from '../support/statuses.ts';

const NODES = ['gpu-1', 'gpu-2'];
const REQUEST = 'nvidia.com/gpu-driver-upgrade-requested';
const REVISION = 'controller-revision-hash';
const valuesFor = (operands, settings) => ({
  settings,
  serve: { replicas: 1 },
  controller: { operands, renewDrivers: true, replaceIntervalSeconds: 1 },
});

describeCluster("the renewal of drivers under NVIDIA's operator", (cluster) => {
  const { podOf, setStatus, expectHeld, eventsAbout } = healingSteps(cluster);
  const metadataOf = async (name) => (await cluster.get(`/api/v1/nodes/${name}`)).metadata;
  const revisionOn = async (name) => (await podOf(APPS.driver, name)).metadata.labels[REVISION];

  beforeAll(async () => {
    const labels = { [UPGRADE_STATE]: 'upgrade-done' };
    const nodes = NODES.map((name) => node('ubuntu', { name, labels }));
    await cluster.put(...NVIDIA_CRDS, namespace(), ...nodes);
    await cluster.put(daemonSet(APPS.driver, 'nvidia-driver-ctr', 'k8s-driver-manager'));
    await eventually(() => cluster.put(POLICY));
    for (const name of NODES) {
      const pod = await podOf(APPS.driver, name);
      await setStatus(pod, running(pod));
    }
    await cluster.release.install(valuesFor('nvidia', WITH_PROXY));
    await cluster.release.start();
  });

  test('one node is requested, and the request is withdrawn when the webhook is not reached', async () => {
    // If the first dry run fails on a busy machine, the second node comes first.
    const requested = await waitFor(
      'a request',
      async () =>
        (await Promise.all(NODES.map(metadataOf))).find(
          ({ annotations }) => annotations?.[REQUEST] === 'true',
        )?.name,
      60_000,
    );
    const other = NODES.find((name) => name !== requested);
    const [pod, revision] = [await podOf(APPS.driver, requested), await revisionOn(other)];
    expect(await revisionOn(requested)).toBe(`${revision}-renew`);
    await expectHeld(pod, `The proxy ${PROXY} is missing [settings]. It will be renewed`);

    // What NVIDIA's upgrade controller does with a request.
    await cluster.client.merge(`/api/v1/nodes/${requested}`, {
      metadata: {
        labels: { [UPGRADE_STATE]: 'wait-for-jobs-required' },
        annotations: { [REQUEST]: null },
      },
      spec: { unschedulable: true },
    });
    await cluster.kubectl(['label', 'namespace', NAMESPACE, 'gpugate.dev/disabled=true']);
    await expectHeld(pod, 'has withdrawn its request', 'DriverRenewal');
    expect(await eventsAbout(pod, 'DriverRenewal')).toHaveLength(2);
    expect((await metadataOf(requested)).labels[UPGRADE_STATE]).toBe('uncordon-required');
    expect(await Promise.all(NODES.map(revisionOn))).toEqual([revision, revision]);
    expect((await metadataOf(other)).annotations?.[REQUEST]).toBeUndefined();
  });

  test('the controller can change nothing else on a node', async ({ skip }) => {
    skip(!(await cluster.isAtLeast(30)), 'needs ValidatingAdmissionPolicy');
    const as = `--as=system:serviceaccount:${NAMESPACE}:gpu-gate-controller`;
    for (const change of [
      { metadata: { labels: { team: 'a' } } },
      { metadata: { labels: { 'feature.node.kubernetes.io/system-os_release.ID': null } } },
      { metadata: { annotations: { team: 'a' } } },
      { spec: { unschedulable: true } },
    ]) {
      const { stderr } = await cluster.kubectl([
        'patch',
        'node/gpu-2',
        as,
        '-p',
        JSON.stringify(change),
      ]);
      expect(stderr).toContain('only to request or withdraw a driver upgrade');
    }
  });
});

describeCluster('the renewal of drivers under the built-in controller', (cluster) => {
  const { podOf, eventsAbout, status } = healingSteps(cluster);
  const kubelets = new Kubelets();
  const proxySecret = (url) => secret('proxy', { httpProxy: url, httpsProxy: url });
  const explain = async ({ metadata }) =>
    (
      await gpuGate([
        'mutate',
        '--cluster',
        '--kubeconfig',
        cluster.kubeconfig,
        `pod/${metadata.name}`,
      ])
    ).stdout;

  beforeAll(async () => {
    await cluster.put(namespace(), ...NODES.map((name) => foundNode(name)));
    await cluster.put(proxySecret(PROXY_WITH_PASSWORD));
    await cluster.release.install(
      valuesFor('builtin', { proxy: { secretRef: { name: 'proxy' } } }),
    );
    await cluster.release.start();
    await eventually(async () => expect((await status())['versions.json']).toContain('since'));
    kubelets.start(cluster);
    await eventually(() => cluster.put(POLICY));
    await expectReady(cluster, POLICY);
  });
  afterAll(() => kubelets.stop());

  test('after a new password, each driver goes through the upgrade once', async () => {
    const old = await podOf(APPS.driver, 'gpu-2');
    const training = job('train', 'gpu-1');
    await cluster.put(training);
    kubelets.started = [];
    await cluster.put(proxySecret(PROXY_WITH_PASSWORD.replace('hunter2', 'hunter3')));

    const words = "The proxy's password or user name in Secret proxy changed [settings].";
    await eventually(async () =>
      expect((await eventsAbout(old, 'StalePod')).join()).toContain(words),
    );
    const plugin = await podOf(APPS.plugin);
    expect(await explain(plugin)).toBe(
      `Pod/${plugin.metadata.name} (device-plugin) is stale.\n  ${words}\n\n`,
    );

    const drivers = () => kubelets.started.filter((each) => each.startsWith('driver'));
    await eventually(() => expect(drivers()).toHaveLength(2), 90_000);
    await expectReady(cluster, POLICY);
    expect(drivers().sort()).toEqual(['driver gpu-1', 'driver gpu-2']);
    expect(await cluster.get(training)).toBeUndefined();
    expect(await explain(await podOf(APPS.driver))).toContain('The pod has the current settings.');
    expect(JSON.stringify([await cluster.events(), await status()])).not.toContain('hunter');
  });
});
