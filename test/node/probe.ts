// Steps of the story in incidents.test.ts, since a run has room for only one node.
import { expect } from 'vitest';
import { GPU_GATE, run } from '../../dev/cluster/programs.ts';
import { PACKAGE_URL, PROXY_URL } from './corporate-network.ts';
import type { NodeCluster } from './node-cluster.ts';
import { releasedImage } from './release.ts';

async function probe(cluster: NodeCluster, ...flags: string[]) {
  const args = ['doctor', '--probe', '--url', 'api-server', PACKAGE_URL, '-o', 'json', ...flags];
  const { stdout, stderr } = await run(process.execPath, [GPU_GATE, ...args], {
    env: { KUBECONFIG: cluster.kubeconfig },
  });
  expect(stderr).toBe('');
  expect(JSON.stringify(await cluster.pods())).not.toContain('gpu-gate-probe');
  const report = JSON.parse(stdout);
  return report.probe?.results ?? report.findings;
}

export async function expectProbeToFail(cluster: NodeCluster) {
  expect(await probe(cluster, `--image=${await releasedImage()}`)).toMatchObject([
    { outcome: '403', proxy: PROXY_URL },
    { outcome: 'tls', proxy: PROXY_URL },
  ]);
}

export async function expectProbeToSucceed(cluster: NodeCluster) {
  expect(await probe(cluster)).toMatchObject([
    { outcome: 'ok', reason: expect.stringContaining('NO_PROXY has') },
    { outcome: 'ok', proxy: PROXY_URL },
  ]);
}
