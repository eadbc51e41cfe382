// The commands that people and CI jobs run. Each action gets a result from commands/, and prints
// it with its view from output/. Both are loaded only then, so that each command starts quickly.
import type { Command } from 'commander';
import type { CanaryFlags } from '../commands/canary.ts';
import type { CheckFlags } from '../commands/check.ts';
import type { DoctorFlags } from '../commands/doctor.ts';
import {
  type InputFlags,
  outputOption,
  parseSeconds,
  withChartFlags,
  withClusterFlags,
  withConnectionFlags,
  withInputFlags,
  withSecretsFlag,
} from '../flags.ts';
import { print } from '../output/print.ts';
import { CHECK_FORMATS, DOCTOR_FORMATS, type OutputFlags } from '../output/printout.ts';
import { withProbeFlags } from '../probe-flags.ts';
import { addCleanup } from './cleanup-command.ts';
import { withExamples } from './help.ts';
import { addImages } from './images-command.ts';
import { addPlan } from './plan-command.ts';

const FILES = 'YAML or JSON files, directories, or - for standard input';

function addCheck(program: Command): void {
  const command = withInputFlags(program.command('check'), CHECK_FORMATS)
    .summary('find mistakes in a policy before you apply it')
    .description(
      "Checks each ClusterPolicy, NVIDIADriver, GPUCluster and PolicyOverride in the input. It also checks the values of NVIDIA's Helm chart, in a values file or in a release of Flux, Argo CD or Rancher. If the input also has objects such as Nodes and ConfigMaps, more rules can run. The exit status is 1 if gpu-gate would deny an object.",
    )
    .argument('<file...>', FILES)
    .option('--strict', 'also exit with 1 if there is a warning, or if an input was not checked')
    .option(
      '--changed',
      'for a git hook: read the whole current directory, and report only on the named files',
    )
    .action(async (files: string[], flags: CheckFlags & OutputFlags) => {
      const { check } = await import('../commands/check.ts');
      const { checkView } = await import('../output/check.ts');
      print(checkView(await check(files, flags), flags), flags);
    });
  withExamples(command, {
    'Check a policy against the current cluster': 'check --cluster cluster-policy.yaml',
    'Check Helm values, merged in this order':
      'check --chart-version v25.10.1 values.yaml prod.yaml',
    'In CI, check a directory and fail on warnings too': 'check --strict clusters/',
    'Write a report for code scanning': 'check -o sarif clusters/ > gpu-gate.sarif',
  });
}

function addMutate(program: Command): void {
  const command = withInputFlags(program.command('mutate'))
    .summary('show how gpu-gate would change a pod')
    .description(
      'Shows how gpu-gate would change each Pod in the input, and the pod of each DaemonSet and Deployment. The output is a diff, with a reason for each change. The names in [brackets] tell you where a setting comes from. Nothing in the cluster is changed.',
    )
    .argument('<file...>', `${FILES}. With --cluster, you can also write pod/NAME.`)
    .action(async (files: string[], flags: InputFlags & OutputFlags) => {
      const { mutate } = await import('../commands/mutate.ts');
      const { mutateView } = await import('../output/mutate.ts');
      print(mutateView(await mutate(files, flags), flags), flags);
    });
  withExamples(command, {
    'Try your Helm values on a saved DaemonSet': 'mutate driver.yaml --values values.yaml',
    'See whether a running pod has the current settings':
      'mutate --cluster pod/nvidia-driver-daemonset-x7k2p',
  });
}

function addRender(program: Command): void {
  const command = withInputFlags(program.command('render'))
    .summary('print the objects for a ClusterPolicy')
    .description(
      'Prints the objects that the built-in controller would apply for a ClusterPolicy, as YAML or JSON. To render the driver, the command also needs the GPU Nodes. The exit status is 1 if an operand cannot be rendered. Nothing in the cluster is changed.',
    )
    .argument('<file...>', FILES)
    .action(async (files: string[], flags: InputFlags & OutputFlags) => {
      const { render } = await import('../commands/render.ts');
      const { renderView } = await import('../output/render.ts');
      print(renderView(await render(files, flags), flags), flags);
    });
  withExamples(command, {
    'Render a policy for saved Nodes': 'render cluster-policy.yaml nodes.yaml',
    "Render the values of NVIDIA's chart": 'render values.yaml nodes.yaml',
    'Render a policy for the current cluster': 'render --cluster cluster-policy.yaml',
  });
}

function addDoctor(program: Command): void {
  const command = withProbeFlags(
    withSecretsFlag(withChartFlags(withClusterFlags(program.command('doctor')))),
  )
    .summary('find out why GPU nodes are not ready')
    .description(
      'Finds out why the GPU Operator or its pods are not ready, and prints the root cause first. The exit status is 1 if a problem is more than a warning. Without --probe, the command only reads.',
    )
    .argument(
      '[file...]',
      'saved kubectl output, .log files, or a must-gather as a directory, .tar.gz or .zip (default: the current cluster)',
    )
    .addOption(outputOption(DOCTOR_FORMATS))
    .action(async (files: string[], flags: DoctorFlags & OutputFlags) => {
      const { doctor } = await import('../commands/doctor.ts');
      const view =
        flags.output === 'markdown'
          ? (await import('../output/doctor-markdown.ts')).doctorMarkdownView
          : (await import('../output/doctor.ts')).doctorView;
      print(view(await doctor(files, flags), flags), flags);
    });
  withExamples(command, {
    'Examine the current cluster': 'doctor',
    'Also test whether the driver can reach its package repositories': 'doctor --probe',
    'Examine a directory of saved objects and logs': 'doctor saved-cluster/',
    'Turn a must-gather into a report for a ticket': 'doctor -o markdown must-gather.tar.gz',
  });
}

function addRules(program: Command): void {
  const command = program
    .command('rules')
    .summary('list the rules, or explain one')
    .description(
      'Lists the rules that check uses. With an id, explains that rule or that finding of doctor. Each finding shows its id in [brackets].',
    )
    .argument('[id]', 'the id of the rule to explain')
    .addOption(outputOption())
    .action(async (id: string | undefined, flags: OutputFlags) => {
      const { lookUpRules } = await import('../../../core/reports/rules.ts');
      const { rulesView } = await import('../output/rules.ts');
      print(rulesView(lookUpRules(id), flags), flags);
    });
  withExamples(command, {
    'List all rules': 'rules',
    'Explain one rule': 'rules image-incomplete',
  });
}

function addCanary(program: Command): void {
  const command = withConnectionFlags(program.command('canary'))
    .summary('test whether the API server reaches gpu-gate')
    .description(
      "Tests whether the API server reaches gpu-gate's webhook. The command sends a pod as a dry run, so nothing is created, but you need the right to create pods. The exit status is 1 if the webhook was not called.",
    )
    .option('--wait-seconds <n>', 'if the test fails, try again for this long', parseSeconds, 0)
    .action(async (flags: CanaryFlags) => {
      const { canary } = await import('../commands/canary.ts');
      const { canaryView } = await import('../output/canary.ts');
      print(canaryView(await canary(flags), {}));
    });
  withExamples(command, {
    'After an install, wait up to two minutes for the webhook': 'canary --wait-seconds 120',
  });
}

export function addUserCommands(program: Command): void {
  for (const add of [
    addCheck,
    addPlan,
    addMutate,
    addRender,
    addImages,
    addDoctor,
    addRules,
    addCanary,
    addCleanup,
  ])
    add(program);
}
