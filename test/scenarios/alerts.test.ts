// promtool evaluates the alerts as the chart renders them. Each case names every alert that fires,
// so it also shows that the other alerts are silent.
import { beforeAll, describe, expect, test } from 'vitest';
import { renderOperands } from '../../src/core/operands/render.ts';
import { NAMESPACE, object, policy } from '../support/objects.ts';
import { bareFacts } from '../support/offline.ts';
import {
  type AlertCase,
  expectAlerts,
  labelText,
  lacksPromtool,
  promtool,
  renderMonitoring,
} from '../support/prometheus.ts';
import { gpuNode } from '../support/stack.ts';

const DAY = 24 * 60 * 60;
const ALWAYS = 'x1600';
const RELEASE = { namespace: NAMESPACE };
const SERVED = { served_namespace: NAMESPACE };
const FAR = { cluster: 'far' };

const series = (name, labels = {}) =>
  `gpugate_${name}${labelText({ ...RELEASE, pod: 'a', instance: 'a', ...labels })}`;
const OTHER_POD = { pod: 'b', instance: 'b' };
const alert = (name, labels = {}) => ({ alertname: `GpuGate${name}`, ...RELEASE, ...labels });
const healthy = (labels = {}) => ({
  [series('facts_age_seconds', labels)]: `20${ALWAYS}`,
  [series('canary_success', { ...SERVED, ...labels })]: `1${ALWAYS}`,
});

/** Alerts that fire if a gauge of the leader is 1 for some minutes. */
const LASTING: [alert: string, minutes: number, metric: string, labels: object][] = [
  ['SwitchedOff', 24 * 60, 'switched_off', SERVED],
  ['ReconcileFails', 15, 'reconcile_failing', { loop: 'rollout' }],
  ['StandingDown', 60, 'standing_down', SERVED],
  ['PolicyCannotWork', 15, 'policy_findings', { rule: 'mixed-os', severity: 'deny' }],
  ['SettingsNotHonoured', 15, 'reported_events', { loop: 'patches', reason: 'PatchNotUsed' }],
  ['OperandsNotUpdated', 30, 'reported_events', { loop: 'operands', reason: 'ReconcileFailed' }],
  ['NodeOffersNoGpu', 40, 'node_without_gpus', { node: 'gpu-1' }],
  ['DriverUpgradeFailed', 15, 'driver_upgrades', { state: 'failed' }],
  ['DriverUpgradeStuck', 90, 'node_upgrading', { node: 'gpu-1' }],
  ['DriverUpgradeDoesNotStart', 120, 'driver_upgrades', { state: 'blocked' }],
  ['StalePods', 60, 'stale_pods_needing_action', { operand: 'toolkit' }],
];

function lastingCases([name, minutes, metric, labels]: (typeof LASTING)[number]) {
  // An alert has a severity of its own.
  const kept = Object.fromEntries(Object.entries(labels).filter(([key]) => key !== 'severity'));
  const fires = [alert(name, kept)];
  return {
    [`${name} fires, lasts through a change of the leader, and ends`]: {
      series: {
        // The first leader stops at minute 9. The second one starts at minute 12.
        [series(metric, labels)]: '1x8 stale',
        [series(metric, { ...labels, ...OTHER_POD })]: `_x12 1x${minutes} stale`,
        // Another cluster in the same Prometheus is healthy.
        ...healthy(FAR),
        [series(metric, { ...labels, ...FAR })]: `0${ALWAYS}`,
      },
      every: minutes > 120 ? 10 : 1,
      firing: { [minutes - 1]: [], [minutes]: fires, [minutes + 20]: [] },
    },
  };
}

const canary = (labels = {}) => series('canary_success', { ...SERVED, ...labels });
const CA = { layer: 'settings', subject: 'Example CA' };
const ERRORS = { webhook: 'mutate', outcome: 'error' };
const GONE = { [series('facts_age_seconds')]: '20 stale', [canary()]: '1 stale' };

const CASES: Record<string, AlertCase> = {
  ...Object.assign({}, ...LASTING.map(lastingCases)),
  'a webhook that is not reached, beside a cluster in which it is': {
    series: { [canary()]: '0x20 1x20', ...healthy(FAR) },
    firing: { 4: [], 5: [alert('NotReached', SERVED)], 21: [] },
  },
  'the emergency switch is no outage': {
    series: { [canary()]: '0x60', [series('switched_off', SERVED)]: '1x60' },
    firing: { 60: [] },
  },
  'a standby replica, and a new leader after three minutes': {
    series: {
      [series('facts_age_seconds', OTHER_POD)]: '20x60',
      [canary()]: '1x20 stale',
      [canary(OTHER_POD)]: '_x24 1x40',
    },
    firing: { 15: [], 23: [], 40: [] },
  },
  'no leader, beside a cluster that has one': {
    series: { [canary()]: '1 stale', ...healthy(FAR) },
    firing: { 10: [], 11: [alert('HasNoController')] },
  },
  'no pod at all, beside a release in another namespace': {
    series: { ...GONE, ...healthy({ namespace: 'other' }) },
    firing: { 10: [], 11: [alert('HasNoController')] },
  },
  'no pod answers, which is one alert': {
    series: { ...GONE, [`up${labelText({ ...RELEASE, job: 'gpu-gate-metrics' })}`]: '0x20' },
    firing: { 11: [alert('HasNoController')] },
  },
  'one admission error, and then many': {
    series: { [series('admissions_total', ERRORS)]: '0 1x40 2+1x30' },
    firing: { 5: [], 20: [], 60: [alert('AdmissionErrors', ERRORS)] },
  },
  'a certificate of a year that is not renewed': {
    series: {
      [series('certificate_expiry_timestamp_seconds')]: `${7 * DAY + 1800}x60`,
      [series('certificate_lifetime_seconds')]: `${365 * DAY}x60`,
    },
    firing: { 40: [], 50: [alert('CertificateExpiresSoon')] },
  },
  'a certificate of six hours, before and after its renewal is due': {
    series: {
      [series('certificate_expiry_timestamp_seconds')]: `${DAY / 4}x300`,
      [series('certificate_lifetime_seconds')]: `${DAY / 4}x300`,
    },
    firing: { 250: [], 290: [alert('CertificateExpiresSoon')] },
  },
  'lost watches': {
    series: { [series('facts_age_seconds')]: '0+60x20' },
    firing: { 10: [], 11: [alert('FactsAreOld', { pod: 'a', instance: 'a' })] },
  },
  'a slow reconcile, and one that hangs': {
    series: {
      [series('reconcile_running_seconds', { loop: 'operands' })]: '0+60x14 0x20',
      [series('reconcile_running_seconds', { loop: 'healing' })]: '0+60x30',
    },
    firing: { 20: [], 21: [alert('ReconcileHangs', { loop: 'healing' })] },
  },
  'a loop that fails now and then': {
    series: { [series('reconcile_failing', { loop: 'rollout' })]: '1 1 1 0 '.repeat(15).trim() },
    firing: { 30: [], 58: [] },
  },
  'a trusted CA comes near its end, and is renewed': {
    series: {
      [series('trusted_ca_expiry_timestamp_seconds', CA)]: `${30 * DAY + 600}x90 ${900 * DAY}x10`,
    },
    firing: { 60: [], 80: [alert('TrustedCaExpiresSoon', CA)], 92: [] },
  },
  'nodes join and upgrade one after another, each in its usual time': {
    series: Object.fromEntries(
      [0, 1, 2, 3, 4].flatMap((index) => [
        [series('node_without_gpus', { node: `new-${index}` }), `_x${index * 25 + 1} 1x29 stale`],
        [series('node_upgrading', { node: `old-${index}` }), `_x${index * 50 + 1} 1x59 stale`],
      ]),
    ),
    firing: { 45: [], 100: [], 200: [] },
  },
  'states and Events that need nobody': {
    series: Object.fromEntries(
      [
        series('reported_events', { loop: 'provisioning', reason: 'CertificateExpired' }),
        series('reported_events', { loop: 'operator-memory', reason: 'OperatorMemoryRaised' }),
        series('reported_events', { loop: 'sandboxes', reason: 'GPUsInUse' }),
        series('policy_findings', { rule: 'mixed-os', severity: 'warn' }),
        series('driver_upgrades', { state: 'waiting-for-jobs' }),
        series('stale_pods', { operand: 'driver' }),
        series('gpu_nodes', { state: 'switched-off' }),
      ].map((name) => [name, `1${ALWAYS}`]),
    ),
    every: 60,
    firing: { 1500: [] },
  },
};

describe.skipIf(lacksPromtool)("the chart's alerts", () => {
  let rendered;
  beforeAll(async () => void (rendered = await renderMonitoring()));

  test.each(Object.entries(CASES))('%s', (_, each) =>
    expectAlerts(rendered.rule.spec, { ...each, series: { ...healthy(), ...each.series } }),
  );

  test('every alert fires in a case, with the labels that its texts use', () => {
    const fired = Object.values(CASES).flatMap(({ firing }) => Object.values(firing).flat());
    for (const { alert: name, annotations } of rendered.alerts) {
      const used = `${annotations.summary} ${annotations.description}`.match(/(?<=\$labels\.)\w+/g);
      const labels = fired.find(({ alertname }) => alertname === name) ?? {};
      expect(Object.keys(labels), name).toEqual(
        expect.arrayContaining(['alertname', ...(used ?? [])]),
      );
      expect(annotations.description, name).toBeTypeOf('string');
    }
  });

  test('with a scrape job of your own, the series need no namespace label', async () => {
    const { rule } = await renderMonitoring({ serviceMonitor: false });
    await expectAlerts(rule.spec, {
      series: { gpugate_facts_age_seconds: '20x20 stale', gpugate_canary_success: '1x20 stale' },
      firing: { 20: [], 31: [{ alertname: 'GpuGateHasNoController' }] },
    });
  });

  test('each query of the dashboard is valid PromQL', async () => {
    const rules = rendered.queries.map(({ expr }, index) => ({
      record: `query:${index}`,
      expr: expr.replaceAll('$__rate_interval', '5m'),
    }));
    const files = { 'rules.json': { groups: [{ name: 'dashboard', rules }] } };
    expect(await promtool(['check', 'rules', 'rules.json'], files)).toMatchObject({ status: 0 });
  });

  test("the values choose the dashboard's label and namespace", async () => {
    expect(rendered.configMap.metadata).toMatchObject({
      namespace: NAMESPACE,
      labels: { grafana_dashboard: '1' },
    });
    const { rule, configMap } = await renderMonitoring({
      labels: { release: 'a: b' },
      dashboardLabels: { boards: 'true' },
      dashboardNamespace: 'grafana',
    });
    expect(rule.metadata.labels.release).toBe('a: b');
    expect(configMap.metadata).toMatchObject({ namespace: 'grafana', labels: { boards: 'true' } });
    expect(configMap.metadata.labels).not.toHaveProperty('grafana_dashboard');
  });
});

describe.skipIf(lacksPromtool)("the built-in controller's alerts under NVIDIA's names", () => {
  const facts = bareFacts([
    object('config.openshift.io/v1', 'ClusterVersion', 'version'),
    gpuNode('a'),
  ]);
  const specOf = (operand): any =>
    renderOperands(policy({ nodeStatusExporter: { enabled: true } }), facts)
      .find(({ name }) => name === operand)
      ?.objects.find(({ kind }) => kind === 'PrometheusRule')?.spec;
  const toolkit = (enabled, gauge) => ({
    openshift_driver_toolkit_enabled: enabled,
    [`openshift_driver_toolkit_${gauge}`]: 1,
  });
  const TOOLKIT = 'OpenshiftDriverToolkitEnabled';
  /** For each alert, the gauges that make it fire within 30 minutes. */
  const FAULTS = {
    operator: {
      ReconciliationFailedNfdLabelsMissing: {
        reconciliation_status: 0,
        reconciliation_has_nfd_labels: 0,
      },
      [`${TOOLKIT}NfdTooOld`]: toolkit(-1, 'nfd_too_old'),
      [`${TOOLKIT}ImageStreamMissing`]: toolkit(-1, 'imagestream_missing'),
      [`${TOOLKIT}ImageStreamBroken`]: toolkit(1, 'imagestream_broken'),
      [`${TOOLKIT}ImageTagsMissing`]: toolkit(1, 'rhcos_tags_missing'),
      DriverAutoUpgradeFailures: { driver_auto_upgrade_enabled: 1, nodes_upgrades_failed: 1 },
      ReconciliationFailed: { reconciliation_status: 0 },
    },
    'node-status-exporter': {
      NodeDeploymentFailed: { node_device_plugin_devices_total: 0 },
      NodeDeploymentDriverFailed: { node_driver_validation: 0, node_toolkit_ready: 0 },
      NodeDeploymentToolkitFailed: { node_driver_validation: 1, node_toolkit_ready: 0 },
      NodeDeploymentCudaFailed: { node_driver_validation: 1, node_cuda_ready: 0 },
    },
  };

  test.each(Object.entries(FAULTS))('%s', async (operand, faults) => {
    const names = Object.keys(faults);
    const spec = specOf(operand);
    expect(spec.groups[0].rules.map(({ alert: name }) => name).sort()).toEqual(
      names.map((name) => `GPUOperator${name}`).sort(),
    );
    // Each fault is on an instance of its own. In minute 70, every gauge takes its other value.
    const gauges = Object.entries(faults).flatMap(([instance, values]) =>
      Object.entries<number>(values).map(([name, value]) => [
        `gpu_operator_${name}${labelText({ instance })}`,
        `${value}x69 ${value === 0 ? 1 : 0}x5`,
      ]),
    );
    const early = names.filter((name) => name !== 'ReconciliationFailed');
    const fired = (name, instance = name) => ({ alertname: `GPUOperator${name}`, instance });
    const late = names.filter((name) => name.startsWith('ReconciliationFailed'));
    await expectAlerts(spec, {
      series: Object.fromEntries(gauges),
      firing: {
        29: [],
        31: early.map((name) => fired(name)),
        61: [
          ...early.map((name) => fired(name)),
          ...late.map((instance) => fired('ReconciliationFailed', instance)),
        ],
        72: [],
      },
    });
  });
});
