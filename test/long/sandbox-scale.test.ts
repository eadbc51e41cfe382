import { expect, test } from 'vitest';
import { BenchCluster } from '../../bench/cluster.ts';
import { unlabelledNodes } from '../../bench/operand-fleet.ts';
import { auditedWrites, startAudit } from '../../dev/cluster/audit.ts';
import { pathTo, put } from '../../dev/cluster/objects.ts';
import { waitFor } from '../../dev/cluster/programs.ts';
import { policy } from '../support/objects.ts';
import { SANDBOXES } from '../support/sandboxes.ts';

const NODES = 3000;
const POLICY = policy({
  ...SANDBOXES,
  sandboxWorkloads: { enabled: true, defaultWorkload: 'vm-passthrough' },
});

test('3,000 new nodes for virtual machines are labelled with one patch each', () =>
  BenchCluster.during(async (cluster) => {
    await cluster.release.install({
      controller: { operands: 'builtin' },
      webhook: { policies: { failurePolicy: 'Ignore' } },
    });
    // It would take many minutes to make the pods.
    await cluster.controllerManager?.stop();
    await startAudit(cluster);
    await cluster.store(unlabelledNodes(NODES, 1));
    const { isReady } = await cluster.release.launch('controller');
    await waitFor('the controller', isReady, 120_000);
    await waitFor('the CRD', () => put(cluster.client, POLICY).then(() => true));
    const started = Date.now();
    const isLabelled = async () =>
      (await cluster.client.find<any>(pathTo(POLICY))).status?.conditions.some(
        ({ message }) => message === `${NODES} GPU nodes.`,
      );
    await waitFor('the labels', isLabelled, 400_000);
    console.log(JSON.stringify({ seconds: (Date.now() - started) / 1000 }));
    const patches = auditedWrites(cluster).filter(
      ({ objectRef }) => objectRef?.resource === 'nodes',
    );
    expect(patches).toHaveLength(NODES);
  }));
