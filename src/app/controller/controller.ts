import type { KubeClient } from '../../io/client/client.ts';
import type { LiveFacts } from '../../io/cluster/live.ts';
import type { Log } from '../../io/runtime/log.ts';
import { Loop } from '../../io/runtime/loop.ts';
import { pause } from '../../io/runtime/time.ts';
import { EventRecorder } from './events.ts';
import type { ControllerMetrics } from './metrics.ts';
import type { Reconciler } from './reconciler.ts';

const RESYNC_MS = 5 * 60 * 1000;
const LOADING_MS = 200;
/**
 * The pause between reconciles grows with the cluster. A large cluster changes all the time, and
 * each node makes a reconcile slower.
 */
const REST_MS_A_NODE = 0.5;
const LONGEST_REST_MS = 2500;
const RESTS_OF_A_REPORT = 8;

export interface ControllerOptions {
  client: KubeClient;
  facts: LiveFacts;
  reconcilers: readonly Reconciler[];
  metrics: ControllerMetrics;
  log: Log;
}

/** Returns the function that the leader runs until it loses the Lease. */
export function createController({
  client,
  facts,
  reconcilers,
  metrics,
  log,
}: ControllerOptions): (term: AbortSignal) => Promise<void> {
  const runners = reconcilers.map(({ name, kinds, reconcile, wakeOn, restMs = 0, onlyReports }) => {
    const loop = new Loop(name, log);
    const recorder = new EventRecorder(client, log);
    facts.onChange((kind) => {
      if (kinds.includes(kind)) loop.poke();
    });
    wakeOn?.(loop.poke);
    const work = async (): Promise<{ againMs: number; nodeCount: number } | undefined> => {
      const { current } = facts;
      if (!current) return undefined;
      metrics.loops.begin(name);
      try {
        const { events, failure, isWaiting, againMs = RESYNC_MS } = await reconcile(current);
        if (!isWaiting) metrics.loops.report(name, events);
        await recorder.record(events);
        if (failure) throw failure;
        if (!isWaiting) metrics.loops.end(name, 'finished');
        return { againMs, nodeCount: current.nodes.objects.size };
      } catch (error) {
        metrics.loops.end(name, 'failed');
        throw error;
      }
    };
    // The pause is outside `work`, so that old facts and their caches can be freed meanwhile.
    const once = async (term: AbortSignal): Promise<number> => {
      const done = await work();
      if (!done) return LOADING_MS;
      const { againMs, nodeCount } = done;
      const forNodes = Math.min(nodeCount * REST_MS_A_NODE, LONGEST_REST_MS);
      await pause(Math.max(restMs, forNodes * (onlyReports ? RESTS_OF_A_REPORT : 1)), term);
      return againMs;
    };
    return (term: AbortSignal) => loop.run(() => once(term), term);
  });

  return async (term) => {
    metrics.beginTerm(() => facts.current);
    await Promise.all(runners.map((run) => run(term)));
    metrics.endTerm();
  };
}
