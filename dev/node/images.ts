import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath, run, succeeded } from '../cluster/programs.ts';

/** Debian with curl and Node.js, for any pod that a test needs. It sleeps unless given a command. */
export const BASE_IMAGE = 'localhost/gpu-gate-base:local';
const BASE_SETTINGS = [
  '--env=PATH=/opt/node/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
  // conda's Node.js would look for it in the folder that it was installed in, outside the image.
  '--env=OPENSSL_CONF=/opt/node/ssl/openssl.cnf',
  '--cmd=sleep infinity',
];
const OTHER_ARCHITECTURE = process.arch === 'x64' ? 'arm64' : 'amd64';

/** @returns the variables that keep buildah's files in `scratch`, and let it use `registry` without TLS */
export function configureBuildah(scratch: string, registry: string): Record<string, string> {
  const quoted = (name: string): string => JSON.stringify(join(scratch, name));
  const files = {
    // Or it leaves a lock file in /etc/cni.
    CONTAINERS_CONF: `[network]\nnetwork_config_dir = ${quoted('')}\n`,
    CONTAINERS_STORAGE_CONF: `[storage]\ndriver = "overlay"\ngraphroot = ${quoted('buildah')}\nrunroot = ${quoted('buildah-run')}\n`,
    CONTAINERS_REGISTRIES_CONF: `[[registry]]\nlocation = "${registry}"\ninsecure = true\n`,
  };
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => {
      writeFileSync(join(scratch, name), text);
      return [name, join(scratch, name)];
    }),
  );
}

/**
 * Pushes the files of `baseArchive` as the image `name`, with two platforms. The image of the other
 * platform has no program in it, so a build that needs emulation fails.
 *
 * @returns BASE_IMAGE, as a file
 */
export async function pushBaseImage(
  baseArchive: string,
  name: string,
  scratch: string,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const buildah = async (...args: string[]): Promise<string> =>
    succeeded(await run('buildah', args, { env })).trim();
  const index = await buildah('manifest', 'create', 'localhost/gpu-gate-bases');
  for (const [image, content, settings] of [
    [BASE_IMAGE, baseArchive, BASE_SETTINGS],
    ['localhost/gpu-gate-base:other', projectPath('LICENSE'), [`--arch=${OTHER_ARCHITECTURE}`]],
  ] as const) {
    const container = await buildah('from', 'scratch');
    await buildah('add', container, content, '/');
    await buildah('config', ...settings, container);
    await buildah('commit', '--rm', container, image);
    await buildah('manifest', 'add', index, `containers-storage:${image}`);
  }
  const archive = join(scratch, 'base-image.tar');
  await Promise.all([
    buildah('manifest', 'push', '--all', '--tls-verify=false', index, `docker://${name}`),
    buildah('push', BASE_IMAGE, `docker-archive:${archive}:${BASE_IMAGE}`),
  ]);
  return archive;
}
