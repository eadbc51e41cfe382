// Release 0.1.0, built from this repository's history.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath, run, succeeded } from '../../../dev/cluster/programs.ts';
import { cacheFolder } from '../../../dev/tools/find.ts';

const COMMIT = '90dd8aa';

export interface Version {
  number: string;
  chart: string;
  program: string;
}

async function git(...args: string[]) {
  const cwd = projectPath('');
  const { status, stderr } = await run('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd });
  if (status !== 0) {
    throw new Error(
      `This test needs release 0.1.0, but git cannot find its commit ${COMMIT}. Run the test in a ` +
        `clone with the full history. In a shallow clone, run "git fetch --unshallow".\n${stderr}`,
    );
  }
  return succeeded(await run('git', args, { cwd }));
}

export const releasedFile = (path: string) => git('show', `${COMMIT}:${path}`);

/** Uses the release's own lock file and build script. */
async function buildInto(folder: string) {
  mkdirSync(cacheFolder(), { recursive: true });
  // The folder gets its name last, so that a build which fails or is stopped is never used.
  const cwd = mkdtempSync(`${folder}-`);
  try {
    await git('archive', '--output', join(cwd, 'source.tar'), COMMIT);
    succeeded(await run('tar', ['--extract', '--file', 'source.tar'], { cwd }));
    const flags = ['--ignore-scripts', '--include=dev', '--prefer-offline', '--no-audit'];
    succeeded(await run('npm', ['ci', ...flags, '--prefix', '.'], { cwd }));
    succeeded(await run(process.execPath, ['scripts/build.js'], { cwd }));
    for (const name of ['source.tar', 'node_modules']) rmSync(join(cwd, name), { recursive: true });
    // Another test may have built it in the meantime.
    if (!existsSync(folder)) renameSync(cwd, folder);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

export async function releasedVersion(): Promise<Version> {
  const folder = join(cacheFolder(), `gpu-gate-${COMMIT}`);
  if (!existsSync(folder)) await buildInto(folder);
  return {
    number: '0.1.0',
    chart: join(folder, 'charts/gpu-gate'),
    program: join(folder, 'dist/gpu-gate.js'),
  };
}
