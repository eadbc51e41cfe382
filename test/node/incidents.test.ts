// One story, in order, with running containers. Nothing here deletes a pod: the cures are gpu-gate's.
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { succeeded } from '../../dev/cluster/programs.ts';
import { currentSandbox } from '../../dev/node/sandbox.ts';
import { parseJson } from '../../src/base/data/json.ts';
import { eventually } from '../support/cluster.ts';
import { configMap, namespace, NAMESPACE, SMALL } from '../support/objects.ts';
import { PROXY_ADDRESS, PROXY_URL, startCorporateNetwork } from './corporate-network.ts';
import { NodeCluster } from './node-cluster.ts';
import { expectProbeToFail, expectProbeToSucceed } from './probe.ts';
import { describeRelease, RELEASED_CHART, releasedImage } from './release.ts';
import { driver, DRIVER, operator, OPERATOR } from './stand-ins.ts';

const API_SERVER = '10.96.0.1';
const SETTINGS = {
  proxy: { httpProxy: PROXY_URL, httpsProxy: PROXY_URL },
  trustedCA: {
    sources: [{ configMap: { name: 'corporate-ca', key: 'ca.crt' } }],
  },
};

const cluster = new NodeCluster();
let network: Awaited<ReturnType<typeof startCorporateNetwork>>;

const isReady = ({ ready }) => ready;
const wasOomKilled = ({ lastState }) => lastState.terminated?.reason === 'OOMKilled';
const memoryLimit = ({ spec }) => spec.containers[0].resources.limits.memory;

async function ownPods(): Promise<any[]> {
  const query = {
    labelSelector: 'app.kubernetes.io/component in (serve, controller)',
  };
  const path = `/api/v1/namespaces/${NAMESPACE}/pods`;
  return (await cluster.client.send<any>({ path, query })).items;
}

async function helm(command: string, settings: object) {
  const args = [command, 'gpu-gate', ...RELEASED_CHART, '--wait', '--timeout=3m', '--values=-'];
  succeeded(await cluster.release.helm(args, JSON.stringify({ settings })));
}

beforeAll(async () => {
  await cluster.node.start();
  network = await startCorporateNetwork(cluster);
  await cluster.put(
    namespace(),
    configMap('corporate-ca', { 'ca.crt': network.ca }),
    driver(),
    operator(300, SMALL),
  );
});
beforeEach(({ onTestFailed }) => onTestFailed(async () => console.error(await cluster.report())));
afterAll(() => cluster.stop());

// Meanwhile, the stand-ins start and fail.
describeRelease();

describe('without gpu-gate', () => {
  test('the driver crash-loops: it distrusts the mirror, and sends API calls to the proxy', async () => {
    const pod = await cluster.podWhere(
      DRIVER,
      'to crash-loop',
      ({ state, restartCount }) => restartCount > 0 && !state.running,
    );
    await eventually(async () => {
      const log = await cluster.logs(pod);
      expect(log).toContain('The certificate is NOT trusted');
      expect(log).toContain('SSL certificate problem');
      expect(log).toMatch(/^curl: .* 403$/m);
    });
    expect(network.proxy.output).toContain(`CONNECT ${API_SERVER}:443`);
    expect(network.downloads).toEqual([]);
  });

  test('doctor --probe finds both faults', () => expectProbeToFail(cluster));

  test('the operator is OOM-killed at 250Mi', async () => {
    const pod = await cluster.podWhere(OPERATOR, 'to be OOM-killed', wasOomKilled);
    expect(memoryLimit(pod)).toBe('250Mi');
  });
});

describe('with gpu-gate', () => {
  test('the chart installs from the registry, and the node pulls its image by digest', async () => {
    await helm('install', SETTINGS);
    expect((await ownPods()).map(({ status }) => isReady(status.containerStatuses[0]))).toEqual([
      true,
      true,
      true,
    ]);
    for (const { spec, status } of await ownPods()) {
      expect(spec.containers[0].image).toBe(await releasedImage());
      expect(status.containerStatuses[0].imageID).toBe(await releasedImage());
    }
  });

  test('the driver downloads through the proxy, reaches the API server directly, and is ready', async () => {
    const pod = await cluster.podWhere(DRIVER, 'to be ready', isReady);
    expect(pod.status.containerStatuses[0].restartCount).toBe(0);
    expect(new Set(network.downloads)).toEqual(new Set([PROXY_ADDRESS]));
    // The proxy refuses to lead there, so an answer came directly.
    for (const container of ['k8s-driver-manager', 'nvidia-driver-ctr'])
      expect(await cluster.logs(pod, '-c', container)).toContain('"APIVersions"');
  });

  test('doctor --probe gets through too', () => expectProbeToSucceed(cluster));

  test('the operator has 1Gi, and is ready', async () => {
    const pod = await cluster.podWhere(OPERATOR, 'to be ready', isReady);
    expect(memoryLimit(pod)).toBe('1Gi');
    expect(pod.status.containerStatuses[0].restartCount).toBe(0);
  });

  test.each([
    ['4', 'helm'],
    ['3', 'helm3'],
  ] as const)('helm test passes, with Helm %s', async (_, program) => {
    const args = ['test', 'gpu-gate', '--namespace', NAMESPACE, '--logs'];
    const output = succeeded(await cluster.helm(args, '', currentSandbox().tools[program]));
    expect(output).toMatch(/Phase: +Succeeded/);
    expect(output).toContain('The API server reaches gpu-gate.');
  });

  test('an operator that is OOM-killed at the floor has its limit doubled', async () => {
    const memory = (limit) => ({
      limits: { memory: limit },
      requests: { memory: '32Mi' },
    });
    await cluster.remove(operator(300, SMALL));
    await helm('upgrade', { ...SETTINGS, resources: memory('128Mi') });
    await cluster.put(operator(150, memory('64Mi')));

    const pod = await cluster.podWhere(OPERATOR, 'to be ready', isReady);
    expect(memoryLimit(pod)).toBe('256Mi');
    await cluster.eventSaying('OOM-killed at 128Mi');
  });

  test('no container of ours has restarted, and each line that they logged is JSON', async () => {
    for (const pod of await ownPods()) {
      expect(pod.status.containerStatuses[0].restartCount).toBe(0);
      const lines = (await cluster.logs(pod)).trim().split('\n');
      expect(lines.filter((line) => parseJson(line) === undefined)).toEqual([]);
    }
  });
});
