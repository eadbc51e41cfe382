import { setTimeout } from 'node:timers/promises';
import { InputError, messageOf } from '../../../base/data/errors.ts';
import { type Connection, KubeClient } from '../../../io/client/client.ts';
import { namespacesInCluster } from '../../../io/cluster/cluster.ts';
import { DISABLED_LABEL } from '../../../model/api/names.ts';
import { canaryFailure, switchedOffMessage } from '../../controller/canary.ts';

export interface CanaryFlags extends Connection {
  namespace?: string;
  waitSeconds: number;
}

/**
 * `helm test` runs with the controller's account, which may list this one Namespace, but not get it.
 * If the user may not list it either, the canary only loses this explanation.
 */
async function isSwitchedOff(client: KubeClient, namespace: string): Promise<boolean> {
  const query = {
    fieldSelector: `metadata.name=${namespace}`,
    labelSelector: `${DISABLED_LABEL}=true`,
  };
  return client.send<{ items: unknown[] }>({ path: '/api/v1/namespaces', query }).then(
    ({ items }) => items.length > 0,
    () => false,
  );
}

export async function canary(flags: CanaryFlags): Promise<{ failure?: string }> {
  const client = new KubeClient('gpu-gate', flags);
  const deadline = Date.now() + flags.waitSeconds * 1000;
  try {
    const namespace = flags.namespace ?? (await namespacesInCluster(client, {})).operand;
    const attempt = (): Promise<string | undefined> => canaryFailure(client, namespace);
    let failure = await attempt();
    if (failure !== undefined && (await isSwitchedOff(client, namespace)))
      return { failure: switchedOffMessage(namespace) };
    while (failure !== undefined && Date.now() < deadline)
      failure = await setTimeout(1000).then(attempt);
    return { failure };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `Cannot send the test pod as a dry run to ${client.server}: ${messageOf(error)}`,
    );
  } finally {
    client.close();
  }
}
