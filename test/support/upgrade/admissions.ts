// A stream of admissions, each of which must get the answer that it got before the upgrade.
import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { waitFor } from '../../../dev/cluster/programs.ts';
import { messageOf } from '../../../src/base/data/errors.ts';
import { BUNDLE_KEYS, STAMP_ANNOTATION } from '../../../src/model/api/names.ts';
import { driverAt } from '../builtin.ts';
import type { TestCluster } from '../cluster.ts';
import { opsPage, running } from '../load.ts';
import { driverPod, onNode, operatorPod } from '../objects.ts';
import { type Operands, OVERRIDES, STORED_POLICY } from './installation.ts';

const MOST_ROUNDS = 5000;

export async function answersOf(cluster: TestCluster, operands: Operands) {
  const admit = async (pod) => {
    // The volume of the service account's token would have a random name.
    pod.spec.automountServiceAccountToken = false;
    const { metadata, spec } = (await cluster.tryCreate(pod)).stored;
    // A pod gets the newer hook for apt as soon as the bundle has it.
    for (const mount of spec.containers[0].volumeMounts ?? [])
      if (mount.subPath === BUNDLE_KEYS.aptSystemStore) mount.subPath = BUNDLE_KEYS.aptOwnStore;
    return { stamp: metadata.annotations?.[STAMP_ANNOTATION], spec };
  };
  const editDriver = (version) =>
    cluster.client
      .send({
        method: 'PATCH',
        path: `/apis/nvidia.com/v1/clusterpolicies/${STORED_POLICY.metadata.name}`,
        query: { dryRun: 'All' },
        contentType: 'application/merge-patch+json',
        body: { spec: driverAt(version) },
      })
      .then(
        () => 'accepted',
        (error: unknown) => (messageOf(error).includes('branch 580') ? 'denied' : messageOf(error)),
      );
  return {
    driver: await admit(driverPod()),
    remoteDriver: await admit(driverPod({}, { affinity: onNode('gpu-2') })),
    // In built-in mode, the webhook refuses the operator's pod on purpose.
    operator: operands === 'nvidia' ? await admit(operatorPod()) : undefined,
    approvedPolicy: await editDriver('580.2.2'),
    otherPolicy: await editDriver('570.1.1'),
    override: (await cluster.tryCreate({ ...OVERRIDES[0], metadata: { name: 'copy' } })).stored
      .spec,
  };
}

export class Admissions {
  rounds = 0;
  readonly failures = new Set<string>();
  readonly #cluster: TestCluster;
  #running: Promise<void> | undefined;
  #isStopped = false;
  #reconnects = false;

  constructor(cluster: TestCluster) {
    this.#cluster = cluster;
  }

  start(operands: Operands, expected: object) {
    this.#running = (async () => {
      while (!this.#isStopped && this.rounds < MOST_ROUNDS) {
        if (this.#reconnects) await this.#cluster.release.service.hangUp();
        try {
          expect(await answersOf(this.#cluster, operands)).toEqual(expected);
        } catch (error: any) {
          this.failures.add(error.actual ? JSON.stringify(error.actual) : messageOf(error));
        }
        this.rounds++;
        await setTimeout(300);
      }
    })();
  }

  /**
   * The API server keeps one connection for each of the two webhooks. While there are three replicas,
   * new connections for each round make both webhooks reach every replica in turn.
   */
  async reachEveryReplica() {
    const unreached = new Map<object, number>();
    const replicas = running(this.#cluster.release);
    const changedBy = async (replica) =>
      Number(
        /^gpugate_admissions_total{webhook="mutate",outcome="patched"} (\d+)/m.exec(
          await opsPage(replica, '/metrics'),
        )?.[1] ?? 0,
      );
    for (const replica of replicas) unreached.set(replica, await changedBy(replica));
    this.#reconnects = true;
    for (const [replica, before] of unreached)
      await waitFor('each replica to patch a pod', async () => (await changedBy(replica)) > before);
    this.#reconnects = false;
  }

  /** Waits until a round has begun and ended. */
  async wholeRound() {
    const { rounds } = this;
    await waitFor('a whole round of admissions', () => this.rounds > rounds + 1);
  }

  async stop() {
    this.#isStopped = true;
    await this.#running;
  }
}
