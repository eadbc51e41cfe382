import type { KubeClient } from '../../../io/client/client.ts';
import { CONTROLLER_NAME } from '../../../model/api/names.ts';
import type { Reconciler } from '../reconciler.ts';
import type { Inventory } from './inventory.ts';
import { NodeWriter } from './node-writer.ts';
import { OperandReconciler } from './operand-reconciler.ts';
import { endpointsReconciler, type MetricsAddress } from './operator-endpoints.ts';
import { measured, type OperatorMetrics } from './operator-metrics.ts';
import { crdReconciler } from './policy-crd.ts';
import { Rollout } from './rollout.ts';
import { Sandboxes } from './sandboxes.ts';
import { takeoverReconciler } from './takeover.ts';

export interface BuiltInOptions {
  client: KubeClient;
  inventory: Inventory;
  intervalMs: number;
  metrics: OperatorMetrics;
  metricsAddress: () => MetricsAddress;
}

/** The reconcilers that replace NVIDIA's operator. */
export function builtInReconcilers({
  client,
  inventory,
  intervalMs,
  metrics,
  metricsAddress,
}: BuiltInOptions): Reconciler[] {
  const nodes = new NodeWriter(client);
  const operands = new OperandReconciler({ client, nodes, inventory, intervalMs });
  const rollout = { client, nodes, intervalMs, appliedFor: operands.appliedFor };
  return [
    crdReconciler(client, CONTROLLER_NAME),
    measured(operands, metrics),
    endpointsReconciler(client, metricsAddress),
    takeoverReconciler(client),
    new Rollout(rollout),
    new Sandboxes(rollout),
  ];
}
