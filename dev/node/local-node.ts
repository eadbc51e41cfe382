import { Resolver } from 'node:dns/promises';
import { basename } from 'node:path';
import { messageOf } from '../../src/base/data/errors.ts';
import { type ControlPlane, flags } from '../cluster/control-plane.ts';
import { type Program, run, succeeded, waitFor } from '../cluster/programs.ts';
import {
  CNI_CONFIG,
  CONTAINERD_SOCKET,
  containerdConfig,
  corefile,
  KUBELET_CONFIG,
  NODE_ADDRESS,
  NODE_NAME,
  POD_RANGE,
} from './configuration.ts';
import { startRegistry } from './local-release.ts';
import { currentSandbox } from './sandbox.ts';

const ip = async (command: string): Promise<string> =>
  succeeded(await run('ip', command.split(' ')));

/**
 * Starts a control plane, made with NODE_ADDRESS and SERVICE_RANGE, and one node that runs its pods.
 * There is room for one under each run of main.ts, and its containers end with that run.
 */
export class LocalNode {
  readonly #sandbox = currentSandbox();
  readonly #cluster: ControlPlane;
  readonly #programs = new Map<string, Program>();

  constructor(cluster: ControlPlane) {
    this.#cluster = cluster;
  }

  async start(): Promise<void> {
    await ip('link set lo up');
    await ip('link add node up type bridge');
    await this.addAddress(NODE_ADDRESS);
    // It leads nowhere, but with no route a Service's address is refused before it is translated.
    await ip('route add default dev node');
    try {
      await Promise.all([this.#cluster.start(), this.#startRuntime()]);
      await this.#join();
    } catch (error) {
      throw new Error(`${messageOf(error)}\n${this.lastLogs()}`);
    }
  }

  /** For a server that stands for another machine. Pods can reach it. */
  async addAddress(address: string): Promise<void> {
    await ip(`address add ${address}/32 dev node`);
  }

  lastLogs(): string {
    return [...this.#programs]
      .map(([name, { output }]) => `--- ${name}\n${output.slice(-2000)}`)
      .join('\n');
  }

  #launch(path: string, values: Parameters<typeof flags>[0]): void {
    this.#programs.set(basename(path), this.#cluster.launch(path, flags(values)));
  }

  async #startRuntime(): Promise<void> {
    const cluster = this.#cluster;
    const ctr = async (...args: string[]): Promise<string> =>
      succeeded(
        await run('ctr', [`--address=${CONTAINERD_SOCKET}`, '--namespace=k8s.io', ...args]),
      );
    cluster.write('pods.conflist', JSON.stringify(CNI_CONFIG));
    this.#launch('containerd', {
      config: cluster.write('containerd.toml', containerdConfig(cluster.folder)),
    });
    await waitFor('containerd', () => ctr('version'));
    await ctr('images', 'import', this.#sandbox.archive);
    this.#programs.set('registry', await startRegistry(this.#sandbox.release.registryConfig));
  }

  async #join(): Promise<void> {
    const cluster = this.#cluster;
    const { kubeconfig } = cluster;
    const { tools } = this.#sandbox;
    const alone = { kubeconfig, 'leader-elect': false, 'secure-port': 0 };
    this.#launch(tools.scheduler, alone);
    // The control plane leaves this controller out. It lifts a new node's not-ready taint.
    this.#launch(tools.controllerManager, { ...alone, controllers: 'nodelifecycle' });
    this.#launch(tools.kubelet, {
      kubeconfig,
      config: cluster.write('kubelet.yaml', JSON.stringify(KUBELET_CONFIG)),
      'hostname-override': NODE_NAME,
      'node-ip': NODE_ADDRESS,
    });
    this.#launch(tools.kubeProxy, {
      kubeconfig,
      'hostname-override': NODE_NAME,
      'cluster-cidr': POD_RANGE,
      // Any other value is written to the kernel, the first for the whole machine.
      'conntrack-max-per-core': 0,
      'conntrack-tcp-timeout-established': 0,
      'conntrack-tcp-timeout-close-wait': 0,
    });
    this.#launch(tools.coreDns, { conf: cluster.write('Corefile', corefile(kubeconfig)) });

    await waitFor('the node to take pods', async () => {
      const node = await cluster.client.find<{ spec: { taints?: unknown } }>(
        `/api/v1/nodes/${NODE_NAME}`,
      );
      return node !== undefined && !node.spec.taints;
    });
    const resolver = new Resolver({ timeout: 1000, tries: 1 });
    resolver.setServers([NODE_ADDRESS]);
    await waitFor('DNS', () => resolver.resolve4('kubernetes.default.svc.cluster.local'));
    await waitFor(
      'kube-proxy',
      async () => (await fetch(`http://${NODE_ADDRESS}:10256/healthz`)).ok,
    );
  }
}
