// Prepares two sides, so that each difference between them is a change that somebody makes.
import { isRecord } from '../../base/data/json.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import {
  isComplete,
  listed,
  type Listing,
  oldestOf,
  sole,
  UNREADABLE,
} from '../../model/facts/facts.ts';
import { installedOperator } from '../../model/nvidia/operator.ts';
import type { Side, SideFacts } from './side.ts';

const NOTHING: Listing<never> = { state: 'known', objects: new Map<string, never>() };

/** The API server stores neither a null nor the order of keys. */
function asStored(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asStored);
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).filter((key) => value[key] !== null && value[key] !== undefined);
  return Object.fromEntries(keys.sort().map((key) => [key, asStored(value[key])]));
}

const stored = (objects: readonly NvidiaResource[]): NvidiaResource[] =>
  objects
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map((object) => ({ ...object, spec: asStored(object.spec ?? {}) }));

const listingOf = <T>(entries: readonly (readonly [string, T])[]): Listing<T> => ({
  state: 'known',
  objects: new Map(entries),
});

/** Only the oldest object is in use. Its name does not matter, so both sides get the same key. */
function oldest(listing: Listing<NvidiaResource>): Listing<NvidiaResource> {
  const inUse = oldestOf(listing);
  return listingOf(stored(inUse ? [inUse] : []).map((object) => [object.kind, object] as const));
}

/** If one side does not tell of an object, the object is the same as on the other side. */
function completed<T>(own: Listing<T>, other: Listing<T>): Listing<T> {
  if (isComplete(own) || own === other) return own;
  const isEmpty = own.objects.size === 0;
  return isEmpty ? other : { ...own, objects: new Map([...other.objects, ...own.objects]) };
}

function comparable({ facts, isBuiltIn }: Side, other: SideFacts): Side {
  const drivers = stored(listed(facts.nvidiaDrivers));
  const hasPolicy = [facts, other].some(({ clusterPolicies }) => sole(clusterPolicies));
  return {
    isBuiltIn,
    facts: {
      ...facts,
      // If neither side has a ClusterPolicy, the cluster may still have one.
      clusterPolicies: hasPolicy ? oldest(facts.clusterPolicies) : UNREADABLE,
      gpuClusters: oldest(facts.gpuClusters),
      nvidiaDrivers: listingOf(drivers.map((each) => [each.metadata.name ?? '', each] as const)),
      deployments: installedOperator(facts).deployment ? facts.deployments : other.deployments,
      nodes: completed(facts.nodes, other.nodes),
      configMaps: completed(facts.configMaps, other.configMaps),
      secrets: completed(facts.secrets, other.secrets),
      clusterVersions: completed(facts.clusterVersions, other.clusterVersions),
      driverToolkits: completed(facts.driverToolkits, other.driverToolkits),
      proxies: completed(facts.proxies, other.proxies),
    },
  };
}

const withoutStack = (side: Side): Side => ({
  ...side,
  facts: { ...side.facts, clusterPolicies: NOTHING, gpuClusters: NOTHING, nvidiaDrivers: NOTHING },
});

/** A missing side is the same cluster without NVIDIA's resources. */
export function comparableSides(before?: Side, after?: Side): [Side, Side] | undefined {
  const given = before ?? after;
  if (!given) return undefined;
  const [old, now] = [before ?? withoutStack(given), after ?? withoutStack(given)];
  return [comparable(old, now.facts), comparable(now, old.facts)];
}
