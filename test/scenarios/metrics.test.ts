// The metrics of running processes, in a cluster whose operands belong to NVIDIA's operator.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { NVIDIA_CRDS, pathTo } from '../../dev/cluster/objects.ts';
import { UPGRADE_STATE } from '../support/builtin.ts';
import { certificate, HOUR } from '../support/certificates.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { daemonSet, healingSteps } from '../support/healing.ts';
import { configMap, NAMESPACE, namespace, object, policy } from '../support/objects.ts';
import { lacksPromtool, promtool, renderMonitoring } from '../support/prometheus.ts';
import { APPS, gpuNode } from '../support/stack.ts';
import { crashing, running } from '../support/statuses.ts';

/** Prometheus adds these labels to every series. */
const TARGET_LABELS = ['cluster', 'namespace', 'job', 'instance', 'pod'];
const all = (text: string, pattern: RegExp): string[] => text.match(pattern) ?? [];

describeCluster('metrics', (cluster) => {
  const { metrics, podOf, setStatus } = healingSteps(cluster);
  const expectLines = (...lines) =>
    eventually(
      async () => expect((await metrics()).split('\n')).toEqual(expect.arrayContaining(lines)),
      60_000,
    );
  const expiry = new Date(Math.floor(Date.now() / 1000) * 1000 + 48 * HOUR);

  beforeAll(async () => {
    const { cert } = await certificate('Example CA', [], { notAfterDate: expiry });
    await cluster.put(
      ...NVIDIA_CRDS,
      namespace(),
      policy({ driver: { env: [{ name: 'HTTP_PROXY', value: 'no proxy' }] } }),
      configMap('ca', { 'ca.crt': cert }),
      gpuNode('gpu-1', {}, { status: { allocatable: { 'nvidia.com/gpu.shared': '8' } } }),
      gpuNode('gpu-2'),
      gpuNode('gpu-3', { [UPGRADE_STATE]: 'drain-required' }),
      daemonSet(APPS.plugin, 'plugin'),
    );
    for (const name of ['gpu-1', 'gpu-2', 'gpu-3']) {
      const pod = await podOf(APPS.plugin, name);
      await setStatus(pod, name === 'gpu-2' ? crashing(pod) : running(pod));
    }
    await cluster.release.install({
      settings: { trustedCA: { sources: [{ configMap: { name: 'ca' } }] } },
      serve: { replicas: 1 },
      controller: { replaceIntervalSeconds: 1 },
    });
    await cluster.release.start();
  });

  test('the leader reports the nodes, the CA and each loop', () =>
    expectLines(
      'gpugate_gpu_nodes{state="offers-gpus"} 1',
      'gpugate_node_without_gpus{node="gpu-2"} 1',
      'gpugate_node_upgrading{node="gpu-3"} 1',
      `gpugate_trusted_ca_expiry_timestamp_seconds{layer="settings",subject="Example CA"} ${expiry.getTime() / 1000}`,
      `gpugate_standing_down{served_namespace="${NAMESPACE}"} 0`,
      `gpugate_canary_success{served_namespace="${NAMESPACE}"} 1`,
      'gpugate_reconcile_failing{loop="hand-back"} 0',
    ));

  test.skipIf(lacksPromtool)('each query names metrics and labels that are served', async () => {
    await eventually(
      async () => expect(await metrics()).toMatch(/^gpugate_pod_replacements_total/m),
      60_000,
    );
    const lines = `${await metrics()}${await metrics('serve')}`.split('\n');
    const manual = readFileSync('docs/operations.md', 'utf8');
    const { alerts, queries } = await renderMonitoring();
    for (const { expr, legendFormat = '', annotations = {} } of [...alerts, ...queries]) {
      const names = all(expr, /gpugate_\w+/g);
      const served = lines.filter((line) => names.includes(line.split(/[{ ]/)[0] ?? '')).join('\n');
      expect(names, expr).not.toEqual([]);
      for (const name of names) {
        expect(served).toMatch(new RegExp(`^${name}[{ ]`, 'm'));
        expect(manual).toContain(`\`${name.replace(/_bucket$/, '')}\``);
      }
      const labels = [
        ...all(expr, /\w+(?==~?")/g),
        ...all(expr, /(?<=\b(by|on|without) \()[^)]+/g).flatMap((list) => list.split(', ')),
        ...all(legendFormat, /(?<={{)\w+/g),
        ...all(JSON.stringify(annotations), /(?<=\$labels\.)\w+/g),
      ];
      expect([...TARGET_LABELS, ...all(served, /\w+(?==")/g)], expr).toEqual(
        expect.arrayContaining(labels),
      );
      for (const value of all(expr, /(state|outcome)="[^"]+"/g)) expect(served).toContain(value);
      for (const reason of all(expr, /(?<=reason=~")[^"]+/g).flatMap((text) => text.split('|')))
        expect(manual).toContain(`| \`${reason}\``);
    }
    for (const { alert } of alerts) expect(manual).toContain(`\`${alert}\``);
  });

  test.skipIf(lacksPromtool).each(['controller', 'serve'])(
    'promtool accepts the metrics of %s',
    async (component) => {
      const { status, stderr } = await promtool(['check', 'metrics'], {}, await metrics(component));
      // The status 3 means remarks on style. prom-client's own gauges get some for their names.
      expect([0, 3]).toContain(status);
      expect(stderr.replace(/^nodejs_active_\w+_total .*\n/gm, '')).toBe('');
    },
  );

  test('a node that offers its GPUs through DRA is not named', async () => {
    if (!(await cluster.isAtLeast(34))) return;
    const pool = { name: 'gpu-2', generation: 1, resourceSliceCount: 1 };
    const spec = { driver: 'gpu.nvidia.com', nodeName: 'gpu-2', pool, devices: [{ name: 'gpu' }] };
    await cluster.put(object('resource.k8s.io/v1', 'ResourceSlice', 'gpu-2', { spec }));
    await expectLines('gpugate_gpu_nodes{state="offers-gpus"} 2');
    expect(await metrics()).not.toMatch(/^gpugate_node_without_gpus/m);
  });

  test('a loop fails while the API server refuses its write, and then recovers', async () => {
    const bundle = configMap('gpu-gate-ca', {});
    await cluster.client.merge(pathTo(bundle), { immutable: true });
    await cluster.put(configMap('ca', { 'ca.crt': (await certificate('Next CA', [])).cert }));
    await expectLines('gpugate_reconcile_failing{loop="provisioning"} 1');
    expect(await metrics()).toMatch(
      /^gpugate_reconcile_failures_total{loop="provisioning"} [1-9]/m,
    );
    await cluster.remove(bundle);
    await expectLines('gpugate_reconcile_failing{loop="provisioning"} 0');
  });

  test("a standby replica has none of the leader's gauges", async () => {
    const standby = await cluster.release.launch('controller');
    await eventually(async () => expect(await standby.isReady()).toBe(true));
    expect(all(await metrics(), /^gpugate_\w+/gm)).toEqual(['gpugate_facts_age_seconds']);
  });
});
