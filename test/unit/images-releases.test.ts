import { describe, expect, test } from 'vitest';
import { imagesOf, list } from '../support/images.ts';
import { env, namespaced } from '../support/objects.ts';
import { helmRelease, repository } from '../support/repository.ts';

describe('releases', () => {
  const os = ['ubuntu24.04'];
  const release = (values: object, version = 'v26.7.0', more = {}) =>
    helmRelease({ chart: { spec: { chart: 'gpu-operator', version } }, values, ...more });

  test("a repository gives the images of all its clusters, and gpu-gate's", async () => {
    const gate = helmRelease(
      {
        chart: { spec: { chart: 'gpu-gate', version: '0.2.0' } },
        values: { image: { repository: 'a.example/gate' } },
      },
      { name: 'gpu-gate' },
    );
    const { root } = repository({
      'a/release.yaml': release({}, 'v25.3.4'),
      'b/release.yaml': release({ nfd: { enabled: false } }),
      'b/gate.yaml': gate,
    });
    const { having, status } = await imagesOf([root], { os });
    expect(having('/gpu-operator:')).toHaveLength(2);
    expect(having('nfd')).toEqual(['registry.k8s.io/nfd/node-feature-discovery:v0.17.3']);
    expect([having('a.example'), status]).toEqual([['a.example/gate:0.2.0'], 0]);
  });

  test.each([
    ['oci://a.example:5000/team/charts', 'gpu-gate', 'a.example:5000/team/gpu-gate:1.2.3'],
    ['a.example/charts/', 'gpu-gate', 'a.example/gpu-gate:1.2.3'],
    ['oci://a.example/team/charts/gpu-gate', '', 'a.example/team/gpu-gate:1.2.3'],
  ])("gpu-gate's chart from %s has its image in that registry", async (repoURL, chart, image) => {
    const gate = {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name: 'gpu-gate' },
      spec: { source: { repoURL, chart, targetRevision: '1.2.3' } },
    };
    const { root } = repository({ 'release.yaml': release({}), 'gate.yaml': gate });
    expect((await imagesOf([root], { os })).having('gpu-gate')).toEqual([image]);
  });

  const fromSecret = (text: string) => [
    release({}, 'v26.7.0', { valuesFrom: [{ kind: 'Secret', name: 'more' }] }),
    {
      ...namespaced('Secret', 'more', { stringData: { 'values.yaml': text } }),
      metadata: { name: 'more' },
    },
  ];

  test.each<[string, object[], number]>([
    ['an unknown chart', [release({}, 'v99.1.0')], 1],
    ['values that are absent', fromSecret('').slice(0, 1), 1],
    ['a placeholder in a switch', [release({ dcgm: { enabled: '${DCGM}' } })], 1],
    ['a placeholder elsewhere', [release({ driver: { env: env({ A: '${B}' }) } })], 0],
    ['an image in a Secret', fromSecret('toolkit: {repository: hidden.example}'), 1],
    ['another value in a Secret', fromSecret('toolkit: {installDir: /hidden}'), 0],
  ])('with %s, the status is right', async (_, objects, status) => {
    const result = await list(objects, { os });
    expect([result.status, result.isComplete]).toEqual([status, status === 0]);
    expect(result.stdout + result.stderr).not.toContain('hidden');
  });
});
