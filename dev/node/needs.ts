import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { COREDNS, HELM_3, kubernetesTool } from '../tools/catalogue.ts';
import {
  type ClusterTools,
  findClusterTools,
  findTool,
  onPath,
  ToolsUnavailable,
} from '../tools/find.ts';

export const CNI_PLUGINS = '/usr/lib/cni';

/** Each program, and Debian's package of it. */
const PROGRAMS = {
  buildah: 'buildah',
  containerd: 'containerd',
  ctr: 'containerd',
  debootstrap: 'debootstrap',
  'docker-registry': 'docker-registry',
  git: 'git',
  ip: 'iproute2',
  iptables: 'iptables',
  runc: 'runc',
  setpriv: 'util-linux',
  tinyproxy: 'tinyproxy-bin',
  unshare: 'util-linux',
};

function missingPackages(): string[] {
  const missing = Object.entries(PROGRAMS).flatMap(([name, deb]) => (onPath(name) ? [] : deb));
  if (!existsSync(join(CNI_PLUGINS, 'bridge'))) missing.push('containernetworking-plugins');
  return [...new Set(missing)];
}

function missingRights(): string[] {
  if (process.getuid?.() !== 0) return ['root'];
  const { status, error } = spawnSync('unshare', ['--mount', '--net', '--cgroup', 'true']);
  return status === 0 || error ? [] : ['the right to make namespaces'];
}

/** @throws ToolsUnavailable, naming all that this machine lacks */
export function checkMachine(): void {
  if (process.platform !== 'linux') throw new ToolsUnavailable('it needs Linux');
  const [lacking, packages] = [missingRights(), missingPackages()];
  if (packages.length > 0) lacking.push(`these Debian packages: ${packages.join(' ')}`);
  if (lacking.length > 0) throw new ToolsUnavailable(`it needs ${lacking.join(', and ')}`);
}

export interface NodeTools extends ClusterTools {
  kubelet: string;
  scheduler: string;
  kubeProxy: string;
  coreDns: string;
  helm3: string;
}

/** @throws ToolsUnavailable */
export async function findNodeTools(version = process.env.GPU_GATE_KUBERNETES): Promise<NodeTools> {
  return {
    ...(await findClusterTools(version)),
    kubelet: await findTool(kubernetesTool('kubelet', version)),
    scheduler: await findTool(kubernetesTool('kube-scheduler', version)),
    kubeProxy: await findTool(kubernetesTool('kube-proxy', version)),
    coreDns: await findTool(COREDNS),
    helm3: await findTool(HELM_3),
  };
}
