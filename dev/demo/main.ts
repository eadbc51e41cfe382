// `npm start`: shows the webhooks on a real control plane, and then the commands on example files.
import { ControlPlane } from '../cluster/control-plane.ts';
import { GPU_GATE, projectPath } from '../cluster/programs.ts';
import { findClusterTools, ToolsUnavailable } from '../tools/find.ts';
import { showCommands } from './commands.ts';
import { replay } from './replay.ts';
import { heading, say } from './steps.ts';
import { serveExamples } from './without-cluster.ts';

let cleanUp = (): Promise<unknown> => Promise.resolve();
const interruption = new AbortController();

function stop(): void {
  // npm forwards the Ctrl-C that the terminal has already sent us.
  if (interruption.signal.aborted) return;
  interruption.abort();
  console.log('\nCleaning up.');
  void cleanUp().finally(() => process.exit(0));
}
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);

// A signal sent to npm alone ends the shell between us, and never reaches this process.
const parent = process.ppid;
setInterval(() => process.ppid !== parent && stop(), 500).unref();

// The commands name the example files as a reader in the checkout would.
process.chdir(projectPath(''));

function invite(...setUp: string[]): void {
  heading('Try it yourself');
  say(
    'Open another terminal in this folder, and paste these lines. Then try the commands yourself.',
  );
  for (const line of [`alias gpu-gate="node '${GPU_GATE}'"`, ...setUp]) say(`  ${line}`);
}

try {
  const cluster = new ControlPlane(await findClusterTools());
  cleanUp = () => cluster.stop();
  await replay(cluster);
  await showCommands();
  const { kubectl, helm } = cluster.tools;
  invite(
    `alias kubectl="'${kubectl}'"`,
    `alias helm="'${helm}'"`,
    `export KUBECONFIG='${cluster.kubeconfig}'`,
  );
} catch (error) {
  if (error instanceof ToolsUnavailable) {
    console.log(
      `No local cluster: ${error.message}.\nThe demo uses only the example files instead.`,
    );
    const server = await serveExamples();
    cleanUp = () => server.stop();
    invite();
  } else if (!interruption.signal.aborted) {
    await cleanUp();
    throw error;
  }
}
if (!interruption.signal.aborted) console.log('\nPress Ctrl-C to stop and clean up.');
