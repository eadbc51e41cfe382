import { expect, test } from 'vitest';
import { OPERATOR_GAUGES, operatorValues } from '../../src/core/builtin/operator-metrics.ts';
import { renderOperands } from '../../src/core/operands/render.ts';
import { object, policy } from '../support/objects.ts';
import { bareFacts } from '../support/offline.ts';
import { B, fleetOf } from '../support/pool-fleet.ts';
import { inPools, poolNamed } from '../support/pools.ts';
import { gpuNode } from '../support/stack.ts';

const OPENSHIFT = object('config.openshift.io/v1', 'ClusterVersion', 'version');
const RHCOS = 'feature.node.kubernetes.io/system-os_release.OSTREE_VERSION';
const stream = (...names) =>
  object(
    'image.openshift.io/v1',
    'ImageStream',
    'driver-toolkit',
    { spec: { tags: names.map((name) => ({ name, from: { name: 'image' } })) } },
    { namespace: 'openshift' },
  );
const NODE = gpuNode('a', { [RHCOS]: '418.1' });

test.each<[string, any[], object, object]>([
  ['another Kubernetes', [NODE], {}, {}],
  ['switched off', [OPENSHIFT, NODE], { operator: { use_ocp_driver_toolkit: false } }, {}],
  ['working', [OPENSHIFT, NODE, stream('418.1')], {}, { enabled: 1 }],
  ['no ImageStream', [OPENSHIFT, NODE], {}, { enabled: -1, imagestream_missing: 1 }],
  ['no label', [OPENSHIFT, gpuNode('a'), stream('418.1')], {}, { enabled: -1, nfd_too_old: 1 }],
  ['no GPU node', [OPENSHIFT, stream('418.1')], {}, { enabled: -1 }],
  ['no tag', [OPENSHIFT, NODE, stream('417.9')], {}, { enabled: 1, rhcos_tags_missing: 1 }],
  [
    'a nameless tag',
    [OPENSHIFT, NODE, stream('418.1', '')],
    {},
    { enabled: 1, imagestream_broken: 1 },
  ],
])("the driver toolkit's gauges that are not 0: %s", (_, objects, spec, expected) => {
  const set = Object.entries(operatorValues(policy(spec), bareFacts(objects))).flatMap(
    ([name, value]) => {
      const [, gauge] = name.split('openshift_driver_toolkit_');
      return gauge && value ? [[gauge, value]] : [];
    },
  );
  expect(Object.fromEntries(set)).toEqual(expected);
});

const monitoringOf = (spec): any[] =>
  renderOperands(policy(spec), bareFacts([OPENSHIFT, NODE])).find(({ name }) => name === 'operator')
    ?.objects ?? [];

test('each alert reads only gauges that the controller has', () => {
  const { rules } = monitoringOf({}).find(({ kind }) => kind === 'PrometheusRule').spec.groups[0];
  const read = rules.flatMap(({ expr }) => expr.match(/(?<=gpu_operator_)\w+/g));
  expect(rules).toHaveLength(7);
  expect(Object.keys(OPERATOR_GAUGES)).toEqual(expect.arrayContaining(read));
});

test('the ServiceMonitor can be switched off, and the Service stays', () => {
  const kinds = (serviceMonitor) =>
    monitoringOf({ operator: { metrics: { serviceMonitor } } })
      .map(({ kind }) => kind)
      .filter((kind) => kind.startsWith('Service'));
  expect([kinds({}), kinds({ enabled: false })]).toEqual([
    ['Service', 'ServiceMonitor'],
    ['Service'],
  ]);
});

test("a pool whose upgrade cannot start counts as blocked, even if another pool's could start", () => {
  const skipped = { ...inPools('a'), 'nvidia.com/gpu-driver-upgrade.skip': 'true' };
  const fleet = fleetOf([inPools('a'), skipped, inPools('b')]);
  fleet.pools = [poolNamed('a', '580.9.0', { upgradePolicy: { maxUnavailable: 1 } }), B];
  fleet.reconcile();
  const values = () => operatorValues(fleet.policy, fleet.facts());
  expect(values()).toMatchObject({ nodes_upgrades_pending: 2, blockedUpgrades: 0 });
  fleet.nodes[1].spec = { unschedulable: true };
  expect(values()).toMatchObject({ nodes_upgrades_available: 1, blockedUpgrades: 1 });
});
