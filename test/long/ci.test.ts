// Runs the pre-commit hook and the steps of action.yml from a fresh copy of this repository.
// It needs pre-commit on the PATH, and an npm registry.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { outsideNpm } from '../../dev/cluster/checkout.ts';
import { projectPath, run, succeeded } from '../../dev/cluster/programs.ts';

const folder = mkdtempSync(join(tmpdir(), 'gpu-gate-'));
const [copy, repository] = [join(folder, 'gpu-gate'), join(folder, 'repository')];
const env = {
  ...outsideNpm(),
  PRE_COMMIT_HOME: join(folder, 'pre-commit'),
};
const IDENTITY = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap(
  (each) => ['-c', each],
);
const git = (cwd: string, ...args: string[]) => run('git', [...IDENTITY, ...args], { cwd, env });

function write(files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(repository, name)), { recursive: true });
    writeFileSync(join(repository, name), text);
  }
}

async function commit(files: Record<string, string>, ...flags: string[]) {
  write(files);
  succeeded(await git(repository, 'add', '--', ...Object.keys(files)));
  return git(repository, 'commit', '-m', 'test', ...flags);
}

const values = (repositoryLine: string) => `toolkit:\n  enabled: true\n  ${repositoryLine}\n`;
const BAD = 'repository: https://bad';

beforeAll(async () => {
  const files = succeeded(
    await git(projectPath(''), 'ls-files', '-z', '--cached', '--others', '--exclude-standard'),
  );
  for (const name of files.split('\0').filter((each) => each && existsSync(projectPath(each))))
    cpSync(projectPath(name), join(copy, name));
  mkdirSync(repository);
  for (const cwd of [copy, repository]) succeeded(await git(cwd, 'init'));
  succeeded(await git(copy, 'add', '.'));
  succeeded(await git(copy, 'commit', '-m', 'test'));
});
afterAll(() => rmSync(folder, { recursive: true }));

test('the hook stops only a commit that has a mistake', async () => {
  const rev = succeeded(await git(copy, 'rev-parse', 'HEAD')).trim();
  const config = JSON.stringify({
    repos: [{ repo: `file://${copy}`, rev, hooks: [{ id: 'gpu-gate' }] }],
  });
  succeeded(await run('pre-commit', ['install'], { cwd: repository, env }));
  const unrelated = {
    '.pre-commit-config.yaml': config,
    'apps/web/values.yaml': 'driver:\n  kind: ebpf\nsettings: { theme: dark }\n',
    'apps/web/broken.yaml': 'a: [{{ b\n',
    'package.json': '{}',
  };
  expect(await commit(unrelated)).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/gpu-gate check\.+Passed/),
  });

  // If the two files were merged as layers, the second would hide the mistake in the first.
  const refused = await commit({
    'a/gpu-operator/values.yaml': values(BAD),
    'b/gpu-operator/values.yaml': values('repository: nvcr.io/nvidia/k8s'),
  });
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('a/gpu-operator/values.yaml:3: deny'),
  });

  const accepted = values(`${BAD} # gpu-gate: accept image-malformed This is a test.`);
  succeeded(await commit({ 'a/gpu-operator/values.yaml': accepted }));
  succeeded(await commit({ 'a/gpu-operator/values.yaml': values(BAD) }, '--no-verify'));
  succeeded(await commit({ 'apps/web/values.yaml': 'replicas: 2\n' }));
});

/** Runs the steps as GitHub's runner does, and stops at the first that fails. */
async function runAction(given: Record<string, string>) {
  const { inputs, runs } = parse(readFileSync(join(copy, 'action.yml'), 'utf8'));
  const expanded = (text) =>
    text.replace(
      /\$\{\{ inputs\.([\w-]+) \}\}/,
      (_, name) => given[name] ?? inputs[name].default ?? '',
    );
  let result;
  for (const step of runs.steps) {
    expect(step.run).not.toContain('${{');
    const variables = Object.entries(step.env ?? {}).map(([name, text]) => [name, expanded(text)]);
    result = await run('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
      cwd: repository,
      env: { ...env, ...Object.fromEntries(variables), GITHUB_ACTION_PATH: copy },
    });
    if (result.status !== 0) break;
  }
  return result;
}

test("the action's steps annotate, write SARIF and take their inputs as text", async () => {
  const odd = '-x $(echo y) *';
  write({
    [`${odd}/gpu-operator/values.yaml`]: values(BAD),
    'warned/gpu-operator/values.yaml': values('verison: v1'),
  });
  expect(
    await runAction({ paths: `${odd}\n\nwarned\n`, 'sarif-file': 'out/a.sarif' }),
  ).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`::error file=${odd}/gpu-operator/values.yaml,line=3,`),
  });
  expect(
    JSON.parse(readFileSync(join(repository, 'out/a.sarif'), 'utf8')).runs[0].results,
  ).toHaveLength(2);
  expect(await runAction({ paths: 'warned', 'chart-version': 'v24.9.2' })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('known-vulnerability'),
  });
  expect((await runAction({ paths: 'warned', strict: 'true' })).status).toBe(1);
  expect((await runAction({ paths: 'warned', strict: 'yes' })).status).toBe(2);
});
