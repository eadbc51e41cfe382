// The steps of an upgrade. They stand in for the Deployment controller and the kubelets.
import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { pathTo } from '../../../dev/cluster/objects.ts';
import { waitFor } from '../../../dev/cluster/programs.ts';
import { expectReady } from '../kubelet.ts';
import { eventually, type TestCluster } from '../cluster.ts';
import { launchReady, opsPage, running } from '../load.ts';
import { namespaced, override } from '../objects.ts';
import type { Admissions } from './admissions.ts';
import { type Operands, STORED_POLICY } from './installation.ts';

/** Longer than the time between two evictions, and than the pause between two reconciles. */
const TIME_TO_DO_HARM_MS = 2500;

export function upgradeSteps(cluster: TestCluster, operands: Operands, admissions: Admissions) {
  const { release } = cluster;
  let priority = 0;

  const controllerMetrics = async () => {
    const pages = running(release, 'controller').map((each) => opsPage(each, '/metrics'));
    return (await Promise.all(pages)).join('\n');
  };

  /** Gives the controller some work, and waits until it has done that work. */
  async function untilControllerActs() {
    const edited = override('edited', { priority: ++priority, mode: 'audit', proxy: {} });
    await cluster.put(edited);
    await eventually(async () => {
      const { items } = await cluster.get('/apis/gpugate.dev/v1/policyoverrides');
      for (const { metadata, status } of items) {
        expect(status.conditions, metadata.name).toContainEqual(
          expect.objectContaining({
            type: 'Ready',
            status: 'True',
            observedGeneration: metadata.generation,
          }),
        );
      }
      // A loop has this metric once it has finished its first reconcile.
      expect(await controllerMetrics()).toMatch(/^gpugate_problems{loop="provisioning"} 0/m);
    }, 60_000);
    if (operands === 'nvidia') return;
    const account = namespaced('ServiceAccount', 'nvidia-device-plugin');
    await cluster.remove(account);
    await waitFor('the controller to repair an operand', () => cluster.get(pathTo(account)));
    await expectReady(cluster, STORED_POLICY);
  }

  /** Lets the replicas of this moment work together for a while. */
  async function runAsItIs() {
    await untilControllerActs();
    await Promise.all([admissions.wholeRound(), setTimeout(TIME_TO_DO_HARM_MS)]);
  }

  /** As a Deployment does it: one more replica, and once that is ready, SIGTERM to an old one. */
  async function rollOut(component: 'serve' | 'controller') {
    const stopping: Promise<{ status: number | null }>[] = [];
    for (const old of running(release, component)) {
      await launchReady(release, component);
      if (component === 'serve' && stopping.length === 0) await admissions.reachEveryReplica();
      stopping.push(old.program.stop('SIGTERM'));
    }
    for (const { status } of await Promise.all(stopping)) expect(status).toBe(0);
  }

  return { controllerMetrics, untilControllerActs, runAsItIs, rollOut };
}
