import { Counter, Gauge, type Registry } from 'prom-client';
import type { EventSpec } from '../events.ts';

/** How each of the controller's loops is doing. Only the leader has the gauges. */
export class LoopMetrics {
  readonly #finished: Counter<'loop'>;
  readonly #failures: Counter<'loop'>;
  readonly #failing: Gauge<'loop'>;
  readonly #problems: Gauge<'loop'>;
  /** When the reconcile that is under way began, or undefined between reconciles. */
  readonly #startedAt = new Map<string, number | undefined>();
  /** For each loop, the number of its Events by reason. */
  readonly #events = new Map<string, Map<string, number>>();

  constructor(registry: Registry) {
    const ofLoop = { labelNames: ['loop'] as const, registers: [registry] };
    this.#finished = new Counter({
      ...ofLoop,
      name: 'gpugate_reconciles_total',
      help: 'Reconciles that the controller has finished, by loop.',
    });
    this.#failures = new Counter({
      ...ofLoop,
      name: 'gpugate_reconcile_failures_total',
      help: 'Reconciles that ended with an error, by loop.',
    });
    this.#failing = new Gauge({
      ...ofLoop,
      name: 'gpugate_reconcile_failing',
      help: "1 if the loop's last reconcile ended with an error, else 0.",
    });
    this.#problems = new Gauge({
      ...ofLoop,
      name: 'gpugate_problems',
      help: 'Problems that the leading controller is reporting as Warning Events, by loop.',
    });
    const running = new Gauge<'loop'>({
      ...ofLoop,
      name: 'gpugate_reconcile_running_seconds',
      help: "Time since the loop's current reconcile began, or 0 between reconciles.",
      collect: () => {
        running.reset();
        const now = performance.now();
        for (const [loop, at = now] of this.#startedAt) running.set({ loop }, (now - at) / 1000);
      },
    });
    const events = new Gauge<'loop' | 'reason'>({
      name: 'gpugate_reported_events',
      help: 'Events that the leading controller is reporting now, by loop and reason.',
      labelNames: ['loop', 'reason'],
      registers: [registry],
      collect: () => {
        events.reset();
        for (const [loop, counts] of this.#events)
          for (const [reason, count] of counts) events.set({ loop, reason }, count);
      },
    });
  }

  /** The time goes on running if the loop's last reconcile only waited. */
  begin(loop: string): void {
    this.#startedAt.set(loop, this.#startedAt.get(loop) ?? performance.now());
    // A counter must exist before its first failure, or Prometheus cannot see that increase.
    this.#failures.inc({ loop }, 0);
  }

  report(loop: string, events: readonly EventSpec[]): void {
    const counts = new Map<string, number>();
    for (const { reason } of events) counts.set(reason, (counts.get(reason) ?? 0) + 1);
    this.#events.set(loop, counts);
    this.#problems.set({ loop }, events.filter(({ type }) => type !== 'Normal').length);
  }

  end(loop: string, outcome: 'finished' | 'failed'): void {
    this.#startedAt.set(loop, undefined);
    this.#failing.set({ loop }, Number(outcome === 'failed'));
    (outcome === 'failed' ? this.#failures : this.#finished).inc({ loop });
  }

  endTerm(): void {
    this.#startedAt.clear();
    this.#events.clear();
    this.#failing.reset();
    this.#problems.reset();
  }
}
