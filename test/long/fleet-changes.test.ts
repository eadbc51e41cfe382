import { expect, test } from 'vitest';
import { describeCluster } from '../support/cluster.ts';
import { generatedFleet, seedsOr } from '../support/fleet-changes.ts';

describeCluster('generated changes to a fleet', (cluster) => {
  const { run, driverWatch } = generatedFleet(cluster, 6);

  test.each(seedsOr([11, 12, 13, 14, 15, 16]))(
    'seed %i: no node has two drivers or loses one under a job, and the end state is that of render',
    (seed) => run(seed, 15),
  );

  test('the changes replaced drivers on nodes that had jobs', () => {
    const { evictedJobs, stoppedDrivers } = driverWatch;
    console.log(JSON.stringify({ evictedJobs, stoppedDrivers }));
    expect(evictedJobs).toBeGreaterThan(10);
  });
});
