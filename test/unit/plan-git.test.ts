import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { GPU_GATE, run } from '../../dev/cluster/programs.ts';
import { plan } from '../../src/app/cli/commands/plan.ts';
import { foundNode } from '../support/builtin.ts';
import { actionsIn, NODES, policyAt, pool, POOLS_POLICY } from '../support/plan-command.ts';
import { application, NVIDIA_SOURCE, repository, yaml } from '../support/repository.ts';

const NEW = policyAt('580.2.2');
const REINSTALL = ['reinstall driver 3'];

describe('--before git:REF', () => {
  function committed(files) {
    const { root } = repository(files);
    const identity = [
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      '-c',
      'commit.gpgsign=false',
    ];
    const git = (...args) =>
      execFileSync('git', [...identity, ...args], { cwd: root, stdio: 'pipe' });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) git(...args);
    const write = (name, ...objects) => writeFileSync(join(root, name), yaml(...objects));
    write(
      'nodes.yaml',
      ...NODES.map((node, index) => foundNode(node.metadata.name, '22.04', { pool: 'abc'[index] })),
    );
    const planned = (names, ref = 'HEAD') =>
      plan(
        [...names, 'nodes.yaml'].map((name) => join(root, name)),
        { before: [`git:${ref}`] },
      );
    return { root, git, write, planned };
  }

  test('a file that a release names is read at the commit, from a subdirectory, and git is left alone', async () => {
    const { root, write } = committed({
      'apps/gpu.yaml': application({
        sources: [
          { ...NVIDIA_SOURCE, helm: { valueFiles: ['$own/values/gpu.yaml'] } },
          { repoURL: 'https://example.com/own.git', ref: 'own' },
        ],
      }),
      'values/gpu.yaml': { driver: { version: '580.1.1', verison: 'x' } },
    });
    write('values/gpu.yaml', { driver: { version: '580.2.2' } });
    const contents = () =>
      readdirSync(root, { recursive: true, encoding: 'utf8' })
        .map((name) => join(root, name))
        .map((name) => [name, statSync(name).isFile() && readFileSync(name, 'base64')]);
    const before = contents();
    const args = [
      'plan',
      '--before',
      'git:HEAD',
      'gpu.yaml',
      '-',
      '-o',
      'json',
      '--fail-on',
      'reinstall',
    ];
    const { stdout, status } = await run(process.execPath, [GPU_GATE, ...args], {
      cwd: join(root, 'apps'),
      input: yaml(...NODES),
    });
    expect([actionsIn(JSON.parse(stdout)), status]).toEqual([REINSTALL, 1]);
    expect(JSON.parse(stdout).removedFindings).toMatchObject([
      { file: 'HEAD:values/gpu.yaml', path: 'driver.verison' },
    ]);
    expect(contents()).toEqual(before);
  });

  test('a submodule is read at its old commit, or else named as unknown', async () => {
    const inner = committed({ 'policy.yaml': policyAt('580.1.1') });
    const { root, git, write, planned } = committed({ 'pool.yaml': pool('a', '580.1.1') });
    git('-c', 'protocol.file.allow=always', 'submodule', 'add', inner.root, 'gpu');
    git('commit', '-m', 'Add the submodule');
    write('gpu/policy.yaml', policyAt('580.2.2'));
    git('-C', 'gpu', 'commit', '-am', 'Upgrade');
    git('add', 'gpu');
    const report = await planned(['.']);
    expect([actionsIn(report), report.unknowns]).toEqual([REINSTALL, []]);

    git('submodule', 'deinit', '--force', 'gpu');
    expect((await planned(['.'])).unknowns).toEqual([expect.stringContaining(join(root, 'gpu'))]);
    write('kustomization.yaml', { resources: ['pool.yaml', 'gpu/policy.yaml'] });
    for (const names of [['.'], ['kustomization.yaml']])
      expect((await planned(names)).unknowns).toContainEqual(
        expect.stringContaining(join(root, 'gpu')),
      );
  });

  test("an overlay's base is read on both sides, also if the command names it too", async () => {
    const { write, planned } = committed({
      'base/kustomization.yaml': { resources: ['drivers.yaml'] },
      'base/drivers.yaml': pool('a', '580.1.1'),
      'prod/kustomization.yaml': { resources: ['../base', 'policy.yaml'] },
      'prod/policy.yaml': POOLS_POLICY,
    });
    write('base/drivers.yaml', pool('a', '580.2.2'));
    for (const names of [['prod'], ['prod', 'base']])
      expect(actionsIn(await planned(names))).toEqual(['reinstall driver 1']);
  });

  test('a path can be new or deleted', async () => {
    const { root, write, planned } = committed({
      'policy.yaml': POOLS_POLICY,
      'gone/a.yaml': pool('a', '580.1.1'),
    });
    rmSync(join(root, 'gone'), { recursive: true });
    write('b.yaml', pool('b', '580.1.1'));
    expect(actionsIn(await planned(['policy.yaml', 'gone/a.yaml', 'b.yaml']))).toEqual([
      'remove driver 1',
      'create driver 1',
    ]);
    await expect(planned(['typo.yaml'])).rejects.toThrow('typo.yaml: cannot be read');
  });

  test('a bad REF, a broken old file and a missing git have clear errors', async () => {
    const { write, planned } = committed({ 'policy.yaml': 'kind: [' });
    write('policy.yaml', NEW);
    await expect(planned(['policy.yaml'], 'mian')).rejects.toThrow(
      'no commit, branch or tag "mian"',
    );
    await expect(planned(['policy.yaml'], '--all')).rejects.toThrow('no commit, branch or tag');
    await expect(planned(['policy.yaml'])).rejects.toThrow(/^HEAD:policy.yaml:/);
    vi.stubEnv('PATH', '');
    await expect(planned(['policy.yaml'])).rejects.toThrow('needs the program git');
  });
});
