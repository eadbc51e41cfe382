import { expect, test } from 'vitest';
import { describeCluster } from '../support/cluster.ts';
import { generatedFleet } from '../support/fleet-changes.ts';

// test/long/sandbox-changes.test.ts runs many more changes.
describeCluster('generated changes to a fleet with sandboxes', (cluster) => {
  const { run, driverWatch } = generatedFleet(cluster, 3, { hasSandboxes: true });

  test('no manager stops or starts under a machine, and the end state is that of render', async () => {
    await run(34, 3);
    expect(driverWatch.stoppedManagers).toBeGreaterThan(0);
  });
});
