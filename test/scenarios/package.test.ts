import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { copyCheckout, outsideNpm } from '../../dev/cluster/checkout.ts';
import { Program, run, succeeded, waitFor } from '../../dev/cluster/programs.ts';
import { addressesOf } from '../../dev/cluster/release.ts';
import manifest from '../../package.json';
import { describeCluster } from '../support/cluster.ts';
import { patchOf, post } from '../support/https.ts';
import { brokenLinks } from '../support/links.ts';
import { driverPod, NAMESPACE, PROXY, review } from '../support/objects.ts';

const folder = mkdtempSync(join(tmpdir(), 'gpu-gate-'));
const clone = join(folder, 'clone');
const env = outsideNpm();
const sh = async (cwd: string, program: string, ...args: string[]) =>
  succeeded(await run(program, args, { cwd, env })).trim();

/** The arguments of each command that needs no server, its exit status, and a part of its output. */
const USES = {
  check: ['incidents/bad-policy.yaml', 1, 'deny'],
  plan: ['--before plan/old.yaml plan/new.yaml plan/cluster.yaml', 0, 'driver'],
  mutate: ['incidents', 0, '172.30.0.1'],
  render: ['builtin', 0, 'kind: DaemonSet'],
  images: ['pools', 0, 'nvcr.io/nvidia/driver'],
  doctor: ['builtin', 0, 'no operand was found'],
  rules: ['memory-limit-low', 0, 'memory'],
  help: ['check', 0, 'Usage: gpu-gate check'],
} as const;

const SOURCES = {
  'npm pack': async () => join(clone, await sh(clone, 'npm', 'pack', '--silent')),
  'a git URL': () => Promise.resolve(`git+file://${clone}`),
};
const projectOf = (name: string) => join(folder, name.replaceAll(' ', '-'));

beforeAll(async () => {
  // A copy, because packing rebuilds dist/ under the other tests.
  await copyCheckout(clone);
  for (const [name, source] of Object.entries(SOURCES)) {
    mkdirSync(projectOf(name));
    await sh(projectOf(name), 'npm', 'install', '--prefix', '.', await source());
  }
}, 900_000);
afterAll(() => rmSync(folder, { recursive: true }));

describe.each(Object.keys(SOURCES))('installed from %s', (name) => {
  const project = projectOf(name);
  const command = join(project, 'node_modules/.bin/gpu-gate');
  const installed = join(project, 'node_modules/gpu-gate');
  const examples = join(installed, 'examples');
  const incidents = join(examples, 'incidents');
  const read = (file) => readFileSync(join(installed, file), 'utf8');

  test('each command that the help lists runs', async () => {
    expect(await sh(project, command, '--version')).toBe(manifest.version);
    const [, list] = /^Commands:\n(.*?)\n\n/ms.exec(await sh(project, command, '--help')) ?? [];
    expect(list.match(/(?<=^ {2})[a-z-]+/gm)?.sort()).toEqual(
      [...Object.keys(USES), 'serve', 'controller', 'canary', 'cleanup'].sort(),
    );
    for (const [name, [args, status, text]] of Object.entries(USES)) {
      const outcome = await run(command, [name, ...args.split(' ')], { cwd: examples, env });
      expect(outcome.stdout + outcome.stderr, name).toContain(text);
      expect(outcome.status, name).toBe(status);
    }
  });

  test('serve changes a pod', async () => {
    const server = new Program(
      command,
      ['serve', '--from', incidents, '--listen', '127.0.0.1:0', '--ops-listen', '127.0.0.1:0'],
      { cwd: project },
    );
    const { listen } = await addressesOf(server);
    expect(
      JSON.stringify(patchOf(await post(`https://${listen}/mutate`, review(driverPod())))),
    ).toContain(PROXY);
    await server.stop();
  });

  const kubectl = inject('tools')?.kubectl ?? '';
  test.runIf(kubectl)('the kubectl plugin works', async () => {
    const plugin = (...args: string[]) =>
      run(kubectl, ['gpu-gate', ...args], {
        env: { PATH: `${dirname(command)}:${dirname(process.execPath)}`, HOME: project },
      });
    expect(succeeded(await plugin('check', '--help'))).toContain('Usage: kubectl gpu-gate check');
    expect(succeeded(await plugin('-n', 'elsewhere', 'mutate', incidents))).toContain(
      'is not in the operand namespace (elsewhere)',
    );
    expect(await plugin('canary', '--kubeconfig', 'absent')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Cannot read the kubeconfig absent'),
    });
  });

  test('each link of the manual leads to a file of the package', () => {
    const pages = readdirSync(installed, { recursive: true, encoding: 'utf8' }).filter(
      (file) => file.endsWith('.md') && !file.startsWith('node_modules'),
    );
    expect(pages).toEqual(expect.arrayContaining(['README.md', 'docs/install.md']));
    expect(pages.flatMap((page) => brokenLinks(installed, page))).toEqual([]);
  });

  test('the SBOM and the notices have the bundled libraries, and no build tool', () => {
    const { components } = JSON.parse(read('dist/sbom.cdx.json'));
    const names = components.map(({ name }) => name);
    // The first is a dependency of a dependency, and the second a devDependency.
    expect(names).toEqual(
      expect.arrayContaining(['body-parser', 'punycode', ...Object.keys(manifest.dependencies)]),
    );
    expect(names).not.toContain('esbuild');
    const notices = read('dist/THIRD-PARTY-NOTICES.txt');
    for (const { name, version } of components) expect(notices).toContain(`\n${name} ${version} (`);
    expect(notices).toContain(
      readFileSync(join(project, 'node_modules/express/LICENSE'), 'utf8').trim(),
    );
  });
});

describeCluster('with a cluster', (cluster) => {
  beforeAll(() => cluster.release.install());

  test.each(Object.keys(SOURCES))('from %s, the commands for a cluster run', async (name) => {
    const command = join(projectOf(name), 'node_modules/.bin/gpu-gate');
    const flags = ['--kubeconfig', cluster.kubeconfig, '-n', NAMESPACE];
    // No serve runs, so the canary must fail.
    expect(await run(command, ['canary', ...flags])).toMatchObject({ status: 1, stderr: '' });
    expect(await run(command, ['cleanup', '--dry-run', ...flags])).toMatchObject({
      status: 0,
      stderr: '',
    });

    const controller = new Program(command, ['controller', ...flags, '--ops-listen=127.0.0.1:0']);
    const { opsListen } = await addressesOf(controller);
    await waitFor('the controller', async () => (await fetch(`http://${opsListen}/readyz`)).ok);
    expect((await controller.stop('SIGTERM')).status).toBe(0);
  });
});
