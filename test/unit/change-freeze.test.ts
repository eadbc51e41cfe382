import { expect, test } from 'vitest';
import { validateUpdate } from '../../src/core/validation/validate.ts';
import { bareFacts } from '../support/offline.ts';
import { factsOfCase, subjectOfCase } from '../support/rule-cases.ts';

const KEY = 'gpugate.dev/allow-reinstall';
const FREEZE = { validation: { rules: { 'driver-reinstall': 'deny' } } };

function findingOn(object, old, given = {}, settings: object = FREEZE) {
  const facts = bareFacts(factsOfCase({ nodes: [{ labels: { pool: 'a' } }], ...given }), settings);
  return validateUpdate(object, old, facts)
    .results.map(({ finding }) => finding)
    .find(({ rule }) => rule === 'driver-reinstall');
}
const idIn = (finding) => /allow-reinstall=([\w-]+)/.exec(finding.fix)?.[1];

const at = (version, metadata = {}, driver = {}, spec = {}) =>
  subjectOfCase({ spec: { driver: { image: `driver:${version}`, ...driver }, ...spec }, metadata });
const ID = idIn(findingOn(at(2), at(1)));
const ANNOTATED = { annotations: { [KEY]: ID } };

test.each([
  ['no annotation', at(1), at(2), 'deny'],
  ['the annotation on the update', at(1), at(2, ANNOTATED), 'warn'],
  ['the annotation on the stored object', at(1, ANNOTATED), at(2), 'warn'],
  ["a label from NVIDIA's chart", at(1), at(2, { labels: { [KEY]: ID } }), 'warn'],
  [
    'an edit beside it that reinstalls nothing',
    at(1),
    at(2, ANNOTATED, {}, { gfd: { args: ['-v'] }, daemonsets: { labels: { a: 'b' } } }),
    'warn',
  ],
  ['another value', at(1), at(2, { annotations: { [KEY]: 'true' } }), 'deny'],
  ['another new version', at(1), at(3, ANNOTATED), 'deny'],
  ['another old version', at(0), at(2, ANNOTATED), 'deny'],
  ['the next change', at(2, ANNOTATED), at(3, ANNOTATED), 'deny'],
  ['the way back', at(2, ANNOTATED), at(1, ANNOTATED), 'deny'],
  ['switching the driver off', at(1), at(1, {}, { enabled: false }), 'deny'],
  ['a second cause', at(1), at(2, ANNOTATED, { args: ['x'] }), 'deny'],
])('%s', (_, old, object, severity) => {
  expect(findingOn(object, old)?.severity).toBe(severity);
});

test('the annotation stays valid if nodes come and go', () => {
  expect(idIn(findingOn(at(2), at(1), { nodes: [{ os: 'rhel 9.6' }, {}] }))).toBe(ID);
});

test('without a freeze, the warning asks for no annotation, and the rule can be switched off', () => {
  expect(findingOn(at(2), at(1), {}, {})?.fix).toContain('gpu-gate plan');
  expect(
    findingOn(at(2), at(1), {}, { validation: { rules: { 'driver-reinstall': 'off' } } }),
  ).toBeUndefined();
});

test('audit mode only says that it would deny', () => {
  expect(findingOn(at(2), at(1), {}, { ...FREEZE, mode: 'audit' })).toMatchObject({
    severity: 'warn',
    message: expect.stringContaining('this would be denied'),
  });
});

test('a new ClusterPolicy is not frozen', () => {
  expect(findingOn(at(1), undefined)).toBeUndefined();
});

const poolPolicy = (metadata = {}) =>
  subjectOfCase({ spec: { driver: { useNvidiaDriverCRD: true } }, metadata });

test("the ClusterPolicy's label can allow a change of an NVIDIADriver", () => {
  const [old, object] = ['570.1.1', '580.1.1'].map((version) =>
    subjectOfCase({ driver: { version } }),
  );
  const denial = findingOn(object, old, { facts: [poolPolicy()] });
  expect(denial).toMatchObject({
    severity: 'deny',
    fix: expect.stringContaining('nvidiadriver.nvidia.com subject'),
  });
  const facts = [poolPolicy({ labels: { [KEY]: idIn(denial) } })];
  expect(findingOn(object, old, { facts })?.severity).toBe('warn');
});

test('a new NVIDIADriver is frozen only if it takes nodes from another', () => {
  const object = subjectOfCase({ driver: { nodeSelector: { pool: 'a' } } });
  const given = { facts: [poolPolicy()], drivers: [{ default: true, version: '570.1.1' }] };
  const denial = findingOn(object, undefined, given);
  expect(denial?.severity).toBe('deny');
  const metadata = { ...object.metadata, annotations: { [KEY]: idIn(denial) } };
  expect(findingOn({ ...object, metadata }, undefined, given)?.severity).toBe('warn');
  expect(findingOn(object, undefined, { facts: [poolPolicy()] })).toBeUndefined();
});
