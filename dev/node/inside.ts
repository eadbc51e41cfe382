// The part of main.ts that runs in the new namespaces, but still on the machine's network.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../src/base/data/errors.ts';
import { cacheFolder } from '../tools/find.ts';
import { findBaseImage } from './base-image.ts';
import { releaseLocally } from './local-release.ts';
import { mountScratch, shieldMachine } from './mounts.ts';
import { findNodeTools } from './needs.ts';
import { type Sandbox, SANDBOX_VARIABLE } from './sandbox.ts';

try {
  if (process.env[SANDBOX_VARIABLE] !== '') throw new Error('start it with dev/node/main.ts');
  // The images run under another user id than root's.
  process.umask(0o022);
  const folder = join(cacheFolder(), 'node-scratch');
  mkdirSync(folder, { recursive: true });
  await mountScratch(folder);
  process.env.TMPDIR = folder;

  const tools = await findNodeTools();
  const base = await findBaseImage(folder);
  await shieldMachine(folder);
  const sandbox: Sandbox = { tools, ...(await releaseLocally(base, folder)) };

  const command = spawn('unshare', ['--net', ...process.argv.slice(2)], {
    stdio: 'inherit',
    env: { ...process.env, [SANDBOX_VARIABLE]: JSON.stringify(sandbox) },
  });
  const [status] = (await once(command, 'exit')) as [number | null];
  process.exitCode = status ?? 1;
} catch (error) {
  console.error(`The node cannot run here: ${messageOf(error)}`);
  process.exitCode = 2;
}
