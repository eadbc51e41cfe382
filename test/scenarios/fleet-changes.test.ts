import { expect, test } from 'vitest';
import { describeCluster } from '../support/cluster.ts';
import { generatedFleet } from '../support/fleet-changes.ts';

// test/long/fleet-changes.test.ts runs many more changes.
describeCluster('generated changes to a fleet', (cluster) => {
  const { run, driverWatch } = generatedFleet(cluster, 3);

  test('no node has two drivers or loses one under a job, and the end state is that of render', async () => {
    await run(15, 3);
    expect(driverWatch.evictedJobs).toBeGreaterThan(0);
  });
});
