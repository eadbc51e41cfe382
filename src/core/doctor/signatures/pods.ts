import type { Setup } from '../evidence/setup.ts';
import {
  IN_GDRCOPY,
  IN_GDS,
  inOperand,
  operatorBefore,
  policyWith,
  WITH_HOST_DRIVER,
} from './conditions.ts';
import type { Signature, Variant } from './signature.ts';

const WAIT = 'Wait. To watch the pod: kubectl -n {namespace} get pod {name} --watch';
const WHOLE_LOG =
  'To read the whole log of the container: kubectl -n {namespace} logs {name} -c {container}';

/** Where to look next, for a container that fails or hangs for an unknown reason. */
const NEXT_STEPS: readonly Variant[] = [
  {
    condition: 'In the driver manager',
    when: ({ container }) => container === 'k8s-driver-manager',
    fix: `Look for pods and processes that still use the GPUs of node {node}. ${WHOLE_LOG}`,
    example: { container: 'k8s-driver-manager' },
  },
  {
    condition: 'In the driver',
    when: ({ operand }) => operand === 'driver',
    fix: `Look for NVRM lines in the output of dmesg on node {node}. Check that the driver's version supports the node's kernel and GPUs. ${WHOLE_LOG}`,
  },
  {
    condition: 'In the compute-domain controller',
    when: inOperand('compute-domain-controller'),
    fix: `Check draDriver.computeDomains.controller and draDriver.featureGates in the GPUCluster, and check that the ComputeDomain CRDs are installed. ${WHOLE_LOG}`,
  },
  {
    condition: 'On a node for passthrough',
    when: ({ workload }) => workload === 'vm-passthrough',
    fix: `On node {node}, check that the IOMMU is on, and that "lspci -nnk -d 10de:" shows vfio-pci as the driver in use. ${WHOLE_LOG}`,
    example: { operand: 'vfio-manager', workload: 'vm-passthrough' },
  },
  {
    condition: 'On a node for vGPU',
    when: ({ workload }) => workload === 'vm-vgpu',
    fix: `On node {node}, check that SR-IOV and the IOMMU are on, and look for NVRM lines in the output of dmesg. Check that the vGPU manager's version supports the node's kernel and GPUs. ${WHOLE_LOG}`,
    example: { operand: 'vgpu-manager', workload: 'vm-vgpu' },
  },
  {
    condition: 'In the toolkit',
    when: ({ operand, container }) => operand === 'toolkit' && container !== 'driver-validation',
    fix: `Check that the toolkit's version and toolkit.env fit the container runtime of node {node}. ${WHOLE_LOG}`,
  },
  {
    condition: 'In plugin-validation',
    when: ({ container }) => container === 'plugin-validation',
    fix: `Check that the device plugin on node {node} has found the GPUs and has registered with the kubelet. ${WHOLE_LOG}`,
    example: { operand: 'validator', container: 'plugin-validation' },
  },
  {
    ...WITH_HOST_DRIVER,
    fix: `Check that nvidia-smi works on node {node} itself. ${WHOLE_LOG}`,
  },
];
const NEXT_STEP = `Check that nvidia-smi works in the driver pod on node {node}, and check this operand's settings in the ClusterPolicy. ${WHOLE_LOG}`;

const hasDefaultDriverFolder = ({ policy }: Setup): boolean =>
  ['', '/run/nvidia/driver'].includes(policy.get('hostPaths.driverInstallDir').text);

export const POD_SIGNATURES = {
  operatorOom: {
    id: 'operator-oom-killed',
    texts: ['gpu-operator: OOMKilled, exit code 137, with nothing in its log'],
    cause:
      'The operator is OOM-killed, because its memory limit is too low for this cluster. Nothing is reconciled.',
    fix: "Install gpu-gate, which raises the limit to 1Gi and doubles it as needed. Or raise the limit yourself: set operator.resources.limits.memory in NVIDIA's chart, or spec.config.resources in the OLM Subscription.",
  },
  operandOom: {
    id: 'operand-oom-killed',
    texts: ['nvidia-dcgm-exporter: OOMKilled'],
    cause: 'The container reached its memory limit and was OOM-killed.',
    fix: "Raise this operand's resources.limits.memory in the ClusterPolicy. To raise it on large nodes only, use a PolicyOverride.",
  },
  earlierOom: {
    id: 'oom-killed-earlier',
    texts: ['Last State: Terminated, Reason: OOMKilled'],
    cause:
      'The container works now, but it was OOM-killed earlier. If its memory limit is still too low, it will be killed again.',
    fix: "Raise the container's memory limit, for example with resources.limits.memory in a PolicyOverride.",
  },
  operatorCrash: {
    id: 'operator-crashes',
    texts: ['gpu-operator: CrashLoopBackOff'],
    cause:
      'The operator keeps crashing, for a reason that gpu-gate does not know. Nothing is reconciled.',
    fix: "Check that the CRDs are those of the operator's version, because Helm does not upgrade CRDs by itself. Check that the operator can reach the API server. To read the whole log of its last run: kubectl -n {namespace} logs {name} --previous",
    namesNoCause: true,
  },
  crash: {
    id: 'container-crashes',
    texts: ['CrashLoopBackOff', 'Init:CrashLoopBackOff'],
    cause: 'The container keeps failing, for a reason that gpu-gate does not know.',
    fix: NEXT_STEP,
    variants: NEXT_STEPS,
    namesNoCause: true,
  },
  probe: {
    id: 'probe-restarts-container',
    texts: ['Liveness probe failed', 'Startup probe failed, with exit code 137 or 143'],
    cause:
      'The container does not pass its probe in time, so the kubelet keeps restarting it. gpu-gate does not know why the container is slow.',
    fix: `If the log shows progress until the restart, give the container more CPU or a longer probe. Otherwise the last lines show where the container hangs. ${WHOLE_LOG}`,
    variants: [
      {
        condition: 'In the GDS or GDRCopy container, with an operator before v25.3',
        when: (setup) =>
          (IN_GDS.when(setup) || IN_GDRCOPY.when(setup)) && operatorBefore('25.3').when(setup),
        example: { container: 'nvidia-fs-ctr', operatorVersion: '24.9.2' },
        cause:
          "The container's probe runs lsmod, which can take longer than the probe allows. The kubelet then restarts the container.",
        fix: 'Upgrade the operator to v25.3.0 or later, which has no liveness probe for this container.',
      },
      {
        condition: 'In the DCGM exporter',
        when: inOperand('dcgm-exporter'),
        cause:
          'The exporter does not answer its probe in time, so the kubelet keeps restarting it. DCGM starts slowly on a node with many GPUs or MIG devices, or with a low CPU limit.',
        fix: `Raise or remove the CPU limit in dcgmExporter.resources, and remove the DCGM_FI_PROF fields that you do not need. Or set dcgm.enabled to true, so that DCGM starts in a pod of its own. ${WHOLE_LOG}`,
      },
      {
        condition: 'In the driver',
        when: ({ operand }) => operand === 'driver',
        fix: `If the log shows progress until the restart, raise driver.startupProbe.failureThreshold. If the driver was loaded, nvidia-smi may need a higher driver.startupProbe.timeoutSeconds. ${WHOLE_LOG}`,
      },
    ],
    namesNoCause: true,
  },
  hostPath: {
    id: 'host-path-unusable',
    texts: ['MountVolume.SetUp failed for volume "run": hostPath type check failed'],
    cause: 'The pod mounts a path of the host that is missing or read-only on this node.',
    fix: 'Create the path on node {node}. If the path comes from hostPaths, toolkit.installDir or toolkit.env in the ClusterPolicy, correct it there.',
  },
  reference: {
    id: 'pod-reference-missing',
    texts: ['MountVolume.SetUp failed for volume', 'CreateContainerConfigError'],
    cause: 'The pod needs a ConfigMap or a Secret that does not exist.',
    fix: 'Create the missing object in namespace {namespace}, or correct its name in the ClusterPolicy.',
  },
  unschedulable: {
    id: 'pod-unschedulable',
    texts: ['0/3 nodes are available: 1 Insufficient memory'],
    cause: 'The scheduler finds no room for the pod.',
    fix: "Free the resource that the scheduler's message names, or lower this operand's requests.",
  },
  absentOperand: {
    id: 'waits-for-absent-operand',
    texts: [
      'waiting for nvidia container stack to be setup',
      'failed to validate the driver, retrying',
    ],
    cause:
      'The pod waits for a driver or a toolkit. No pod on that node provides it, and the host does not have it.',
    fix: 'Enable the driver, the toolkit and the validator for node {node}. If you install the driver and the toolkit on the host, repair them: nvidia-smi must work there.',
    variants: [
      {
        condition: 'On Talos',
        when: (setup) => setup.os === 'talos' && hasDefaultDriverFolder(setup),
        cause:
          'Talos keeps its driver under /usr/local, and the validator does not look there. Talos cannot run a driver container.',
        fix: "Set hostPaths.driverInstallDir to /usr/local, and keep the operator's driver and toolkit disabled. Check that node {node} has NVIDIA's system extensions and loads the nvidia kernel modules. If the validator still waits, upgrade the GPU Operator to v26.3.1 and Talos to v1.13, or later.",
      },
      {
        condition: 'On Container-Optimized OS',
        when: (setup) => setup.os === 'cos' && hasDefaultDriverFolder(setup),
        cause:
          "Google's installer puts the driver under /home/kubernetes/bin/nvidia, and the validator does not look there.",
        fix: "Set hostPaths.driverInstallDir and toolkit.installDir to /home/kubernetes/bin/nvidia. Check that Google's driver installer has run on node {node}.",
      },
      {
        condition: 'On Container-Optimized OS, if hostPaths.driverInstallDir is set',
        when: ({ os }) => os === 'cos',
        example: policyWith('hostPaths.driverInstallDir', '/home/kubernetes/bin/nvidia'),
        cause:
          "The validator finds no working driver in hostPaths.driverInstallDir. On this OS, Google's installer must put the driver there.",
        fix: "If the node pool has gpu-driver-version=disabled, apply Google's DaemonSet nvidia-driver-installer. If that DaemonSet runs, read the log of its pod on node {node}.",
      },
      {
        condition: 'On other systems that cannot run a driver container',
        when: ({ hasOwnDriverOnly }) => hasOwnDriverOnly,
        cause: "The pod waits for the operating system's own driver, and does not find it.",
        fix: "Check that the system image of node {node} includes NVIDIA's driver and toolkit, and that the nvidia kernel modules are loaded.",
      },
      {
        condition: 'In the DRA driver',
        when: inOperand('dra-driver'),
        cause:
          'The DRA driver waits for the GPU driver. The node has no driver pod, and no working driver on the host. A GPUCluster installs no driver itself.',
        fix: 'Create an NVIDIADriver that selects node {node}. Or install the driver on the host, and check that nvidia-smi works there.',
      },
      {
        condition: 'If the driver is installed on the host',
        when: ({ hasHostDriver, container }) => hasHostDriver && container === 'driver-validation',
        cause:
          'The operator installs no driver on this node, and the validator finds no working driver on the host.',
        fix: 'Install or repair the driver on node {node}, until /usr/bin/nvidia-smi works there. If nvidia-smi works but is a link or in another folder, such as /opt/bin or /usr/sbin, upgrade the operator to v26.7.0 or later. If the whole driver is in another folder, set hostPaths.driverInstallDir. To let the operator install the driver, set driver.enabled to true.',
        example: { container: 'driver-validation' },
      },
    ],
  },
  slow: {
    id: 'pod-not-ready',
    texts: ['Startup probe failed: NVIDIA kernel module not loaded'],
    cause:
      'The pod has been starting for much longer than is normal, for a reason that gpu-gate does not know.',
    fix: NEXT_STEP,
    variants: NEXT_STEPS,
    namesNoCause: true,
  },
  notCreated: {
    id: 'container-not-created',
    texts: ['ContainerCreating or PodInitializing, for more than 25 minutes'],
    cause:
      'The kubelet has not started the container for a long time, for a reason that gpu-gate does not know.',
    fix: "Look for an image pull or a volume that hangs, and check the kubelet on node {node}. To see the pod's Events: kubectl -n {namespace} describe pod {name}",
    namesNoCause: true,
  },
  starting: {
    id: 'pod-starting',
    texts: ['Init:0/1, in the first minutes of an install'],
    cause: 'Nothing has failed so far. A driver can take twenty minutes to build.',
    fix: WAIT,
    variants: [
      {
        condition: "For the operator's pod",
        when: ({ operand }) => operand === 'operator',
        cause: 'Nothing has failed so far. The operator normally starts within a minute or two.',
        fix: WAIT,
        example: { operand: 'operator' },
      },
      {
        ...WITH_HOST_DRIVER,
        cause: 'Nothing has failed so far. The operands normally start within a few minutes.',
        fix: WAIT,
      },
    ],
  },
} as const satisfies Record<string, Signature>;
