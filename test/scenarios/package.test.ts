import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { copyCheckout, outsideNpm } from '../../dev/cluster/checkout.ts';
import { Program, run, succeeded } from '../../dev/cluster/programs.ts';
import { addressesOf } from '../../dev/cluster/release.ts';
import manifest from '../../package.json';
import { patchOf, post } from '../support/https.ts';
import { brokenLinks } from '../support/links.ts';
import { driverPod, PROXY, review } from '../support/objects.ts';

const folder = mkdtempSync(join(tmpdir(), 'gpu-gate-'));
const clone = join(folder, 'clone');
const env = outsideNpm();
const sh = async (cwd: string, program: string, ...args: string[]) =>
  succeeded(await run(program, args, { cwd, env })).trim();

const NO_CLUSTER = 'Cannot read the kubeconfig absent';
/**
 * The arguments of each command, its exit status, and a part of its output. Two commands need a
 * cluster. They read the kubeconfig only after they have loaded their code.
 */
const USES = {
  check: ['incidents/bad-policy.yaml', 1, 'deny'],
  plan: ['--from plan/old.yaml --to plan/new.yaml plan/cluster.yaml', 0, 'driver'],
  mutate: ['incidents', 0, '172.30.0.1'],
  render: ['builtin', 0, 'kind: DaemonSet'],
  images: ['pools', 0, 'nvcr.io/nvidia/driver'],
  doctor: ['builtin', 1, 'ClusterPolicy'],
  rules: ['memory-limit-low', 0, 'memory'],
  help: ['check', 0, 'Usage: gpu-gate check'],
  canary: ['--kubeconfig absent', 2, NO_CLUSTER],
  controller: ['--kubeconfig absent --ops-listen 127.0.0.1:0', 2, NO_CLUSTER],
} as const;

// A copy, because packing rebuilds dist/ under the other tests.
beforeAll(() => copyCheckout(clone));
afterAll(() => rmSync(folder, { recursive: true }));

describe.each([
  ['npm pack', async () => join(clone, await sh(clone, 'npm', 'pack', '--silent'))],
  ['a git URL', () => Promise.resolve(`git+file://${clone}`)],
])('installed from %s', (name, source) => {
  const project = join(folder, name.replaceAll(' ', '-'));
  const command = join(project, 'node_modules/.bin/gpu-gate');
  const installed = join(project, 'node_modules/gpu-gate');
  const examples = join(installed, 'examples');
  const incidents = join(examples, 'incidents');
  const read = (file) => readFileSync(join(installed, file), 'utf8');

  beforeAll(async () => {
    mkdirSync(project);
    await sh(project, 'npm', 'install', '--prefix', '.', await source());
  }, 480_000);

  test('each command that the help lists runs', async () => {
    expect(await sh(project, command, '--version')).toBe(manifest.version);
    const [, list] = /^Commands:\n(.*?)\n\n/ms.exec(await sh(project, command, '--help')) ?? [];
    expect(list.match(/(?<=^ {2})[a-z-]+/gm)?.sort()).toEqual(
      [...Object.keys(USES), 'serve'].sort(),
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
      stderr: expect.stringContaining(NO_CLUSTER),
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
