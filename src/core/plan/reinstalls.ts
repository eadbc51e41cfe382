// The part of a plan that the webhook needs: the drivers that a write of one object reinstalls or removes.
// It renders only the drivers, because it runs while the API server waits.
import { isDeepStrictEqual } from 'node:util';
import { digest } from '../../base/data/digest.ts';
import { Field } from '../../base/data/field.ts';
import { valueAt } from '../../base/data/json.ts';
import { describeObject } from '../../base/kubernetes/kubernetes.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import { usesNvidiaDrivers } from '../../model/nvidia/driver-pool.ts';
import { withRole } from '../../model/nvidia/operand.ts';
import { actionsOf, departuresOf, type SampleEffect } from './actions.ts';
import type { Change, Departure } from './change.ts';
import { comparableSides } from './comparable.ts';
import { compare, type Comparison } from './comparison.ts';
import { causesOf, explainAction, explainEffect } from './explain.ts';
import type { Side } from './side.ts';
import { policySpecOf } from './stack.ts';

export interface Reinstalls {
  /** Each has at least one node in `reinstalledOn`. */
  changes: Change[];
  /** The drivers that leave nodes on which no other driver takes their place. */
  removals: Departure[];
  /** The changed paths of the object that cause them. Empty if the object is new. */
  paths: string[];
  /** A name for this change. It depends on the object, and on the old and new values of the causes. */
  id: string;
}

/** The sections of a ClusterPolicy that can reach a driver's pod or choose its nodes, with their switches. */
const DRIVER_SECTIONS: readonly [name: string, needs?: string][] = [
  ['daemonsets'],
  ['driver'],
  ['gdrcopy', 'gdrcopy.enabled'],
  ['gds', 'gds.enabled'],
  ['hostPaths'],
  ['operator'],
  ['sandboxWorkloads'],
  ['vfioManager', 'sandboxWorkloads.enabled'],
  ['vgpuManager', 'sandboxWorkloads.enabled'],
];

/** Each changed path costs time, so the sections that cannot matter are left out. */
function driverPart(object: NvidiaResource, other: NvidiaResource = object): NvidiaResource {
  if (object.kind !== 'ClusterPolicy') return object;
  const isOn = (path: string): boolean =>
    [object, other].some(({ spec }) => new Field(spec).get(path).isOn);
  const sections = DRIVER_SECTIONS.filter(([, needs]) => needs === undefined || isOn(needs)).map(
    ([name]) => [name, valueAt(object.spec, [name])] as const,
  );
  return { ...object, spec: Object.fromEntries(sections) };
}

/** The side in which the object is stored. If `stored` is undefined, the object does not exist. */
function sideWith(side: Side, { kind, metadata }: NvidiaResource, stored?: NvidiaResource): Side {
  const key = kind === 'ClusterPolicy' ? 'clusterPolicies' : 'nvidiaDrivers';
  const objects = new Map(side.facts[key].objects);
  if (stored) objects.set(metadata.name ?? '', stored);
  else objects.delete(metadata.name ?? '');
  return { ...side, facts: { ...side.facts, [key]: { state: 'known', objects } } };
}

function removalsOf(comparison: Comparison): SampleEffect[] {
  const { now, after, groups } = comparison;
  // When NVIDIADrivers take over, the policy's driver can stay until its NVIDIADriver has been created.
  const isHandedOver = usesNvidiaDrivers(policySpecOf(after.facts));
  const removed = actionsOf(comparison).filter(
    ({ action, isAtOnce, daemonSet }) =>
      action === 'remove' && (isAtOnce || !isHandedOver || daemonSet.pool?.name !== undefined),
  );
  const isLeftWithout = (sample: string): boolean =>
    groups.members.has(sample) && ![...now.values()].some(({ samples }) => samples.has(sample));
  return [...removed, ...departuresOf(comparison)]
    .map((each) => ({ ...each, samples: each.samples.filter(isLeftWithout) }))
    .filter(({ samples }) => samples.length > 0);
}

/**
 * @param object a ClusterPolicy or an NVIDIADriver
 * @param old the stored object, unless the object is new
 */
export function reinstallsOf(
  object: NvidiaResource,
  old: NvidiaResource | undefined,
  side: Side,
): Reinstalls | undefined {
  const [before, after] = [old && driverPart(old, object), driverPart(object, old)];
  if (isDeepStrictEqual(before?.spec, after.spec)) return undefined;
  const sides = comparableSides(sideWith(side, object, before), sideWith(side, object, after));
  if (!sides) return undefined;
  const comparison = compare(sides, withRole('driver'));
  const actions = actionsOf(comparison).filter(({ reinstalled }) =>
    reinstalled.some((sample) => comparison.groups.members.has(sample)),
  );
  const removals = removalsOf(comparison);
  if (actions.length + removals.length === 0) return undefined;
  const found = new Set([...actions, ...removals].flatMap((each) => causesOf(each, comparison)));
  const causes = comparison.differences.filter((each) => found.has(each));
  return {
    changes: actions.map((each) => explainAction(each, comparison)),
    removals: removals.map((each) => explainEffect(each, comparison)),
    paths: old ? causes.map(({ path }) => path) : [],
    id: `change-${digest([describeObject(object), causes.map(({ path, values }) => [path, values])])}`,
  };
}
