import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { NVIDIA_CRDS, pathTo } from '../../dev/cluster/objects.ts';
import { succeeded } from '../../dev/cluster/programs.ts';
import { CHART } from '../../dev/cluster/release.ts';
import { KubeClient } from '../../src/io/client/client.ts';
import { whileLeader } from '../../src/io/client/lease.ts';
import { listen } from '../../src/io/runtime/listen.ts';
import { createLog } from '../../src/io/runtime/log.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { healingSteps } from '../support/healing.ts';
import {
  driverPod,
  NAMESPACE,
  namespace,
  node,
  object,
  policy,
  quota,
  WITH_PROXY,
} from '../support/objects.ts';
import { gpuGate } from '../support/offline.ts';

const VALUES = { settings: WITH_PROXY, serve: { replicas: 1 } };

describeCluster('operations', (cluster) => {
  const { status, metrics } = healingSteps(cluster);
  const canary = () => gpuGate(['canary', '--kubeconfig', cluster.kubeconfig]);
  const template = async (values, flags = ['--skip-tests']) => {
    const version = `--kube-version=${(await cluster.get('/version')).gitVersion}`;
    return cluster.helm(
      ['template', 'gpu-gate', CHART, '-n', NAMESPACE, version, ...flags, '-f', '-'],
      JSON.stringify(values),
    );
  };
  const render = async (values): Promise<any[]> =>
    parseAllDocuments(succeeded(await template(values))).map((document) => document.toJS());
  const find = (objects, kind, name = 'gpu-gate') =>
    objects.find((each) => each?.kind === kind && each.metadata.name === name);

  beforeAll(async () => {
    await cluster.put(...NVIDIA_CRDS, namespace());
    await cluster.release.install(VALUES);
    await cluster.release.start();
  });

  test('the container port, the Service and the network policy follow one value', async () => {
    const objects = await render({ webhook: { port: 9443 }, networkPolicy: { enabled: true } });
    const [container] = find(objects, 'Deployment', 'gpu-gate-serve').spec.template.spec.containers;
    expect(container.args).toContain('--listen=:9443');
    expect(container.ports).toContainEqual({ name: 'webhook', containerPort: 9443 });
    expect(find(objects, 'Service').spec.ports).toEqual([
      { name: 'webhook', port: 9443, targetPort: 'webhook' },
    ]);
    expect(find(objects, 'NetworkPolicy').spec.ingress[0].ports).toContainEqual({ port: 9443 });
  });

  test("hostNetwork refuses the kubelet's port", async () => {
    expect((await template({ webhook: { hostNetwork: true } })).stderr).toContain(
      "10250 is the kubelet's",
    );
  });

  test('every option renders objects that the API server accepts, and every pod has the one image', async () => {
    const digest = `sha256:${'a'.repeat(64)}`;
    const values = {
      webhook: { hostNetwork: true, port: 10260 },
      networkPolicy: { enabled: true },
      priorityClassName: 'system-cluster-critical',
      image: { digest },
      imagePullSecrets: [{ name: 'pull' }],
    };
    const text = succeeded(await template(values, []));
    await cluster.release.install(values);
    await cluster.release.install(VALUES);
    expect(text.match(/(?<= image: ).*/g)).toEqual(Array(3).fill(`"gpu-gate@${digest}"`));
    expect(text.match(/imagePullSecrets/g)).toHaveLength(3);
  });

  test('a stored policy is judged again when the cluster changes under it', async () => {
    await cluster.put(policy());
    await cluster.put(node('talos', { labels: { 'nvidia.com/gpu.present': 'true' } }));
    await cluster.eventSaying('[driver-on-immutable-os]');
    expect(await metrics()).toContain(
      'gpugate_policy_findings{rule="driver-on-immutable-os",severity="deny"} 1',
    );
    await cluster.remove(node());
    await eventually(async () => expect(await metrics()).not.toContain('driver-on-immutable-os'));
  });

  test('work that is under way when the Lease is lost writes nothing more', async () => {
    const actor = new KubeClient('actor', { kubeconfig: cluster.kubeconfig });
    const lease = object('coordination.k8s.io/v1', 'Lease', 'trial', {}, { namespace: NAMESPACE });
    const write = (value) =>
      actor.merge(pathTo(namespace()), { metadata: { annotations: { trial: value } } });
    const done = new AbortController();
    const lead = async (term) => {
      await write('as the leader');
      await cluster.client.merge(pathTo(lease), { spec: { holderIdentity: 'another' } });
      await once(term, 'abort');
      await write('too late').finally(() => done.abort());
    };
    const who = { namespace: NAMESPACE, name: 'trial', identity: 'we', log: createLog('silent') };
    await expect(
      whileLeader({ ...who, client: cluster.client, actor }, lead, done.signal),
    ).rejects.toThrow('no longer the leader');
    expect((await cluster.get(namespace())).metadata.annotations.trial).toBe('as the leader');
    actor.close();
  });

  test('the canary passes, even where a quota admits no pod', async () => {
    await eventually(async () => expect((await status()).canary).toBe('ok'));
    const full = { ...quota({ pods: '0' }), status: undefined };
    await cluster.put(full);
    await eventually(() =>
      expect(cluster.tryCreate(driverPod())).rejects.toThrow('exceeded quota'),
    );
    expect(await canary()).toMatchObject({
      status: 0,
      stdout: 'The API server reaches gpu-gate.\n',
    });
    await cluster.remove(full);
  });

  test('the emergency switch works with no server, and outlives a sync and an upgrade', async () => {
    const strict = { ...VALUES, webhook: { pods: { failurePolicy: 'Fail' } } };
    await cluster.release.install(strict);
    const blocks = /(?<=## Switching it off).*?```sh\n(.*?)```.*?```sh\n(.*?)```/s.exec(
      readFileSync('docs/operations.md', 'utf8'),
    );
    const follow = async (block = '') => {
      for (const line of block.replaceAll('\\\n', '').trim().split('\n'))
        succeeded(
          await cluster.kubectl(
            (line.match(/'[^']*'|\S+/g) ?? []).slice(1).map((word) => word.replaceAll("'", '')),
          ),
        );
    };
    await follow(blocks?.[1]);
    await cluster.eventSaying('switched off by the label');
    expect(await canary()).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^gpu-gate is switched off .* gpugate.dev\/disabled-\n$/),
    });
    await cluster.release.stop();

    // What Argo CD's self-heal does, in each of its two modes.
    const desired = succeeded(await template(strict));
    await cluster.release.install(strict);
    succeeded(
      await cluster.kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], desired),
    );
    succeeded(await cluster.kubectl(['apply', '-f', '-'], desired));
    await cluster.tryCreate(driverPod());
    await cluster.client.merge(pathTo(policy()), { spec: { psa: { enabled: true } } });

    await follow(blocks?.[2]);
    await eventually(() =>
      expect(cluster.tryCreate(driverPod())).rejects.toThrow('failed calling webhook'),
    );
    await eventually(() =>
      expect(cluster.put(policy({ cdi: { enabled: true } }))).rejects.toThrow(
        'failed calling webhook',
      ),
    );
  });

  test("the canary fails behind the API server's own proxy, until .svc is exempt", async () => {
    const proxy = createServer().on('connect', (_, socket) =>
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'),
    );
    const address = await listen(proxy, { host: '127.0.0.1', port: 0 });
    const launch = cluster.launch.bind(cluster);
    async function restartWith(noProxy) {
      cluster.launch = (path, args) =>
        launch('env', [`HTTPS_PROXY=http://${address}`, `NO_PROXY=${noProxy}`, path, ...args]);
      await cluster.restartApiServer();
      cluster.launch = launch;
    }
    await cluster.client.send({
      method: 'PATCH',
      path: pathTo(
        object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'gpu-gate'),
      ),
      body: [{ op: 'replace', path: '/webhooks/0/failurePolicy', value: 'Ignore' }],
      contentType: 'application/json-patch+json',
    });
    await restartWith(`${cluster.serviceRange},.svc.cluster.local`);
    await cluster.release.start();
    await eventually(
      async () =>
        expect((await status()).canary).toMatch(/^[^(]*\(1\) the API server's own NO_PROXY/),
      60_000,
    );
    await cluster.eventSaying('NO_PROXY lacks .svc');
    expect(await metrics()).toMatch(/^gpugate_canary_success\S* 0$/m);
    expect(await canary()).toMatchObject({ status: 1 });

    await restartWith('.svc');
    await eventually(async () => expect((await status()).canary).toBe('ok'), 60_000);
    await once(proxy.close(), 'close');
  });
});
