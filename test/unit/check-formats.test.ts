import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DOMParser, onErrorStopParsing } from '@xmldom/xmldom';
import { afterAll, expect, test } from 'vitest';
import { GPU_GATE, run } from '../../dev/cluster/programs.ts';
import { configMap, policy } from '../support/objects.ts';
import { repository } from '../support/repository.ts';

const folder = mkdtempSync(join(tmpdir(), 'gpu-gate-'));
afterAll(() => rmSync(folder, { recursive: true }));
const check = (...args: string[]) =>
  run(process.execPath, [GPU_GATE, 'check', ...args], { cwd: folder });

const ODD_NAME = 'dev/a b,c%#.yaml';
const FILES = {
  [ODD_NAME]: `apiVersion: nvidia.com/v1alpha1
kind: GPUCluster
metadata: { name: gpu-cluster }
spec:
  draDriver:
    imagePullPolicy: always # gpu-gate: accept pull-policy-invalid See http://me:hunter2@wiki.example.com/
    version: v0.5.0
    "a\\n::error::<b>&amp;]]>\\e\\uffff%0A{0}[c](d)": 1
`,
  'dev/templated.j2': 'apiVersion: nvidia.com/v1\nkind: {{ kind }}\n',
  'flux/release.yaml': `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: gpu-operator }
spec:
  chart: { spec: { chart: gpu-operator, version: v26.7.0 } }
  valuesFrom: [{ kind: ConfigMap, name: values }]
`,
  'flux/values.yaml': `apiVersion: v1
kind: ConfigMap
metadata: { name: values }
data:
  values.yaml: |
    toolkit:
      repository: https://bad
    gfd:
      # gpu-gate: accept image-malformed This is a test.
      repository: https://bad
`,
  'other/values.yaml': 'replicas: 2\n',
  '.hidden/policy.yaml':
    'apiVersion: nvidia.com/v1alpha1\nkind: GPUCluster\nmetadata: { name: a }\n',
};
for (const [name, text] of Object.entries(FILES)) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

test('SARIF has relative URIs, rules, suppressions and notifications', async () => {
  const { stdout, status } = await check('-o', 'sarif', join(folder, 'dev'));
  const [{ tool, results, invocations }] = JSON.parse(stdout).runs;
  const at = (uri, startLine) => [
    { physicalLocation: { artifactLocation: { uri }, region: { startLine } } },
  ];
  const uri = 'dev/a%20b%2Cc%25%23.yaml';
  expect(results).toMatchObject([
    { ruleId: 'image-incomplete', level: 'error', locations: at(uri, 7), suppressions: [] },
    {
      ruleId: 'unknown-field',
      level: 'warning',
      message: { text: expect.stringContaining('{{0}}[c] (d)') },
    },
    {
      ruleId: 'pull-policy-invalid',
      suppressions: [{ kind: 'inSource', justification: 'See http://***@wiki.example.com/' }],
    },
  ]);
  for (const { ruleId, ruleIndex } of results)
    expect(tool.driver.rules[ruleIndex]).toMatchObject({
      id: ruleId,
      help: { text: expect.any(String) },
    });
  const [notChecked, ...skipped] = invocations[0].toolExecutionNotifications;
  expect(notChecked).toMatchObject({ level: 'warning', locations: at('dev/templated.j2', 1) });
  expect(skipped.map(({ associatedRule }) => associatedRule.id)).toContain('secret-missing');
  expect(status).toBe(1);
});

test("each annotation is one line, whatever the user's text holds", async () => {
  const { stdout, stderr, status } = await check('-o', 'github', 'dev');
  const lines = stdout.trimEnd().split('\n');
  expect(lines.map((line) => line.split('::')[1])).toEqual([
    'error file=dev/a b%2Cc%25#.yaml,line=7,title=image-incomplete in GPUCluster/gpu-cluster',
    'warning file=dev/a b%2Cc%25#.yaml,line=8,title=unknown-field in GPUCluster/gpu-cluster',
    'warning file=dev/templated.j2,line=1,title=Not checked',
    'notice title=gpu-gate',
  ]);
  expect(lines[1]).toContain('%250A');
  expect(lines[3]).toMatch(/1 accepted finding\. \d+ rules skipped/);
  expect(stderr).not.toContain('templated.j2');
  expect(status).toBe(1);
});

test.each([
  [[], ['failure', 'system-out', 'skipped', 'skipped']],
  [['--strict'], ['failure', 'failure', 'skipped', 'failure']],
])('with %j, a JUnit case fails if it makes check fail', async (flags, outcomes) => {
  const { stdout, status } = await check('-o', 'junit', ...flags, 'dev');
  const document = new DOMParser({ onError: onErrorStopParsing }).parseFromString(
    stdout,
    'text/xml',
  );
  const cases = [...document.getElementsByTagName('testcase')];
  expect(cases.slice(0, 4).map((each) => each.getElementsByTagName('*')[0]?.tagName)).toEqual(
    outcomes,
  );
  expect(cases[1]?.textContent).toContain('a\\u000a::error::<b>&amp;]]>\\u001b\ufffd');
  expect(document.documentElement?.getAttribute('failures')).toBe(
    String(document.getElementsByTagName('failure').length),
  );
  expect(stdout).not.toContain('hunter2');
  expect(status).toBe(1);
});

test.each(['sarif', 'github', 'junit'])(
  'with nothing to check, %s says so and exits with 2',
  async (format) => {
    expect(await check('-o', format, 'other')).toMatchObject({
      status: 2,
      stdout: expect.stringContaining('Nothing to check'),
    });
  },
);

test.each([
  [['other/values.yaml'], 0, []],
  [['other/values.yaml', ODD_NAME], 1, ['image-incomplete', 'unknown-field']],
  [['.hidden/policy.yaml'], 1, ['refused-by-crd']],
])('--changed %j reports only on those files', async (files, expected, rules) => {
  const { stdout, status } = await check('--changed', '-o', 'json', ...files);
  const { findings, notChecked } = JSON.parse(stdout);
  expect([status, findings.map(({ rule }) => rule), notChecked]).toEqual([expected, rules, []]);
});

test('--changed reports on a policy that names a changed ConfigMap', async () => {
  const { root } = repository({
    'policy.yaml': policy({ devicePlugin: { config: { name: 'sharing', default: 'any' } } }),
    'map.yaml': configMap('sharing', { any: 'version: [' }),
  });
  const args = [GPU_GATE, 'check', '--changed', '-o', 'json', 'map.yaml'];
  const { stdout } = await run(process.execPath, args, { cwd: root });
  expect(JSON.parse(stdout).findings).toMatchObject([{ file: 'policy.yaml' }]);
});

test('--changed reports on all files of a release, where comments work too', async () => {
  const { stdout } = await check('--changed', '-o', 'json', 'flux/release.yaml');
  expect(JSON.parse(stdout)).toMatchObject({
    findings: [{ rule: 'image-malformed', file: 'flux/values.yaml', line: 7 }],
    accepted: [{ rule: 'image-malformed', file: 'flux/values.yaml', line: 10 }],
  });
});
