// stored-state.json holds ConfigMaps and pods that commit 90dd8aa computed. Do not compute them again.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseHistory } from '../../src/core/healing/history.ts';
import { changesOf } from '../../src/core/healing/changes/pod-changes.ts';
import { withCurrentVersions } from '../../src/core/healing/changes/versions.ts';
import { hasCurrentStamp } from '../../src/core/mutation/mutate-pod.ts';
import { operatorMemory } from '../../src/model/facts/operator-memory.ts';
import { identifyOperand } from '../../src/model/nvidia/operand.ts';
import { driverPod, secret } from '../support/objects.ts';
import { admit, bareFacts, reconciled } from '../support/offline.ts';

const { settings, given, stored, pods } = JSON.parse(
  readFileSync(new URL('stored-state.json', import.meta.url), 'utf8'),
);
const before = [...given, ...stored];

const staleAmong = (objects) =>
  Object.keys(pods).filter(
    (name) =>
      !hasCurrentStamp(
        pods[name],
        identifyOperand(pods[name]) ?? 'driver',
        bareFacts(objects, settings),
      ),
  );

test('the survey, the trials, the memory and the bundle are read as they were stored', () => {
  const facts = bareFacts(before, settings);
  expect(staleAmong(before)).toEqual([]);
  expect(admit(driverPod(), facts).pod).toEqual(pods.driver);
  expect(pods.driver.spec.hostname).toBe('patched');
  expect(operatorMemory(facts)).toEqual({
    limit: 2000n * 2n ** 30n,
    credit: { quota: { 'limits.memory': '0' } },
  });
});

test('once the controller has run, only the pod that a $ in its password breaks is stale', () => {
  expect(staleAmong(reconciled(before, settings))).toEqual(['driverToolkitWithDollar']);
});

test('a Secret from before the upgrade can be made again after it', () => {
  const remade = reconciled(before, settings).map((each) =>
    each.metadata.uid ? { ...each, metadata: { ...each.metadata, uid: 'another' } } : each,
  );
  expect(staleAmong(reconciled(remade, settings))).toEqual(['driverToolkitWithDollar']);
});

test('a pod from before the upgrade is told what has changed in its Secret', () => {
  const upgraded = reconciled(before, settings);
  const versions = withCurrentVersions({}, bareFacts(upgraded, settings), 0);
  const { name } = settings.proxy.secretRef;
  const url = 'http://user:another@new.example.com:3128';
  const { stringData } = secret(name, { httpProxy: url, httpsProxy: url });
  const rotated = upgraded.map((each) =>
    each.kind === 'Secret' && each.metadata.name === name ? { ...each, stringData } : each,
  );
  const facts = bareFacts(reconciled(rotated, settings), settings);
  const changes = changesOf(
    { pod: pods.driver, operand: 'driver', replacement: driverPod(), isSameTemplate: true },
    withCurrentVersions(versions, facts, 1000),
    facts,
  );
  expect(changes.map(({ sentence }) => sentence)).toEqual([
    expect.stringMatching(/^The proxy changed from .* to http:..\*{3}@new.example.com:3128 /),
  ]);
});

test('the record of an eviction by release 0.1.0 opens whole', () => {
  const entry = {
    owner: 'operator',
    node: '',
    pod: 'eafdc847-8284-419f-a236-70a92fc628fa',
    cause: 'failed',
    goal: '1a93760f730093e0',
    at: '2026-12-31T06:08:16.251Z',
  };
  expect(parseHistory(JSON.stringify([entry]))).toEqual([entry]);
});
