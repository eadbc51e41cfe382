import { describe, expect, test } from 'vitest';
import { foundNode } from '../support/builtin.ts';
import { configMap, override } from '../support/objects.ts';
import { newAuthority } from '../support/offline.ts';
import {
  actionsIn,
  NODES,
  planBetween,
  policyAt,
  pool,
  POOLS_POLICY,
  saved,
} from '../support/plan-command.ts';
import { helmRelease, object, yaml } from '../support/repository.ts';

const [OLD, NEW] = [policyAt('580.1.1'), policyAt('580.2.2')];
const REINSTALL = ['reinstall driver 3'];
const releaseAt = (version, values = {}) =>
  helmRelease({ chart: { spec: { chart: 'gpu-operator', version } }, values });

describe('the two sides', () => {
  test('Nodes on one side serve both', async () => {
    expect(actionsIn(await planBetween([OLD, ...NODES], [NEW]))).toEqual(REINSTALL);
    expect(actionsIn(await planBetween([OLD], [NEW, ...NODES]))).toEqual(REINSTALL);
  });

  test('a saved cluster among the new files is not the new policy', async () => {
    const report = await planBetween([OLD], [NEW, saved(OLD), ...NODES]);
    expect(actionsIn(report)).toEqual(REINSTALL);
  });

  const nodes = ['a', 'b'].map((name) => foundNode(name, '22.04', { pool: name }));
  const [a, newA, b] = [pool('a', '580.1.1'), pool('a', '580.2.2'), pool('b', '580.1.1')];
  test.each([
    ['the rest of the old side stays', [POOLS_POLICY, a, b], [newA], ['reinstall driver 1']],
    ['the policy is only named once', [a], [newA, POOLS_POLICY], ['reinstall driver 1']],
    ['a saved pool stays', [POOLS_POLICY, a, b].map(saved), [POOLS_POLICY, a], []],
    ['a written pool is deleted', [POOLS_POLICY, a, b], [POOLS_POLICY, a], ['remove driver 1']],
    ['a pool is deleted among pools', [a, b], [a], ['remove driver 1']],
    [
      'a pool is cut from a dump',
      [POOLS_POLICY, a, b].map(saved),
      [POOLS_POLICY, a].map(saved),
      ['remove driver 1'],
    ],
  ])('%s', async (_, before, after, actions) => {
    expect(actionsIn(await planBetween([...before, ...nodes], after))).toEqual(actions);
  });

  test('with no old policy, everything is created', async () => {
    const { changes, notes, cordonedNodes } = await planBetween(NODES, [NEW]);
    expect(new Set(changes.map(({ action }) => action))).toEqual(new Set(['create']));
    expect([notes.join(), cordonedNodes]).toEqual([expect.stringContaining('first install'), []]);
  });

  test.each([
    ['no old side', undefined, [NEW], 'Add --cluster, --before FILE'],
    ['a wrong new file', [OLD], NODES, 'Nothing to plan'],
    ['two policies', [OLD], [NEW, OLD], 'only one ClusterPolicy'],
    ['our own values', [OLD], [{ settings: {} }], 'Pass the new values with --values'],
  ])('%s is refused', async (_, before, after, words) => {
    await expect(planBetween(before, after)).rejects.toThrow(words);
  });

  test('only the findings that the change adds or removes are listed', async () => {
    const limited = (memory, rest) => {
      const each = policyAt('580.1.1', undefined, rest);
      each.spec.driver.resources = memory && { limits: { memory } };
      return each;
    };
    const fault = { toolkit: { image: 'toolkit', repository: 'example.com' } };
    const kept = await planBetween([limited(undefined, fault)], [limited('256Mi', fault)]);
    expect(kept.findings).toMatchObject([{ rule: 'memory-limit-low', line: expect.any(Number) }]);
    const mended = await planBetween([limited(undefined, fault)], [limited(undefined, {})]);
    expect(mended).toMatchObject({ findings: [], removedFindings: [{ rule: 'image-incomplete' }] });
  });

  test('a frozen reinstall is a denial', async () => {
    const values = { settings: { validation: { rules: { 'driver-reinstall': 'deny' } } } };
    const { findings } = await planBetween([OLD], [NEW, ...NODES], { values });
    expect(findings).toMatchObject([{ rule: 'driver-reinstall', severity: 'deny' }]);
  });
});

describe("NVIDIA's chart", () => {
  test("a new version changes the chart's default driver", async () => {
    const report = await planBetween([releaseAt('v26.3.0')], [releaseAt('v26.7.0'), ...NODES]);
    expect(report.operator).toEqual({ before: 'v26.3.0', after: 'v26.7.0' });
    expect(report.changes[0].causes).toContainEqual(
      expect.objectContaining({ path: 'driver.version', after: '595.91.07', isChartDefault: true }),
    );
  });

  test('two flags give the versions of one values file, and a jump is reported', async () => {
    const flags = { beforeChartVersion: 'v25.3.4', chartVersion: 'v26.3.0' };
    const report = await planBetween(undefined, [{ toolkit: { enabled: true } }], flags);
    expect(report.changes[0].action).toBe('reinstall');
    expect(report.findings.map(({ rule }) => rule)).toContain('operator-upgrade-skips-release');
  });

  test("one flag holds for both values files, and a cause has the user's key", async () => {
    const values = (enabled) => ({ driver: { nvidiaDriverCRD: { enabled } } });
    const report = await planBetween([values(false)], [values(true)], { chartVersion: 'v25.10.1' });
    expect(report.operator).toEqual({ before: 'v25.10.1', after: 'v25.10.1' });
    expect(report.changes[0].because).toContain('driver.nvidiaDriverCRD.enabled');
  });

  test('an empty values file stands for the defaults', async () => {
    const report = await planBetween([], [{ toolkit: { version: 'v1.19.0' } }, ...NODES]);
    expect(actionsIn(report)).toEqual(['restart toolkit 3']);
  });

  test('values from a Secret count, but are not shown', async () => {
    const side = (version) => [
      helmRelease({ valuesFrom: [{ kind: 'Secret', name: 'gpu-operator' }] }),
      object('v1', 'Secret', { stringData: { 'values.yaml': yaml({ driver: { version } }) } }),
    ];
    const report = await planBetween(side('580.11.11'), [...side('580.22.22'), ...NODES]);
    expect(actionsIn(report)).toEqual(REINSTALL);
    expect(JSON.stringify(report)).not.toMatch(/580\.(11|22)/);
  });
});

describe("gpu-gate's own settings", () => {
  const staleIn = ({ stalePods }) =>
    stalePods
      .filter(({ pods }) => pods > 0)
      .map(({ owner, pods, isReplaced, because }) => `${owner} ${pods} ${isReplaced} ${because}`);
  const match = { operands: ['driver', 'toolkit'] };

  test.each([
    ['unhealthy', false],
    ['stale', true],
  ])('with replacePods %s, no working driver is replaced', async (replacePods, isReplaced) => {
    const nodeSelector = { matchLabels: { site: 'b' } };
    const added = override('b', {
      match: { ...match, nodeSelector },
      env: [{ name: 'A', value: '1' }],
    });
    const nodes = [...NODES, foundNode('gpu-4', '22.04', { site: 'b' })];
    const report = await planBetween([OLD, ...nodes], [OLD, added], {
      values: { controller: { replacePods } },
    });
    expect(report.changes).toEqual([]);
    expect(staleIn(report)).toEqual([
      'nvidia-driver-daemonset 1 false PolicyOverride/b',
      `nvidia-container-toolkit-daemonset 1 ${isReplaced} PolicyOverride/b`,
    ]);
  });

  test('with renewDrivers, the plan says that working drivers get an upgrade', async () => {
    const added = override('a', { match, env: [{ name: 'A', value: '1' }] });
    const { stalePods } = await planBetween([OLD, ...NODES], [OLD, added], {
      values: { controller: { renewDrivers: true } },
    });
    expect(stalePods.filter(({ isReplaced }) => isReplaced)).toMatchObject([
      { owner: 'nvidia-driver-daemonset', pods: 3, isRenewed: true },
    ]);
  });

  test('a setting that reaches no pod is no cause', async () => {
    const settings = {
      proxy: { httpsProxy: 'http://proxy.example.com:3128' },
      validation: { rules: { 'memory-limit-low': 'off' } },
    };
    const report = await planBetween(undefined, [OLD, ...NODES], {
      beforeValues: {},
      values: { settings },
    });
    expect(staleIn(report)).toContain('nvidia-driver-daemonset 3 false settings.proxy');
  });

  test('a new CA makes pods stale, and one that cannot be used does not', async () => {
    const trusting = override('ca', {
      match,
      trustedCA: { sources: [{ configMap: { name: 'ca', key: 'ca.crt' } }] },
    });
    const [first, second] = (await Promise.all([newAuthority(), newAuthority()])).map(
      ({ ca }) => ca,
    );
    const withCa = (text) =>
      planBetween(
        [configMap('ca', { 'ca.crt': first })],
        [configMap('ca', { 'ca.crt': text }), OLD, trusting, ...NODES],
      );
    expect(staleIn(await withCa(second))).toContain('nvidia-driver-daemonset 3 false ConfigMap/ca');
    expect(staleIn(await withCa('no certificate'))).toEqual([]);
  });
});
