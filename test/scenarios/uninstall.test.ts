// Runs the uninstall steps of the manual, and then searches every object of the cluster.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pathTo } from '../../dev/cluster/objects.ts';
import { GPU_GATE, projectPath, run, succeeded } from '../../dev/cluster/programs.ts';
import { builtInSteps, daemonSet, FEATURE, foundNode, OFF, POLICY } from '../support/builtin.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { expectReady, ownsGpus } from '../support/kubelet.ts';
import { NAMESPACE, namespace, PROXY_WITH_PASSWORD, secret } from '../support/objects.ts';
import { gpuGate, newAuthority } from '../support/offline.ts';

const [, SECTION = ''] = readFileSync(projectPath('docs/install.md'), 'utf8').split(
  '## Uninstall\n',
);
const STEPS = [...SECTION.matchAll(/```sh\n(.*?)```/gs)].map(([, block = '']) => block.trim());
const HASH = 'controller-revision-hash';
const DRIVER_ONLY = { ...POLICY, spec: { ...POLICY.spec, toolkit: OFF, devicePlugin: OFF } };

describeCluster('uninstalling', (cluster) => {
  const { kubelets, kubectl, nodeNamed } = builtInSteps(cluster);
  const { release } = cluster;
  const bin = () => join(cluster.folder, 'bin');
  const shell = async (lines) =>
    succeeded(
      await run('bash', ['-e', '-c', lines], {
        env: { PATH: `${bin()}:${process.env.PATH}`, HOME: bin(), KUBECONFIG: cluster.kubeconfig },
      }),
    );
  const cleanup = (...flags) => gpuGate(['cleanup', '--kubeconfig', cluster.kubeconfig, ...flags]);
  const drivers = async () =>
    (await cluster.pods())
      .filter(ownsGpus)
      .map(({ metadata, spec }) => [spec.nodeName, metadata.uid, metadata.deletionTimestamp])
      .sort();
  const replacePodsOn = async (node) => {
    await kubectl(`delete pods --field-selector spec.nodeName=${node}`);
    await eventually(
      async () => expect(await drivers()).toContainEqual([node, expect.any(String), undefined]),
      60_000,
    );
  };

  /** Every object, of every type that the cluster serves, in which our name is still found. */
  async function mentions() {
    const types = (await kubectl('api-resources --verbs=list -o name')).trim().split('\n');
    const { items } = JSON.parse(
      await kubectl(`get ${types.filter((type) => !/^events\b/.test(type)).join()} -A -o json`),
    );
    expect(items.length).toBeGreaterThan(100);
    return items
      .filter((item) => /gpu-?gate/.test(JSON.stringify(item)))
      .map(
        ({ kind, metadata, spec }) => `${kind} ${kind === 'Pod' ? spec.nodeName : metadata.name}`,
      );
  }

  beforeAll(async () => {
    mkdirSync(bin());
    const programs = { ...cluster.tools, 'gpu-gate': `${process.execPath}' '${GPU_GATE}` };
    for (const name of ['helm', 'kubectl', 'gpu-gate'])
      writeFileSync(join(bin(), name), `#!/bin/sh\nexec '${programs[name]}' "$@"\n`, {
        mode: 0o755,
      });

    // The password has a character that must be encoded, so the pods refer to a Secret of ours.
    const url = PROXY_WITH_PASSWORD.replace('svc:', 'svc:a$$');
    await cluster.put(namespace(), secret('proxy', { httpProxy: url, httpsProxy: url }));
    await release.install({
      settings: {
        proxy: { secretRef: { name: 'proxy' } },
        trustedCA: { sources: [{ pem: (await newAuthority()).ca }] },
      },
      serve: { replicas: 1 },
      controller: { operands: 'builtin' },
    });
    await release.start();
  });

  beforeAll(async () => {
    kubelets.start(cluster);
    // With two releases of the OS, each driver selects its nodes by a label of ours.
    await cluster.put(foundNode('gpu-1'), foundNode('gpu-2', '24.04'));
    await eventually(() => cluster.put(DRIVER_ONLY), 60_000);
    await expectReady(cluster, POLICY);
    // The first pods can be older than the node label by which the DaemonSet selects in the end.
    await replacePodsOn('gpu-1');
    await replacePodsOn('gpu-2');
  });
  afterAll(() => kubelets.stop());

  test('while the chart is installed, cleanup only lists the pods', async () => {
    expect(await cleanup()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('still installed'),
    });
    const before = await kubectl('get configmaps,secrets -o name');
    expect((await cleanup('--dry-run')).stdout).toMatch(
      /Pod gpu-operator\/nvidia-driver-\S+ on node gpu-1 uses ConfigMap gpu-gate-ca, and uses Secret gpu-gate-encoded-proxy, and selects the node label gpugate.dev\/os\./,
    );
    expect(await kubectl('get configmaps,secrets -o name')).toBe(before);
  });

  test('if the operands were not handed back, the steps keep what the drivers need', async () => {
    const before = await drivers();
    await kubectl(`label namespace ${NAMESPACE} gpugate.dev/disabled=true`);
    await release.stop();
    expect(await shell(STEPS.join('\n'))).toMatch(
      /DaemonSet \S+ selects the node label gpugate.dev\/os, and was made by/,
    );
    expect((await nodeNamed('gpu-1')).metadata.labels).toHaveProperty(['gpugate.dev/os']);
    expect(await kubectl('get configmap/gpu-gate-ca secret/gpu-gate-encoded-proxy')).toBeTruthy();
    expect(await drivers()).toEqual(before);
  });

  test("under NVIDIA's operator, only what the old pods need stays, and then nothing", async () => {
    // The operator writes its own templates. Our other marks stay here, for the command to find.
    for (const { metadata } of JSON.parse(await kubectl('get daemonsets -o json')).items) {
      const version = metadata.annotations['gpugate.dev/os']?.split('/')[1];
      const nodeSelector = {
        'gpugate.dev/os': null,
        [`${FEATURE}system-os_release.VERSION_ID`]: version,
      };
      await cluster.client.merge(pathTo(daemonSet(metadata.name)), {
        spec: {
          template: {
            metadata: { annotations: { 'gpugate.dev/template': null } },
            spec: { nodeSelector },
          },
        },
      });
    }
    // NVIDIA's operator also points the Service for its metrics at its own pod.
    await kubectl('set selector service gpu-operator app=gpu-operator');
    const annotations = {
      'nvidia.com/gpu-driver-upgrade-requested': 'true',
      'gpugate.dev/renewal': '{}',
    };
    await kubectl(
      `patch node gpu-1 --field-manager=gpu-gate-controller -p ${JSON.stringify({ metadata: { annotations } })}`,
    );
    await replacePodsOn('gpu-1');
    const before = await drivers();
    const onSecond = async () =>
      (await cluster.pods()).find((pod) => ownsGpus(pod) && pod.spec.nodeName === 'gpu-2').metadata;
    const { name, labels } = await onSecond();
    await kubectl(`label pod ${name} --overwrite ${HASH}=${labels[HASH]}-renew`);
    const { stdout } = await cleanup();
    expect((await onSecond()).labels[HASH]).toBe(labels[HASH]);
    expect([stdout.includes('on node gpu-1'), stdout.includes('on node gpu-2')]).toEqual([
      false,
      true,
    ]);
    expect([...new Set(await mentions())].sort()).toEqual([
      'ConfigMap gpu-gate-ca',
      'Node gpu-2',
      'Pod gpu-2',
      'Secret gpu-gate-encoded-proxy',
    ]);
    expect((await nodeNamed('gpu-1')).metadata.annotations).not.toHaveProperty([
      'nvidia.com/gpu-driver-upgrade-requested',
    ]);
    expect(await drivers()).toEqual(before);

    await replacePodsOn('gpu-2');
    const last = await drivers();
    expect((await cleanup()).stdout).toContain('The cleanup is complete.');
    expect(await mentions()).toEqual([]);
    expect(await drivers()).toEqual(last);
  });

  test("without a policy, the labels that we wrote under NVIDIA's names go too", async () => {
    await kubectl('label node gpu-1 --overwrite nvidia.com/gpu.deploy.dcgm=false');
    await cluster.client.send({ method: 'DELETE', path: pathTo(POLICY) });
    await eventually(
      async () => expect(await kubectl('get daemonsets,pods -o name')).toBe(''),
      90_000,
    );
    await cleanup();
    expect(
      await kubectl(`get node/gpu-1 namespace/${NAMESPACE} -o json`).then((text) =>
        text.match(/"(nvidia\.com|pod-security)[^"]*/g),
      ),
    ).toEqual(['"nvidia.com/gpu.deploy.dcgm']);
  });
});
