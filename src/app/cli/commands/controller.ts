import { randomUUID } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import type { Milli } from '../../../base/kubernetes/quantity.ts';
import type { HealingPolicy } from '../../../core/healing/holds.ts';
import { completeNamespaces } from '../../../core/sources/namespaces.ts';
import { KubeClient } from '../../../io/client/client.ts';
import { whileLeader } from '../../../io/client/lease.ts';
import { LiveFacts } from '../../../io/cluster/live.ts';
import { listen } from '../../../io/runtime/listen.ts';
import { createLog } from '../../../io/runtime/log.ts';
import { createOpsServer, createRegistry } from '../../../io/runtime/ops-server.ts';
import { CONTROLLER_NAME, LEASE_NAME } from '../../../model/api/names.ts';
import { Inventory } from '../../controller/builtin/inventory.ts';
import type { MetricsAddress } from '../../controller/builtin/operator-endpoints.ts';
import { builtInReconcilers } from '../../controller/builtin/reconcilers.ts';
import { createController } from '../../controller/controller.ts';
import { ControllerMetrics } from '../../controller/metrics.ts';
import { CLUSTER_METRIC_KINDS } from '../../controller/metrics/cluster-metrics.ts';
import { watchedKinds } from '../../controller/reconciler.ts';
import { createReconcilers } from '../../controller/reconcilers.ts';
import type { ProcessFlags } from '../flags.ts';
import { createShutdown, terminationSignal } from '../lifetime.ts';
import { publicRoots } from '../public-roots.ts';

export interface ControllerFlags extends ProcessFlags {
  operands: 'nvidia' | 'builtin';
  replacePods: HealingPolicy['replacePods'];
  replaceIntervalSeconds: number;
  restartStuckToolkit?: boolean;
  renewDrivers?: boolean;
  operatorMemoryCeiling: Milli;
  podIp?: string;
}

export async function controller(flags: ControllerFlags): Promise<void> {
  const log = createLog(flags.logLevel);
  const namespaces = completeNamespaces({
    operand: flags.namespace,
    operator: flags.operatorNamespace,
  });
  const client = new KubeClient(CONTROLLER_NAME, flags);
  const registry = createRegistry();
  const metrics = new ControllerMetrics(registry);
  const intervalMs = Math.max(1, flags.replaceIntervalSeconds) * 1000;
  const reconcilers = createReconcilers({
    client,
    metrics,
    publicRoots: publicRoots(),
    healing: {
      replacePods: flags.replacePods,
      restartStuckToolkit: flags.restartStuckToolkit ?? false,
      renewDrivers: flags.renewDrivers,
      intervalMs,
    },
    operatorMemoryCeiling: flags.operatorMemoryCeiling,
  });
  const inventory =
    flags.operands === 'builtin' ? new Inventory(namespaces.operand, log) : undefined;
  const metricsAddress = (): MetricsAddress => ({
    ip: flags.podIp,
    port: (ops.address() as AddressInfo).port,
  });
  if (inventory)
    reconcilers.push(
      ...builtInReconcilers({
        client,
        inventory,
        intervalMs,
        metrics: metrics.operator,
        metricsAddress,
      }),
    );
  const facts = new LiveFacts(
    [...watchedKinds(reconcilers), ...CLUSTER_METRIC_KINDS],
    namespaces,
    log,
  );
  facts.measure(registry);
  const ops = createOpsServer(registry, () => facts.obstacles);
  log.info({ opsListen: await listen(ops, flags.opsListen) }, 'running');

  const shutdown = createShutdown();
  terminationSignal().addEventListener('abort', () => shutdown.abort());
  const election = {
    client: new KubeClient(CONTROLLER_NAME, flags),
    actor: client,
    namespace: flags.ownNamespace ?? namespaces.operand,
    name: LEASE_NAME,
    identity: `${hostname()}_${randomUUID()}`,
    log,
  };
  const leading = whileLeader(
    election,
    createController({ client, facts, reconcilers, metrics, log }),
    shutdown.signal,
  );
  try {
    await Promise.all([
      facts.run(client, shutdown.signal),
      inventory?.run(client, shutdown.signal),
      leading,
    ]);
  } finally {
    shutdown.abort();
    ops.close().closeAllConnections();
    await leading;
    client.close();
    election.client.close();
  }
}
