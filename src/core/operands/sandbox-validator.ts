import type { Field } from '../../base/data/field.ts';
import { findDaemonSet, listed } from '../../model/facts/facts.ts';
import { isCcCapable } from '../../model/nvidia/node.ts';
import { account, allow } from './blocks/access.ts';
import {
  argsOf,
  type Container,
  type Env,
  envOf,
  exec,
  NODE_NAME,
  PRIVILEGED_SHARING,
} from './blocks/container.ts';
import { type Context, isEnabled } from './blocks/context.ts';
import { daemonSet, PART_OF } from './blocks/daemon-set.ts';
import type { OperandModule, Optional } from './blocks/module.ts';
import { idleAfter, statusFile } from './blocks/scripts.ts';
import { AS_ROOT, validation, validatorShell } from './blocks/validation.ts';
import {
  DEFAULT_DRIVER_ROOT,
  FROM_HOST,
  hostPath,
  hostRoot,
  mirror,
  type Mount,
} from './blocks/volumes.ts';

const NAME = 'nvidia-sandbox-validator';
const WITHOUT_CC_TEST = 'gpugate.dev/without-cc-validation';
const DRIVER_FILES = mirror(hostPath('driver-install-path', DEFAULT_DRIVER_ROOT), FROM_HOST);

const sharing = (container: Container, ...mounts: Mount[]): Container => ({
  ...container,
  securityContext: { ...PRIVILEGED_SHARING, ...AS_ROOT },
  mounts: [...mounts, ...(container.mounts ?? [])],
});

/**
 * On a node that is capable of confidential computing, the test of the CC manager waits until that
 * manager is ready. The DaemonSet remembers the answer, so such nodes can come and go without a restart.
 */
function wouldWaitForever(context: Context): boolean {
  const { spec, facts } = context;
  if (!spec.get('ccManager.enabled').isOn || isEnabled('cc-manager', context)) return false;
  const annotations = findDaemonSet(facts, NAME)?.metadata.annotations;
  return annotations?.[WITHOUT_CC_TEST] !== undefined || listed(facts.nodes).some(isCcCapable);
}

/** Each test passes at once on a node whose workload does not need it. */
function validations(spec: Field, skipsCcTest: boolean): Optional<Container>[] {
  const test = (component: string, env: Env = {}): Container =>
    validation(spec, component, { WITH_WAIT: 'true', NODE_NAME, ...env });
  const envFor = (id: string): Env => ({
    DEFAULT_GPU_WORKLOAD_CONFIG: spec.get('sandboxWorkloads.defaultWorkload').text || 'container',
    ...envOf(spec.get(`validator.${id}`)),
  });
  return [
    spec.get('ccManager.enabled').isOn && !skipsCcTest && sharing(test('cc-manager')),
    sharing(test('vfio-pci', envFor('vfioPCI')), hostRoot(spec)),
    sharing(test('vgpu-manager', envFor('vgpuManager')), hostRoot(spec), DRIVER_FILES),
    test('vgpu-devices', envFor('vgpuDevices')),
  ];
}

/** Tests each node for virtual machines. The other operands there wait for its status files. */
export const sandboxValidator: OperandModule = (context) => {
  const { spec, section } = context;
  const skipsCcTest = wouldWaitForever(context);
  const own = { annotations: skipsCcTest ? { [WITHOUT_CC_TEST]: 'true' } : undefined };
  return [
    ...account(context, { name: NAME, inCluster: [allow('nodes', 'get')], scc: [] }),
    daemonSet(
      context,
      {
        name: NAME,
        account: NAME,
        selector: { app: NAME, [PART_OF]: 'gpu-operator' },
        initContainers: validations(spec, skipsCcTest),
        containers: [
          {
            ...validatorShell(spec, NAME),
            args: argsOf(section) ?? [idleAfter("echo 'All validations have passed.'")],
            env: envOf(section),
            lifecycle: { preStop: exec('sh', '-c', `rm -f ${statusFile('*')}`) },
          },
        ],
      },
      own,
    ),
  ];
};
