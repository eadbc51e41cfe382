import { describe, expect, test } from 'vitest';
import { foundNode } from '../support/builtin.ts';
import { env, object } from '../support/objects.ts';
import {
  budget,
  evictedIn,
  NODES,
  noticesIn,
  planBetween,
  policyAt,
  pool,
  POOLS_POLICY,
  UPGRADES,
  workload,
} from '../support/plan-command.ts';

const BUILT_IN = { values: { controller: { operands: 'builtin' } } };
const LABELLED = { daemonsets: { labels: { team: 'ml' } } };
const TRAIN = workload('ml/train', 'gpu-1', { labels: { app: 'train' } });
const WEB = workload('web/shop', 'gpu-1', { limits: {} });

function upgrade(facts: object[], rules = {}, flags = {}) {
  const upgradePolicy = { ...UPGRADES, ...rules };
  return planBetween(
    [policyAt('580.1.1', upgradePolicy), ...NODES],
    [policyAt('580.2.2', upgradePolicy), ...facts],
    flags,
  );
}

describe('a driver upgrade', () => {
  test('cordons each node, and evicts only the GPU pods that still run', async () => {
    const done = workload('ml/done', 'gpu-2', { status: { phase: 'Succeeded' } });
    const report = await upgrade([TRAIN, WEB, done], { maxParallelUpgrades: 2, maxUnavailable: 2 });
    expect(report).toMatchObject({
      cordonedNodes: ['gpu-1', 'gpu-2', 'gpu-3'],
      upgrades: [{ waves: 2, atOnce: 2 }],
      blockers: [],
    });
    expect(evictedIn(report)).toEqual(['ml/train']);
  });

  const selector = { matchLabels: { app: 'train' } };
  const bare = workload('ml/bare', 'gpu-1', { owner: '' });
  const scratch = workload('ml/scratch', 'gpu-1', { volumes: [{ name: 'a', emptyDir: {} }] });
  const agent = workload('ml/agent', 'gpu-1', { owner: 'DaemonSet' });
  const unseen = workload('ml/unseen', 'gpu-1', {
    limits: {},
    env: env({ NVIDIA_VISIBLE_DEVICES: 'all' }),
  });
  const pending = { ...TRAIN, status: { phase: 'Pending' } };
  test.each([
    ['no controller', [bare], {}, ['no-controller ml/bare']],
    ['force', [bare], { podDeletion: { force: true } }, []],
    ['an emptyDir', [scratch], {}, ['empty-dir ml/scratch']],
    ['deleteEmptyDir', [scratch], { podDeletion: { deleteEmptyDir: true } }, []],
    ["a DaemonSet's GPU pod", [agent], {}, ['daemon-set ml/agent']],
    ['a GPU with no request', [unseen], {}, ['not-evicted ml/unseen']],
    [
      'a full budget',
      [TRAIN, budget('ml/a', { selector }, { disruptionsAllowed: 0 })],
      {},
      ['disruption-budget ml/train'],
    ],
    [
      'a budget with room',
      [TRAIN, budget('ml/a', { selector }, { disruptionsAllowed: 1 })],
      {},
      [],
    ],
    [
      'a budget with no status',
      [TRAIN, budget('ml/a', { selector, minAvailable: 1 })],
      {},
      ['disruption-budget ml/train'],
    ],
    ['a budget elsewhere', [TRAIN, budget('web/a', { selector, maxUnavailable: 0 })], {}, []],
    ['a pending pod', [pending, budget('ml/a', { selector, maxUnavailable: 0 })], {}, []],
    [
      'two budgets',
      [TRAIN, ...['ml/a', 'ml/b'].map((key) => budget(key, { selector: {}, maxUnavailable: 1 }))],
      {},
      ['disruption-budget ml/train'],
    ],
    [
      'a wait',
      [TRAIN, WEB],
      { waitForCompletion: { podSelector: 'app in (train, test)' } },
      ['wait-for-completion ml/train'],
    ],
    ['no podDeletion', [], { podDeletion: undefined }, ['pod-deletion-missing gpu-1,gpu-2,gpu-3']],
    [
      'a cordoned node',
      [{ ...NODES[0], spec: { unschedulable: true } }],
      {},
      ['no-room gpu-2,gpu-3'],
    ],
  ])("under NVIDIA's operator, with %s", async (_, facts, rules, blockers) => {
    expect(noticesIn((await upgrade(facts, rules)).blockers)).toEqual(blockers);
  });

  test('the built-in controller evicts a GPU pod with no request, and needs no podDeletion', async () => {
    const report = await upgrade([unseen], { podDeletion: undefined }, BUILT_IN);
    expect([evictedIn(report), report.blockers]).toEqual([['ml/unseen'], []]);
  });

  test('a node is drained only if its GPU pods cannot be evicted', async () => {
    const drain = { enable: true, force: true };
    const spared = workload('web/spared', 'gpu-1', {
      limits: {},
      labels: { 'nvidia.com/gpu-driver-upgrade-drain.skip': 'true' },
    });
    expect(evictedIn(await upgrade([TRAIN, WEB], { drain }))).toEqual(['ml/train']);
    const report = await upgrade([bare, WEB, spared], { drain });
    expect(evictedIn(report)).toEqual(['ml/bare', 'web/shop']);
    expect(report).toMatchObject({ blockers: [], upgrades: [{ drainedNodes: ['gpu-1'] }] });
    const ours = await upgrade([TRAIN, WEB], { drain, podDeletion: undefined }, BUILT_IN);
    expect(evictedIn(ours)).toEqual(['ml/train', 'web/shop']);
  });

  test('a claim counts only if it holds a GPU', async () => {
    const facts = Object.entries({ gpu: 'gpu.nvidia.com', nic: 'dra.net' }).flatMap(
      ([name, driver]) => [
        workload(`ml/${name}`, 'gpu-1', {
          limits: {},
          resourceClaims: [{ name, resourceClaimName: name }],
        }),
        object(
          'resource.k8s.io/v1',
          'ResourceClaim',
          name,
          { status: { allocation: { devices: { results: [{ driver }] } } } },
          { namespace: 'ml' },
        ),
      ],
    );
    expect(evictedIn(await upgrade(facts))).toEqual(['ml/gpu']);
  });

  test('a skipped node, and every node without autoUpgrade, comes only later', async () => {
    const skipped = await upgrade([
      TRAIN,
      foundNode('gpu-1', '22.04', { 'nvidia.com/gpu-driver-upgrade.skip': 'true' }),
    ]);
    expect([skipped.cordonedNodes, skipped.evictions, noticesIn(skipped.later)]).toEqual([
      ['gpu-2', 'gpu-3'],
      [],
      ['upgrade-skipped gpu-1'],
    ]);
    const manual = await upgrade([TRAIN], { autoUpgrade: false });
    expect([manual.cordonedNodes, manual.evictions, noticesIn(manual.later)]).toEqual([
      [],
      [],
      ['auto-upgrade-off gpu-1,gpu-2,gpu-3'],
    ]);
  });

  test("a node that changes pool loses its driver at once under NVIDIA's operator", async () => {
    const pools = [
      POOLS_POLICY,
      pool('a', '580.1.1', { default: true, nodeSelector: undefined }),
      foundNode('gpu-1', '22.04', { pool: 'b' }),
      NODES[1],
      TRAIN,
    ];
    const theirs = await planBetween(pools, [...pools, pool('b', '580.2.2')]);
    expect([theirs.cordonedNodes, noticesIn(theirs.interruptions)]).toEqual([
      [],
      ['gpus-taken ml/train'],
    ]);
    const ours = await planBetween(pools, [...pools, pool('b', '580.2.2')], BUILT_IN);
    expect([ours.cordonedNodes, evictedIn(ours), ours.interruptions]).toEqual([
      ['gpu-1'],
      ['ml/train'],
      [],
    ]);
  });
});

describe('a restart', () => {
  const relabel = (version, rest = {}, flags = {}, facts = [TRAIN]) =>
    planBetween(
      [policyAt(version, UPGRADES, rest), ...NODES, ...facts],
      [policyAt(version, UPGRADES, { ...rest, ...LABELLED })],
      flags,
    );

  test.each([
    ['v26.7.0', { chartVersion: 'v26.7.0' }, []],
    ['the built-in controller', BUILT_IN, []],
    ['v26.3.0', { chartVersion: 'v26.3.0' }, ['ml/train']],
  ])('of the driver under %s cordons each node', async (_, flags, evicted) => {
    const report = await relabel('580.1.1', {}, flags);
    expect([report.cordonedNodes.length, evictedIn(report)]).toEqual([3, evicted]);
  });

  test('the built-in controller waits for a job that the restart would end', async () => {
    const { cordonedNodes, later } = await relabel('570.1.1', {}, BUILT_IN);
    expect([cordonedNodes, noticesIn(later)]).toEqual([
      ['gpu-2', 'gpu-3'],
      ['gpus-in-use ml/train'],
    ]);
  });

  test.each([
    [{ 'nvidia.com/mps.capable': 'true' }, ['gpus-in-use ml/train']],
    [{}, []],
  ])('of GPU Feature Discovery on nodes with the labels %j waits for %j', async (labels, waits) => {
    const nodes = structuredClone(NODES);
    for (const { metadata } of nodes) Object.assign(metadata.labels, labels);
    const { later } = await planBetween(
      [policyAt('580.1.1', UPGRADES), ...nodes, TRAIN],
      [policyAt('580.1.1', UPGRADES, { gfd: { env: env({ A: '1' }) } })],
      BUILT_IN,
    );
    expect(noticesIn(later)).toEqual(waits);
  });

  test('with OnDelete, it comes only later', async () => {
    const rest = { daemonsets: { updateStrategy: 'OnDelete' }, toolkit: { env: env({ A: '1' }) } };
    const { later } = await planBetween(
      [policyAt('580.1.1')],
      [policyAt('580.1.1', UPGRADES, rest), ...NODES],
    );
    expect(later).toMatchObject([
      { reason: 'on-delete', daemonSets: ['nvidia-container-toolkit-daemonset'] },
    ]);
  });

  test('of the VFIO manager names the virtual machines', async () => {
    const sandboxes = {
      sandboxWorkloads: { enabled: true, defaultWorkload: 'vm-passthrough' },
      vfioManager: { enabled: true },
    };
    const machine = [
      workload('vms/db', 'gpu-1', {
        owner: 'VirtualMachineInstance',
        limits: { 'nvidia.com/GA100': 1 },
      }),
    ];
    const theirs = await relabel('580.1.1', sandboxes, {}, machine);
    expect([theirs.cordonedNodes, noticesIn(theirs.interruptions)]).toEqual([
      [],
      ['gpus-taken vms/db'],
    ]);
    const ours = await relabel('580.1.1', sandboxes, BUILT_IN, machine);
    expect([ours.cordonedNodes, noticesIn(ours.later)]).toEqual([
      ['gpu-2', 'gpu-3'],
      ['gpus-in-use vms/db'],
    ]);
  });
});
