import type { Pod } from '../../base/kubernetes/kubernetes.ts';
import { nodePatch } from '../../base/kubernetes/node-edit.ts';
import { isTerminating } from '../../base/kubernetes/pod-status.ts';
import { pathTo } from '../../base/kubernetes/resources.ts';
import type { HealingPolicy } from '../../core/healing/holds.ts';
import type { OperandPod } from '../../core/healing/operand-pods.ts';
import {
  type Driver,
  driversAmong,
  type RenewalFacts,
} from '../../core/healing/renewal/drivers.ts';
import { type Outlook, planRenewals } from '../../core/healing/renewal/plan.ts';
import { type RenewalStep, request } from '../../core/healing/renewal/steps.ts';
import { ApiError, hasStatus, type KubeClient } from '../../io/client/client.ts';
import { STAMP_ANNOTATION } from '../../model/api/names.ts';
import { HASH_LABEL, isMarkedForRenewal } from '../../model/facts/revisions.ts';
import type { EventSpec } from './events.ts';
import { renewalEvent } from './healing-events.ts';
import { dryRunRenewal, isAsStored } from './replacement-dry-run.ts';

interface DryRun {
  at: number;
  obstacle?: string;
  /** True if the dry run before this one failed too. */
  isRepeated: boolean;
}

export interface RenewalResult {
  outlooks: ReadonlyMap<Pod, Outlook>;
  events: EventSpec[];
  /** True while a driver waits for its turn, or a request is open. */
  isBusy: boolean;
}

/** Carries out `planRenewals`. */
export class DriverRenewer {
  readonly #client: KubeClient;
  readonly #policy: HealingPolicy;
  /** By node. After a restart the waits begin again, so a restart never brings a request forward. */
  readonly #settings = new Map<string, { stamp?: string; since: number }>();
  /** By node. */
  readonly #dryRuns = new Map<string, DryRun>();
  #triedAt = 0;

  constructor(client: KubeClient, policy: HealingPolicy) {
    this.#client = client;
    this.#policy = policy;
  }

  async renew(
    pods: readonly OperandPod[],
    facts: RenewalFacts,
    lacksReference: boolean,
  ): Promise<RenewalResult> {
    const { renewDrivers: isOn = false, intervalMs } = this.#policy;
    const drivers = driversAmong(
      isOn ? pods : pods.filter(({ pod }) => isMarkedForRenewal(pod)),
      facts,
    );
    this.#observe(drivers, facts);
    // The webhook can go down, or a quota can fill up, while an upgrade waits for jobs.
    const open = drivers.filter(({ isMarked, subject }) => isMarked && !isTerminating(subject.pod));
    for (const driver of isOn ? open : [])
      if (Date.now() - this.#dryRunAt(driver) >= intervalMs) await this.#dryRun(driver, facts);

    const input = {
      isOn,
      intervalMs,
      lacksReference,
      steadySince: this.#steadySince,
      obstacleOf: this.#obstacleOf,
    };
    const { steps, due, outlooks } = planRenewals(drivers, input, facts, Date.now());
    const events: EventSpec[] = [];
    for (const step of [...steps, ...(await this.#nextRequest(due, facts))])
      events.push(...(await this.#take(step)));
    const isWaiting = [...outlooks.values()].some(({ hold }) => !hold);
    return { outlooks, events, isBusy: isWaiting || open.length + due.length + steps.length > 0 };
  }

  #observe(drivers: readonly Driver[], { nodes }: RenewalFacts): void {
    for (const { subject } of drivers) {
      const { pod, nodeName, missed } = subject;
      const stamp = missed ?? pod.metadata.annotations?.[STAMP_ANNOTATION];
      const known = this.#settings.get(nodeName);
      if (known && known.stamp === stamp) continue;
      this.#settings.set(nodeName, { stamp, since: Date.now() });
      this.#dryRuns.delete(nodeName);
    }
    for (const byNode of [this.#settings, this.#dryRuns])
      for (const name of byNode.keys()) if (!nodes.objects.has(name)) byNode.delete(name);
  }

  readonly #steadySince = ({ subject }: Driver): number =>
    this.#settings.get(subject.nodeName)?.since ?? Date.now();

  /** One failure does not end a request, because `serve` may see new settings a moment after us. */
  readonly #obstacleOf = ({ subject, isMarked }: Driver): string | undefined => {
    const last = this.#dryRuns.get(subject.nodeName);
    return isMarked && !last?.isRepeated ? undefined : last?.obstacle;
  };

  #dryRunAt({ subject }: Driver): number {
    return this.#dryRuns.get(subject.nodeName)?.at ?? 0;
  }

  /** @returns whether a new pod would be admitted with the current settings */
  async #dryRun({ subject }: Driver, facts: RenewalFacts): Promise<boolean> {
    const obstacle = await dryRunRenewal(this.#client, subject, facts);
    const isRepeated = this.#dryRuns.get(subject.nodeName)?.obstacle !== undefined;
    this.#dryRuns.set(subject.nodeName, { at: Date.now(), obstacle, isRepeated });
    return obstacle === undefined;
  }

  /** One request in an interval, so that the facts show each request before the next is planned. */
  async #nextRequest(due: readonly Driver[], facts: RenewalFacts): Promise<RenewalStep[]> {
    if (Date.now() - this.#triedAt < this.#policy.intervalMs) return [];
    const refusedAt = (each: Driver): number => (this.#obstacleOf(each) ? this.#dryRunAt(each) : 0);
    const [driver] = due.toSorted((a, b) => refusedAt(a) - refusedAt(b));
    if (!driver) return [];
    const isAdmitted = await this.#dryRun(driver, facts);
    this.#triedAt = Date.now();
    return isAdmitted ? [request(driver, Date.now())] : [];
  }

  async #take(step: RenewalStep): Promise<EventSpec[]> {
    const { driver, revision, edit } = step;
    const [client, { pod }] = [this.#client, driver.subject];
    const body = nodePatch(driver.node, edit);
    const patchNode = (dryRun?: 'All'): Promise<unknown> =>
      client.send({
        method: 'PATCH',
        path: pathTo(driver.node),
        query: { dryRun },
        body,
        contentType: 'application/json-patch+json',
      });
    try {
      // The watches of pods and of nodes can lag, and each can show half of our last step.
      const checks = await Promise.all([pod, driver.node].map((each) => isAsStored(client, each)));
      if (checks.includes(false)) return [];
      // A mark alone starts an upgrade, so first make sure that the request can be recorded.
      if (revision && !driver.isMarked) await patchNode('All');
      if (revision)
        await client.merge(pathTo(pod), {
          metadata: { uid: pod.metadata.uid, labels: { [HASH_LABEL]: revision } },
        });
      if (body.length > 0) await patchNode();
      return revision ? [renewalEvent(step)] : [];
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // The pod or the node has just changed. The next reconcile plans again.
      return hasStatus(error, 404, 409, 422) ? [] : [renewalEvent(step, error.message)];
    }
  }
}
