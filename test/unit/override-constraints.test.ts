import { describe, expect, test } from 'vitest';
import { validateOverride } from '../../src/core/overrides/validate-override.ts';
import { validate, validateUpdate } from '../../src/core/validation/validate.ts';
import { object, operatorPod, override, policy, workloadOf } from '../support/objects.ts';
import { factsOf } from '../support/offline.ts';

const ruleIds = (subject, ...others) =>
  validateOverride(subject, factsOf([subject, ...others]), Date.now()).map(
    ({ finding }) => finding.rule,
  );

describe('constraints', () => {
  const constrained = (schema) =>
    override('a', { validation: { constraints: [{ name: 'mine', message: 'No.', schema }] } });

  test('a pattern that would make a backtracking engine run for years is answered at once', () => {
    const schema = { properties: { metadata: { properties: { name: { pattern: '^(a+)+$' } } } } };
    const started = performance.now();
    const { results } = validate(policy({}, `${'a'.repeat(200)}b`), factsOf([constrained(schema)]));
    expect(results.map(({ finding }) => finding.path)).toEqual(['metadata.name']);
    expect(performance.now() - started).toBeLessThan(2000);
  });

  const from = (repository) => ({ properties: { repository: { const: repository } } });
  const eachSection = (section) => ({ properties: { spec: { additionalProperties: section } } });
  const deniedIn = ({ results }) =>
    results.flatMap(({ finding }) =>
      finding.rule === 'mine' && finding.severity === 'deny' ? finding.path : [],
    );
  const denied = (subject, schema, ...others) =>
    deniedIn(validate(subject, factsOf([constrained(schema), ...others])));
  const image = (repository) => ({ repository, image: 'image', version: 'v1' });
  const nvidiaDriver = (spec) => object('nvidia.com/v1alpha1', 'NVIDIADriver', 'a', { spec });

  test.each(['anyOf', 'oneOf'])('%s spares the image of a disabled section', (keyword) => {
    const schema = {
      properties: { spec: { properties: { dcgm: { [keyword]: [from('a'), from('b')] } } } },
    };
    const withDcgm = (enabled) => policy({ dcgm: { enabled, ...image('c') } });
    expect(denied(withDcgm(false), schema)).toEqual([]);
    expect(denied(withDcgm(true), schema)).toEqual(['spec.dcgm.repository']);
  });

  test('an NVIDIADriver is judged as a policy, by the sections that it has and runs', () => {
    const sections = eachSection({ type: 'object', ...from('a'), additionalProperties: from('a') });
    const schema = { if: { properties: { kind: { const: 'ClusterPolicy' } } }, then: sections };
    const withGds = (enabled) =>
      nvidiaDriver({ ...image('a'), manager: image('a'), gds: { enabled, ...image('b') } });
    expect(denied(withGds(false), schema)).toEqual([]);
    expect(denied(withGds(true), schema)).toEqual(['spec.gds.repository']);
  });

  test('an NVIDIADriver counts as an enabled driver', () => {
    const driver = (schema) => ({ properties: { spec: { properties: { driver: schema } } } });
    const isEnabled = { required: ['enabled'], properties: { enabled: { const: true } } };
    expect(denied(nvidiaDriver(image('b')), driver({ if: isEnabled, then: from('a') }))).toEqual([
      'spec.repository',
    ]);
    expect(denied(nvidiaDriver(image('b')), driver(isEnabled))).toEqual([]);
  });

  const gpuCluster = (spec) => object('nvidia.com/v1alpha1', 'GPUCluster', 'gpu-cluster', { spec });

  test('a GPUCluster is judged as a policy, with the images that it runs', () => {
    const schema = {
      if: { properties: { kind: { const: 'ClusterPolicy' } } },
      then: eachSection(from('a')),
    };
    const spec = { dcgm: image('b'), dcgmExporter: { image: 'b/exporter:1' } };
    expect(denied(gpuCluster(spec), schema).sort()).toEqual([
      'spec.dcgmExporter.repository',
      'spec.draDriver.repository',
    ]);
    expect(denied(gpuCluster({ draDriver: image('a') }), schema)).toEqual([]);
  });

  const has = (section, enabled) => ({
    properties: { [section]: { properties: { enabled: { const: enabled } } } },
  });
  test.each([
    { required: ['driver', 'toolkit'] },
    { if: has('sandboxWorkloads', true), then: has('dcgm', false) },
    { not: has('driver', false) },
    { oneOf: [has('driver', true), has('driver', false)] },
    { anyOf: [{ required: ['devicePlugin'] }, has('dcgm', false)] },
    { properties: { driver: {}, dcgm: {} }, additionalProperties: false },
  ])('a GPUCluster is not denied for the sections that only a policy has: %j', (spec) => {
    const subject = gpuCluster({ draDriver: {}, dcgm: { enabled: true } });
    expect(denied(subject, { properties: { spec } })).toEqual([]);
  });

  test("a constraint may describe the DRA driver's fields", () => {
    const draDriver = (field) => ({
      properties: {
        spec: { properties: { draDriver: { properties: { [field]: { const: 'a' } } } } },
      },
    });
    expect(ruleIds(constrained(draDriver('version')))).toEqual([]);
    expect(ruleIds(constrained(draDriver('verson')))).toHaveLength(1);
  });

  test("the exporter's init container counts where it runs: on OpenShift, before v26.3", () => {
    const schema = {
      properties: { spec: { properties: { operator: { additionalProperties: from('a') } } } },
    };
    const openShift = object('config.openshift.io/v1', 'ClusterVersion', 'version');
    const operator = (version) =>
      workloadOf(operatorPod({ image: `nvcr.io/nvidia/gpu-operator:${version}` }), 'gpu-operator');
    expect([
      denied(policy(), schema, openShift, operator('v25.10.1')),
      denied(policy(), schema, openShift, operator('v26.3.0')),
      denied(policy(), schema, operator('v25.10.1')),
    ]).toEqual([['spec.operator.initContainer.repository'], [], []]);
  });

  test('an update is denied for what it brings, however many violations the policy had', () => {
    const labels = (count) => ({
      ...policy(),
      metadata: {
        name: 'a',
        labels: Object.fromEntries(Array.from({ length: count }, (_, index) => [`l${index}`, 'x'])),
      },
    });
    const schema = {
      properties: { metadata: { properties: { labels: { additionalProperties: false } } } },
    };
    expect(
      deniedIn(validateUpdate(labels(31), labels(30), factsOf([constrained(schema)]))),
    ).toEqual(['metadata.labels.l30']);
  });

  test('patterns that would take seconds to compile are refused', () => {
    const repeating = (count) => ({
      allOf: Array.from({ length: count }, (_, index) => ({ pattern: `(a|b){900}${index}` })),
    });
    expect(ruleIds(constrained(repeating(1)))).toEqual([]);
    for (const schema of [repeating(1000), { pattern: 'a'.repeat(1001) }])
      expect(ruleIds(constrained(schema))).toEqual(['override-invalid']);
  });

  test('references that never end, or that multiply the work, are refused', () => {
    const doubling = Array.from({ length: 40 }, (_, level) => {
      const next = { $ref: `#/definitions/d${level + 1}` };
      return [`d${level}`, { allOf: [next, next] }];
    });
    for (const schema of [
      { allOf: [{ $ref: '#' }] },
      { $ref: 'https://example.com/schema.json' },
      { definitions: { ...Object.fromEntries(doubling), d40: {} }, $ref: '#/definitions/d0' },
    ]) {
      expect(ruleIds(constrained(schema))).toEqual(['override-invalid']);
    }
  });
});
