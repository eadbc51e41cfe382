import { expect, test } from 'vitest';
import { planCleanup } from '../../src/core/cleanup/cleanup-plan.ts';
import { remnantOf } from '../../src/core/cleanup/remnant.ts';
import { reasonToAct } from '../../src/core/healing/needs-admin.ts';
import { driversAmong } from '../../src/core/healing/renewal/drivers.ts';
import { planRenewals } from '../../src/core/healing/renewal/plan.ts';
import { live } from '../support/healing-plans.ts';
import { daemonSet, operandPodReader } from '../support/healing.ts';
import { configMap, node, object, operandPod, policy, WITH_PROXY } from '../support/objects.ts';
import { factsOf } from '../support/offline.ts';
import { revision } from '../support/revisions.ts';
import { ago, initialising, running } from '../support/statuses.ts';

const DRIVER = 'nvidia-driver-daemonset';
const STATE = 'nvidia.com/gpu-driver-upgrade-state';
const REQUEST = 'nvidia.com/gpu-driver-upgrade-requested';
const SKIP = 'nvidia.com/gpu-driver-upgrade.skip';
const RECORD = 'gpugate.dev/renewal';
const WAS_CORDONED = 'nvidia.com/gpu-driver-upgrade.node-initial-state.unschedulable';
const HOUR = 3600;

/** Two nodes with stale drivers under NVIDIA's operator. The options describe gpu-1. */
function plan(options: any = {}) {
  const { state = 'upgrade-done', podHash = 'r1', status = running, steady = HOUR } = options;
  const owner = daemonSet(DRIVER, 'nvidia-driver-ctr');
  owner.metadata.uid = 'a-uid';
  owner.spec.updateStrategy.type = options.strategy ?? 'OnDelete';
  if (options.pool)
    owner.spec.template.spec.nodeSelector = { 'nvidia.com/gpu-operator.driver.owner': 'a' };
  const hash = (value) => ({ 'controller-revision-hash': value });
  const driver = (name, itsStatus, value) =>
    live(operandPod(DRIVER, { name: 'nvidia-driver-ctr' }, name), itsStatus, `pod-${name}`, {
      labels: { app: DRIVER, ...hash(value) },
    });
  const first = node('ubuntu', {
    labels: { ...(state && { [STATE]: state }), ...options.labels },
    spec: { unschedulable: options.isCordoned },
  });
  first.metadata.annotations = {
    ...options.annotations,
    ...(options.record && { [RECORD]: JSON.stringify(options.record) }),
  };
  const upgradePolicy = { autoUpgrade: true, ...options.upgradePolicy };
  const facts = factsOf(
    [
      first,
      node('ubuntu', { name: 'gpu-2', labels: { [STATE]: 'upgrade-done' }, ...options.second }),
      owner,
      revision(1, owner, 'r1'),
      policy({ driver: { upgradePolicy }, ...options.spec }),
      ...(options.pool
        ? [object('nvidia.com/v1alpha1', 'NVIDIADriver', 'a', { spec: options.pool })]
        : []),
      ...(options.hasNoPod ? [] : [driver('gpu-1', status, podHash)]),
      driver('gpu-2', running, 'r1'),
    ],
    options.settings ?? WITH_PROXY,
  );
  const input = {
    isOn: options.isOn ?? true,
    intervalMs: 5000,
    lacksReference: options.lacksReference ?? false,
    steadySince: () => Date.now() - steady * 1000,
    obstacleOf: () => options.obstacle,
  };
  const drivers = driversAmong(operandPodReader()(facts), facts);
  // The names of pods are random, so their order must not matter.
  const { steps, due, outlooks } = planRenewals(drivers.toReversed(), input, facts, Date.now());
  return {
    steps,
    due: due.map(({ subject }) => subject.nodeName).join(),
    outlook: outlooks.get(drivers[0].subject.pod),
    goal: drivers[0].subject.missed,
    subject: drivers[0].subject,
    facts,
  };
}

const { goal } = plan();
const record = (state, more = {}) => ({
  state,
  pod: 'pod-gpu-1',
  goal,
  at: ago(600),
  count: 1,
  ...more,
});
const OPEN = { podHash: 'r1-renew', record: record('requested') };
const TWICE = record('replaced', { pod: 'old', goal: 'other', count: 2, at: ago(20 * HOUR) });
const BOTH = 'gpu-1,gpu-2';

test.for<[object, string, string?]>([
  [{}, BOTH],
  [{ isOn: false }, ''],
  [{ steady: 30 }, ''],
  [{ upgradePolicy: { autoUpgrade: false } }, '', 'autoUpgrade is off'],
  [{ upgradePolicy: { autoUpgrade: false }, pool: {} }, BOTH],
  [{ pool: { upgradePolicy: { autoUpgrade: false } } }, '', 'autoUpgrade is off'],
  [{ spec: { sandboxWorkloads: { enabled: true } } }, '', 'does not manage its node'],
  [{ state: '' }, 'gpu-2', 'does not manage its node'],
  [{ labels: { 'nvidia.com/gpu-driver-upgrade.skip': 'true' } }, 'gpu-2', 'upgrade.skip'],
  [{ strategy: 'RollingUpdate' }, '', 'not OnDelete'],
  [{ podHash: 'r0' }, 'gpu-2', 'newer template'],
  [{ lacksReference: true }, '', 'cannot be used'],
  [{ status: initialising }, 'gpu-2', 'only a driver that is ready'],
  [{ state: 'upgrade-failed' }, '', 'middle of a driver upgrade'],
  [{ state: 'pod-restart-required', hasNoPod: true }, ''],
  [{ isCordoned: true }, 'gpu-1'],
  [OPEN, ''],
  [{ ...OPEN, upgradePolicy: { maxParallelUpgrades: 2 } }, ''],
  [{ ...OPEN, upgradePolicy: { maxParallelUpgrades: 2, maxUnavailable: 2 } }, 'gpu-2'],
  [{ ...OPEN, record: record('requested', { at: ago(HOUR) }) }, '', 'has not begun'],
  [{ record: record('replaced', { pod: 'old' }) }, '', 'stale too'],
  [{ record: record('failed') }, 'gpu-2', 'has failed'],
  [{ record: record('failed', { goal: 'other' }) }, BOTH],
  [{ record: TWICE }, 'gpu-2', 'upgraded twice'],
  [{ record: TWICE, steady: 13 * HOUR }, BOTH],
  [{ annotations: { [RECORD]: '{"count":' } }, BOTH],
])('with %j, the due nodes are "%s"', ([options, due, hold]) => {
  const result = plan(options);
  expect(result.due).toBe(due);
  expect(result.outlook?.hold).toEqual(hold && expect.stringContaining(hold));
  expect(result.steps).toEqual([]);
});

const WAITING = 'wait-for-jobs-required';

test.for<[object, string | undefined, string | undefined]>([
  [{ settings: {} }, undefined, undefined],
  [{ isOn: false }, undefined, undefined],
  [{ status: initialising }, undefined, undefined],
  [{ state: 'upgrade-required', obstacle: 'no webhook' }, 'upgrade-done', undefined],
  [{ state: WAITING, lacksReference: true }, 'uncordon-required', 'withdrawn'],
  [
    { state: WAITING, settings: {}, annotations: { [WAS_CORDONED]: 'true' } },
    'upgrade-done',
    'withdrawn',
  ],
  [{ state: 'pod-deletion-required', settings: {} }, undefined, 'withdrawn'],
  [{ state: 'upgrade-failed' }, undefined, 'failed'],
  // If the node had to queue, NVIDIA's operator would restart its driver under running jobs.
  [{ second: { spec: { unschedulable: true } } }, undefined, undefined],
  [
    { state: 'upgrade-required', second: { labels: { [STATE]: WAITING } } },
    'upgrade-done',
    undefined,
  ],
])('with %j, an open request is withdrawn', ([options, state, recorded]) => {
  const [{ revision, edit }, ...others] = plan({ ...OPEN, ...options }).steps;
  expect([revision, edit.labels?.[STATE], others]).toEqual(['r1', state, []]);
  expect(edit.annotations).toHaveProperty([REQUEST], undefined);
  expect(JSON.parse(edit.annotations?.[RECORD] ?? '{}').state).toBe(recorded);
});

test('an upgrade that has begun goes on, even if another node becomes unavailable', () => {
  const second = { spec: { unschedulable: true } };
  expect(plan({ ...OPEN, state: WAITING, second }).steps).toEqual([]);
});

test('a renewal that worked does not count as failed when the same settings return later', () => {
  const requested = record('requested', { pod: 'old' });
  const recordAfter = (options) => JSON.parse(plan(options).steps[0].edit.annotations?.[RECORD]);
  expect(plan({ record: recordAfter({ record: requested, settings: {} }) }).due).toBe(BOTH);
  expect(plan({ record: recordAfter({ record: requested }) }).outlook?.hold).toContain('stale too');
});

test('a withdrawal does not cancel the upgrade to a newer template', () => {
  const [{ revision, edit }] = plan({ ...OPEN, podHash: 'r0-renew', state: WAITING }).steps;
  expect([revision, edit.labels]).toEqual(['r0', undefined]);
});

test('a new leader finishes a request or a withdrawal that is half written', () => {
  const annotationsAfter = (options) => plan(options).steps[0].edit.annotations;
  expect(annotationsAfter({ podHash: 'r1-renew' })?.[REQUEST]).toBe('true');
  expect(annotationsAfter({ podHash: 'r1-renew', state: WAITING })).not.toHaveProperty([REQUEST]);
  const { steps, due } = plan({ record: record('requested'), state: 'upgrade-required' });
  expect([steps[0].edit.labels, due]).toEqual([{ [STATE]: 'upgrade-done' }, '']);
});

test('the record is removed when the driver has been current for a long time', () => {
  expect(plan({ record: TWICE, settings: {} }).steps).toEqual([]);
  const [{ edit }] = plan({ record: TWICE, settings: {}, steady: 13 * HOUR }).steps;
  expect(edit).toStrictEqual({ annotations: { [RECORD]: undefined } });
});

test('after an uninstall, cleanup takes the mark off a driver that still mounts the bundle', () => {
  const bundle = configMap('gpu-gate-ca', {});
  bundle.metadata.labels = { 'app.kubernetes.io/managed-by': 'gpu-gate' };
  const pod = operandPod(DRIVER, { name: 'nvidia-driver-ctr' });
  pod.metadata.labels = { app: DRIVER, 'controller-revision-hash': 'r1-renew' };
  pod.spec.volumes = [{ name: 'ca', configMap: { name: 'gpu-gate-ca' } }];
  const { waits, unmarked } = planCleanup([bundle, pod].map(remnantOf));
  expect(waits).toHaveLength(1);
  expect(unmarked).toMatchObject([{ object: { kind: 'Pod' }, revision: 'r1' }]);
});

test.for<[object, boolean]>([
  [{ podHash: 'r0', state: 'upgrade-required' }, false],
  [{ podHash: 'r0', state: WAITING }, false],
  [{ podHash: 'r0', state: 'upgrade-failed' }, true],
  [{ podHash: 'r0', state: 'upgrade-required', labels: { [SKIP]: 'true' } }, true],
  [{ podHash: 'r0', state: '' }, true],
  [{ state: WAITING }, true],
])('with %j, a driver that lacks a variable needs an admin: %s', ([options, needsAdmin]) => {
  const { subject, facts } = plan(options);
  const changes = [{ kind: 'env', containers: [] }];
  const reason = reasonToAct(
    { ...subject, cause: 'working' },
    changes,
    { replacePods: 'unhealthy' },
    facts,
  );
  expect(reason !== undefined).toBe(needsAdmin);
});
