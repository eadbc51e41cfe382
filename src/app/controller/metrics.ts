import { Counter, Gauge, type Registry } from 'prom-client';
import { OperatorMetrics } from './builtin/operator-metrics.ts';
import { type ClusterMetricFacts, measureCluster } from './metrics/cluster-metrics.ts';
import { LoopMetrics } from './metrics/loop-metrics.ts';

/**
 * Only the leader reports the gauges. Each has a label, so that a reset removes its series when the
 * replica loses the Lease.
 */
export class ControllerMetrics {
  readonly loops: LoopMetrics;
  readonly stalePods: Gauge<'operand'>;
  readonly stalePodsNeedingAction: Gauge<'operand'>;
  readonly findings: Gauge<'rule' | 'severity'>;
  readonly canary: Gauge<'served_namespace'>;
  readonly caExpiry: Gauge<'layer' | 'subject'>;
  readonly replacements: Counter<'operand' | 'cause'>;
  readonly operator: OperatorMetrics;
  #leadersFacts: (() => ClusterMetricFacts | undefined) | undefined;

  constructor(registry: Registry) {
    this.operator = new OperatorMetrics(registry);
    const registers = [registry];
    this.loops = new LoopMetrics(registry);
    measureCluster(
      registry,
      () => this.#leadersFacts?.(),
      () => this.operator.unstartedUpgrades,
    );
    this.stalePods = new Gauge({
      name: 'gpugate_stale_pods',
      help: "Pods that were admitted without today's settings.",
      labelNames: ['operand'],
      registers,
    });
    this.stalePodsNeedingAction = new Gauge({
      name: 'gpugate_stale_pods_needing_action',
      help: 'Stale pods that an admin must replace, because they do harm and gpu-gate does not replace them.',
      labelNames: ['operand'],
      registers,
    });
    this.findings = new Gauge({
      name: 'gpugate_policy_findings',
      help: 'Findings on the stored ClusterPolicy and NVIDIADriver objects.',
      labelNames: ['rule', 'severity'],
      registers,
    });
    this.canary = new Gauge({
      name: 'gpugate_canary_success',
      help: '1 while the API server reaches the pod webhook, else 0.',
      labelNames: ['served_namespace'],
      registers,
    });
    this.caExpiry = new Gauge({
      name: 'gpugate_trusted_ca_expiry_timestamp_seconds',
      help: "When the first of a layer's private CAs expires, of those that have no successor.",
      labelNames: ['layer', 'subject'],
      registers,
    });
    this.replacements = new Counter({
      name: 'gpugate_pod_replacements_total',
      help: 'Pods that the controller has evicted.',
      labelNames: ['operand', 'cause'],
      registers,
    });
  }

  beginTerm(currentFacts: () => ClusterMetricFacts | undefined): void {
    this.#leadersFacts = currentFacts;
  }

  endTerm(): void {
    this.#leadersFacts = undefined;
    this.loops.endTerm();
    this.stalePodsNeedingAction.reset();
    for (const gauge of [this.caExpiry, this.stalePods, this.findings, this.canary]) gauge.reset();
    this.operator.withdraw();
  }
}
