import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import project from '../../package.json';
import { projectPath } from '../../dev/cluster/programs.ts';
import type { ImagesFlags } from '../../src/app/cli/images-flags.ts';
import { IMAGE_FINDINGS } from '../../src/core/images/catalogue.ts';
import { osTagOfOperator } from '../../src/core/operands/driver/platform.ts';
import { lookUpRules } from '../../src/core/reports/rules.ts';
import { gpuGate } from '../support/command.ts';
import { driverTags, filesOf, gpuNode, imagesOf, list, pool, workload } from '../support/images.ts';
import { env, object, override, policy } from '../support/objects.ts';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const DRIVER = { repository: 'nvcr.io/nvidia', image: 'driver', version: '580.65.06' };
const PRECOMPILED = { ...DRIVER, version: '580', usePrecompiled: true };
const WITH_POOLS = policy({ driver: { useNvidiaDriverCRD: true } });
const RHCOS = 'feature.node.kubernetes.io/system-os_release.OSTREE_VERSION';
const VALUES = 'driver: {version: "580.65.06"}\nmigManager: {enabled: true}\n';

const operator = (version: string, variables = {}) =>
  workload(
    'Deployment',
    'gpu-operator',
    { app: 'gpu-operator' },
    { image: `nvcr.io/nvidia/gpu-operator:${version}`, env: env(variables) },
  );

describe("the driver's tag", () => {
  test.each([
    ['rhel 9.4', 'v25.10.1', 'rhel9.4'],
    ['rhel 9.4', 'v26.3.3', 'rhel9.4'],
    ['rhel 9.4', 'v26.7.0', 'rhel9'],
    ['rhel 10.0', 'v25.10.1', 'rhel10.0'],
    ['rhel 10.0', 'v26.3.0', 'rhel10'],
    ['rocky 9.5', 'v25.10.1', 'rocky9.5'],
    ['rocky 9.5', 'v26.3.0', 'rocky9'],
    ['ol 9.5', 'v26.3.3', 'ol9.5'],
    ['ol 9.5', 'v26.7.0', 'ol9'],
    ['sles 15.6', 'v26.7.0', 'sles15.6'],
  ])('on %s with operator %s ends in %s', (os, release, suffix) => {
    const [id = '', version = ''] = os.split(' ');
    expect(osTagOfOperator({ id, version }, { version: release.slice(1) })).toBe(suffix);
  });

  test('follows the version of the chart', async () => {
    const files = filesOf(VALUES, gpuNode('a', 'rhel 9.4'));
    const result = await imagesOf(files, { chartVersion: 'v25.10.1' });
    expect([driverTags(result), result.status]).toEqual([['580.65.06-rhel9.4'], 0]);
  });

  test('has the kernel as Node Feature Discovery writes it', async () => {
    const nodeInfo = {
      osImage: 'Red Hat Enterprise Linux 9.4',
      kernelVersion: '5.14.0-1.aarch64+64k',
    };
    const files = filesOf(
      policy({ driver: PRECOMPILED }),
      object('v1', 'Node', 'a', { status: { nodeInfo } }),
    );
    const { stdout } = await gpuGate(['images', ...files, '--kernel', '5.14.0-2.aarch64+64k']);
    expect(stdout.match(/580-.*/g)).toEqual([1, 2].map((n) => `580-5.14.0-${n}.aarch64_64k-rhel9`));
  });

  test('has a note if the release is only assumed', async () => {
    const { stderr } = await list([policy({ driver: DRIVER }), gpuNode('a', 'rhel 9.4')]);
    expect(stderr).toContain('An older operator can use rhel9.4');
  });

  test('is the same for the sidecars, and a digest gets none', async () => {
    const gdrcopy = { enabled: true, repository: 'a.example', image: 'gdrdrv', version: DIGEST };
    const gds = { enabled: true, image: 'a.example/fs:2' };
    const { having } = await list([policy({ gds, gdrcopy }), gpuNode('a')]);
    expect(having('a.example')).toEqual([
      'a.example/fs:2-ubuntu24.04',
      `a.example/gdrdrv@${DIGEST}`,
    ]);
  });

  const twoSystems = [gpuNode('a'), gpuNode('b', 'ubuntu 22.04', {}, '5.15.0-140-generic')];

  test("can have the OS of any node under NVIDIA's operator", async () => {
    const result = await list([policy({ driver: PRECOMPILED }), ...twoSystems]);
    expect(driverTags(result)).toHaveLength(4);
    expect(result.rules).toContain('images-mixed-os');
  });

  test("has each node's own OS under the built-in controller", async () => {
    const [values = ''] = filesOf(
      'controller: {operands: builtin}\nimage: {repository: a.example/gate}',
    );
    const result = await list([policy({ driver: PRECOMPILED }), ...twoSystems], { values });
    expect(driverTags(result)).toEqual([
      '580-5.15.0-140-generic-ubuntu22.04',
      '580-6.8.0-60-generic-ubuntu24.04',
    ]);
    expect(result.having('gate')).toEqual([`a.example/gate:${project.version}`]);
    expect(result.findings).toEqual([]);
  });

  test('comes from the kubelet before Node Feature Discovery has run', async () => {
    const status = { nodeInfo: { osImage: 'Ubuntu 22.04.4 LTS' } };
    const result = await list([policy({ driver: DRIVER }), object('v1', 'Node', 'a', { status })]);
    expect(driverTags(result)).toEqual(['580.65.06-ubuntu22.04']);
    expect(result.stderr).toContain('assumes that every node has a GPU');
  });

  test.each<[object, ImagesFlags, string[]]>([
    [DRIVER, { os: ['Ubuntu 22.04.4', 'rhel9'] }, ['580.65.06-rhel9', '580.65.06-ubuntu22.04']],
    [
      PRECOMPILED,
      { os: ['ubuntu24.04'], kernel: ['6.8.0-1', '6.8.0-2'] },
      ['580-6.8.0-1-ubuntu24.04', '580-6.8.0-2-ubuntu24.04'],
    ],
    [
      PRECOMPILED,
      { os: ['ubuntu22.04', 'ubuntu24.04'], kernel: ['5.15.0-1', '6.8.0-2'] },
      ['580-5.15.0-1-ubuntu22.04', '580-6.8.0-2-ubuntu24.04'],
    ],
  ])('comes from the flags: %j %j', async (driver, flags, tags) => {
    const result = await list([policy({ driver })], flags);
    expect([driverTags(result), result.status]).toEqual([tags, 0]);
  });

  test('is listed for the next kernel of the nodes too', async () => {
    const result = await list([policy({ driver: PRECOMPILED }), gpuNode('a')], {
      kernel: ['6.8.0-62-generic'],
    });
    expect(driverTags(result)).toEqual([60, 62].map((n) => `580-6.8.0-${n}-generic-ubuntu24.04`));
  });

  test.each<[string, object[], ImagesFlags]>([
    ['no GPU node', [policy({ driver: DRIVER })], {}],
    ['no --kernel', [policy({ driver: PRECOMPILED })], { os: ['ubuntu24.04'] }],
    ['minor version', [policy({ driver: DRIVER })], { os: ['rhel9'], chartVersion: 'v25.10.1' }],
    ['for node a', [policy({ driver: DRIVER }), gpuNode('a', 'sles')], {}],
    ['to a digest', [policy({ driver: { ...PRECOMPILED, version: DIGEST } }), gpuNode('a')], {}],
    ['has no image', [policy({ driver: { ...DRIVER, image: '' } }), gpuNode('a')], {}],
    ['be strings', [policy({ driver: { ...DRIVER, version: 580 } }), gpuNode('a')], {}],
    ['not valid', [policy({ driver: { ...DRIVER, version: '${V}' } }), gpuNode('a')], {}],
  ])('is never guessed: %s', async (words, objects, flags) => {
    const result = await list(objects, flags);
    expect(result.having('nvidia/driver')).toEqual([]);
    expect([result.status, result.isComplete]).toEqual([1, false]);
    expect(result.stderr).toContain(words);
    expect(result.findings.map(({ severity }) => severity)).toContain('deny');
  });

  test('is reported if check knows that it does not exist', async () => {
    const driver = { ...DRIVER, version: '580.65.06-ubuntu24.04' };
    const { rules, status } = await list([policy({ driver }), gpuNode('a')]);
    expect([rules.includes('image-os-suffix'), status]).toEqual([true, 1]);
  });

  test.each<[ImagesFlags, RegExp]>([
    [{ os: ['ubuntu'] }, /not an OS with its version/],
    [{ os: ['ubuntu22'] }, /not an OS with its version/],
    [{ os: ['ubunto22.04'] }, /Did you mean "ubuntu"/],
    [{ os: ['rhcos4.19'] }, /such as rhel9.6/],
    [{ kernel: ['6.8.0-1'] }, /which OS each kernel/],
    [{ output: 'values' }, /Add --to/],
    [{ caFile: ['ca.crt'] }, /only with --verify/],
  ])('refuses the flags %j', async (flags, message) => {
    await expect(list([policy()], flags)).rejects.toThrow(message);
  });
});

describe('OpenShift', () => {
  const node = gpuNode('a', 'rhcos 4.18', { [RHCOS]: '418.1' });
  const tags = ['latest', '418.1', '418.2'].map((name) => ({
    name,
    from: { name: `a.example/toolkit:${name}` },
  }));
  const stream = object(
    'image.openshift.io/v1',
    'ImageStream',
    'driver-toolkit',
    { spec: { tags } },
    { namespace: 'openshift' },
  );
  const toolkits = async (objects, flags?) => (await list(objects, flags)).having('a.example');

  test("has the Driver Toolkit of the nodes' versions, or of all versions for --os", async () => {
    expect(await toolkits([policy(), node, stream])).toEqual(['a.example/toolkit:418.1']);
    expect(await toolkits([policy(), stream], { os: ['rhcos4.18'] })).toHaveLength(2);
    expect(await toolkits([policy({ driver: PRECOMPILED }), node, stream])).toEqual([]);
    const without = policy({ operator: { use_ocp_driver_toolkit: false } });
    expect(await toolkits([without, node, stream])).toEqual([]);
  });

  test('has no Driver Toolkit for a RHEL worker, and all versions if the input has no nodes', async () => {
    const worker = gpuNode('b', 'rhel 8.10');
    expect(await toolkits([policy(), node, worker, stream])).toEqual(['a.example/toolkit:418.1']);
    const byDigest = policy({ driver: { ...DRIVER, version: DIGEST } });
    expect(await toolkits([byDigest, stream])).toHaveLength(2);
  });

  test('is incomplete without the ImageStream', async () => {
    const { status, stderr } = await list([policy(), node]);
    expect([status, stderr]).toEqual([1, expect.stringContaining('oc get imagestream')]);
  });

  test.each([
    ['v25.10.1', [node, stream], 1],
    ['v26.3.0', [node, stream], 0],
    ['v25.10.1', [gpuNode('a')], 0],
  ])('only there does %s pull the CUDA image: %#', async (release, facts, count) => {
    const spec = { operator: { initContainer: { image: 'nvcr.io/nvidia/cuda:13.0.1' } } };
    const { having } = await list([policy(spec), operator(release), ...facts]);
    expect(having('nvidia/cuda:')).toHaveLength(count);
  });
});

describe('defaults and other images', () => {
  test("come from the operator's variables, and a missing one is an error", async () => {
    const variables = { DRIVER_IMAGE: `a.example/driver@${DIGEST}`, GFD_IMAGE: 'a.example/gfd:1' };
    const result = await list([policy(), operator('v26.7.0', variables)]);
    expect(result.lines).toEqual([
      `a.example/driver@${DIGEST}`,
      'a.example/gfd:1',
      'nvcr.io/nvidia/gpu-operator:v26.7.0',
    ]);
    expect(result.stderr).toContain('toolkit names no image');
    expect(result.status).toBe(1);
  });

  test("are those of the named release's chart, with a note", async () => {
    const result = await list([policy(), gpuNode('a')], { chartVersion: 'v24.9.2' });
    expect(result.lines).toContain('nvcr.io/nvidia/cloud-native/gpu-operator-validator:v24.9.2');
    expect([result.rules, result.status]).toEqual([['images-assumed'], 0]);
  });

  test('include workloads, patches, workload pods and Kata artifacts, but no other application', async () => {
    const named = (name: string) => ({ 'app.kubernetes.io/name': name });
    const patch = [{ op: 'add', path: '/spec/containers/-', value: { image: 'a.example/side:1' } }];
    const runtimeClasses = [{ name: 'kata', artifacts: { url: 'a.example/kata:1' } }];
    const { having } = await list(
      [
        policy({
          validator: { cuda: { env: env({ VALIDATOR_IMAGE: 'a.example/cuda:1' }) } },
          sandboxWorkloads: { enabled: true },
          kataManager: { enabled: true, config: { runtimeClasses } },
        }),
        workload('DaemonSet', 'nfd', named('node-feature-discovery'), { image: 'a.example/nfd:1' }),
        workload('Deployment', 'serve', named('gpu-gate'), { image: 'a.example/gate:1' }),
        workload('Job', 'hook', { app: 'gpu-operator' }, { image: 'a.example/hook:1' }),
        workload('Deployment', 'shop', named('shop'), { image: 'a.example/shop:1' }),
        override('sidecar', { patch }),
      ],
      { chartVersion: 'v25.3.4' },
    );
    expect(having('a.example')).toEqual(
      ['cuda', 'gate', 'hook', 'kata', 'nfd', 'side'].map((name) => `a.example/${name}:1`),
    );
  });
});

test('JSON has the images with their users, and the findings', async () => {
  const arm = gpuNode('b', 'ubuntu 22.04', { 'kubernetes.io/arch': 'arm64' });
  const { stdout } = await list([WITH_POOLS, pool('all', {}), gpuNode('a'), arm], {
    output: 'json',
  });
  const { images, complete, findings } = JSON.parse(stdout);
  expect(images).toEqual(
    expect.arrayContaining([
      {
        image: 'nvcr.io/nvidia/driver:580.65.06-ubuntu22.04',
        components: ['driver'],
        architectures: ['arm64'],
      },
      {
        image: 'nvcr.io/nvidia/k8s-device-plugin:v0.20.0',
        components: ['devicePlugin', 'gfd'],
        architectures: ['amd64', 'arm64'],
      },
    ]),
  );
  expect(complete).toBe(true);
  expect(Object.keys(findings[0]).join()).toBe('rule,severity,object,path,message,fix,file,line');
});

test('an input without a policy is refused', async () => {
  await expect(list([gpuNode('a')])).rejects.toThrow('Nothing to list');
});

test('the manual and the command rules explain each finding', () => {
  const page = readFileSync(projectPath('docs/images.md'), 'utf8');
  for (const { id, reason } of Object.values(IMAGE_FINDINGS)) {
    expect(page).toContain(`\`${id}\``);
    expect(lookUpRules(id)).toMatchObject({ rule: { reason } });
  }
});
