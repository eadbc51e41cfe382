// What the device plugins for KubeVirt and for Kata share.
import type { Field } from '../../../base/data/field.ts';
import { account, allow, READ } from './access.ts';
import {
  argsOf,
  type Container,
  type Env,
  envOf,
  NODE_NAME,
  POD_NAMESPACE,
  PRIVILEGED,
  runs,
} from './container.ts';
import type { OperandContext } from './context.ts';
import { daemonSet } from './daemon-set.ts';
import type { Part } from './module.ts';
import { READ_CLUSTER_VERSION } from './sandbox.ts';
import { script, statusFile, waitUntil } from './scripts.ts';
import { validatorShell } from './validation.ts';
import { FROM_HOST, mirror, VALIDATIONS } from './volumes.ts';

/** A sandbox device plugin starts a pod of its own, which finds the features of the GPUs. */
const RIGHTS = {
  inNamespace: [
    allow('pods', 'create', ...READ, 'delete'),
    allow('nodefeatures.nfd.k8s-sigs.io', 'create', ...READ, 'update'),
  ],
  inCluster: [READ_CLUSTER_VERSION, allow(['nodes', 'pods'], 'get')],
};

const WORKLOAD_OF = { 'vfio-pci': 'vm-passthrough', 'vgpu-devices': 'vm-vgpu' };

/** Waits until the sandbox validator has passed a test, if the node's workload needs that test. */
function waitForDevices(spec: Field, test: keyof typeof WORKLOAD_OF): Container {
  const workload = statusFile('workload-type');
  return {
    ...validatorShell(spec, `${test}-validation`),
    args: [
      script(
        waitUntil(`[ -f ${workload} ]`, "the validator to name the node's workload"),
        `[ "$(cat ${workload})" = ${WORKLOAD_OF[test]} ] || exit 0`,
        waitUntil(`[ -f ${statusFile(`${test}-ready`)} ]`, `${test} to be validated`),
      ),
    ],
    env: { NVIDIA_VISIBLE_DEVICES: 'void' },
    mounts: [mirror(VALIDATIONS, FROM_HOST)],
  };
}

interface SandboxPlugin {
  name: string;
  /** Its section in the ClusterPolicy. */
  id: 'sandboxDevicePlugin' | 'kataSandboxDevicePlugin';
  waitsFor: readonly (keyof typeof WORKLOAD_OF)[];
  env?: Env;
  mounts: Container['mounts'];
}

export function sandboxPlugin(
  context: OperandContext,
  { name, id, waitsFor, env, mounts }: SandboxPlugin,
): Part[] {
  const { spec, section } = context;
  return [
    ...account(context, { name, ...RIGHTS, scc: [], sccLacksCapabilities: true }),
    daemonSet(context, {
      name: `${name}-daemonset`,
      account: name,
      scc: name,
      initContainers: waitsFor.map((test) => waitForDevices(spec, test)),
      containers: [
        {
          name: `${name}-ctr`,
          ...runs(spec, id),
          args: argsOf(section),
          env: { NODE_NAME, POD_NAMESPACE, ...env, ...envOf(section) },
          securityContext: PRIVILEGED,
          mounts,
        },
      ],
    }),
  ];
}
