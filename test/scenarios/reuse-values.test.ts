// `helm upgrade --reuse-values` replaces the new chart's values.yaml with that of the installed
// chart. So a value that was added since is absent, and its template must supply the default.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { parse } from 'yaml';
import { run, succeeded } from '../../dev/cluster/programs.ts';
import { CHART } from '../../dev/cluster/release.ts';
import { isRecord } from '../../src/base/data/json.ts';
import { releasedFile } from '../support/upgrade/released.ts';

/** Between them, these reach the templates that the defaults leave out. */
const VARIANTS = {
  'the defaults': {},
  'the built-in controller and monitoring': {
    operandNamespace: 'operands',
    controller: { operands: 'builtin', replacePods: 'stale', restartStuckToolkit: true },
    monitoring: { serviceMonitor: true, alerts: true, dashboard: true },
    networkPolicy: { enabled: true },
    certificates: { mode: 'cert-manager' },
  },
  'monitoring, and no healing': {
    controller: { replacePods: 'never' },
    monitoring: { serviceMonitor: true, alerts: true, dashboard: true },
    webhook: { hostNetwork: true, port: 9443 },
    certificates: { mode: 'secret', secretName: 'own' },
  },
};

/** Each value as its path and its default. */
const leavesOf = (values, path: string[] = []): [string, unknown][] =>
  isRecord(values) && Object.keys(values).length > 0
    ? Object.entries(values).flatMap(([key, value]) => leavesOf(value, [...path, key]))
    : [[path.join('.'), values]];

describe.skipIf(!inject('tools'))('the chart with the values of release 0.1.0', () => {
  let folder: string;
  let added: [string, unknown][];

  beforeAll(async () => {
    const released = await releasedFile('charts/gpu-gate/values.yaml');
    folder = mkdtempSync(join(tmpdir(), 'gpu-gate-chart-'));
    cpSync(CHART, folder, { recursive: true });
    writeFileSync(join(folder, 'values.yaml'), released);
    const known = new Map(leavesOf(parse(released)));
    const current = leavesOf(parse(readFileSync(join(CHART, 'values.yaml'), 'utf8')));
    added = current.filter(([path]) => !known.has(path));
  });
  afterAll(() => folder && rmSync(folder, { recursive: true }));

  async function expectSameObjects(values: object, ...flags: string[]) {
    const render = async (...chart: string[]) => {
      const args = ['template', 'gpu-gate', ...chart, '--values', '-', ...flags];
      return succeeded(await run(inject('tools')?.helm, args, { input: JSON.stringify(values) }));
    };
    const [absent, defaulted] = await Promise.all([
      render(folder),
      render(CHART, '--values', join(folder, 'values.yaml')),
    ]);
    expect(absent, flags.join(' ')).toBe(defaulted);
  }

  test.each(Object.entries(VARIANTS))('an absent value has its default, with %s', (_, values) =>
    expectSameObjects(values),
  );

  test('a new value can be set while the other new values are absent', async () => {
    const values = VARIANTS['the built-in controller and monitoring'];
    for (const [path, value] of added) {
      const set = typeof value === 'boolean' ? !value : value;
      await expectSameObjects(values, '--set-json', `${path}=${JSON.stringify(set)}`);
    }
  });
});
