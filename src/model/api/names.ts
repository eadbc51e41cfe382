// The names of our own objects. They are fixed, because a cluster has only one ClusterPolicy and so
// only one gpu-gate.

export const SERVICE_NAME = 'gpu-gate';
export const WEBHOOK_CONFIGURATION = 'gpu-gate';
export const CERTIFICATE_SECRET = 'gpu-gate-tls';
/** The controller's user agent, which is also the field manager of its writes. */
export const CONTROLLER_NAME = 'gpu-gate-controller';
export const LEASE_NAME = 'gpu-gate-controller';

export const SETTINGS_CONFIG_MAP = 'gpu-gate-settings';
export const SETTINGS_KEY = 'settings.json';
/** In the same ConfigMap: the namespace in which gpu-gate runs. */
export const OWN_NAMESPACE_KEY = 'ownNamespace';
export const SECRET_INDEX_CONFIG_MAP = 'gpu-gate-secret-survey';
export const SECRET_INDEX_KEY = 'survey.json';
export const TRIALS_CONFIG_MAP = 'gpu-gate-patch-trials';
export const TRIALS_KEY = 'trials.json';
export const OPERATOR_MEMORY_CONFIG_MAP = 'gpu-gate-operator-memory';
export const STATUS_CONFIG_MAP = 'gpu-gate-status';
/** It exists once the built-in controller has taken over from NVIDIA's operator. */
export const TAKEOVER_CONFIG_MAP = 'gpu-gate-takeover';
export const OPENSHIFT_PROXY_SECRET = 'gpu-gate-openshift-proxy';
export const SALTS_SECRET = 'gpu-gate-survey-salts';
export const ENCODED_PROXY_SECRET = 'gpu-gate-encoded-proxy';
export const OPENSHIFT_CA_CONFIG_MAP = 'gpu-gate-openshift-ca';

export const BUNDLE_CONFIG_MAP = 'gpu-gate-ca';
export const BUNDLE_KEYS = {
  /** The same key that OpenShift injects, so that NVIDIA's trust volume can use our bundle. */
  merged: 'ca-bundle.crt',
  anchors: 'private-ca.crt',
  aptSystemStore: 'apt-system-store.conf',
  aptOwnStore: 'apt.conf',
  wget: 'wgetrc',
  trustScript: 'trust.sh',
} as const;
export const BUNDLE_DIRECTORY = '/etc/gpu-gate/ca';
export const SUSE_ANCHOR_PATH = '/etc/pki/trust/anchors/gpu-gate.crt';

export const DIGEST_ANNOTATION = 'gpugate.dev/digest';
export const STAMP_ANNOTATION = 'gpugate.dev/stamp';
export const APPLIED_ANNOTATION = 'gpugate.dev/applied';
export const PATCHES_ANNOTATION = 'gpugate.dev/patches';
export const ADDED_LABELS_ANNOTATION = 'gpugate.dev/added-labels';
/** On the pod of a dry run: asks `serve` to confirm with a warning that it was called. */
export const ECHO_ANNOTATION = 'gpugate.dev/echo';
/** An annotation or a label on a ClusterPolicy or an NVIDIADriver: the change that a freeze lets through. */
export const ALLOW_REINSTALL = 'gpugate.dev/allow-reinstall';
/** The stamp of a pod whose settings depend on a node that was not among the facts. */
export const UNKNOWN_NODE_STAMP = 'stale-unknown-node';

/** On a bundle that was built without a faulty override. */
export const PARTIAL_LABEL = 'gpugate.dev/partial';
/** On every object that the built-in controller renders: the operand that it belongs to. */
export const OPERAND_LABEL = 'gpugate.dev/operand';
/** On the objects that the built-in controller renders for an NVIDIADriver: its name. */
export const POOL_LABEL = 'gpugate.dev/pool';
/** On a driver DaemonSet: the OS that it serves, as `ID/VERSION_ID`. */
export const OS_ANNOTATION = 'gpugate.dev/os';
export const MANAGED_LABELS = { 'app.kubernetes.io/managed-by': 'gpu-gate' } as const;
/** On a namespace: the emergency switch. */
export const DISABLED_LABEL = 'gpugate.dev/disabled';
/** On a node: its OS as Node Feature Discovery last reported it, such as `ubuntu22.04`. */
export const OS_LABEL = 'gpugate.dev/os';
/** On a node, like `OS_LABEL`: the kernel for a precompiled driver, and the RHCOS version. */
export const KERNEL_LABEL = 'gpugate.dev/kernel';
export const RHCOS_LABEL = 'gpugate.dev/rhcos';
/** On a node: GPU Feature Discovery last reported that the node uses MPS. */
export const MPS_LABEL = 'gpugate.dev/mps';
/**
 * On a node that waits for the driver of another DaemonSet: the only driver DaemonSet that may
 * select the node. If the value is empty, none may.
 */
export const DAEMON_SET_LABEL = 'gpugate.dev/driver-daemonset';
/** On a driver pod that we took out of its DaemonSet, which no longer selects the pod's node. */
export const DESELECTED_LABEL = 'gpugate.dev/deselected';
/** On a node: our last request to renew its driver. */
export const RENEWAL_ANNOTATION = 'gpugate.dev/renewal';
