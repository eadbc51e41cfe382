import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { messageOf } from '../../src/base/data/errors.ts';
import { ETCD, HELM_4, kubernetesTool, type Tool } from './catalogue.ts';
import { download } from './download.ts';

export class ToolsUnavailable extends Error {}

export const onPath = (program: string): string | undefined =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));

export const cacheFolder = (): string =>
  process.env.GPU_GATE_TOOLS ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'gpu-gate');

function works(path: string | undefined, { probe: [args, expected] }: Tool): path is string {
  if (path === undefined || !existsSync(path)) return false;
  const { status, stdout } = spawnSync(path, args, { encoding: 'utf8', timeout: 20_000 });
  return status === 0 && expected.test(stdout);
}

export function installWithConda(
  { condaPackage, version }: Pick<Tool, 'condaPackage' | 'version'>,
  prefix: string,
): void {
  const conda = ['micromamba', 'mamba', 'conda'].map(onPath).find(Boolean);
  if (!conda) throw new Error('none of micromamba, mamba and conda is on PATH');
  console.error(`Installing ${condaPackage} ${version} from conda-forge`);
  rmSync(prefix, { recursive: true, force: true });
  const args = [
    'create',
    '--yes',
    '--prefix',
    prefix,
    '--override-channels',
    '--channel',
    'conda-forge',
    `${condaPackage}=${version}`,
  ];
  if (spawnSync(conda, args, { stdio: ['ignore', 2, 2] }).status !== 0)
    throw new Error(`${conda} could not install ${condaPackage}`);
}

async function installFromMakers(tool: Tool, target: string): Promise<void> {
  if (process.env.GPU_GATE_NO_DOWNLOAD) throw new Error('GPU_GATE_NO_DOWNLOAD is set');
  const source = tool.release(process.platform, process.arch === 'x64' ? 'amd64' : process.arch);
  if (!source) throw new Error(`its makers publish no build for ${process.platform}`);
  console.error(`Downloading ${source.url}`);
  await download(source, target, console.error);
}

const prefixOf = (tool: Tool): string =>
  join(cacheFolder(), `${tool.condaPackage}-${tool.version}`);
// Apart from conda's prefix, which is cleared for each attempt at any program of the package.
const downloadOf = ({ program, version }: Tool): string =>
  join(cacheFolder(), 'downloads', `${program}-${version}`, program);

/** From PATH or the cache. @returns its path */
export const findInstalled = (tool: Tool): string | undefined =>
  [onPath(tool.program), join(prefixOf(tool), 'bin', tool.program), downloadOf(tool)].find((path) =>
    works(path, tool),
  );

/** From PATH or the cache, else from conda-forge, else from its makers. @returns its path */
export async function findTool(tool: Tool): Promise<string> {
  let cached = findInstalled(tool);
  const failures: string[] = [];
  for (const install of [
    () => Promise.resolve().then(() => installWithConda(tool, prefixOf(tool))),
    () => installFromMakers(tool, downloadOf(tool)),
  ]) {
    if (cached) break;
    await install().catch((error: unknown) => failures.push(messageOf(error)));
    cached = findInstalled(tool);
  }
  if (cached) return cached;
  throw new ToolsUnavailable(
    `${tool.program} ${tool.version} cannot be had: ${failures.join('; ') || 'it does not run here'}`,
  );
}

export interface ClusterTools {
  etcd: string;
  apiServer: string;
  controllerManager: string;
  kubectl: string;
  helm: string;
}

/** @throws ToolsUnavailable */
export async function findClusterTools(kubernetesVersion?: string): Promise<ClusterTools> {
  // Services get addresses all over 127.0.0.0/8, and only Linux answers on those.
  if (process.platform !== 'linux')
    throw new ToolsUnavailable('the local control plane runs on Linux only');
  return {
    apiServer: await findTool(kubernetesTool('kube-apiserver', kubernetesVersion)),
    controllerManager: await findTool(kubernetesTool('kube-controller-manager', kubernetesVersion)),
    kubectl: await findTool(kubernetesTool('kubectl')),
    etcd: await findTool(ETCD),
    helm: await findTool(HELM_4),
  };
}
