// A change that may reinstall the driver must never pass `--fail-on reinstall`.
import { expect, test } from 'vitest';
import { gpuGate } from '../support/command.ts';
import { NODES, planBetween, policyAt, saved } from '../support/plan-command.ts';
import { helmRelease, object, repository, yaml } from '../support/repository.ts';

async function planOf(files: object, edits: object) {
  const [before, after] = [files, { ...files, ...edits }].map((each) => repository({ ...each }));
  const flags = ['--fail-on', 'reinstall', '-o', 'json'];
  const args = ['plan', '--before', before?.root ?? '', after?.root ?? '', ...flags];
  const { status, stdout } = await gpuGate(args);
  const { changes, unknowns } = JSON.parse(stdout);
  const reinstalls = changes.some(({ action }) => action === 'reinstall');
  return { status, reinstalls, unknowns };
}

const POLICY = policyAt('580.1.1');
const release = (version, more = {}) => ({
  'release.yaml': helmRelease({ chart: { spec: { chart: 'gpu-operator', version } }, ...more }),
});
const target = { kind: 'ClusterPolicy' };
const replacing = (value) => [{ op: 'replace', path: '/spec/driver/version', value }];
const overlay = (patch, resources = ['policy.yaml']) => ({
  'kustomization.yaml': { resources, patches: [patch] },
});
const inline = (version, resources?) =>
  overlay({ target, patch: yaml(replacing(version)) }, resources);
const inFile = (patch) => ({ 'patch.yaml': patch });
const policyPatch = (version) => inFile({ ...POLICY, spec: { driver: { version } } });
const releasePatch = (version) =>
  inFile({ ...helmRelease(), spec: { values: { driver: { version } } } });
const postRendered = (version, values = {}) =>
  release('v26.7.0', {
    values,
    postRenderers: [{ kustomize: { patches: [{ target, patch: yaml(replacing(version)) }] } }],
  });
const encrypted = (text) => ({
  ...release('v26.7.0', { valuesFrom: [{ kind: 'Secret', name: 'gpu-operator' }] }),
  'secret.yaml': object('v1', 'Secret', { stringData: { 'values.yaml': `ENC[${text}]` } }),
});
const BASE = { 'policy.yaml': POLICY };
const path = 'patch.yaml';
const namespace = object('v1', 'Namespace', {});
const withCertificates = (version) => {
  const each = policyAt(version);
  each.spec.driver.certConfig = { name: 'certificates' };
  return { 'policy.yaml': each };
};

const driverAt = (version) => yaml({ driver: { version } });
const valuesMap = (version) =>
  object('v1', 'ConfigMap', { data: { 'values.yaml': driverAt(version) } }, { name: 'values' });
/** A base whose release reads a ConfigMap, and an overlay with these fields. */
const overBase = (fields, more = {}) => ({
  'base/kustomization.yaml': { resources: ['release.yaml', 'map.yaml'] },
  'base/release.yaml': helmRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] }),
  'base/map.yaml': valuesMap('580.1.1'),
  'all/kustomization.yaml': { resources: ['../base'] },
  'prod/kustomization.yaml': { resources: ['../all'], ...fields },
  ...more,
});
const generated = (entry) => ({
  configMapGenerator: [{ name: 'values', behavior: 'replace', ...entry }],
});
const literal = (version) =>
  overBase(generated({ literals: [`values.yaml=${driverAt(version)}`] }));
const fromFile = (text) =>
  overBase(generated({ files: ['values.yaml=gpu.txt'] }), { 'prod/gpu.txt': text });
const jsonPatch = (selector, field, value) => ({
  patches: [{ target: selector, patch: yaml([{ op: 'add', path: field, value }]) }],
});
const mapPatch = (version) =>
  overBase(
    jsonPatch({ kind: 'ConfigMap', name: 'values' }, '/data/values.yaml', driverAt(version)),
  );
const kindPatch = (version) =>
  overBase(jsonPatch({ kind: 'HelmRelease' }, '/spec/values', { driver: { version } }));
const sourcePatch = (tag) => ({
  'release.yaml': helmRelease({
    chart: undefined,
    chartRef: { kind: 'OCIRepository', name: 'gpu-operator' },
  }),
  'source.yaml': object('source.toolkit.fluxcd.io/v1', 'OCIRepository', {
    spec: { url: 'oci://registry.example.com/gpu-operator', ref: { tag: 'v26.3.0' } },
  }),
  'kustomization.yaml': {
    resources: ['release.yaml', 'source.yaml'],
    ...jsonPatch({ kind: 'OCIRepository' }, '/spec/ref/tag', tag),
  },
});
const replaced = (kind, version) => ({
  ...(kind === 'HelmRelease' ? release('v26.7.0') : BASE),
  'kustomization.yaml': {
    resources: ['release.yaml', 'policy.yaml'],
    configMapGenerator: [{ name: 'pins', literals: [`driver=${version}`] }],
    replacements: [
      {
        source: { kind: 'ConfigMap', name: 'pins', fieldPath: 'data.driver' },
        targets: [{ select: { kind }, fieldPaths: ['spec.values.driver.version'] }],
      },
    ],
  },
});
const withComponents = (components) =>
  overBase(
    { components },
    {
      'pinned/kustomization.yaml': {
        apiVersion: 'kustomize.config.k8s.io/v1alpha1',
        kind: 'Component',
        ...jsonPatch({ name: 'gpu-operator' }, '/spec/values', { driver: { version: '1' } }),
      },
    },
  );
const substituted = (version) => ({
  'policy.yaml': policyAt('${DRIVER}'),
  'flux.yaml': object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', {
    spec: { postBuild: { substitute: { DRIVER: version } } },
  }),
});
const generatedCertificates = (...literals) => ({
  ...withCertificates('580.1.1'),
  'kustomization.yaml': { configMapGenerator: [{ name: 'certificates', literals }] },
});

test.each([
  ["an overlay's literal", literal('1'), literal('2'), 'an overlay changes'],
  ["an overlay's file", fromFile(driverAt('1')), fromFile(driverAt('2')), 'an overlay changes'],
  ['a patch of the values', mapPatch('1'), mapPatch('2'), 'changes ConfigMap/values'],
  ['a patch of all releases', kindPatch('1'), kindPatch('2'), 'changes HelmRelease'],
  ['a patch of the source', sourcePatch('v26.3.1'), sourcePatch('v26.7.0'), 'OCIRepository'],
  ...['HelmRelease', 'ClusterPolicy'].map((kind) => [
    `a replacement in a ${kind}`,
    replaced(kind, '1'),
    replaced(kind, '2'),
    `replacement changes ${kind}`,
  ]),
  ['a new component', withComponents([]), withComponents(['../pinned']), 'now includes'],
  ['a dropped base', overBase({}), overBase({ resources: [] }), 'no longer includes'],
  ['a new name', overBase({}), overBase({ namePrefix: 'prod-' }), 'namePrefix'],
  ["a variable's new value", substituted('1'), substituted('2'), 'DRIVER'],
  [
    'a generated key',
    generatedCertificates('a=1'),
    generatedCertificates('a=1', 'b=2'),
    'generator',
  ],
  ['an unknown chart', release('v26.7.0'), release('v99.1.0'), '--chart'],
  ['a variable for the version', release('${A}'), release('${B}'), 'which version'],
  ['a post-renderer', postRendered('1'), postRendered('2'), 'postRenderers'],
  ['a removed post-renderer', postRendered('1'), release('v26.7.0'), 'postRenderers'],
  [
    'absent values',
    release('v26.7.0'),
    release('v26.7.0', { valuesFrom: [{ kind: 'ConfigMap', name: 'more' }] }),
    'not in the input',
  ],
  [
    'another namespace',
    release('v26.7.0', { targetNamespace: 'a' }),
    release('v26.7.0', { targetNamespace: 'b' }),
    'moves',
  ],
  ['an encrypted Secret', encrypted('a'), encrypted('b'), 'encrypted'],
  ['an inline patch', { ...BASE, ...inline('1') }, inline('2'), 'patches a policy'],
  [
    'a JSON patch in a file',
    { ...BASE, ...overlay({ target, path }), ...inFile(replacing('1')) },
    inFile(replacing('2')),
    'patches a policy',
  ],
  [
    'a merge patch',
    { ...BASE, ...overlay({ path }), ...policyPatch('1') },
    policyPatch('2'),
    'patch',
  ],
  [
    'a patch of a release',
    { ...release('v26.7.0'), ...overlay({ path }, ['release.yaml']), ...releasePatch('1') },
    releasePatch('2'),
    'HelmRelease',
  ],
  [
    'a fault that holds the driver',
    { ...BASE, 'cluster.yaml': yaml(namespace, ...NODES) },
    withCertificates('580.2.2'),
    'fault',
  ],
])('%s is no all-clear', async (_, files, edits, words) => {
  const { status, unknowns } = await planOf(files, edits);
  expect([status, unknowns.join()]).toEqual([1, expect.stringContaining(words)]);
});

const noDriver = { values: { driver: { enabled: false } } };
test.each([
  [
    'an unknown chart',
    release('v99.1.0'),
    release('v99.1.0', { values: { gfd: { args: ['-v'] } } }),
  ],
  ["an overlay's file", fromFile(driverAt('1')), fromFile(`# Pinned.\n${driverAt('1')}`)],
  ['another application', overBase({}), overBase({ resources: ['../all', '../web'] })],
  ['a variable', substituted('1'), { 'other.yaml': { data: { OTHER: '2' } } }],
  ['a new chart with no driver', release('v26.7.0', noDriver), release('v99.1.0', noDriver)],
  ['a post-renderer', postRendered('1'), postRendered('1', { gfd: { args: ['-v'] } })],
  ['an encrypted Secret', encrypted('a'), { 'other.yaml': { a: 1 } }],
  ['a patch', { ...BASE, ...inline('1') }, inline('1', ['policy.yaml', 'other.yaml'])],
  [
    'a patch with a new comment',
    { ...BASE, ...overlay({ target, path }), ...inFile(replacing('1')) },
    inFile(`# Pinned.\n${yaml(replacing('1'))}`),
  ],
])('a harmless change beside %s passes', async (_, files, edits) => {
  expect(await planOf(files, edits)).toEqual({ status: 0, reinstalls: false, unknowns: [] });
});

test("a Subscription's channel gives the operator's release", async () => {
  const subscription = (channel) => ({
    'subscription.yaml': object('operators.coreos.com/v1alpha1', 'Subscription', {
      spec: { name: 'gpu-operator-certified', channel },
    }),
  });
  const files = { ...BASE, ...subscription('v25.10') };
  expect(await planOf(files, subscription('v26.3'))).toMatchObject({ status: 1, reinstalls: true });
  expect(await planOf(files, {})).toMatchObject({ status: 0, reinstalls: false });
});

test('the note about a fault shows no value from a Secret', async () => {
  const secret = (name) =>
    object('v1', 'Secret', {
      stringData: { 'values.yaml': yaml({ driver: { certConfig: { name } } }) },
    });
  const released = helmRelease({ valuesFrom: [{ kind: 'Secret', name: 'gpu-operator' }] });
  const sides = [
    [released, secret(''), namespace, ...NODES],
    [released, secret('private-name')],
  ] as const;
  const [hidden, shown] = [
    await planBetween([...sides[0]], [...sides[1]]),
    await planBetween([...sides[0]], [...sides[1]], { showSecrets: true }),
  ];
  expect(JSON.stringify(hidden)).not.toContain('private-name');
  expect(shown.notes.join()).toContain('private-name');
});

test('saved Nodes beside a Namespace do not mean that a ConfigMap is missing', async () => {
  const files = {
    ...withCertificates('580.1.1'),
    'namespace.yaml': namespace,
    'saved.yaml': yaml(...NODES.map(saved)),
  };
  expect(await planOf(files, withCertificates('580.2.2'))).toEqual({
    status: 1,
    reinstalls: true,
    unknowns: [],
  });
});
