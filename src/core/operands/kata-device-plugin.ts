import type { OperandModule } from './blocks/module.ts';
import { sandboxPlugin } from './blocks/sandbox-plugin.ts';
import { CDI_ROOT, DEVICE_PLUGINS, mirror } from './blocks/volumes.ts';

/** Offers the node's passthrough GPUs to the kubelet, for Kata Containers. */
export const kataDevicePlugin: OperandModule = (context) =>
  sandboxPlugin(context, {
    name: 'nvidia-kata-sandbox-device-plugin',
    id: 'kataSandboxDevicePlugin',
    waitsFor: ['vfio-pci'],
    env: { POD_SERVICE_ACCOUNT: { fieldPath: 'spec.serviceAccountName' } },
    mounts: [mirror(DEVICE_PLUGINS), mirror(CDI_ROOT)],
  });
