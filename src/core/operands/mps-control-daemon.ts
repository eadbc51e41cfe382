import type { SelectorRequirement } from '../../base/kubernetes/kubernetes.ts';
import { nodeAffinityOf } from '../../base/kubernetes/node-affinity.ts';
import { MPS_LABEL } from '../../model/api/names.ts';
import { listed } from '../../model/facts/facts.ts';
import { labelOf, MPS_CAPABLE_LABEL } from '../../model/nvidia/node.ts';
import { account, allow, READ } from './blocks/access.ts';
import { NODE_NAME, PRIVILEGED, runs } from './blocks/container.ts';
import type { RenderFacts } from './blocks/context.ts';
import { daemonSet } from './blocks/daemon-set.ts';
import { migEnv } from './blocks/gpu-access.ts';
import type { OperandModule } from './blocks/module.ts';
import { pluginConfig } from './blocks/plugin-config.ts';
import { waitForToolkit } from './blocks/validation.ts';
import { BOTH_WAYS, RUN_NVIDIA } from './blocks/volumes.ts';
import { mpsMounts, PLUGIN } from './device-plugin.ts';

const PROGRAM = 'mps-control-daemon';
const NAME = `${PLUGIN}-${PROGRAM}`;
const CONTAINER = `${PROGRAM}-ctr`;

const isTrue = (key: string): SelectorRequirement => ({ key, operator: 'In', values: ['true'] });

/**
 * The discovered label goes away while feature discovery is down, and Kubernetes would then stop the
 * daemon under its jobs. So once a node has our copy of the label, that copy selects the node too.
 */
function affinityOf({ nodes }: RenderFacts): object | undefined {
  if (!listed(nodes).some((node) => labelOf(node, MPS_LABEL))) return undefined;
  const nodeAffinity = nodeAffinityOf([
    { matchExpressions: [isTrue(MPS_CAPABLE_LABEL)] },
    { matchExpressions: [{ key: MPS_CAPABLE_LABEL, operator: 'DoesNotExist' }, isTrue(MPS_LABEL)] },
  ]);
  return { nodeAffinity };
}

/** Shares GPUs by MPS, on the nodes where the plugin's configuration asks for that. */
export const mpsControlDaemon: OperandModule = (context) => {
  const { spec, section } = context;
  // The config manager compares this with the command, word for word.
  const config = pluginConfig(spec, section, PROGRAM);
  const common = { ...runs(spec, 'devicePlugin'), securityContext: PRIVILEGED };
  const affinity = affinityOf(context.facts);
  const [shm, root] = mpsMounts(spec);
  return [
    ...account(context, { name: NAME, inCluster: [allow('nodes', ...READ)] }),
    daemonSet(context, {
      name: NAME,
      nodeSelector: affinity ? {} : { [MPS_CAPABLE_LABEL]: 'true' },
      // NVIDIA's operator also uses the plugin's account here, and leaves the daemon's own unused.
      account: PLUGIN,
      scc: 'hostmount-anyuid',
      gpuContainer: CONTAINER,
      pod: { hostPID: true, affinity },
      initContainers: [
        waitForToolkit(spec, RUN_NVIDIA),
        {
          name: `${PROGRAM}-mounts`,
          ...common,
          command: [PROGRAM, 'mount-shm'],
          mounts: [{ ...root, ...BOTH_WAYS }],
        },
        config.init,
      ],
      containers: [
        {
          name: CONTAINER,
          ...common,
          command: [PROGRAM],
          env: {
            NODE_NAME,
            NVIDIA_VISIBLE_DEVICES: 'all',
            NVIDIA_DRIVER_CAPABILITIES: 'compute,utility',
            ...config.env,
            ...migEnv(spec),
          },
          mounts: [shm, root, ...config.mounts],
        },
        config.sidecar,
      ],
    }),
  ];
};
