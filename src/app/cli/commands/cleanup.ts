import { InputError, messageOf } from '../../../base/data/errors.ts';
import { describeObject, type KubeObject } from '../../../base/kubernetes/kubernetes.ts';
import { type Kind, resourceType } from '../../../base/kubernetes/resource-types.ts';
import { DEPLOYMENTS, pathTo, type Selection } from '../../../base/kubernetes/resources.ts';
import { type CleanupPlan, planCleanup } from '../../../core/cleanup/cleanup-plan.ts';
import { type Remnant, remnantOf } from '../../../core/cleanup/remnant.ts';
import { type Connection, ignoring, KubeClient } from '../../../io/client/client.ts';
import { list } from '../../../io/client/list.ts';
import * as names from '../../../model/api/names.ts';
import { HASH_LABEL } from '../../../model/facts/revisions.ts';
import { OPERAND_KINDS } from '../../controller/builtin/inventory.ts';

export interface CleanupFlags extends Connection {
  dryRun?: boolean;
}

const WRITES_AT_ONCE = 10;

const each = (kinds: readonly Kind[], part: Partial<Selection> = {}): Selection[] =>
  kinds.map((kind) => ({ ...resourceType(kind), ...part }));

/** Everything that gpu-gate writes to, in all namespaces. */
const SELECTIONS = [
  ...each(['Node', 'Namespace', 'Pod', 'DaemonSet', 'ControllerRevision']),
  ...each(['ClusterPolicy', 'NVIDIADriver', 'GPUCluster']),
  ...each([...OPERAND_KINDS, 'Endpoints'], { labelSelector: names.OPERAND_LABEL }),
  ...each(['ConfigMap', 'Secret', 'CustomResourceDefinition'], {
    labelSelector: 'app.kubernetes.io/managed-by=gpu-gate',
  }),
  ...[
    names.STATUS_CONFIG_MAP,
    names.TRIALS_CONFIG_MAP,
    names.OPERATOR_MEMORY_CONFIG_MAP,
    names.SECRET_INDEX_CONFIG_MAP,
  ].flatMap((name) => each(['ConfigMap'], { name })),
  ...each(['Lease'], { name: names.LEASE_NAME }),
  ...each(['Secret'], { name: 'gpu-gate-issued-tls' }),
];

async function readRemnants(client: KubeClient): Promise<Remnant[]> {
  const byUid = new Map<string | undefined, Remnant>();
  for (const selection of SELECTIONS)
    for (const remnant of (await list(client, selection, remnantOf))?.objects ?? [])
      byUid.set(remnant.object.metadata.uid, remnant);
  return [...byUid.values()];
}

async function refuseIfInstalled(client: KubeClient): Promise<void> {
  const selection = { ...DEPLOYMENTS, name: names.CONTROLLER_NAME };
  const [namespace] =
    (await list(client, selection, ({ metadata }) => metadata.namespace))?.objects ?? [];
  if (namespace !== undefined)
    throw new InputError(
      `gpu-gate is still installed in namespace ${namespace}, so nothing was removed. Uninstall its chart first: helm uninstall gpu-gate -n ${namespace}`,
    );
}

const removing = (keys: readonly string[]): object =>
  Object.fromEntries(keys.map((key) => [key, null]));

async function carryOut(
  client: KubeClient,
  { unmarked, deletions, edits }: CleanupPlan,
): Promise<void> {
  // The uid keeps a write from reaching an object that was created again meanwhile.
  const writes = [
    ...unmarked.map(({ object, revision }) => {
      const metadata = { uid: object.metadata.uid, labels: { [HASH_LABEL]: revision } };
      return { object, send: () => client.merge(pathTo(object), { metadata }) };
    }),
    ...edits.map(({ object, labels, annotations }) => {
      const { uid } = object.metadata;
      const metadata = { uid, labels: removing(labels), annotations: removing(annotations) };
      return { object, send: () => client.merge(pathTo(object), { metadata }) };
    }),
    ...deletions.map((object) => {
      const body = { preconditions: { uid: object.metadata.uid } };
      return { object, send: () => client.send({ method: 'DELETE', path: pathTo(object), body }) };
    }),
  ];
  const refusal = (object: KubeObject) => (error: unknown) => {
    throw new InputError(
      `Cannot clean up ${describeObject(object)}: ${messageOf(error)} Remove the cause, and run the command again.`,
    );
  };
  while (writes.length > 0)
    await Promise.all(
      writes
        .splice(0, WRITES_AT_ONCE)
        .map(({ object, send }) => send().catch(ignoring(404, 409)).catch(refusal(object))),
    );
}

export async function cleanup(flags: CleanupFlags): Promise<CleanupPlan> {
  const client = new KubeClient('gpu-gate', flags);
  try {
    if (!flags.dryRun) await refuseIfInstalled(client);
    const plan = planCleanup(await readRemnants(client));
    if (!flags.dryRun) await carryOut(client, plan);
    return plan;
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `Cannot read the cluster at ${client.server}, so nothing was removed: ${messageOf(error)}`,
    );
  } finally {
    client.close();
  }
}
