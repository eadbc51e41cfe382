// If the built-in controller made another driver than release 0.1.0 did, an upgrade of gpu-gate would
// reinstall that driver. upgrade.test.ts runs one plain driver, and this file compares the other kinds.
import { beforeAll, expect, test } from 'vitest';
import { run, succeeded } from '../../dev/cluster/programs.ts';
import { gpuGate } from '../support/command.ts';
import { configMap, env, namespace, object, policy, secret } from '../support/objects.ts';
import { JAMMY, NOBLE, nodeOf, OSTREE } from '../support/render-cases.ts';
import { releasedVersion, type Version } from '../support/upgrade/released.ts';

const ON = { enabled: true };
const NAMED_OBJECTS = [
  ...['repositories', 'certificates', 'modules', 'topology'].map((name) =>
    configMap(name, { [`${name}.conf`]: 'text' }),
  ),
  ...['token', 'licence'].map((name) => secret(name, {})),
];
const EVERY_OPTION = {
  daemonsets: { labels: { team: 'gpu' }, tolerations: [{ operator: 'Exists' }] },
  gds: ON,
  gdrcopy: ON,
  driver: {
    args: ['init', '--accept-license'],
    env: env({ EXAMPLE: '1' }),
    secretEnv: 'token',
    imagePullSecrets: ['pull'],
    kernelModuleType: 'open',
    resources: { limits: { memory: '8Gi' } },
    rdma: ON,
    manager: { env: env({ ENABLE_AUTO_DRAIN: 'false' }) },
    repoConfig: { configMapName: 'repositories' },
    certConfig: { name: 'certificates' },
    kernelModuleConfig: { name: 'modules' },
    virtualTopology: { config: 'topology' },
    licensingConfig: { secretName: 'licence', nlsEnabled: true },
  },
};
const MIXED_FLEET = [JAMMY, NOBLE, nodeOf('c', 'rhel', '9.4'), nodeOf('d', 'sles', '15.6')];
const OPENSHIFT = [
  object('config.openshift.io/v1', 'ClusterVersion', 'version', {
    status: { history: [{ state: 'Completed', version: '4.18.14' }] },
  }),
  object(
    'image.openshift.io/v1',
    'ImageStream',
    'driver-toolkit',
    { spec: { tags: [{ name: '418.1', from: { name: 'toolkit:1' } }] } },
    { namespace: 'openshift' },
  ),
  ...['418.1', '418.2'].map((tree) =>
    nodeOf(tree, 'rhcos', '4.18', { labels: { [OSTREE]: tree }, runtime: 'cri-o' }),
  ),
];
const PRECOMPILED = {
  driver: { usePrecompiled: true, repository: 'example.com', image: 'driver', version: '580' },
};

const driversIn = (output: string) =>
  JSON.parse(output)
    .items.filter(
      ({ kind, metadata }) => kind === 'DaemonSet' && metadata.name.startsWith('nvidia-driver'),
    )
    .map(({ metadata, spec }) => ({ name: metadata.name, spec }));

let released: Version;
beforeAll(async () => {
  released = await releasedVersion();
}, 300_000);

test.each([
  ['the defaults on a mixed fleet', {}, MIXED_FLEET, 4],
  ['every option on a mixed fleet', EVERY_OPTION, MIXED_FLEET, 4],
  ['precompiled drivers', PRECOMPILED, [JAMMY, NOBLE], 2],
  ['the defaults on OpenShift', {}, OPENSHIFT, 2],
  ['every option on OpenShift', EVERY_OPTION, OPENSHIFT, 2],
])('the drivers are those of release 0.1.0: %s', async (_, spec, facts, count) => {
  const items = [namespace(), policy(spec), ...NAMED_OBJECTS, ...facts];
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const args = ['render', '--output', 'json', '-'];
  const before = succeeded(await run(process.execPath, [released.program, ...args], { input }));
  expect(driversIn(before)).toHaveLength(count);
  expect(driversIn(succeeded(await gpuGate(args, input)))).toEqual(driversIn(before));
});
