import { expect, test } from 'vitest';
import { describeCluster } from '../support/cluster.ts';
import { generatedFleet, seedsOr } from '../support/fleet-changes.ts';

describeCluster('generated changes to a fleet with sandboxes', (cluster) => {
  const { run, driverWatch } = generatedFleet(cluster, 6, { hasSandboxes: true });

  test.each(seedsOr([21, 22, 23, 24, 25, 26]))(
    'seed %i: no manager stops or starts under a machine, and the end state is that of render',
    (seed) => run(seed, 18),
  );

  test('managers were stopped on nodes that had had machines', () => {
    const { startedMachines, stoppedManagers } = driverWatch;
    console.log(JSON.stringify({ startedMachines, stoppedManagers }));
    expect(Math.min(startedMachines, stoppedManagers)).toBeGreaterThan(5);
  });
});
