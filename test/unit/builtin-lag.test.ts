// A real API server cannot be made to hold one watch back, so here the facts are handed in.
import { Registry } from 'prom-client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WATCH_LAG_MS } from '../../src/app/controller/builtin/applier.ts';
import { OperatorMetrics } from '../../src/app/controller/builtin/operator-metrics.ts';
import { Preparation } from '../../src/app/controller/builtin/preparation.ts';
import { builtInReconcilers } from '../../src/app/controller/builtin/reconcilers.ts';
import { Sandboxes } from '../../src/app/controller/builtin/sandboxes.ts';
import { poolStatesOf } from '../../src/core/builtin/pool-states.ts';
import { namespace, policy } from '../support/objects.ts';
import { bareFacts } from '../support/offline.ts';
import { fleetOf } from '../support/pool-fleet.ts';
import { ON, WORKLOAD } from '../support/sandboxes.ts';
import { revision } from '../support/revisions.ts';
import { APPS, gpuNode, operandSet } from '../support/stack.ts';

test('a DaemonSet is adopted once, though our revision shows before our write to it does', async () => {
  const plain = operandSet('toolkit');
  const theirs = {
    ...plain,
    metadata: { ...plain.metadata, uid: 'toolkit', generation: 1 },
    status: { observedGeneration: 1 },
  };
  const written = { ...theirs, metadata: { ...theirs.metadata, generation: 2 } };
  const isToolkit = (path) => path.endsWith(`/daemonsets/${APPS.toolkit}`);
  const writes: string[] = [];
  const client = {
    find: (path) => Promise.resolve(isToolkit(path) ? theirs : undefined),
    apply: (path, body) => Promise.resolve(isToolkit(path) ? written : body),
    merge: () => Promise.resolve({}),
    read: () => Promise.resolve(),
    send: ({ method, path }) => (isToolkit(path) && writes.push(method), Promise.resolve(written)),
  };
  const metrics = new OperatorMetrics(new Registry());
  const inventory = { items: new Map() };
  const [, reconciler] = builtInReconcilers({
    client,
    inventory,
    intervalMs: 1000,
    metrics,
  } as any) as any;
  const cluster = [namespace(), gpuNode('a'), policy(), theirs, revision(1, theirs)];

  await reconciler.reconcile(bareFacts(cluster));
  expect(writes).toEqual(['PUT']);
  vi.setSystemTime(Date.now() + 2 * WATCH_LAG_MS);
  onTestFinished(() => void vi.useRealTimers());
  await reconciler.reconcile(bareFacts([...cluster, revision(2, theirs)]));
  expect(writes).toEqual(['PUT']);

  // As after a restore of etcd, the facts never catch up.
  vi.setSystemTime(Date.now() + 3 * 60 * 1000);
  await reconciler.reconcile(bareFacts(cluster));
  expect(writes).toEqual(['PUT', 'PUT']);
});

test('a cordon that the facts do not show yet counts against maxUnavailable', async () => {
  const labels = { [WORKLOAD]: 'vm-passthrough', 'nvidia.com/gpu.deploy.vfio-manager': 'true' };
  const spec = { sandboxWorkloads: ON, vfioManager: ON };
  // The controller looks at 20 nodes at a time, so the second reconcile finds another free node.
  const fleet = fleetOf(Array(21).fill(labels), [], policy(spec));
  fleet.policy = policy({ ...spec, daemonsets: { labels: { chart: '2' } } });
  fleet.others = [fleet.policy];
  fleet.reconcile();
  const cordoned: string[] = [];
  const { reconcile } = new Sandboxes({
    client: { read: () => Promise.resolve(JSON.stringify({ metadata: {}, items: [] })) },
    nodes: { write: ({ metadata }) => Promise.resolve(cordoned.push(metadata.name) > 0) },
    intervalMs: 1000,
    appliedFor: () => fleet.plan().operands,
  } as any);
  const facts = fleet.facts();
  await reconcile(facts);
  await reconcile(facts);
  expect(cordoned).toEqual(['n0']);
});

test('if only one node has changed, both nodes still count against the same upgrade limits', () => {
  const fleet = fleetOf([{}, {}], [], policy());
  const before: any = fleet.facts();
  const objects = new Map(before.nodes.objects).set('n0', { ...before.nodes.objects.get('n0') });
  poolStatesOf(fleet.policy, before);
  const after = poolStatesOf(fleet.policy, { ...before, nodes: { ...before.nodes, objects } });
  expect([after.length, new Set(after.map(({ pool }) => pool)).size]).toEqual([2, 1]);
});

test.each([
  ['this leader', [{ ownerLabels: [{ node: gpuNode('a'), edit: {} }] }]],
  ['the previous leader', []],
])('after %s has labelled nodes, a DaemonSet waits for two intervals', async (_, earlier) => {
  const setAffinity = vi.fn();
  const nothing = {
    deselected: [],
    released: [],
    keptManagers: [],
    ownerLabels: [],
    pauses: [],
    affinities: [],
  };
  const preparation = new Preparation(
    { setAffinity, deselect: vi.fn() } as any,
    { writeAll: vi.fn() } as any,
    1000,
  );
  const advance = (plan) => preparation.advance({ ...nothing, ...plan });
  const start = Date.now();
  vi.setSystemTime(start);
  onTestFinished(() => void vi.useRealTimers());
  for (const plan of earlier) await advance(plan);

  expect(await advance({ affinities: [{}] })).toMatchObject({ againMs: 2000 });
  vi.setSystemTime(start + 1999);
  expect(await advance({})).toMatchObject({ againMs: 1 });
  expect(setAffinity).not.toHaveBeenCalled();
  vi.setSystemTime(start + 2000);
  await advance({ affinities: [{}] });
  expect(setAffinity).toHaveBeenCalledOnce();
  expect(await advance({})).toBeUndefined();
});
