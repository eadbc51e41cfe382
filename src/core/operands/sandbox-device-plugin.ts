import type { OperandModule } from './blocks/module.ts';
import { sandboxPlugin } from './blocks/sandbox-plugin.ts';
import { CDI_ROOT, DEVICE_PLUGINS, hostPath, mirror } from './blocks/volumes.ts';

/** Offers the node's passthrough GPUs and vGPUs to the kubelet, for KubeVirt. */
export const sandboxDevicePlugin: OperandModule = (context) =>
  sandboxPlugin(context, {
    name: 'nvidia-sandbox-device-plugin',
    id: 'sandboxDevicePlugin',
    waitsFor: ['vfio-pci', 'vgpu-devices'],
    mounts: [mirror(DEVICE_PLUGINS), mirror(hostPath('vfio', '/dev/vfio')), mirror(CDI_ROOT)],
  });
