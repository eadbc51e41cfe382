// The commands that run in gpu-gate's own pods. Each is loaded only when it runs.
import { type Command, Option } from 'commander';
import { POD_COMMAND } from '../../../core/doctor/probe/protocol.ts';
import type { ControllerFlags } from '../commands/controller.ts';
import type { PodFlags } from '../commands/probe-from-pod.ts';
import type { ServeFlags } from '../commands/serve.ts';
import {
  addressOption,
  parseMemory,
  parseSeconds,
  withChartFlags,
  withProcessFlags,
  withValuesFlag,
} from '../flags.ts';
import { print } from '../output/print.ts';
import { withExamples } from './help.ts';

const YEAR_SECONDS = 365 * 24 * 60 * 60;
/** The port that the firewall of a private GKE cluster leaves open to the API server. */
const WEBHOOK_PORT = 10250;

function addServe(program: Command): void {
  const command = withChartFlags(withValuesFlag(withProcessFlags(program.command('serve'))))
    .summary('run the admission webhooks')
    .description(
      'Runs the admission webhooks, which change pods and check policies. In a cluster, the Helm chart starts this command for you.',
    )
    .option(
      '--from <file...>',
      'run without a cluster: read the objects from these files, and use a temporary certificate',
    )
    .addOption(
      addressOption('--listen', 'the address for /mutate and /validate, over TLS', WEBHOOK_PORT),
    )
    .option('--drain-seconds <n>', 'how long to keep answering after SIGTERM', parseSeconds, 0)
    .addOption(
      new Option('--certificate-mode <mode>', "who issues the webhook's certificate")
        .choices(['self-managed', 'cert-manager', 'secret'])
        .default('self-managed'),
    )
    .option('--certificate-secret <name>', "the Secret that has the webhook's certificate")
    .option(
      '--certificate-seconds <n>',
      'how long a certificate is valid, if gpu-gate issues it',
      parseSeconds,
      YEAR_SECONDS,
    )
    .action(async (flags: ServeFlags) => (await import('../commands/serve.ts')).serve(flags));
  withExamples(command, {
    'Try the webhooks on your own machine, without a cluster':
      'serve --from cluster.yaml --listen 127.0.0.1:8443 --ops-listen 127.0.0.1:8080',
  });
}

function addController(program: Command): void {
  const command = withProcessFlags(program.command('controller'))
    .summary('run the controller')
    .description(
      'Runs the controller. It builds the CA bundles, replaces pods that do not have the current settings, and reports problems as Events. In a cluster, the Helm chart starts this command for you.',
    )
    .addOption(
      new Option(
        '--operands <whose>',
        "who runs the driver and the other operands: NVIDIA's operator or the built-in controller",
      )
        .choices(['nvidia', 'builtin'])
        .default('nvidia'),
    )
    .addOption(
      new Option(
        '--replace-pods <which>',
        'which pods with old settings to evict: none, only those that do not work, or working ones too',
      )
        .choices(['never', 'unhealthy', 'stale'])
        .default('unhealthy'),
    )
    .option(
      '--replace-interval-seconds <n>',
      'the minimum time between two evictions',
      parseSeconds,
      5,
    )
    .option(
      '--renew-drivers',
      'if a working driver is stale, replace it through the upgrade policy',
    )
    .option(
      '--restart-stuck-toolkit',
      "if pods cannot start because a node lacks the NVIDIA runtime, restart that node's toolkit pod once",
    )
    .addOption(
      new Option(
        '--operator-memory-ceiling <quantity>',
        "if NVIDIA's operator runs out of memory, raise its limit up to this amount",
      )
        .argParser(parseMemory)
        .default(parseMemory('4Gi'), '4Gi'),
    )
    .addOption(
      new Option(
        '--pod-ip <address>',
        "this pod's address, which the built-in controller needs for its metrics if the operands are in another namespace",
      ).env('POD_IP'),
    )
    .action(async (flags: ControllerFlags) =>
      (await import('../commands/controller.ts')).controller(flags),
    );
  withExamples(command, {
    'Run the controller, and never replace a pod that has old settings':
      'controller -n gpu-operator --replace-pods never',
  });
}

/** What the pod of `doctor --probe` runs. */
function addProbe(program: Command): void {
  program
    .command(POD_COMMAND, { hidden: true })
    .argument('<order>')
    .requiredOption('--root <folder>')
    .requiredOption('--result <file>')
    .action(async (order: string, flags: PodFlags) => {
      const { probeFromPod } = await import('../commands/probe-from-pod.ts');
      print({ output: [await probeFromPod(order, flags)] });
    });
}

export function addPodCommands(program: Command): void {
  for (const add of [addServe, addController, addProbe]) add(program);
}
