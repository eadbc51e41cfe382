import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { NVIDIA_CRDS } from '../../dev/cluster/objects.ts';
import { GPU_GATE, projectPath, run } from '../../dev/cluster/programs.ts';
import { CHART } from '../../dev/cluster/release.ts';
import { describeCluster } from '../support/cluster.ts';
import { brokenLinks } from '../support/links.ts';
import { driverPod, namespace } from '../support/objects.ts';
import { gpuGate, newAuthority } from '../support/offline.ts';

const ALL_PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'SECURITY.md',
  ...readdirSync(projectPath('docs')).map((name) => `docs/${name}`),
];
/** The last of these uninstalls the chart. */
const PAGES = [...ALL_PAGES.filter((page) => page !== 'docs/install.md'), 'docs/install.md'];
const textOf = (page) => readFileSync(projectPath(page), 'utf8');
const blocksOf = (language) =>
  PAGES.flatMap((page) =>
    [...textOf(page).matchAll(new RegExp(`^ *\`\`\`${language}\\n(.*?)^ *\`\`\``, 'gms'))].map(
      ([, block]) => [page, block],
    ),
  );

/** What needs more than a control plane. Other tests run most of these, such as test/node/release.ts. */
const NOT_HERE =
  /^(npm |export PATH|cosign |oras |sha256sum |docker |helm test |gpu-gate serve |kubectl gpu-gate |helm template gpu-operator nvidia)/;
const COMMANDS = blocksOf('sh').flatMap(([page, block]) =>
  block
    .replaceAll('\\\n', '')
    .trim()
    .split('\n')
    .filter((line) => !NOT_HERE.test(line) && !line.startsWith('#'))
    .map((line) => [page, line]),
);
/** It is there to show a finding. */
const FINDS_FAULT = /bad-policy/;

test.each(PAGES)('every link in %s leads somewhere', (page) => {
  expect(brokenLinks(projectPath(''), page)).toEqual([]);
});

test("the README's diff is what mutate prints", async () => {
  const { stdout } = await gpuGate(['mutate', 'examples/incidents']);
  for (const line of blocksOf('diff')[0][1].trimEnd().split('\n')) expect(stdout).toContain(line);
});

describeCluster('the manual', (cluster) => {
  const inFolder = (...names) => join(cluster.folder, 'reader', ...names);

  beforeAll(async () => {
    const pod = driverPod();
    pod.metadata = {
      ...pod.metadata,
      name: 'nvidia-driver-daemonset-x7k2p',
      ownerReferences: undefined,
    };
    await cluster.put(...NVIDIA_CRDS, namespace(), pod);

    // The files and programs that a reader has.
    mkdirSync(inFolder('bin'), { recursive: true });
    for (const name of ['charts', 'examples']) symlinkSync(projectPath(name), inFolder(name));
    cpSync(projectPath('examples/values.yaml'), inFolder('my-values.yaml'));
    cpSync(projectPath('examples/overrides/audit.yaml'), inFolder('clusters', 'audit.yaml'));
    const { cert, key, ca } = await newAuthority(['gpu-gate.gpu-operator.svc']);
    writeFileSync(inFolder('chain.pem'), `${cert}\n${ca}`);
    writeFileSync(inFolder('key.pem'), key);
    writeFileSync(inFolder('ca.crt'), ca);
    const programs = {
      'gpu-gate': `exec '${process.execPath}' '${GPU_GATE}' "$@"`,
      kubectl: `exec '${cluster.tools.kubectl}' "$@"`,
      // With no kubelet there is nothing to wait for, and no pod answers for the policy webhook.
      // The chart of the checkout stands in for the one in the reader's registry.
      helm: `set -- "\${@/#oci:*/${CHART}}"\n[ "$1" = install ] && shift && set -- upgrade --install "$@" --set webhook.policies.failurePolicy=Ignore\nexec '${cluster.tools.helm}' "\${@/#--wait/--no-hooks}"`,
    };
    for (const [name, script] of Object.entries(programs))
      writeFileSync(inFolder('bin', name), `#!/bin/bash\n${script}\n`, { mode: 0o755 });
  });

  test.each(COMMANDS)('%s: %s', async (_, line) => {
    const env = {
      PATH: `${inFolder('bin')}:${process.env.PATH}`,
      HOME: inFolder(),
      KUBECONFIG: cluster.kubeconfig,
    };
    const { status, stderr } = await run('bash', ['-o', 'pipefail', '-c', line], {
      cwd: inFolder(),
      env,
    });
    expect(status, stderr).toBe(FINDS_FAULT.test(line) ? 1 : 0);
  });

  const blocks = blocksOf('yaml').filter(([page]) => page !== 'docs/kubeconfig.md');
  const objects = blocks.filter(([, text]) => text.startsWith('apiVersion:'));
  test.each(objects)('%s: check denies nothing in this object (%#)', async (_, text) => {
    const { status, stdout } = await gpuGate(['check', '-'], text);
    expect(status, stdout).toBe(0);
  });

  const values = blocks.filter((block) => !objects.includes(block));
  test.each(values)('%s: the chart takes these values (%#)', async (_, text) => {
    const { status, stderr } = await cluster.helm(['template', CHART, '--values', '-'], text);
    expect(status, stderr).toBe(0);
  });
});
