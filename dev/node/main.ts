// Runs a command where it can start a LocalNode: makes a release, then gives the command namespaces
// of its own. All that it starts, mounts or writes there ends with it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { projectPath } from '../cluster/programs.ts';
import { ToolsUnavailable } from '../tools/find.ts';
import { createCgroups, findHierarchies, removeCgroups } from './cgroups.ts';
import { checkMachine } from './needs.ts';
import { SANDBOX_VARIABLE } from './sandbox.ts';

// A cgroup namespace is rooted where its maker is, so the shell moves first.
const JOIN = `set -e
while [ "$1" != -- ]; do echo $$ > "$1/cgroup.procs"; shift; done
shift; exec "$@"`;
// Process 1 must reap orphans, which a shell does and Node.js does not.
const INIT = '"$@"; exit $?';

async function runIsolated(command: readonly string[]): Promise<number> {
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const)
    process.on(signal, () => interruption.abort(128 + constants.signals[signal]));

  const hierarchies = findHierarchies();
  try {
    await removeCgroups(hierarchies);
    const args = [
      // Even if this process is killed, unshare dies, then process 1, and with that all the others.
      ['--pdeathsig=KILL', 'sh', '-c', JOIN, 'sh', ...createCgroups(hierarchies), '--'],
      ['unshare', '--pid', '--fork', '--kill-child', '--mount-proc', '--uts', '--ipc', '--cgroup'],
      ['sh', '-c', INIT, 'sh', process.execPath, ...process.execArgv],
      [projectPath('dev/node/inside.ts'), ...command],
    ];
    const { signal } = interruption;
    const child = spawn('setpriv', args.flat(), {
      stdio: 'inherit',
      env: { ...process.env, [SANDBOX_VARIABLE]: '' },
      signal,
      killSignal: 'SIGKILL',
    });
    const [status] = (await once(child, 'exit')) as [number | null];
    return status ?? 1;
  } catch (error) {
    if (interruption.signal.aborted) return interruption.signal.reason as number;
    throw error;
  } finally {
    await removeCgroups(hierarchies);
  }
}

try {
  checkMachine();
  process.exitCode = await runIsolated(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof ToolsUnavailable)) throw error;
  console.error(`The node cannot run here: ${error.message}`);
  process.exitCode = 2;
}
