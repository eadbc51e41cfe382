// The steps that read files, and so need no cluster.
import { say, showGpuGate, step } from './steps.ts';

export async function showCommands(): Promise<void> {
  step('Check a values file before you merge it');
  say("These values for NVIDIA's chart have two mistakes. Helm reports neither of them.");
  await showGpuGate('check examples/nvidia-values-mistakes.yaml', 1);

  step('See what a change will do before you apply it');
  say("The new values change only the driver's version. The last file has the nodes and the jobs.");
  await showGpuGate(
    'plan --before examples/new-driver/old.yaml examples/new-driver/new.yaml examples/plan/cluster.yaml',
  );

  step('Find out why GPU pods are stuck');
  say('This folder has the saved pods of a broken cluster, and one log.');
  await showGpuGate('doctor examples/stuck-cluster', 1);
}
