import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { readObjects } from '../../src/app/cli/input.ts';
import { policy } from '../support/objects.ts';
import { object, repository } from '../support/repository.ts';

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
    'flux.yaml': flux('./out'),
  });
  symlinkSync(outside, join(root, 'out'));
  for (const name of ['one', 'two']) symlinkSync('.', join(root, name));
  for (const name of ['kustomization.yaml', 'flux.yaml'])
    expect(await filesRead(root, name)).toEqual([name]);
});
