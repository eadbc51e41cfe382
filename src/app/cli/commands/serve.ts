import { setTimeout } from 'node:timers/promises';
import { Gauge, type Registry } from 'prom-client';
import { InputError } from '../../../base/data/errors.ts';
import { isDnsSubdomain } from '../../../base/kubernetes/syntax.ts';
import { MUTATION_KINDS } from '../../../core/mutation/context.ts';
import { admissionFacts } from '../../../core/reports/mutate.ts';
import { completeNamespaces } from '../../../core/sources/namespaces.ts';
import { VALIDATION_KINDS } from '../../../core/validation/subject.ts';
import { KubeClient } from '../../../io/client/client.ts';
import { LiveFacts } from '../../../io/cluster/live.ts';
import { type Address, listen } from '../../../io/runtime/listen.ts';
import { createLog, type Log } from '../../../io/runtime/log.ts';
import { createOpsServer, createRegistry } from '../../../io/runtime/ops-server.ts';
import { CERTIFICATE_SECRET } from '../../../model/api/names.ts';
import type { Facts } from '../../../model/facts/facts.ts';
import { issue } from '../../certificates/issue.ts';
import { CertificateKeeper } from '../../certificates/keeper.ts';
import { ProvidedCertificate } from '../../certificates/provided.ts';
import { SelfManagedCertificate } from '../../certificates/self-managed.ts';
import { createApp } from '../../webhook/app.ts';
import { WebhookServer } from '../../webhook/server.ts';
import type { ChartFlags, ProcessFlags } from '../flags.ts';
import { createShutdown, terminationSignal, whenAborted } from '../lifetime.ts';
import { publicRoots } from '../public-roots.ts';

export interface ServeFlags extends ProcessFlags, ChartFlags {
  from?: string[];
  values?: string;
  listen: Address;
  drainSeconds: number;
  certificateMode: 'self-managed' | 'cert-manager' | 'secret';
  certificateSecret?: string;
  certificateSeconds: number;
}

/** A shorter life leaves no time to publish the next CA. */
const LEAST_CERTIFICATE_SECONDS = 10;

function checkFlags(flags: ServeFlags): void {
  const { from, values, certificateMode, certificateSecret, certificateSeconds } = flags;
  if (values && !from)
    throw new InputError(
      '--values works only with --from. In a cluster, the settings come from the Helm chart.',
    );
  if ((flags.chart ?? flags.chartVersion) !== undefined && !from)
    throw new InputError('--chart and --chart-version work only with --from.');
  if (from && (certificateMode !== 'self-managed' || certificateSecret !== undefined))
    throw new InputError(
      '--from uses a temporary certificate and reads no Secret. Remove --certificate-mode and --certificate-secret.',
    );
  if (certificateMode !== 'self-managed' && !certificateSecret)
    throw new InputError(`--certificate-mode ${certificateMode} needs --certificate-secret.`);
  if (certificateSecret !== undefined && !isDnsSubdomain(certificateSecret))
    throw new InputError(
      '--certificate-secret must be the name of a Secret, such as gpu-gate-tls.',
    );
  if (certificateSeconds < LEAST_CERTIFICATE_SECONDS)
    throw new InputError(`--certificate-seconds must be ${LEAST_CERTIFICATE_SECONDS} or more.`);
}

/** Where the facts and the certificate come from. */
interface Source {
  facts: { current: Facts | undefined; obstacles: string[] };
  certificateProblems: () => string[];
  run: (server: WebhookServer, signal: AbortSignal) => Promise<void>;
}

async function fileSource(paths: readonly string[], flags: ServeFlags, log: Log): Promise<Source> {
  // Loaded here, since a replica in a cluster reads no files, and the reader takes megabytes.
  const { readInput } = await import('../input.ts');
  const input = await readInput(paths, flags);
  const { facts, warnings } = admissionFacts(input, publicRoots(), Date.now());
  for (const warning of [...input.warnings, ...warnings]) log.warn(warning);
  const names = new Set(['localhost', '127.0.0.1', '::1', flags.listen.host ?? 'localhost']);
  const pair = await issue([...names], Date.now(), flags.certificateSeconds * 1000);
  return {
    facts: { current: facts, obstacles: [] },
    certificateProblems: () => [],
    run: (server, signal) => {
      // With its CA, so that a client can fetch that once and verify from then on.
      server.useCertificate({ key: pair.key, cert: `${pair.cert}\n${pair.ca}` });
      return whenAborted(signal);
    },
  };
}

function clusterSource(flags: ServeFlags, log: Log, registry: Registry): Source {
  const namespaces = completeNamespaces({
    operand: flags.namespace,
    operator: flags.operatorNamespace,
  });
  const client = new KubeClient('gpu-gate-serve', flags);
  const facts = new LiveFacts([...MUTATION_KINDS, ...VALIDATION_KINDS], namespaces, log, {
    isReadSynchronously: true,
  });
  facts.measure(registry);
  const secretName = flags.certificateSecret ?? CERTIFICATE_SECRET;
  const options = { client, namespace: flags.ownNamespace ?? namespaces.operand, secretName, log };
  const keeper = new CertificateKeeper(
    options,
    flags.certificateMode === 'self-managed'
      ? new SelfManagedCertificate(options, flags.certificateSeconds * 1000)
      : new ProvidedCertificate(options),
  );
  return {
    facts,
    certificateProblems: () => keeper.problems,
    run: async (server, signal) => {
      await Promise.all([
        facts.run(client, signal),
        keeper.run((pair) => server.useCertificate(pair), signal),
      ]).finally(() => client.close());
    },
  };
}

function exportExpiry(server: WebhookServer, registry: Registry): void {
  const gauges = [
    [
      'expiry',
      'expiry_timestamp_seconds',
      'When the certificate that this replica serves expires.',
    ],
    ['lifetime', 'lifetime_seconds', 'For how long that certificate is valid in all.'],
  ] as const;
  for (const [field, name, help] of gauges)
    new Gauge({
      name: `gpugate_certificate_${name}`,
      help,
      registers: [registry],
      collect() {
        const ms = server[field];
        // With no certificate yet, a zero would read as one that expired long ago.
        if (ms === undefined) this.remove();
        else this.set(ms / 1000);
      },
    });
}

export async function serve(flags: ServeFlags): Promise<void> {
  checkFlags(flags);
  const log = createLog(flags.logLevel);
  const registry = createRegistry();
  const source = flags.from
    ? await fileSource(flags.from, flags, log)
    : clusterSource(flags, log, registry);
  const termination = terminationSignal();
  const server = new WebhookServer(createApp({ facts: () => source.facts.current, log, registry }));
  exportExpiry(server, registry);
  const ops = createOpsServer(
    registry,
    () => [...source.facts.obstacles, ...server.obstacles],
    source.certificateProblems,
  );
  const shutdown = createShutdown();
  try {
    const addresses = {
      listen: await listen(server.https, flags.listen),
      opsListen: await listen(ops, flags.opsListen),
    };
    const running = source.run(server, shutdown.signal);
    log.info(addresses, 'serving');
    await Promise.race([running, whenAborted(termination)]);
    // The API server goes on calling a pod for a while after it has left the Service.
    server.startDraining();
    await setTimeout(flags.drainSeconds * 1000);
  } finally {
    await server.close();
    ops.close().closeAllConnections();
    shutdown.abort();
  }
}
