// Runs `npm run release` on a copy of the checkout, against a registry on loopback.
import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { listen } from '../../src/io/runtime/listen.ts';
import { copyCheckout, outsideNpm } from '../cluster/checkout.ts';
import { freePort, Program, projectPath, run, succeeded, waitFor } from '../cluster/programs.ts';
import { RELEASE_TOOLS } from '../tools/catalogue.ts';
import { findTool } from '../tools/find.ts';
import { configureBuildah, pushBaseImage } from './images.ts';

export interface LocalRelease {
  /** HOST:PORT/PATH */
  registry: string;
  /** For docker-registry. The node starts it again in its own network, at the same address. */
  registryConfig: string;
  /** The copy of the checkout. It has the key pair. */
  checkout: string;
  /** The variables that the release had. PATH has its tools. */
  variables: Record<string, string>;
  /** What cosign has tried to send to any place but the registry. */
  outsideRequests: string[];
}

export async function startRegistry(config: string): Promise<Program> {
  const registry = new Program('docker-registry', ['serve', config]);
  await waitFor('the registry', () => registry.output.includes('listening on'));
  return registry;
}

/** Puts a cosign into `folder` whose proxy only records requests. Go uses no proxy for loopback. */
async function confineCosign(folder: string, requests: string[]): Promise<void> {
  const server = createServer((socket) =>
    socket.once('data', (data) => (requests.push(data.toString()), socket.destroy())),
  );
  const proxy = `http://${await listen(server.unref(), { host: '127.0.0.1', port: 0 })}`;
  const variables = `HTTPS_PROXY=${proxy} HTTP_PROXY=${proxy} NO_PROXY=localhost`;
  const script = `#!/bin/sh\n${variables} exec '${await findTool(RELEASE_TOOLS.cosign)}' "$@"\n`;
  mkdirSync(folder);
  writeFileSync(join(folder, 'cosign'), script, { mode: 0o755 });
}

/** @returns the release, and the base image as a file */
export async function releaseLocally(
  baseArchive: string,
  scratch: string,
): Promise<{ release: LocalRelease; archive: string }> {
  const host = `127.0.0.1:${await freePort()}`;
  const folders = [join(scratch, 'bin')];
  for (const tool of Object.values(RELEASE_TOOLS)) folders.push(dirname(await findTool(tool)));
  const release: LocalRelease = {
    registry: `${host}/platform`,
    registryConfig: join(scratch, 'registry.json'),
    checkout: join(scratch, 'checkout'),
    variables: {
      ...configureBuildah(scratch, host),
      PATH: [...folders, process.env.PATH].join(delimiter),
      COSIGN_PASSWORD: 'a password',
      DOCKER_CONFIG: scratch,
    },
    outsideRequests: [],
  };
  // The tools must not use the logins of this machine.
  writeFileSync(join(scratch, 'config.json'), '{}');
  await confineCosign(join(scratch, 'bin'), release.outsideRequests);
  const options = { cwd: release.checkout, env: { ...outsideNpm(), ...release.variables } };

  await copyCheckout(release.checkout);
  symlinkSync(projectPath('node_modules'), join(release.checkout, 'node_modules'));
  // The pattern in .gitignore matches only a folder.
  appendFileSync(join(release.checkout, '.git/info/exclude'), 'node_modules\n');
  succeeded(await run('cosign', ['generate-key-pair'], options));

  const storage = { filesystem: { rootdirectory: join(scratch, 'registry') } };
  const config = { version: '0.1', storage, http: { addr: host } };
  writeFileSync(release.registryConfig, JSON.stringify(config));
  const registry = await startRegistry(release.registryConfig);
  try {
    console.error('Making a release in a registry on loopback');
    const base = `${host}/node:local`;
    const archive = await pushBaseImage(baseArchive, base, scratch, options.env);
    const flags = ['--registry', release.registry, '--base-image', base];
    succeeded(await run('npm', ['run', 'release', '--', ...flags], options));
    return { release, archive };
  } finally {
    await registry.stop();
  }
}
