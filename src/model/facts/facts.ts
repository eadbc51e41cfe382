import { derived } from '../../base/data/derived.ts';
import type * as k8s from '../../base/kubernetes/kubernetes.ts';
import type * as olm from '../../base/kubernetes/olm.ts';
import type { NvidiaResource } from '../api/nvidia.ts';
import type { PolicyOverride, Settings } from '../api/override.ts';

/**
 * The objects of one kind.
 * - `known`: the listing is complete.
 * - `absent`: the cluster does not serve the kind.
 * - `unreadable`: there may be more objects. We may not list them, or the input is partial.
 */
export interface Listing<T> {
  readonly state: 'known' | 'absent' | 'unreadable';
  /** By `objectKey`. */
  readonly objects: ReadonlyMap<string, T>;
  /**
   * The names of objects that will be created in the operand namespace, as by an ExternalSecret.
   */
  readonly expected?: ReadonlySet<string>;
}

export interface ObjectOfKind {
  nodes: k8s.Node;
  namespaces: k8s.KubeObject;
  configMaps: k8s.ConfigMap;
  secrets: k8s.Secret;
  limitRanges: k8s.LimitRange;
  resourceQuotas: k8s.ResourceQuota;
  deployments: k8s.Workload;
  daemonSets: k8s.Workload;
  pods: k8s.Pod;
  /** The Events with which a DaemonSet or a ReplicaSet reports a pod that was refused. */
  creationFailures: k8s.KubeEvent;
  /** The Events with which a kubelet reports a pod that its runtime cannot start or stop. */
  runtimeFailures: k8s.KubeEvent;
  revisions: k8s.ControllerRevision;
  overrides: PolicyOverride;
  apiServices: k8s.Service;
  serviceCidrs: k8s.ServiceCidr;
  kubeadmConfigs: k8s.ConfigMap;
  corednsConfigs: k8s.ConfigMap;
  proxies: k8s.OpenShiftProxy;
  networks: k8s.OpenShiftNetwork;
  clusterVersions: k8s.ClusterVersion;
  /** OpenShift's driver toolkit, with a tag for each RHCOS version. */
  driverToolkits: k8s.ImageStream;
  serviceMonitorCrds: k8s.CustomResourceDefinition;
  clusterPolicies: NvidiaResource;
  nvidiaDrivers: NvidiaResource;
  gpuClusters: NvidiaResource;
  nicClusterPolicies: k8s.KubeObject;
  priorityClasses: k8s.KubeObject;
  nvidiaCrds: k8s.CustomResourceDefinition;
  /** The ResourceSlices in which NVIDIA's DRA driver offers GPUs. */
  resourceSlices: k8s.ResourceSlice;
  /** The Events of type Warning. */
  warnings: k8s.KubeEvent;
  subscriptions: olm.Subscription;
  installPlans: olm.InstallPlan;
  serviceVersions: olm.ClusterServiceVersion;
  operatorGroups: k8s.KubeObject;
  catalogSources: olm.CatalogSource;
  /** gpu-gate's own objects. */
  gateStatuses: k8s.ConfigMap;
  gateWebhooks: k8s.WebhookConfiguration;
  gateLeases: k8s.Lease;
}

export type FactKind = keyof ObjectOfKind;

/**
 * What we know about a cluster. With `Facts<'nodes'>`, a function declares the kinds that it needs.
 */
export type Facts<Kind extends FactKind = FactKind> = {
  readonly [K in Kind]: Listing<ObjectOfKind[K]>;
} & {
  /** Where the operands run, and where the references in settings resolve. */
  readonly namespace: string;
  /** The chart's `settings` value. */
  readonly settings: Settings;
  /** Whether the built-in controller replaces NVIDIA's operator. */
  readonly isBuiltIn: boolean;
};

export const objectKey = (name: string, namespace?: string): string =>
  namespace === undefined ? name : `${namespace}/${name}`;

const inNameOrder = derived(({ objects }: Listing<unknown>) =>
  [...objects.keys()].sort().map((key) => objects.get(key)),
);

/** In name order, so that no result depends on the order in which objects arrived. */
export const listed = <T>(listing: Listing<T>): T[] => inNameOrder(listing).slice() as T[];

/** Of two equally old objects, it gives the first by name. */
export const oldestOf = <T extends k8s.KubeObject>(listing: Listing<T>): T | undefined =>
  listed(listing).sort((a, b) =>
    (a.metadata.creationTimestamp ?? '').localeCompare(b.metadata.creationTimestamp ?? ''),
  )[0];

/** The only object of a kind that we watch by name. */
export const sole = <T>(listing: Listing<T>): T | undefined =>
  listing.objects.values().next().value;

export const isComplete = (listing: Listing<unknown>): boolean => listing.state !== 'unreadable';

/** Whether an object that is not in the listing is certainly missing from the cluster. */
export const provesMissing = (listing: Listing<unknown>, name: string): boolean =>
  isComplete(listing) && !listing.expected?.has(name);

export const findConfigMap = (
  facts: Facts<'configMaps'>,
  name: string,
): k8s.ConfigMap | undefined => facts.configMaps.objects.get(objectKey(name, facts.namespace));

export const findSecret = (facts: Facts<'secrets'>, name: string): k8s.Secret | undefined =>
  facts.secrets.objects.get(objectKey(name, facts.namespace));
export const findDaemonSet = (facts: Facts<'daemonSets'>, name = ''): k8s.Workload | undefined =>
  facts.daemonSets.objects.get(objectKey(name, facts.namespace));

/** The listing for a kind that this process does not watch. */
export const UNREADABLE: Listing<never> = {
  state: 'unreadable',
  objects: new Map<string, never>(),
};
