// Stands in for node:24-slim, so that no registry is needed: a minimal Debian, and Node.js.
import { copyFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../src/base/data/digest.ts';
import { run, succeeded } from '../cluster/programs.ts';
import { cacheFolder, installWithConda } from '../tools/find.ts';

const NODE_JS = { condaPackage: 'nodejs', version: '24.16.0' };
/** For stand-ins that download as a driver does. */
const PACKAGES = 'curl,ca-certificates';

/** On another system, such as Ubuntu, debootstrap uses its own default mirror. */
async function debianSource(): Promise<{ suite: string; mirror?: string }> {
  const format = ['--format', '$(CODENAME) $(REPO_URI)'];
  const { stdout } = await run('apt-get', ['indextargets', ...format, 'Label: Debian']);
  const [, suite = 'bookworm', mirror] = /^([a-z]+) (https?:\S+)$/m.exec(stdout) ?? [];
  return { suite, mirror };
}

/** From the cache, else built. @returns a tar archive of its files */
export async function findBaseImage(scratch: string): Promise<string> {
  const archive = join(cacheFolder(), `node-base-${digest([NODE_JS, PACKAGES])}.tar`);
  if (existsSync(archive)) return archive;

  const { suite, mirror } = await debianSource();
  const root = join(scratch, 'base');
  console.error(`Making a base image from Debian ${suite}; later runs find it in the cache`);
  const options = ['--variant=minbase', `--include=${PACKAGES}`];
  succeeded(await run('debootstrap', [...options, suite, root, ...(mirror ? [mirror] : [])]));
  installWithConda(NODE_JS, join(root, 'opt/node'));

  const unused = ['var/cache/apt/*', 'var/lib/apt/lists/*', 'usr/share/doc', 'opt/node/include'];
  const excludes = unused.map((path) => `--exclude=./${path}`);
  succeeded(await run('tar', ['-cf', `${root}.tar`, ...excludes, '-C', root, '.']));
  // It appears in the cache only whole.
  copyFileSync(`${root}.tar`, `${archive}.part`);
  renameSync(`${archive}.part`, archive);
  for (const path of [root, `${root}.tar`]) rmSync(path, { recursive: true });
  return archive;
}
