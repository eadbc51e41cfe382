// The chart's monitoring objects, and promtool to test them with.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, inject } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { run, succeeded } from '../../dev/cluster/programs.ts';
import { CHART } from '../../dev/cluster/release.ts';
import { NAMESPACE } from './objects.ts';

export const lacksPromtool = !inject('hasPromtool') || !inject('tools');

export async function renderMonitoring(more = {}) {
  const monitoring = { serviceMonitor: true, alerts: true, dashboard: true, ...more };
  const args = ['template', CHART, '-n', NAMESPACE, '-s', 'templates/monitoring.yaml'];
  const text = succeeded(
    await run(inject('tools')?.helm ?? '', [
      ...args,
      `--set-json=monitoring=${JSON.stringify(monitoring)}`,
    ]),
  );
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  const [rule, configMap] = ['PrometheusRule', 'ConfigMap'].map((kind) =>
    objects.find((each) => each?.kind === kind),
  );
  const { panels } = JSON.parse(configMap.data['gpu-gate.json']);
  return {
    rule,
    configMap,
    alerts: rule.spec.groups[0].rules as any[],
    queries: panels.flatMap(({ targets }) => targets) as any[],
  };
}

/** @param files are written as JSON, into the folder in which promtool runs */
export async function promtool(args: string[], files: Record<string, object>, input?: string) {
  const cwd = mkdtempSync(join(tmpdir(), 'gpu-gate-'));
  try {
    for (const [name, content] of Object.entries(files))
      writeFileSync(join(cwd, name), JSON.stringify(content));
    return await run('promtool', args, { cwd, input });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export interface AlertCase {
  /** The values of each series, one a minute, in promtool's notation. */
  series: Record<string, string>;
  /** The minutes between two evaluations. A whole day would take seconds with the default of 1. */
  every?: number;
  /** For some minutes, the labels of every alert that fires then. */
  firing: Record<number, Record<string, string>[]>;
}

export const labelText = (labels: Record<string, string>) =>
  `{${Object.entries(labels)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join()}}`;

export async function expectAlerts(spec: object, { series, every = 1, firing }: AlertCase) {
  const test = {
    interval: '1m',
    input_series: Object.entries(series).map(([name, values]) => ({ series: name, values })),
    promql_expr_test: Object.entries(firing).map(([minute, alerts]) => ({
      expr: 'sum without (alertstate, severity) (ALERTS{alertstate="firing"})',
      eval_time: `${minute}m`,
      exp_samples: alerts.map((labels) => ({ labels: labelText(labels), value: 1 })),
    })),
  };
  const { status, stdout, stderr } = await promtool(['test', 'rules', 'test.json'], {
    'rules.json': spec,
    'test.json': { rule_files: ['rules.json'], evaluation_interval: `${every}m`, tests: [test] },
  });
  expect(status, stdout + stderr).toBe(0);
}
