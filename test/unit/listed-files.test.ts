import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { GPU_GATE, run } from '../../dev/cluster/programs.ts';
import { readObjects } from '../../src/app/cli/input.ts';
import { gpuGate } from '../support/command.ts';
import { policy } from '../support/objects.ts';
import { helmRelease, object, repository, yaml } from '../support/repository.ts';

const BROKEN = policy({ driver: { repository: 'https://example.com', image: 'a', version: '1' } });
const flux = (path, name = 'flux-system') =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', {
    spec: { path, sourceRef: { kind: 'GitRepository', name } },
  });
const filesRead = async (root, name) =>
  (await readObjects([join(root, name)])).files.map((file) => relative(root, file)).sort();

test('check judges the base of an overlay', async () => {
  const { found } = await repository({
    'prod/kustomization.yaml': { resources: ['../base'] },
    'base/kustomization.yaml': { resources: ['policy.yaml'] },
    'base/policy.yaml': BROKEN,
    'base/unlisted.yaml': BROKEN,
  }).check(['prod']);
  expect(found).toEqual([
    expect.stringMatching(/^base.policy.yaml:.* deny spec.driver.repository/),
  ]);
});

test('bases, components and single files are followed once, and URLs and absent paths are not', async () => {
  const { root } = repository({
    'prod/kustomization.yaml': {
      bases: ['../a'],
      components: ['../b'],
      resources: ['../c.yaml', '../absent', 'https://example.com/a.yaml'],
    },
    'a/kustomization.yml': { resources: ['../b', '../prod', '../c.yaml'] },
    'b/kustomization.yaml': { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' },
    'c.yaml': policy(),
  });
  expect(await filesRead(root, 'prod/kustomization.yaml')).toEqual([
    'a/kustomization.yml',
    'b/kustomization.yaml',
    'c.yaml',
    'prod/kustomization.yaml',
  ]);
});

test("Flux's path is followed only in the repository that Flux was bootstrapped from", async () => {
  const { root } = repository({
    'prod/a.yaml': flux('./plain'),
    'prod/b.yaml': flux('./built'),
    'prod/c.yaml': flux('./other', 'upstream'),
    'prod/d.yaml': flux('./absent'),
    'plain/deep/a.yaml': policy(),
    'built/kustomization.yaml': { resources: [] },
    'built/unlisted.yaml': policy(),
    'other/a.yaml': policy(),
  });
  expect((await filesRead(root, 'prod')).filter((file) => !file.startsWith('prod'))).toEqual([
    'built/kustomization.yaml',
    'plain/deep/a.yaml',
  ]);
});

test('no file outside the git repository is read, and links make no loop', async () => {
  const outside = repository({ 'a.yaml': policy() }).root;
  const { root } = repository({
    'kustomization.yaml': { resources: ['out/a.yaml', 'one', 'two'] },
    'flux/a.yaml': flux('./out'),
  });
  symlinkSync(outside, join(root, 'out'));
  for (const name of ['one', 'two']) symlinkSync('.', join(root, name));
  expect(await filesRead(root, 'kustomization.yaml')).toEqual(['kustomization.yaml']);
  expect(await filesRead(root, 'flux')).toEqual(['flux/a.yaml']);
});

test('the sources of built output are not read again', async () => {
  const { root } = repository({
    'prod/policy.yaml': policy(),
    'named.yaml': flux('./prod'),
    'built/prod.yaml': yaml(flux('./prod'), policy()),
  });
  expect(await filesRead(root, 'named.yaml')).toEqual(['named.yaml']);
  expect(await filesRead(root, 'built')).toEqual(['built/prod.yaml']);
});

test("in a copy of the repository, Flux's path leads to the copy", async () => {
  const { root } = repository({
    'apps/a.yaml': policy(),
    'old/apps/a.yaml': policy(),
    'old/prod/flux.yaml': flux('./apps'),
  });
  expect(await filesRead(root, 'old/prod')).toEqual(['old/apps/a.yaml', 'old/prod/flux.yaml']);
});

test.each([
  { path: 'patch.yaml' },
  { target: { kind: 'ClusterPolicy' }, patch: '[{op: remove, path: /spec/gfd}]' },
])("render says that it leaves out an overlay's patch: %j", async (patch) => {
  const { root } = repository({
    'base/kustomization.yaml': { resources: ['policy.yaml'] },
    'base/policy.yaml': policy({ driver: { enabled: false } }),
    'prod/kustomization.yaml': { resources: ['../base'], patches: [patch] },
    ...(patch.path && { 'prod/patch.yaml': policy({ gfd: { enabled: false } }) }),
  });
  const { stderr } = await gpuGate(['render', join(root, 'prod')]);
  expect(stderr).toContain('kustomize build OVERLAY');
});

test('with --changed, a new value of a Flux variable is judged in the releases that use it', async () => {
  const defining = (substitute) => ({
    ...flux(''),
    spec: { path: './apps', postBuild: { substitute } },
  });
  const { root } = repository({
    'apps/a.yaml': helmRelease({ values: { driver: { repository: '${REGISTRY}' } } }),
    'used.yaml': defining({ REGISTRY: 'https://example.com' }),
    'other.yaml': { ...flux(''), spec: { path: './web', postBuild: { substitute: { A: 'b' } } } },
  });
  const statusFor = async (name) =>
    (await run(process.execPath, [GPU_GATE, 'check', '--changed', name], { cwd: root })).status;
  expect([await statusFor('used.yaml'), await statusFor('other.yaml')]).toEqual([1, 0]);
});
