import { describe, expect, test } from 'vitest';
import { changeReader } from '../../src/app/controller/change-reader.ts';
import { candidateEvent } from '../../src/app/controller/healing-events.ts';
import { withCurrentVersions } from '../../src/core/healing/changes/versions.ts';
import { planHealing } from '../../src/core/healing/healing.ts';
import { reportsOn, staleSummaries } from '../../src/core/healing/reports.ts';
import { certificate } from '../support/certificates.ts';
import { live, PLUGIN } from '../support/healing-plans.ts';
import { daemonSet, operandPodReader } from '../support/healing.ts';
import {
  apiService,
  configMap,
  namespace,
  node,
  operandPod,
  override,
  PASSWORD,
  PROXY,
  PROXY_WITH_PASSWORD,
  secret,
  WITH_PROXY,
} from '../support/objects.ts';
import { admit, bareFacts, factsOf, reconciled } from '../support/offline.ts';
import { ago, crashing, running } from '../support/statuses.ts';

const DRIVER = 'nvidia-driver-daemonset';
const CONTAINERS = { [DRIVER]: 'nvidia-driver-ctr', [PLUGIN]: 'plugin' };
const OTHER = 'http://other.example.com:8080';
const [OLD_CA, NEW_CA, RENEWED_CA] = await Promise.all(
  ['Old Root', 'New Root', 'Old Root'].map(
    async (name) => (await certificate(name, [{ name: 'basicConstraints', cA: true }])).cert,
  ),
);

/** The settings, and then the other objects of the cluster. */
type State = [settings: object, ...objects: any[]];

const proxied = (url, more = {}): State => [
  { proxy: { httpProxy: url, httpsProxy: url, ...more } },
];
const FROM_SECRET = { proxy: { secretRef: { name: 'proxy' } } };
const proxySecret = (url) => secret('proxy', { httpProxy: url, httpsProxy: url });
const TRUSTING = { trustedCA: { sources: [{ configMap: { name: 'ca' } }] } };
const authorities = (...pems) => configMap('ca', { 'ca.crt': pems.join('') });
const site = (spec) => override('site', { match: { operands: ['driver'] }, ...spec });
const labelling = (value) => site({ patch: [{ op: 'add', path: '/metadata/labels/a', value }] });

/** Admits a pod in the first state, and reports on it in the second. */
async function reportAfter(before: State, after: State, options: any = {}) {
  const { app = DRIVER, status = running, replacePods = 'unhealthy', age = 60 } = options;
  const factsIn = ([settings, ...objects]: State, ...pods) => {
    const owner = daemonSet(app, CONTAINERS[app]);
    const all = reconciled([namespace(), node(), apiService(), owner, ...objects], settings);
    if (!options.deleted || pods.length === 0) return factsOf([...all, ...pods], settings);
    const left = all.filter(({ metadata }) => metadata.name !== options.deleted);
    return bareFacts([...left, ...pods], settings);
  };
  const [then, created] = [factsIn(before), operandPod(app, { name: CONTAINERS[app] })];
  const admitted = admit(live(created, running, 'a'), then).pod;
  admitted.spec.containers[0].env?.push(...(options.laterEnv ?? []));
  const facts = factsIn(after, live(admitted, status, 'a', { creationTimestamp: ago(age) }));
  const remembered = options.hasNoRecord ? {} : withCurrentVersions({}, then, Date.now() - 120_000);
  const versions = withCurrentVersions(remembered, facts, Date.now() - 30_000);

  const policy = { replacePods, restartStuckToolkit: false, intervalMs: 5000 };
  const pods = operandPodReader()(facts);
  const { candidates } = planHealing(pods, facts, { policy, history: [] }, Date.now());
  const changes = await changeReader()(candidates, versions, facts);
  const reports = reportsOn(candidates, { policy, changes, refusalOf: () => undefined }, facts);
  const [event, summaries] = [candidateEvent(reports[0]), staleSummaries(reports)];
  expect(JSON.stringify([event.message, summaries, versions])).not.toMatch(/hunter2|svc:/);
  const sentences = reports[0].changes.map(({ sentence }) =>
    sentence.replace(/ \(SHA-256 [\dA-F:]{11}\)/g, ''),
  );
  return { ...event, sentences, summaries };
}

describe('what changed', () => {
  const masked = 'http://***@proxy.example.com:3128 (Secret proxy)';
  const newPassword = "The proxy's password or user name in Secret proxy changed [settings].";
  const rotated = proxySecret(PROXY_WITH_PASSWORD.replace(PASSWORD, 'hunter2other'));
  const withPassword: State = [FROM_SECRET, proxySecret(PROXY_WITH_PASSWORD)];

  test.for<[State, State, ...string[]]>([
    [proxied(PROXY), proxied(OTHER), `The proxy changed from ${PROXY} to ${OTHER} [settings].`],
    [
      proxied(PROXY),
      proxied(PROXY, { httpsProxy: OTHER }),
      `The HTTPS proxy changed from ${PROXY} to ${OTHER} [settings].`,
    ],
    [proxied(PROXY), [{}], `The proxy ${PROXY} is no longer set.`],
    [proxied(PROXY), withPassword, `The proxy changed from ${PROXY} to ${masked} [settings].`],
    [withPassword, [FROM_SECRET, rotated], newPassword],
    [
      withPassword,
      [FROM_SECRET, proxySecret(OTHER)],
      `The proxy changed from ${masked} to ${OTHER} (Secret proxy) [settings].`,
    ],
    [
      withPassword,
      [FROM_SECRET, proxySecret(`svc:${PASSWORD}`)],
      `The proxy changed from ${masked} to the URL in Secret proxy [settings].`,
    ],
    [
      proxied(PROXY, { noProxy: ['.old.test'] }),
      proxied(PROXY, { noProxy: ['.new.test'] }),
      'NO_PROXY lacks ".new.test".',
      'NO_PROXY still has ".old.test".',
    ],
    [
      [TRUSTING, authorities(OLD_CA)],
      [TRUSTING, authorities(OLD_CA, NEW_CA)],
      'The CA "New Root" was added [settings].',
    ],
    [
      [TRUSTING, authorities(OLD_CA)],
      [TRUSTING, authorities(RENEWED_CA)],
      'The CA "Old Root" was added [settings].',
      'The CA "Old Root" was removed [settings].',
    ],
    [
      [TRUSTING, authorities(OLD_CA)],
      [TRUSTING, authorities(OLD_CA), site({ trustedCA: { sources: [{ pem: NEW_CA }] } })],
      'The CA "New Root" was added [settings, PolicyOverride/site].',
    ],
    [[TRUSTING, authorities(OLD_CA)], [{}], 'The CA bundle is no longer wanted.'],
    [
      [{ ...TRUSTING, ...FROM_SECRET }, authorities(OLD_CA, NEW_CA), withPassword[1]],
      [{ ...TRUSTING, ...FROM_SECRET, env: [{ name: 'A' }] }, authorities(NEW_CA), rotated],
      newPassword,
      'The CA "Old Root" was removed [settings].',
      'The variable A is missing [settings].',
    ],
    [
      [{}, site({ env: [{ name: 'TOKEN', value: PASSWORD }] })],
      [{}, site({ env: [{ name: 'TOKEN', value: 'hunter2other' }] })],
      'The variable TOKEN has an old value [PolicyOverride/site].',
    ],
    [
      [{}, site({ env: [{ name: 'A', value: '1' }] })],
      [{}],
      'The current settings do not set A.',
      'PolicyOverride/site no longer applies.',
    ],
    [
      [{}, site({ resources: { requests: { memory: '1Gi' } } })],
      [{}, site({ resources: { requests: { memory: '2Gi' } } })],
      'The memory request changed from 1Gi to 2Gi [PolicyOverride/site].',
    ],
    [
      [...withPassword, site({ resources: { requests: { memory: '1Gi' } }, env: [{ name: 'A' }] })],
      [...withPassword, site({ env: [{ name: 'A' }] })],
      'The settings no longer set requests or limits.',
    ],
    [[{}], [{}, labelling('1')], 'The patch of PolicyOverride/site is missing.'],
    [[{}, labelling('1')], [{}, labelling('2')], 'The patch of PolicyOverride/site changed.'],
    [[{}, labelling('1')], [{}], 'The patch of PolicyOverride/site no longer applies.'],
  ])('%#: $2', async ([before, after, ...sentences]) => {
    const report = await reportAfter(before, after);
    expect(report.sentences).toEqual(sentences);
    expect(report.summaries[0]).toContain(report.message.split(' The pod is not replaced')[0]);
  });

  test("the stamp finds the old password, even if the pod's age points to the new one", async () => {
    const { sentences } = await reportAfter(withPassword, [FROM_SECRET, rotated], { age: 0 });
    expect(sentences).toEqual([newPassword]);
  });

  test("after a rotation, another webhook's variables are not reported as changes", async () => {
    const settings = { ...FROM_SECRET, env: [{ name: 'A', value: '1' }] };
    const laterEnv = [{ name: 'KUBERNETES_PORT', value: 'tcp://api.example.com:443' }];
    const report = await reportAfter([settings, withPassword[1]], [settings, rotated], {
      laterEnv,
    });
    expect([report.sentences, report.type]).toEqual([[newPassword], 'Normal']);
  });

  test('a deleted bundle is not reported as unwanted', async () => {
    const trusting: State = [TRUSTING, authorities(OLD_CA)];
    expect((await reportAfter(trusting, trusting, { deleted: 'gpu-gate-ca' })).sentences).toEqual([
      'A new pod gets no CA bundle, because the controller has not built ConfigMap gpu-gate-ca yet.',
    ]);
  });

  test('a change from before the record began is named as a guess', async () => {
    const report = await reportAfter(withPassword, [FROM_SECRET, rotated], { hasNoRecord: true });
    expect(report.message).toContain('Probably the password in Secret proxy changed.');
  });

  test('a pod without a stamp was never patched', async () => {
    expect((await reportAfter([{}], [WITH_PROXY])).message).toMatch(
      /^gpu-gate never patched this pod\..* The proxy \S+ is missing/,
    );
  });

  test('many changes leave room in the Event for what happens to the pod', async () => {
    const env = Array.from({ length: 60 }, (_, index) => ({ name: `VARIABLE_${index}` }));
    const { message } = await reportAfter([WITH_PROXY], [{ ...WITH_PROXY, env }]);
    expect(message.length).toBeLessThan(1000);
    expect(message).toMatch(/VARIABLE_0 .*To see all changes.*never replaced\.$/);
  });
});

describe('who needs an admin', () => {
  const direct = { automaticNoProxy: false, noProxy: ['10.96.0.0/12'] };
  const moved = (more = {}): [State, State] => [proxied(PROXY, more), proxied(OTHER, more)];
  const newCa: [State, State] = [
    [TRUSTING, authorities(OLD_CA)],
    [TRUSTING, authorities(NEW_CA)],
  ];
  const newEnv: [State, State] = [[{}], [{ env: [{ name: 'A', value: '1' }] }]];
  const throughProxy = moved({ automaticNoProxy: false });

  test.for<[string, [State, State], object, string?]>([
    ['a driver that healing would replace after a failure', moved(), {}],
    ['a driver that it would not', moved(), { replacePods: 'never' }, 'its downloads can fail'],
    ['a driver that reads the new CA when it restarts', newCa, { replacePods: 'never' }],
    ['a plugin that calls the API server directly', moved(), { app: PLUGIN }],
    ['a plugin with the service range in NO_PROXY', moved(direct), { app: PLUGIN }],
    ['a plugin that calls it through the proxy', throughProxy, { app: PLUGIN }, 'old proxy'],
    ['such a plugin, about to be replaced', throughProxy, { app: PLUGIN, replacePods: 'stale' }],
    ['a plugin without a new variable', newEnv, { app: PLUGIN }, 'only in a new pod'],
    ['a failed plugin, about to be replaced', moved(), { app: PLUGIN, status: crashing }],
    ['a failed driver that stays', newCa, { status: crashing, replacePods: 'never' }, 'has failed'],
  ])('%s', async ([, [before, after], options, reason]) => {
    const { type, message } = await reportAfter(before, after, options);
    expect([type, message.includes('You must act')]).toEqual(
      reason ? ['Warning', true] : ['Normal', false],
    );
    if (reason) expect(message).toContain(reason);
  });
});
