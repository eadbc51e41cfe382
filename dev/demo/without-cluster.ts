import { GPU_GATE, Program } from '../cluster/programs.ts';
import { addressesOf } from '../cluster/release.ts';
import { showCommands } from './commands.ts';
import { say, showGpuGate, step } from './steps.ts';

export async function serveExamples(): Promise<Program> {
  step('Give the driver a complete NO_PROXY, and the operator enough memory');
  await showGpuGate('mutate examples/incidents');
  step('Refuse a ClusterPolicy that cannot work');
  await showGpuGate('check examples/incidents/bad-policy.yaml', 1);
  await showCommands();

  step('Run the webhooks without a cluster');
  const args =
    'serve --from examples/incidents/openshift.yaml --listen 127.0.0.1:0 --ops-listen 127.0.0.1:0';
  say(`$ gpu-gate ${args}`);
  const server = new Program(process.execPath, [GPU_GATE, ...args.split(' ')]);
  const { listen = '', opsListen } = await addressesOf(server);
  say(`POST an AdmissionReview to https://${listen}/mutate or /validate (curl needs --insecure).`);
  say(`Health and metrics are at http://${opsListen}/readyz and /metrics.`);
  return server;
}
