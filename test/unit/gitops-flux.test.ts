import { describe, expect, test } from 'vitest';
import { gpuGate } from '../support/command.ts';
import { helmRelease, object, repository, setBy, yaml } from '../support/repository.ts';

const configMap = (name, data, metadata = {}) =>
  object('v1', 'ConfigMap', { data }, { name, ...metadata });
const secret = (name, rest) => object('v1', 'Secret', rest, { name });
const source = (kind, spec) =>
  object('source.toolkit.fluxcd.io/v1', kind, { spec }, { name: 'nv' });
const from = (name, more = {}) => ({ kind: 'ConfigMap', name, ...more });
const BROKEN = { driver: { repository: 'https://registry.example.com' } };

test('valuesFrom is merged in order, and then values', async () => {
  const [release] = await repository({
    'release.yaml': helmRelease({
      targetNamespace: 'gpu',
      valuesFrom: [from('one'), { kind: 'Secret', name: 'two', valuesKey: 'other' }],
      values: setBy('inline', 'c'),
    }),
    'one.yaml': configMap('one', { 'values.yaml': yaml(setBy('one', 'a b c')) }),
    'two.yaml': secret('two', { data: { other: btoa(yaml(setBy('two', 'b c'))) } }),
  }).releases();
  expect(release).toMatchObject({ version: 'v26.7.0', namespace: 'gpu', unresolved: [] });
  expect(release.values).toEqual({ driver: { a: 'one', b: 'two', c: 'inline' } });
  expect(release.placeOf('driver', 'a')).toBe('one.yaml:8');
});

test('a very large file beside a release is read only if it is named', async () => {
  const values = configMap('one', { 'values.yaml': yaml(setBy('one', 'a')) });
  const files = repository({
    'release.yaml': helmRelease({ valuesFrom: [from('one')] }),
    'dump.yaml': `${yaml(values)}# ${'x'.repeat(5 * 1024 * 1024)}\n`,
  });
  expect(await files.releases('release.yaml')).toMatchObject([
    { unresolved: [expect.stringContaining('"one"')] },
  ]);
  expect(await files.releases('release.yaml', 'dump.yaml')).toMatchObject([
    { unresolved: [], values: { driver: { a: 'one' } } },
  ]);
});

test('a targetPath is set like --set, and quotes keep a string', async () => {
  const [release] = await repository({
    'release.yaml': helmRelease({
      valuesFrom: [
        from('a', { valuesKey: 'flag', targetPath: 'driver.enabled' }),
        from('a', { valuesKey: 'quoted', targetPath: 'driver.version' }),
      ],
    }),
    'a.yaml': configMap('a', { flag: 'false', quoted: '"580"' }),
  }).releases();
  expect(release.values).toEqual({ driver: { enabled: false, version: '580' } });
});

test("a generator's file is read although only the release is named, and is judged once", async () => {
  const files = repository({
    'app/release.yaml': helmRelease({ valuesFrom: [from('values')] }),
    'app/kustomization.yaml': {
      configMapGenerator: [{ name: 'values', files: ['values.yaml=helm/gpu.yaml'] }],
    },
    'app/helm/gpu.yaml': 'migManager:\n  enabled: true\n  verison: a\n',
  });
  for (const names of [['app/release.yaml'], []])
    expect(await files.check(names)).toMatchObject({
      checked: 1,
      found: ['app/helm/gpu.yaml:3 warn migManager.verison'],
      unchecked: [],
    });
});

test.each([
  [source('OCIRepository', { url: 'oci://example.com/gpu-operator', ref: { tag: 'v25.3.4' } })],
  [source('HelmChart', { chart: 'gpu-operator', version: 'v25.3.4' })],
])('chartRef takes the version from a $kind', async (chart) => {
  const chartRef = { kind: chart.kind, name: 'nv' };
  const files = repository({
    'release.yaml': helmRelease({ chart: undefined, chartRef }, { name: 'gpus' }),
    'source.yaml': chart,
  });
  expect(await files.releases('release.yaml')).toMatchObject([
    { version: 'v25.3.4', unresolved: [] },
  ]);
});

test("a release whose repository is AMD's is passed over", async () => {
  const sourceRef = { kind: 'HelmRepository', name: 'nv' };
  const result = await repository({
    'release.yaml': helmRelease({ chart: { spec: { chart: 'gpu-operator', sourceRef } } }),
    'source.yaml': source('HelmRepository', { url: 'https://rocm.github.io/gpu-operator' }),
  }).check();
  expect(result).toMatchObject({ checked: 0, unchecked: [] });
});

test('each environment uses its own ConfigMap, and none uses that of another release', async () => {
  const release = helmRelease({ valuesFrom: [from('values')] });
  const releases = await repository({
    'dev/release.yaml': release,
    'dev/values.yaml': configMap('values', { 'values.yaml': yaml(setBy('dev', 'a')) }),
    'prod/release.yaml': release,
    'prod/values.yaml': configMap('values', { 'values.yaml': yaml(setBy('prod', 'a')) }),
    'test/gpu/release.yaml': release,
    'test/web/release.yaml': helmRelease({ chart: { spec: { chart: 'web' } } }, { name: 'web' }),
    'test/web/values.yaml': configMap('values', { 'values.yaml': yaml(setBy('web', 'a')) }),
  }).releases();
  expect(releases.map(({ values }) => values.driver?.a)).toEqual(['dev', 'prod', undefined]);
  expect(releases[2].unresolved).toEqual([expect.stringContaining('several files')]);
});

describe('what cannot be resolved', () => {
  const ENCRYPTED = 'ENC[AES256_GCM,data:abc,type:str]';
  const patch = {
    target: { kind: 'HelmRelease', name: 'gpu-operator' },
    patch: '- {op: remove, path: /spec/values/driver}',
  };

  test('is not the reason for a denial when all is known', async () => {
    const { found } = await repository({ 'a.yaml': helmRelease({ values: BROKEN }) }).check();
    expect(found).toEqual(['a.yaml:12 deny driver.repository']);
  });

  test.each<[string, object, object]>([
    ['an absent ConfigMap', { valuesFrom: [from('absent')] }, {}],
    ['an absent optional ConfigMap', { valuesFrom: [from('absent', { optional: true })] }, {}],
    ['an absent key', { valuesFrom: [from('a')] }, { 'b.yaml': configMap('a', {}) }],
    [
      'a ConfigMap in another namespace',
      { valuesFrom: [from('a')] },
      { 'b.yaml': configMap('a', { 'values.yaml': '{}' }, { namespace: 'other' }) },
    ],
    [
      'an encrypted Secret',
      { valuesFrom: [{ kind: 'Secret', name: 'a' }] },
      { 'b.yaml': secret('a', { data: { 'values.yaml': ENCRYPTED } }) },
    ],
    [
      'a template',
      { valuesFrom: [from('a')] },
      { 'b.yaml': configMap('a', { 'values.yaml': 'a: 1\n{{ include "b" }}\nc: 1' }) },
    ],
    [
      'a postRenderer of the policy',
      { postRenderers: [{ kustomize: { patches: [{ target: { kind: 'ClusterPolicy' } }] } }] },
      {},
    ],
    [
      "an overlay's generator",
      { valuesFrom: [from('a')] },
      {
        'b.yaml': configMap('a', { 'values.yaml': '{}' }),
        'prod/kustomization.yaml': { configMapGenerator: [{ name: 'a', behavior: 'merge' }] },
      },
    ],
    ['a patch', {}, { 'prod/kustomization.yaml': { patches: [patch] } }],
    [
      'a patch in a file',
      {},
      {
        'prod/kustomization.yaml': { patches: [{ path: 'patch.yaml' }] },
        'prod/patch.yaml': helmRelease({ values: { driver: { repository: 'example.com/a' } } }),
      },
    ],
  ])('%s is not checked, and denies nothing', async (_, spec, more) => {
    const release = helmRelease({ ...spec, values: BROKEN }, { namespace: 'gpu' });
    const { checked, findings, unchecked } = await repository({
      'a.yaml': release,
      ...more,
    }).check();
    expect([checked, unchecked.length]).toEqual([1, 1]);
    expect(findings.map(({ severity }) => severity)).toEqual(['warn']);
  });

  test('a patch of how every release is installed changes nothing', async () => {
    const patches = [{ target: { kind: 'HelmRelease' }, patch: 'spec: {install: {crds: Create}}' }];
    const { found, unchecked } = await repository({
      'a.yaml': helmRelease({ values: BROKEN }),
      'kustomization.yaml': { resources: ['a.yaml'], patches },
    }).check();
    expect([found, unchecked]).toEqual([['a.yaml:12 deny driver.repository'], []]);
  });
});

describe('variables', () => {
  const release = helmRelease({
    chart: { spec: { chart: 'gpu-operator', version: '${VERSION}' } },
    values: { driver: { enabled: '${ON}', repository: '${REGISTRY}/nvidia' } },
  });
  const kustomization = (postBuild) =>
    object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', {
      spec: { path: './apps', postBuild },
    });
  const settings = configMap('settings', {
    VERSION: 'v25.3.4',
    ON: 'true',
    REGISTRY: 'example.com',
  });

  test('are substituted from the Kustomization that applies the folder', async () => {
    const releases = await repository({
      'apps/gpu/a.yaml': release,
      'settings.yaml': settings,
      'ks.yaml': kustomization({ substitute: { ON: 'false' }, substituteFrom: [from('settings')] }),
    }).releases();
    expect(releases).toMatchObject([
      {
        version: 'v25.3.4',
        values: { driver: { enabled: false, repository: 'example.com/nvidia' } },
      },
    ]);
  });

  test('reach a base through its overlay, unless the overlays disagree', async () => {
    const overlay = (name, VERSION) => ({
      [`apps/${name}/kustomization.yaml`]: { resources: ['../base'] },
      [`clusters/${name}.yaml`]: {
        ...kustomization({}),
        spec: { path: `./apps/${name}`, postBuild: { substitute: { VERSION, REGISTRY: 'a' } } },
      },
    });
    const releasesWith = (overlays) =>
      repository({
        'apps/base/a.yaml': release,
        'apps/base/kustomization.yaml': { resources: ['a.yaml'] },
        ...overlays,
      }).releases();
    const values = { driver: { repository: 'a/nvidia' } };
    const dev = overlay('dev', 'v25.3.4');
    expect(await releasesWith(dev)).toMatchObject([{ version: 'v25.3.4', values }]);
    const [both] = await releasesWith({ ...dev, ...overlay('prod', 'v26.3.0') });
    expect(both.values).toMatchObject(values);
    expect(['v25.3.4', 'v26.3.0']).not.toContain(both.version);
  });

  test('are not checked if a Secret may replace them', async () => {
    const substituteFrom = [from('settings'), { kind: 'Secret', name: 'a' }];
    const { found, unchecked } = await repository({
      'apps/a.yaml': release,
      'settings.yaml': settings,
      'ks.yaml': kustomization({ substituteFrom }),
    }).check();
    expect([found, unchecked]).toEqual([[], ['apps/a.yaml:1', 'apps/a.yaml:12', 'apps/a.yaml:13']]);
  });
});

test("a Secret's values are checked, but no command shows them unless it is asked to", async () => {
  const values = yaml({
    devicePlugin: { repository: 'https://hidden.example.com' },
    gfd: { repository: 'hidden.example.com' },
  });
  const files = repository({
    'a.yaml': helmRelease({ valuesFrom: [{ kind: 'Secret', name: 'a' }] }),
    'b.yaml': secret('a', { stringData: { 'values.yaml': values } }),
  });
  const { found, findings } = await files.check();
  expect(found).toEqual(['b.yaml:8 deny devicePlugin.repository']);
  expect(JSON.stringify(findings)).not.toContain('hidden');
  expect(JSON.stringify(await files.check([], { showSecrets: true }))).toContain('hidden');
  const { stdout, stderr } = await gpuGate(['render', files.root]);
  expect(stdout).toContain('kind: DaemonSet');
  expect(stdout + stderr).not.toContain('hidden');
  expect(stderr).toContain('--show-secrets');
});
