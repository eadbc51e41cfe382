import { expect, test } from 'vitest';
import { adviceOn } from '../../scripts/release/advice.ts';
import { changesOf } from '../../scripts/release/notes.ts';
import { withVersion } from '../../scripts/release/version.ts';

test.each([
  'version: V\nappVersion: V\nkubeVersion: a',
  'cosign verify registry.example.com/platform/gpu-gate:V.',
  'helm install gpu-gate oci://a.example/charts/gpu-gate --version V -n a',
  'gpu-gate-V.tgz and gpu-gate-V-chart.tgz',
])('the version is written into %j', (text) => {
  for (const [from, to] of [
    ['0.2.0', '1.10.0-rc.1'],
    ['1.10.0-rc.1', '1.10.0'],
  ])
    expect(withVersion(text.replace(/\bV\b/g, from), to)).toBe(text.replace(/\bV\b/g, to));
});

test.each([
  'version: 25.3.4\nname: gpu-operator',
  'helm install nvidia/gpu-operator --version 25.3.4',
  'Release 0.1.0 of gpu-gate',
])('another version stays in %j', (text) => expect(withVersion(text, '9.9.9')).toBe(text));

test.each([
  ['0.2.0', '### New\n\n- b'],
  ['0.2.0-rc.1', '- a'],
  ['0.3.0', ''],
])('the notes of %s are its section of the changelog', (version, notes) => {
  const changelog =
    '# Changelog\n\n## 0.2.0-rc.1\n\n- a\n\n## 0.2.0 (May)\n\n### New\n\n- b\n\n## 0.1.0\n';
  expect(changesOf(changelog, version)).toBe(notes);
});

test.each([
  [
    'tls: failed to verify certificate: x509: certificate signed by unknown authority',
    'not trust the CA of a.example:5000',
  ],
  ['tls: failed to verify certificate: x509: certificate is valid for b, not a', 'is not valid'],
  ['http: server gave HTTP response to HTTPS client', 'has no TLS'],
  ['dial tcp 127.0.0.1:1: connect: connection refused', 'cannot reach a.example:5000'],
  ['failed to resolve digest: basic credential not found', '"oras login a.example:5000"'],
  ['response status code 401: Unauthorized', '"oras login a.example:5000"'],
  ['reading manifest 24 in a.example:5000/node: manifest unknown', 'Check the address, and'],
])('the failure %j gets advice that fits', (failure, advice) => {
  expect(adviceOn(failure, 'a.example:5000/platform/gpu-gate:1.2.3')).toContain(advice);
});
