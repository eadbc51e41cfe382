import { inOperand } from './conditions.ts';
import { BROKEN_CONTAINERD_VARIANTS } from './containerd.ts';
import type { Signature } from './signature.ts';

/** In the order of the chain: feature labels, deploy labels, DaemonSets, the node, its GPUs. */
export const NODE_SIGNATURES = {
  workerTainted: {
    id: 'feature-discovery-taint',
    texts: [],
    cause:
      "Node Feature Discovery's worker does not tolerate a taint of the node. So the node gets no feature labels, and the operator does not see its GPU.",
    fix: "Add {toleration} to the worker's tolerations. In NVIDIA's chart, these are node-feature-discovery.worker.tolerations. The operands need the same in daemonsets.tolerations.",
  },
  discoveryFails: {
    id: 'feature-discovery-fails',
    texts: [],
    cause:
      'A pod of Node Feature Discovery does not work. So the node gets no feature labels, and the operator does not see its GPU.',
    fix: "Find out why that pod fails. A worker must be able to reach the API server, or the master's Service in older releases: kubectl -n {namespace} logs {pod}",
  },
  workerAbsent: {
    id: 'feature-discovery-skips-node',
    texts: [],
    cause:
      'Node Feature Discovery is installed, but it has not labelled this node. So the operator does not see its GPU.',
    fix: "Check that the worker's node selector and affinity match node {node}. If a worker runs there, read its log and the master's log. To find these pods: kubectl get pods -A -o wide | grep -E 'nfd|node-feature'",
  },
  gpuNotFound: {
    id: 'gpu-not-detected',
    texts: [],
    cause:
      'This type of machine has an NVIDIA GPU, but Node Feature Discovery does not report one. So the operator does not use the node.',
    fix: 'On node {node}, run "lspci -d 10de:". If it shows no GPU, replace the machine. If it does, check that Node Feature Discovery\'s worker lists the PCI class 03 in deviceClassWhitelist, and has vendor in deviceLabelFields.',
  },
  noGpuPool: {
    id: 'no-gpu-machines',
    texts: [],
    cause:
      'No node pool has a GPU machine at the moment. That is normal if an autoscaler has removed the idle GPU nodes.',
    fix: 'If GPU pods stay Pending, check that a node pool with GPUs exists and can grow. The Events of a Pending pod say why no node is added.',
  },
  otherPciLabel: {
    id: 'gpu-label-not-recognised',
    texts: ['feature.node.kubernetes.io/pci-0302.present=true'],
    cause:
      'Node Feature Discovery has found the GPU, but it names the device in a way that the operator does not look for.',
    fix: "In Node Feature Discovery's worker configuration, set sources.pci.deviceLabelFields to [vendor]. The node then gets the label pci-10de.present.",
  },
  gpuGone: {
    id: 'gpu-no-longer-seen',
    texts: ['nvidia.com/gpu.present=false'],
    cause:
      'The node had a GPU, and Node Feature Discovery no longer reports it. So the operator has taken the operands off the node.',
    fix: 'On node {node}, run "lspci -d 10de:". If it shows no GPU, check the hardware or the passthrough, and power-cycle the node. If it does, check that Node Feature Discovery\'s worker lists the PCI class 03 in deviceClassWhitelist. If you removed the GPU on purpose, remove the label: kubectl label node {node} nvidia.com/gpu.present-',
  },
  staleLabels: {
    id: 'feature-labels-stale',
    texts: [],
    cause:
      'Node Feature Discovery has not updated its labels since the OS or kernel of the node changed. The operator picks the driver by these labels, so it can pick one that does not fit.',
    fix: "Repair Node Feature Discovery: its master, and its worker on node {node}, must run without errors. When the labels are up to date, the operator starts the right driver. To find these pods: kubectl get pods -A -o wide | grep -E 'nfd|node-feature'",
  },
  unlabelled: {
    id: 'node-not-labelled',
    texts: [],
    cause: 'The node has a GPU, but the operator has not given it any nvidia.com/gpu.deploy label.',
    fix: 'The operator labels a new node within seconds. If it does not, its log says why, for example a webhook that refuses the change: kubectl -n {namespace} logs deployment/gpu-operator',
  },
  labelsLost: {
    id: 'deploy-labels-lost',
    texts: ['nvidia.com/gpu.deploy.device-plugin is not set'],
    cause:
      'The node has lost the deploy labels of these operands, or they have an empty or unknown value. A DaemonSet runs only where its label is true.',
    fix: 'Set the labels again. If a tool manages your node labels, stop it from removing these: kubectl label --overwrite node {node} {labels}',
  },
  pausedForMig: {
    id: 'operands-left-paused-for-mig',
    texts: ['nvidia.com/gpu.deploy.device-plugin=paused-for-mig-change'],
    cause:
      'The MIG manager paused the operands for a change of the MIG layout. It gave up or was stopped, and never resumed them.',
    fix: "Stop the GPU jobs on node {node}, and remove any operand pod that hangs in Terminating. Then set the labels again with the command below, and delete the MIG manager's pod {pod} so that it tries again: kubectl label --overwrite node {node} {labels}",
  },
  pausedByManager: {
    id: 'operands-left-paused-by-manager',
    texts: ['paused-for-vgpu-change', 'paused-for-cc-change'],
    cause: 'A manager paused the operands to reconfigure the GPUs, and never resumed them.',
    fix: 'Read the log of the vGPU device manager or the CC manager on node {node}, and fix its error. Then set the labels again: kubectl label --overwrite node {node} {labels}',
  },
  changeUnderWay: {
    id: 'gpu-change-under-way',
    texts: ['nvidia.com/mig.config.state=pending'],
    cause: 'A manager is reconfiguring the GPUs, and has paused the operands meanwhile.',
    fix: 'Wait. If this takes more than 10 minutes, look for GPU jobs that still run, and for pods that hang in Terminating: kubectl get pods -A --field-selector spec.nodeName={node}',
  },
  noDaemonSet: {
    id: 'daemonset-missing',
    texts: [],
    cause:
      'The policy enables it, but the operator has not created it. The operator stops at the first error that it meets.',
    fix: "Look for that error in the operator's log: kubectl -n {namespace} logs deployment/gpu-operator",
  },
  podFailed: {
    id: 'kubelet-rejects-pod',
    texts: ['Found failed daemon pod'],
    cause:
      'The kubelet has evicted or rejected the pod, and the DaemonSet waits before it creates another.',
    fix: "The kubelet's message names what the node lacks, such as disk space or room for more pods. Free that resource on the node: kubectl describe node {node}",
  },
  temporaryTaint: {
    id: 'node-has-temporary-taint',
    texts: ['node.cilium.io/agent-not-ready', 'ToBeDeletedByClusterAutoscaler'],
    cause:
      'The node has a temporary taint, because it is being set up or removed. The operands do not tolerate that taint.',
    fix: "If the taint stays, repair the program that set it, such as the network plugin, the cloud's controller or the autoscaler: kubectl describe node {node}",
  },
  noDriverForNode: {
    id: 'no-driver-for-node',
    texts: [],
    cause:
      "No driver DaemonSet selects the node, so it gets no driver. A precompiled driver selects one kernel, and OpenShift's driver selects one RHCOS version.",
    fix: "Check that Node Feature Discovery's labels on node {node} are up to date. The operator then creates a DaemonSet for that kernel or version. If it does not, its log says why: kubectl -n {namespace} logs deployment/gpu-operator",
  },
  noPool: {
    id: 'no-nvidiadriver-for-node',
    texts: [],
    cause: 'No NVIDIADriver runs a driver on the node.',
    fix: 'Create an NVIDIADriver whose nodeSelector matches node {node}, or label the node to match one. An NVIDIADriver with default: true takes all nodes that no other selects, from operator v26.7 on. Two NVIDIADrivers must not match the same node. Their status shows conflicts: kubectl get nvidiadrivers -o yaml',
  },
  runtimeDown: {
    id: 'node-runtime-down',
    texts: [
      'container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady',
      'container runtime is down',
    ],
    cause:
      "The node is not ready, because its container runtime is down or has no network configuration. The toolkit rewrites the runtime's configuration, so that is the likely cause.",
    fix: "On node {node}, read the runtime's journal, and compare its configuration with that of a node without the toolkit. Restore the configuration, and restart the runtime. If the runtime reads another file than the toolkit assumes, set CONTAINERD_CONFIG in toolkit.env.",
    variants: BROKEN_CONTAINERD_VARIANTS,
  },
  pressure: {
    id: 'node-under-pressure',
    texts: ['DiskPressure', 'MemoryPressure'],
    cause:
      "The node is short of disk space, memory or process ids, so its kubelet evicts pods. The driver's and DCGM's images need several GB.",
    fix: 'Free the resource that the condition names, or give the node more of it: kubectl describe node {node}',
  },
  gpuCondition: {
    id: 'node-reports-gpu-fault',
    texts: ['AcceleratedHardwareReady=False', 'GPUUnhealthy=True'],
    cause: 'A health monitor has found a problem with a GPU, and has set a condition on the node.',
    fix: 'Look for Xid errors in dmesg on node {node}. Drain and reboot the node. If the condition comes back, replace the GPU or the machine.',
  },
  migUnfinished: {
    id: 'mig-change-unfinished',
    texts: ['nvidia.com/mig.config.state=rebooting'],
    cause:
      'The node offers no GPU. Its label nvidia.com/mig.config.state says that a change of the MIG layout has begun and has not finished.',
    fix: "If the label says rebooting, reboot node {node}. Otherwise delete the MIG manager's pod on that node, so that it tries again: kubectl -n {namespace} delete pod -l app=nvidia-mig-manager --field-selector spec.nodeName={node}",
  },
  migInvalid: {
    id: 'mig-strategy-unmet',
    texts: ['nvidia.com/gpu.product=NVIDIA-A100-MIG-INVALID'],
    cause:
      "The node's MIG slices do not fit mig.strategy. With the strategy single, every GPU of the node must have MIG on, with slices of one size.",
    fix: 'Set mig.strategy to mixed in the ClusterPolicy. Or choose a layout with one size in the node label nvidia.com/mig.config.',
  },
  migWithoutSlices: {
    id: 'mig-without-slices',
    texts: ['nvidia.com/mig.config=all-enabled'],
    cause:
      'MIG is on, but the layout creates no slices. A GPU in MIG mode can be used only through slices.',
    fix: 'Set the node label nvidia.com/mig.config to a layout with slices, such as all-1g.10gb, or to all-disabled.',
  },
  unregistered: {
    id: 'gpus-not-registered',
    texts: ['Insufficient nvidia.com/gpu, and no nvidia.com/gpu in the capacity of the node'],
    cause:
      'The plugin is ready, but the node has no GPU in its capacity. Either the plugin finds no GPU, or it has not registered with the kubelet.',
    fix: "If the plugin's log shows no devices, its container does not get the GPUs from NVIDIA's runtime, or the GPUs are in MIG mode without slices. If it shows devices, restart the pod, and check that the kubelet's socket is in /var/lib/kubelet/device-plugins. To read the log: kubectl -n {namespace} logs {pod} --all-containers",
    variants: [
      {
        condition: 'With the DRA driver',
        when: inOperand('dra-driver'),
        cause:
          'The DRA driver is ready, but it has published no ResourceSlice with a GPU of this node. So no claim can get a GPU there.',
        fix: 'If the log shows no devices, check that nvidia-smi works on node {node}, and that hostPaths.driverInstallDir fits the driver. If it shows that the API server refuses a ResourceSlice, correct that error. To read the log: kubectl -n {namespace} logs {pod} -c gpus',
      },
      {
        condition: 'On a node for vGPU',
        when: (setup) => setup.operand === 'sandbox-device-plugin' && setup.workload === 'vm-vgpu',
        example: { workload: 'vm-vgpu' },
        cause:
          'The plugin is ready, but the node offers no vGPU device to virtual machines. The plugin looks for devices only when it starts.',
        fix: 'Check that the label nvidia.com/vgpu.config of node {node} names a configuration for its GPU, and read the log of its vGPU device manager. When the devices exist, restart the plugin: kubectl -n {namespace} delete pod {pod}',
      },
      {
        condition: 'On a node for passthrough',
        when: inOperand('sandbox-device-plugin', 'kata-device-plugin'),
        cause:
          'The plugin is ready, but the node offers no GPU to virtual machines. The plugin offers only the GPUs that were bound to vfio-pci when it started.',
        fix: 'On node {node}, check that the IOMMU is on, and that "lspci -nnk -d 10de:" shows vfio-pci as the driver in use. Then restart the plugin: kubectl -n {namespace} delete pod {pod}',
      },
    ],
  },
  someMissing: {
    id: 'gpus-missing',
    texts: [],
    cause:
      'The node offers fewer GPUs than GPU Feature Discovery has counted on it. A GPU may have fallen off the bus.',
    fix: 'On node {node}, compare "nvidia-smi -L" with "lspci -d 10de:", and look for Xid 79 in dmesg. If a GPU is gone, drain the node and power it off and on. If all GPUs are there, restart the plugin: kubectl -n {namespace} delete pod {pod}',
  },
  noGpusYet: {
    id: 'gpus-not-offered-yet',
    texts: [],
    cause:
      'The node offers no GPU at the moment, although nothing has failed. That is normal for a few minutes after the device plugin or the kubelet starts, and during a MIG change.',
    fix: 'Run doctor again in five minutes. To see what the node offers: kubectl describe node {node}',
  },
  noPlugin: {
    id: 'gpus-not-served',
    texts: [],
    cause:
      'The policy switches the device plugin off, and nothing else offers NVIDIA GPUs on the node.',
    fix: 'Set devicePlugin.enabled to true, or check the plugin or DRA driver that you use in its place.',
  },
  vgpuFailed: {
    id: 'vgpu-config-failed',
    texts: ['nvidia.com/vgpu.config.state=failed'],
    cause:
      'The vGPU device manager could not create the vGPU devices that the node label nvidia.com/vgpu.config names.',
    fix: "Choose a vGPU type that this GPU and host driver support, and stop the virtual machines that use its GPUs. SR-IOV must be on in the node's firmware. The manager's log names the error: kubectl -n {namespace} logs -l app=nvidia-vgpu-device-manager",
  },
} as const satisfies Record<string, Signature>;
