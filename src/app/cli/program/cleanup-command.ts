import type { Command } from 'commander';
import type { CleanupFlags } from '../commands/cleanup.ts';
import { withKubeconfigFlags } from '../flags.ts';
import { print } from '../output/print.ts';
import { withExamples } from './help.ts';

export function addCleanup(program: Command): void {
  const command = withKubeconfigFlags(program.command('cleanup'))
    .summary('remove what gpu-gate has left in a cluster, after an uninstall')
    .description(
      "Removes gpu-gate's CA bundles, Secrets, labels and annotations from all namespaces and nodes, after you have uninstalled the chart. If a pod still needs one of them, that one stays, and the command lists the pod. No pod of the GPU Operator restarts. You need the rights of a cluster admin.",
    )
    .option('--dry-run', 'only print what would be removed; this also works before the uninstall')
    .action(async (flags: CleanupFlags) => {
      const { cleanup } = await import('../commands/cleanup.ts');
      const { cleanupView } = await import('../output/cleanup.ts');
      print(cleanupView(await cleanup(flags), flags.dryRun));
    });
  withExamples(command, {
    'List the pods that still need a CA bundle or a Secret of gpu-gate': 'cleanup --dry-run',
  });
}
