// A job that shares a GPU through MPS ends when the MPS daemon of its node stops.
import { describe, expect, test } from 'vitest';
import { IdleNodes } from '../../src/app/controller/builtin/idle-nodes.ts';
import { isEvictedFrom } from '../../src/base/kubernetes/daemon-taints.ts';
import { placesOn } from '../../src/base/kubernetes/selector.ts';
import { mpsRemovals } from '../../src/core/builtin/mps.ts';
import { builtInStack } from '../../src/core/builtin/stack.ts';
import { mayEndJobs } from '../../src/core/healing/holds.ts';
import { job } from '../support/gpu-job.ts';
import { node, operandPod } from '../support/objects.ts';
import { fleetOf, NOW } from '../support/pool-fleet.ts';
import { inPools, POOLED_POLICY, poolNamed } from '../support/pools.ts';

const DAEMON = 'nvidia-device-plugin-mps-control-daemon';
const CAPABLE = 'nvidia.com/mps.capable';
const MPS_NODE = { ...inPools('a'), [CAPABLE]: 'true' };
const EVERY_TAINT = [{ operator: 'Exists' }];
const isDaemon = ({ metadata }) => metadata.name.startsWith(DAEMON);

const policyWith = (driver, tolerations) => ({
  ...POOLED_POLICY,
  spec: {
    ...POOLED_POLICY.spec,
    driver: { ...POOLED_POLICY.spec.driver, useNvidiaDriverCRD: false, ...driver },
    devicePlugin: {},
    gfd: {},
    daemonsets: { tolerations },
  },
});

describe.each([
  ["the policy's driver", {}, []],
  ['a driver on the host', { enabled: false }, []],
  [
    'a pool with its own tolerations',
    { useNvidiaDriverCRD: true },
    [poolNamed('a', '580.1.0', { tolerations: EVERY_TAINT })],
  ],
])('with %s, if the policy stops tolerating a NoExecute taint', (_, driver, pools) => {
  function taintedFleet() {
    const fleet = fleetOf([MPS_NODE, MPS_NODE], pools, policyWith(driver, EVERY_TAINT));
    for (const each of fleet.nodes)
      each.spec = { taints: [{ key: 'dedicated', effect: 'NoExecute' }] };
    fleet.policy = policyWith(driver, []);
    fleet.reconcile();
    fleet.reconcile();
    return fleet;
  }
  const staying = ({ daemonSets, nodes }) =>
    daemonSets
      .filter((each) => !isEvictedFrom(nodes[0], each))
      .map(({ metadata }) => metadata.name)
      .filter((name) => !name.includes('-driver-'))
      .sort();

  test('the operands that MPS needs stay until the MPS daemons have been removed', () => {
    const fleet = taintedFleet();
    expect(staying(fleet)).toEqual(['gpu-feature-discovery', DAEMON]);
    expect(mpsRemovals(builtInStack(fleet.facts(), NOW))).toMatchObject({
      now: [],
      whenIdle: [],
      whenAllIdle: [{ metadata: { name: `${DAEMON}-n0` } }, { metadata: { name: `${DAEMON}-n1` } }],
    });

    fleet.pods = fleet.pods.filter((pod) => !isDaemon(pod));
    fleet.reconcile();
    expect(staying(fleet)).toEqual([]);
  });

  test('a new DaemonSet keeps the daemons that it adopts', () => {
    const fleet = taintedFleet();
    fleet.daemonSets = fleet.daemonSets.filter((each) => !isDaemon(each));
    fleet.reconcile();
    expect(staying(fleet)).toContain(DAEMON);
  });
});

test('many nodes are found idle together, although they are checked a few at a time', async () => {
  const names = Array.from({ length: 45 }, (_, index) => `n${index}`);
  let busy = '';
  const nodes = new IdleNodes({} as any, 60_000, (_, name) =>
    Promise.resolve(name === busy ? [job('train', name)] : []),
  );
  const pass = async () => (await nodes.among(names), nodes.areAll(names));
  expect([await pass(), await pass(), await pass()]).toEqual([false, false, true]);
  busy = 'n0';
  expect(await pass()).toBe(false);
});

test('the daemon stays while the discovered label is missing, until that label is false', () => {
  const fleet = fleetOf([MPS_NODE, {}], [], policyWith({}, []));
  const selectedAfter = (value) => {
    fleet.label(0, { [CAPABLE]: value });
    const selected = () =>
      fleet.nodes.map(({ metadata }) =>
        placesOn(fleet.daemonSets.find(isDaemon).spec.template.spec, metadata.labels),
      );
    const atOnce = selected();
    fleet.reconcile();
    fleet.reconcile();
    expect(selected()).toEqual(atOnce);
    return atOnce;
  };
  expect([undefined, 'true', 'false', undefined, 'true'].map(selectedAfter)).toEqual(
    [true, true, false, false, true].map((isSelected) => [isSelected, false]),
  );
});

test.each([
  ['gfd', { [CAPABLE]: 'true' }, true],
  ['gfd', { [CAPABLE]: 'false' }, false],
  ['dcgm', { [CAPABLE]: 'true' }, false],
])(
  'whether healing waits for jobs before it evicts %s on a node with %j',
  (operand, labels, waits) => {
    const subject: any = { operand, pod: operandPod('any', {}), node: node('ubuntu', { labels }) };
    expect(mayEndJobs(subject)).toBe(waits);
  },
);
