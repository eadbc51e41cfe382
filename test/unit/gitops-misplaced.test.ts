// Values that are written in a place from which they never reach NVIDIA's chart.
import { describe, expect, test } from 'vitest';
import {
  application,
  helmRelease,
  NVIDIA_SOURCE,
  object,
  repository,
} from '../support/repository.ts';

const values = { driver: { enabled: false } };
const TEXT = 'driver: {enabled: false}\n';

describe('in an umbrella chart', () => {
  const chart = (...dependencies: object[]) => ({
    'Chart.yaml': { name: 'platform', dependencies },
  });
  const nvidia = { name: 'gpu-operator', version: 'v26.7.0' };

  test.each([[[]], [['values.yaml']]])('a top-level section is reported (%j)', async (names) => {
    const files = repository({ ...chart(nvidia), 'values.yaml': `team: a\n${TEXT}` });
    expect((await files.check(names)).found).toEqual(['values.yaml:2 warn driver']);
  });

  test("the chart's name is reported if the dependency has an alias", async () => {
    const files = repository({
      ...chart({ ...nvidia, alias: 'gpu' }),
      'values.yaml': { 'gpu-operator': values },
    });
    expect((await files.check()).findings).toMatchObject([
      { path: 'gpu-operator', fix: expect.stringContaining('Rename the key to gpu,') },
    ]);
  });

  test('a key for another dependency, for its condition or for a template is not reported', async () => {
    const files = repository({
      ...chart(nvidia, { name: 'node-feature-discovery', condition: 'nfd.enabled' }),
      'templates/a.yaml': '{{ if .Values.driver.enabled }}{{ end }}',
      'values.yaml': {
        ...values,
        nfd: { enabled: true },
        'node-feature-discovery': { worker: {} },
      },
    });
    expect(await files.check()).toMatchObject({ checked: 1, findings: [] });
  });
});

const withSource = (source: object) => application({ source: { ...NVIDIA_SOURCE, ...source } });

test.each([
  ['gpu-operator', withSource({ helm: { valuesObject: { 'gpu-operator': values } } })],
  ['spec.source.helm.values', withSource({ helm: { values: TEXT, valuesObject: values } })],
  ['spec.source.valuesObject', withSource({ valuesObject: values })],
  ['spec.chart.spec.values', helmRelease({ chart: { spec: { chart: 'gpu-operator', values } } })],
  ['---', withSource({ helm: { values: `${TEXT}---\n${TEXT}` } })],
])('in a release, %s is reported', async (path, release) => {
  expect(await repository({ 'a.yaml': release }).check()).toMatchObject({
    findings: [{ rule: 'values-key-unread', path }],
    notChecked: [],
  });
});

const rancher = (spec: object) =>
  object('helm.cattle.io/v1', 'HelmChart', { spec: { chart: 'gpu-operator', ...spec } });
const chartOf = (spec: object) => ({ chart: { spec: { chart: 'gpu-operator', ...spec } } });
const inFleet = (helm: object) => ({
  helm: { chart: 'gpu-operator', repo: NVIDIA_SOURCE.repoURL, ...helm },
});

test.each([
  ['spec.valuesForm', 'valuesFrom', helmRelease({ valuesForm: [{ name: 'a' }] })],
  ['spec.vaules', 'values', helmRelease({ vaules: values })],
  ['spec.Values', 'values', helmRelease({ Values: values })],
  ['spec.valuesObject', undefined, helmRelease({ valuesObject: values })],
  ['spec.chart.spec.verison', 'version', helmRelease(chartOf({ verison: 'v25.3.0' }))],
  ['spec.source.hlem', 'helm', withSource({ hlem: { values: TEXT } })],
  ['spec.source.helm.valuesFiles', 'valueFiles', withSource({ helm: { valuesFiles: ['a'] } })],
  ['spec.source.helm.paramters', 'parameters', withSource({ helm: { paramters: [] } })],
  ['spec.valueContent', 'valuesContent', rancher({ valueContent: TEXT })],
  ['valuesContent', undefined, { ...rancher({}), valuesContent: TEXT }],
  ['helm.valueFiles', 'valuesFiles', inFleet({ valueFiles: ['a'] }), 'fleet.yaml'],
  [
    'helmCharts[0].values',
    undefined,
    { helmCharts: [{ name: 'gpu-operator', repo: NVIDIA_SOURCE.repoURL, values }] },
    'kustomization.yaml',
  ],
  [
    'releases[0].vaules',
    'values',
    { releases: [{ chart: 'nvidia/gpu-operator', vaules: [values] }] },
    'helmfile.yaml',
  ],
])('the misspelt field %s is reported', async (path, meant, release, file = 'a.yaml') => {
  const fix = meant ? `Write ${meant} instead.` : expect.stringContaining('Correct the name');
  const { findings } = await repository({ [file]: release }).check();
  expect(findings).toMatchObject([{ rule: 'values-key-unread', path, fix }]);
});

test('a field that a tool has, or may gain, is not reported', async () => {
  const { findings } = await repository({
    'a.yaml': helmRelease({ interval: '1h', newFeature: { enabled: true } }),
    'b.yaml': withSource({ helm: { ignoreMissingValueFiles: true, version: 'v3' } }),
  }).check();
  expect(findings).toEqual([]);
});

test('a second document in a values file is reported, but a leading --- is not', async () => {
  const files = repository({ 'a.yaml': `# a\n---\n${TEXT}---\ntoolkit: {enabled: false}\n---\n` });
  expect((await files.check(['a.yaml'])).findings).toMatchObject([{ path: '---', line: 5 }]);
});
