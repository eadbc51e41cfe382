import { randomUUID } from 'node:crypto';
import type { ControlPlane } from './control-plane.ts';
import {
  GPU_GATE,
  type Outcome,
  type Program,
  projectPath,
  succeeded,
  waitFor,
} from './programs.ts';
import { Relay } from './relay.ts';

export const CHART = projectPath('charts/gpu-gate');

type Component = 'serve' | 'controller';

interface Deployment {
  spec: {
    replicas: number;
    template: { spec: { serviceAccountName: string; containers: { args: string[] }[] } };
  };
}

export interface Replica {
  component: Component;
  program: Program;
  /** HOST:PORT, from the process's first log line. */
  listen?: string;
  opsListen: string;
  isReady: () => Promise<boolean>;
}

export async function addressesOf(
  program: Program,
): Promise<{ listen?: string; opsListen: string }> {
  const line = await waitFor(
    'gpu-gate to listen',
    () => /^.*"opsListen".*\n/m.exec(program.output)?.[0] ?? (program.isRunning ? undefined : ''),
  );
  if (line === '') throw new Error(`gpu-gate stopped:\n${program.output}`);
  return JSON.parse(line) as { listen?: string; opsListen: string };
}

/** The chart, installed for real, with this machine standing in for the kubelet and kube-proxy. */
export class Release {
  readonly replicas: Replica[] = [];
  readonly namespace: string;
  /** On the Service's own address. It hands each connection to a ready replica. */
  readonly service = new Relay(() => this.#pickEndpoint());
  /** The URL at which replicas reach the API server, when that is not its own. */
  apiServerUrl: string | undefined;
  /** For how long a replica that has gone unready still gets connections, as behind kube-proxy. */
  endpointLagMs = 0;
  /** The program that new replicas run. It stands in for the image. */
  program = GPU_GATE;
  readonly #lastReady = new WeakMap<Replica, number>();
  readonly #cluster: ControlPlane;
  readonly #helm: string;
  #turn = 0;

  constructor(cluster: ControlPlane, namespace = 'gpu-operator', helm = cluster.tools.helm) {
    this.#cluster = cluster;
    this.namespace = namespace;
    this.#helm = helm;
  }

  helm(args: readonly string[], input?: string): Promise<Outcome> {
    return this.#cluster.helm([...args, '--namespace', this.namespace], input, this.#helm);
  }

  /** `helm upgrade --install`. It starts no process. */
  async install(values: object = {}, flags: readonly string[] = []): Promise<void> {
    succeeded(
      await this.helm(
        [
          'upgrade',
          '--install',
          'gpu-gate',
          CHART,
          '--create-namespace',
          '--reset-values',
          '--values',
          '-',
          ...flags,
        ],
        JSON.stringify(values),
      ),
    );
  }

  /** Starts as many replicas as the Deployments ask for, and waits until they are ready. */
  async start(serveArgs: readonly string[] = []): Promise<void> {
    await this.#route();
    const launches = (['serve', 'controller'] as const).map(async (component) => {
      const { spec } = await this.#deployment(component);
      return Promise.all(
        Array.from({ length: spec.replicas }, () =>
          this.launch(component, component === 'serve' ? serveArgs : []),
        ),
      );
    });
    for (const replica of (await Promise.all(launches)).flat()) {
      await waitFor(
        `${replica.component} to be ready`,
        async () => (await replica.isReady()) || Promise.reject(new Error(replica.program.output)),
      );
    }
  }

  /** Runs one replica with its Deployment's arguments, under its Deployment's service account. */
  async launch(component: Component, moreArgs: readonly string[] = []): Promise<Replica> {
    const { serviceAccountName, containers } = (await this.#deployment(component)).spec.template
      .spec;
    const { status } = await this.#cluster.client.send<{ status: { token: string } }>({
      method: 'POST',
      path: `/api/v1/namespaces/${this.namespace}/serviceaccounts/${serviceAccountName}/token`,
      body: { spec: { expirationSeconds: 30 * 24 * 60 * 60 } },
    });
    const kubeconfig = this.#cluster.writeKubeconfig(
      `${serviceAccountName}-${randomUUID()}`,
      status.token,
      this.apiServerUrl,
    );
    const args = (containers[0]?.args ?? []).map((arg) =>
      arg.replace(/listen=.*/, 'listen=127.0.0.1:0'),
    );
    const program = this.#cluster.launch(process.execPath, [
      this.program,
      ...args,
      `--kubeconfig=${kubeconfig}`,
      ...moreArgs,
    ]);
    const addresses = await addressesOf(program);
    const isReady = (): Promise<boolean> =>
      fetch(`http://${addresses.opsListen}/readyz`).then(
        ({ ok }) => ok,
        () => false,
      );
    const replica = { component, program, ...addresses, isReady };
    this.replicas.push(replica);
    return replica;
  }

  async stop(): Promise<void> {
    this.service.close();
    await Promise.all(this.replicas.splice(0).map(({ program }) => program.stop()));
  }

  #deployment(component: Component): Promise<Deployment> {
    return this.#cluster.client.send({
      path: `/apis/apps/v1/namespaces/${this.namespace}/deployments/gpu-gate-${component}`,
    });
  }

  async #route(): Promise<void> {
    const { spec } = await this.#cluster.client.send<{
      spec: { clusterIP: string; ports: { port: number }[] };
    }>({
      path: `/api/v1/namespaces/${this.namespace}/services/gpu-gate`,
    });
    await this.service.listen({ host: spec.clusterIP, port: spec.ports[0]?.port ?? 0 });
  }

  async #pickEndpoint(): Promise<string | undefined> {
    const serving = this.replicas.filter(({ listen, program }) => listen && program.isRunning);
    const asked = Date.now();
    await Promise.all(
      serving.map(async (replica) => {
        if (await replica.isReady()) this.#lastReady.set(replica, Date.now());
      }),
    );
    const ready = serving.filter(
      (replica) => (this.#lastReady.get(replica) ?? 0) >= asked - this.endpointLagMs,
    );
    return ready[this.#turn++ % ready.length]?.listen;
  }
}
