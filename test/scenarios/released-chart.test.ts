// Which image a released chart runs. test/node makes a whole release.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { succeeded } from '../../dev/cluster/programs.ts';
import { CHART } from '../../dev/cluster/release.ts';
import project from '../../package.json';
import { nameImageInChart } from '../../scripts/release/files.ts';
import { describeCluster } from '../support/cluster.ts';

const [OWN, MIRROR] = ['registry.example.com/platform/gpu-gate', 'mirror.example.com/gpu-gate'];
const [OLD, NEW, CHOSEN] = ['a', 'b', 'c'].map((digit) => `sha256:${digit.repeat(64)}`);
const imagesIn = (manifests: string) => [...new Set(manifests.match(/(?<=^ +image: ").+(?=")/gm))];

describeCluster('a released chart', (cluster) => {
  const chart = (name: string) => join(cluster.folder, name);

  beforeAll(() => {
    for (const name of ['old', 'new']) cpSync(CHART, chart(name), { recursive: true });
    nameImageInChart(chart('old'), OWN, OLD);
    nameImageInChart(chart('new'), OWN, NEW);
  });

  test.each([
    [{}, `${OWN}@${NEW}`],
    [{ repository: OWN, tag: '', digest: '' }, `${OWN}@${NEW}`],
    [{ tag: 'patched' }, `${OWN}:patched`],
    [{ digest: CHOSEN }, `${OWN}@${CHOSEN}`],
    [{ repository: MIRROR }, `${MIRROR}:${project.version}`],
    [
      { repository: 'registry.example.com/platform/gpu' },
      `registry.example.com/platform/gpu:${project.version}`,
    ],
    [{ repository: MIRROR, tag: 'mine' }, `${MIRROR}:mine`],
    [{ repository: MIRROR, tag: 'mine', digest: CHOSEN }, `${MIRROR}@${CHOSEN}`],
  ])('with the image values %j, it runs %s', async (image, expected) => {
    const args = ['template', chart('new'), '--values=-'];
    expect(imagesIn(succeeded(await cluster.helm(args, JSON.stringify({ image }))))).toEqual([
      expected,
    ]);
  });

  test('an upgrade with --reuse-values runs the new image', async () => {
    succeeded(
      await cluster.release.helm(['install', 'gpu-gate', chart('old'), '--create-namespace']),
    );
    succeeded(await cluster.release.helm(['upgrade', 'gpu-gate', chart('new'), '--reuse-values']));
    const manifests = succeeded(await cluster.release.helm(['get', 'manifest', 'gpu-gate']));
    expect(imagesIn(manifests)).toEqual([`${OWN}@${NEW}`]);
  });
});
