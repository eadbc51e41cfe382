// The kinds of Kubernetes other than Pod.
import type { KubeObject, Metadata, ResourceList, StatusCondition, StringMap } from './object.ts';
import type { PodSpec } from './pod.ts';

export interface ResourceClaim extends KubeObject {
  status?: { allocation?: { devices?: { results?: readonly { driver: string }[] } } };
}

export interface ResourceSlice extends KubeObject {
  spec?: { driver?: string; nodeName?: string; devices?: readonly unknown[] };
}

/** A DaemonSet or a Deployment. */
export interface Workload extends KubeObject {
  spec: {
    replicas?: number;
    strategy?: { type?: string; rollingUpdate?: { maxSurge?: number | string } };
    updateStrategy?: { type?: string };
    template: { metadata?: Metadata; spec: PodSpec };
  };
  status?: { observedGeneration?: number };
}

/** One template that a DaemonSet has or had. Its pods carry the same hash label. */
export interface ControllerRevision extends KubeObject {
  revision?: number;
  data?: { spec?: Partial<Workload['spec']> };
}

export interface KubeEvent extends KubeObject {
  involvedObject?: { kind?: string; namespace?: string; name?: string; uid?: string };
  reason?: string;
  message?: string;
  lastTimestamp?: string;
}

export interface Taint {
  timeAdded?: string;
  key: string;
  value?: string;
  effect: string;
}

export interface Node extends KubeObject {
  spec?: { podCIDRs?: readonly string[]; taints?: readonly Taint[]; unschedulable?: boolean };
  status?: {
    /** Ready, and any other that reports a fault. */
    conditions?: readonly StatusCondition[];
    /** Of both, only NVIDIA's resources are kept. Absent if the node reports no resources at all. */
    capacity?: ResourceList;
    allocatable?: ResourceList;
    nodeInfo?: {
      osImage?: string;
      kernelVersion?: string;
      kubeletVersion?: string;
      containerRuntimeVersion?: string;
    };
  };
}

export interface ConfigMap extends KubeObject {
  data?: StringMap;
  binaryData?: StringMap;
}

export interface Secret extends KubeObject {
  type?: string;
  /** Base64. `stringData` in a file is folded into this when the file is read. */
  data?: StringMap;
}

export interface Service extends KubeObject {
  spec?: { clusterIP?: string; clusterIPs?: readonly string[] };
}

export interface ServiceCidr extends KubeObject {
  spec?: { cidrs?: readonly string[] };
}

export interface LimitRange extends KubeObject {
  spec?: {
    limits?: readonly { type: string; max?: ResourceList; maxLimitRequestRatio?: ResourceList }[];
  };
}

export interface QuotaScope {
  scopeName: string;
  operator: string;
  values?: readonly string[];
}

export interface ResourceQuota extends KubeObject {
  spec?: {
    hard?: ResourceList;
    scopes?: readonly string[];
    scopeSelector?: { matchExpressions?: readonly QuotaScope[] };
  };
  status?: { hard?: ResourceList; used?: ResourceList };
}

export interface WebhookConfiguration extends KubeObject {
  webhooks?: readonly { clientConfig: { caBundle?: string; service?: { namespace?: string } } }[];
}

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
  };
}

export interface CustomResourceDefinition extends KubeObject {
  spec?: {
    /** Only in apiextensions.k8s.io/v1beta1. */
    validation?: { openAPIV3Schema?: object };
    versions?: readonly { name: string; schema?: { openAPIV3Schema?: object } }[];
  };
}
