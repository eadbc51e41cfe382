// The facts of each side of a plan.
import type { KubeObject } from '../../../base/kubernetes/kubernetes.ts';
import { CONTROLLER_NAME, SETTINGS_CONFIG_MAP } from '../../../model/api/names.ts';
import { type Facts, listed } from '../../../model/facts/facts.ts';
import type { Listings, Namespaces } from '../../../model/facts/kinds.ts';
import type { HealingPolicy } from '../../healing/holds.ts';
import { assembleFacts } from '../../sources/assemble.ts';
import type { ChartValues } from '../../sources/chart-values.ts';
import type { AppliedRelease } from '../../sources/helm/applied-release.ts';
import { fileOf, isFromCluster, type Manifest } from '../../sources/manifest.ts';
import type { Unchecked } from '../../sources/unchecked.ts';
import {
  type GivenObjects,
  identityOf,
  otherObjectsOf,
  refuseRivals,
  subjectsOf,
} from './sides.ts';

export interface GivenSide extends GivenObjects {
  applied?: AppliedRelease;
  /** The values of gpu-gate's chart. */
  values?: ChartValues;
  notChecked: Unchecked[];
  /** Neither the values nor a flag name the version of NVIDIA's chart. */
  isVersionAssumed?: boolean;
  /** gpu-gate does not know this release of NVIDIA's chart, and has used the defaults of another. */
  isChartUnknown?: boolean;
}

export interface PlanInput {
  before: GivenSide;
  after: GivenSide;
  /** Describes each changed part of the input that gpu-gate cannot read. */
  unreadChanges: string[];
  namespaces: Namespaces;
  cluster?: Listings;
  isCommit: boolean;
}

export interface Side {
  subjects: Manifest[];
  facts: Facts;
  applied?: AppliedRelease;
  /** `controller.replacePods` of gpu-gate's chart */
  replacePods: HealingPolicy['replacePods'];
  /** `controller.renewDrivers` of gpu-gate's chart */
  renewDrivers?: boolean;
}

export interface Sides {
  before: Side;
  after: Side;
}

export const SUBJECT_KINDS = [
  'clusterPolicies',
  'gpuClusters',
  'nvidiaDrivers',
  'overrides',
] as const;
/** Stands for the file of an object that is in no file. */
export const NO_FILE = '';

const inNoFile = (object: KubeObject): Manifest => ({
  object,
  locate: () => ({ file: NO_FILE, line: 1 }),
});

/** Of several ClusterPolicies, the oldest is in use. It comes last, so that it wins. */
const liveSubjects = (cluster: Listings): Manifest[] =>
  SUBJECT_KINDS.flatMap((kind) => listed<KubeObject>(cluster[kind]))
    .sort((a, b) =>
      (b.metadata.creationTimestamp ?? '').localeCompare(a.metadata.creationTimestamp ?? ''),
    )
    .map(inNoFile);

const withoutSubjects = (cluster: Listings): Listings => ({
  ...cluster,
  ...Object.fromEntries(
    SUBJECT_KINDS.map((kind) => [kind, { ...cluster[kind], objects: new Map() }]),
  ),
});

/** An update keeps the object's uid, and the name of a pool's DaemonSet comes from the uid. */
function withUids(own: readonly Manifest[], others: readonly Manifest[]): Manifest[] {
  const uids = new Map(
    others.flatMap(({ object }) =>
      object.metadata.uid ? [[identityOf(object), object.metadata.uid] as const] : [],
    ),
  );
  return own.map((manifest) => {
    const { object } = manifest;
    const uid = uids.get(identityOf(object));
    return uid === undefined
      ? manifest
      : { ...manifest, object: { ...object, metadata: { ...object.metadata, uid } } };
  });
}

const controllerArguments = (facts: Facts): string[] =>
  listed(facts.deployments)
    .find(({ metadata }) => metadata.name === CONTROLLER_NAME)
    ?.spec.template.spec.containers.flatMap(({ args = [] }) => args) ?? [];

function replacePodsIn(facts: Facts): string | undefined {
  const flag = '--replace-pods=';
  return controllerArguments(facts)
    .find((argument) => argument.startsWith(flag))
    ?.slice(flag.length);
}

/** Without old values, the new values hold for both sides, unless the cluster tells its settings. */
function oldValues({ before, after, cluster }: PlanInput): ChartValues | undefined {
  const hasSettings = before.written.some(
    ({ object }) => object.metadata.name === SETTINGS_CONFIG_MAP,
  );
  return before.values ?? (cluster || hasSettings ? undefined : after.values);
}

/**
 * A repository often declares the Namespace, and the user adds saved Nodes and Pods. That is not a
 * whole cluster, so a ConfigMap that the input lacks may still exist. A whole cluster that is saved
 * always has ConfigMaps, and one that is written by hand has its Namespace in the file of its Nodes.
 */
function mayBeWholeCluster(manifests: readonly Manifest[]): boolean {
  const ofKind = (kind: string): Manifest[] =>
    manifests.filter(({ object }) => object.kind === kind);
  const nodeFiles = new Set(ofKind('Node').map(fileOf));
  return (
    ofKind('ConfigMap').some(isFromCluster) ||
    ofKind('Namespace').some((each) => !isFromCluster(each) && nodeFiles.has(fileOf(each)))
  );
}

export function sidesOf(input: PlanInput): Sides {
  const { namespaces, cluster } = input;
  for (const side of [input.before, input.after]) refuseRivals(side);
  const given = { ...input, live: cluster && liveSubjects(cluster) };
  const found = subjectsOf(given);
  const all = [...found.after, ...(given.live ?? []), ...found.before];
  function sideOf(name: 'before' | 'after', values?: ChartValues): Side {
    const subjects = withUids(found[name], all);
    const others = otherObjectsOf(given, name);
    const facts = assembleFacts([...others, ...subjects], {
      ...values,
      completeKinds: mayBeWholeCluster(others) ? undefined : [],
      namespaces,
      cluster: cluster && withoutSubjects(cluster),
    });
    const chosen = values ? values.replacePods : replacePodsIn(facts);
    const replacePods = chosen === 'never' || chosen === 'stale' ? chosen : 'unhealthy';
    const renewDrivers = values
      ? values.renewDrivers
      : controllerArguments(facts).includes('--renew-drivers');
    return { subjects, facts, applied: input[name].applied, replacePods, renewDrivers };
  }
  return { before: sideOf('before', oldValues(input)), after: sideOf('after', input.after.values) };
}
