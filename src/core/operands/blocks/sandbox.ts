// What the operands on the nodes for virtual machines share.
import type { Field } from '../../../base/data/field.ts';
import type { Resources } from '../../../base/kubernetes/kubernetes.ts';
import { DESELECTED_LABEL } from '../../../model/api/names.ts';
import { allow, READ, type Rule } from './access.ts';
import {
  type Container,
  envOf,
  NODE_NAME,
  POD_NAMESPACE,
  PRIVILEGED,
  resourcesOf,
} from './container.ts';
import { imageOf } from './images.ts';
import { BOTH_WAYS, CREATED_RUN_NVIDIA, HOST_SYS, hostRoot, mirror } from './volumes.ts';

export const READ_CLUSTER_VERSION = allow('clusterversions.config.openshift.io', 'get', 'list');

/** What the driver manager needs in order to stop the other operands of its node. */
export const MANAGER_RIGHTS: readonly Rule[] = [
  READ_CLUSTER_VERSION,
  allow('nodes', 'get', 'list', 'patch', 'watch'),
  allow('pods', ...READ),
  allow('pods/eviction', 'create'),
];

/**
 * A manager takes the GPUs from their users when it starts. So it must not start on a node where we
 * keep an older manager running.
 */
export const NOT_BESIDE_KEPT_MANAGER = {
  requiredDuringSchedulingIgnoredDuringExecution: [
    {
      labelSelector: { matchExpressions: [{ key: DESELECTED_LABEL, operator: 'Exists' }] },
      topologyKey: 'kubernetes.io/hostname',
    },
  ],
};

/** The resources of the VFIO manager and the CC manager. A policy's `resources` replace them all. */
export const smallUnlessSet = (section: Field): Resources | undefined =>
  section.get('resources').exists
    ? resourcesOf(section)
    : { limits: { memory: '200Mi' }, requests: { cpu: '100m', memory: '200Mi' } };

/** Unloads the driver that the node had before, and unbinds its GPUs from vfio-pci. */
export const freeGpus = (spec: Field, id: 'vfioManager' | 'vgpuManager'): Container => ({
  name: 'k8s-driver-manager',
  image: imageOf(spec, `${id}.driverManager`),
  resources: resourcesOf(spec.get(id)),
  command: ['driver-manager'],
  args: ['uninstall_driver'],
  env: {
    NODE_NAME,
    NVIDIA_VISIBLE_DEVICES: 'void',
    ENABLE_GPU_POD_EVICTION: 'false',
    ENABLE_AUTO_DRAIN: 'false',
    OPERATOR_NAMESPACE: POD_NAMESPACE,
    ...envOf(spec.get(`${id}.driverManager`)),
  },
  securityContext: PRIVILEGED,
  mounts: [mirror(CREATED_RUN_NVIDIA, BOTH_WAYS), hostRoot(spec), mirror(HOST_SYS)],
});
