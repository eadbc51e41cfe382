import { Counter, Gauge, type Registry } from 'prom-client';
import { ACTIVE_POLICY_KINDS, activePolicyOf } from '../../../core/builtin/active-policy.ts';
import {
  OPERATOR_GAUGES,
  OPERATOR_METRIC_KINDS,
  type OperatorGauge,
  operatorValues,
  type OperatorValues,
} from '../../../core/builtin/operator-metrics.ts';
import type { Reconciler } from '../reconciler.ts';

const described = (name: string, help: string): { name: string; help: string; registers: [] } => ({
  name: `gpu_operator_${name}`,
  help,
  registers: [],
});

/**
 * The metrics of NVIDIA's operator. They exist only while this replica runs the operands. Otherwise
 * a dashboard would add them to those of the leader, or of NVIDIA's operator.
 */
export class OperatorMetrics {
  readonly #registry: Registry;
  readonly #gauges = Object.entries(OPERATOR_GAUGES).map(
    ([name, help]) => [name as OperatorGauge, new Gauge(described(name, help))] as const,
  );
  readonly #lastSuccess = new Gauge(
    described('reconciliation_last_success_ts_seconds', 'When the ClusterPolicy was last ready.'),
  );
  readonly #total = new Counter(described('reconciliation_total', 'Reconciles of the operands.'));
  readonly #failed = new Counter(
    described('reconciliation_failed_total', 'Reconciles that found the ClusterPolicy not ready.'),
  );
  #values: OperatorValues | undefined;

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  /** The outdated drivers, if no upgrade may start. Undefined unless this replica runs the operands. */
  get unstartedUpgrades(): number | undefined {
    return this.#values && (this.#values.blockedUpgrades ?? 0);
  }

  record(values: OperatorValues): void {
    this.#values = values;
    for (const [name, gauge] of this.#gauges) gauge.set(values[name] ?? 0);
    const { reconciliation_status: status } = values;
    if (status !== -1) this.#total.inc();
    if (status === 0) this.#failed.inc();
    if (status === 1) this.#lastSuccess.set(Math.floor(Date.now() / 1000));
    for (const metric of this.#metrics) this.#registry.registerMetric(metric);
  }

  withdraw(): void {
    this.#values = undefined;
    for (const { name } of this.#registry.getMetricsAsArray())
      if (name.startsWith('gpu_operator_')) this.#registry.removeSingleMetric(name);
  }

  get #metrics(): (Gauge | Counter)[] {
    return [...this.#gauges.map(([, each]) => each), this.#lastSuccess, this.#total, this.#failed];
  }
}

/** Records the metrics after each reconcile of the operands. */
export const measured = (operands: Reconciler, metrics: OperatorMetrics): Reconciler => ({
  name: operands.name,
  kinds: [...new Set([...operands.kinds, ...ACTIVE_POLICY_KINDS, ...OPERATOR_METRIC_KINDS])],
  alsoReads: operands.alsoReads,
  restMs: operands.restMs,
  wakeOn: operands.wakeOn,
  async reconcile(facts) {
    const { policy, standDownReason } = activePolicyOf(facts);
    if (standDownReason) {
      metrics.withdraw();
      return operands.reconcile(facts);
    }
    // The facts have the status of the reconcile before. A new status starts the next reconcile.
    const values = operatorValues(policy, facts);
    try {
      const result = await operands.reconcile(facts);
      metrics.record(values);
      return result;
    } catch (error) {
      metrics.record({ ...values, reconciliation_status: 0 });
      throw error;
    }
  },
});
