import { groupedBy } from '../../base/data/groups.ts';
import type { BundlePlan, BundlePlanFacts } from '../../core/bundles/plan.ts';
import { parseVersions, withCurrentVersions } from '../../core/healing/changes/versions.ts';
import {
  type EvictionCandidate,
  type HealingFacts,
  type HealingPlan,
  planHealing,
} from '../../core/healing/healing.ts';
import { parseHistory, replacementOf } from '../../core/healing/history.ts';
import type { HealingPolicy } from '../../core/healing/holds.ts';
import type { OperandPod } from '../../core/healing/operand-pods.ts';
import { type Report, reportsOn, staleSummaries } from '../../core/healing/reports.ts';
import { MUTATION_KINDS } from '../../core/mutation/context.ts';
import { hasStatus, type KubeClient } from '../../io/client/client.ts';
import { STATUS_CONFIG_MAP } from '../../model/api/names.ts';
import { HISTORY_KEY, STALE_KEY, STALE_SUMMARY_KEY, VERSIONS_KEY } from '../../model/api/status.ts';
import type { Facts } from '../../model/facts/facts.ts';
import { changeReader } from './change-reader.ts';
import { DriverRenewer } from './driver-renewer.ts';
import { MOST_REPORTED } from './events.ts';
import { evict } from './eviction.ts';
import { candidateEvent, replacementEvent } from './healing-events.ts';
import type { ControllerMetrics } from './metrics.ts';
import { keepQuotaCredit } from './operator-memory.ts';
import type { PodReader } from './pod-reader.ts';
import type { Reconciler, ReconcileResult } from './reconciler.ts';
import { dryRunReplacement } from './replacement-dry-run.ts';
import { StateMap } from './state-map.ts';

const RETRY_INTERVALS = 3;
/**
 * The longest time that a problem must last before an eviction. It is capped because a
 * crash-looping pod never shows the same failure for more than five minutes.
 */
const LONGEST_WATCH_MS = 30_000;

const KINDS = [
  ...MUTATION_KINDS,
  'secrets',
  'pods',
  'daemonSets',
  'deployments',
  'revisions',
  'runtimeFailures',
  'clusterPolicies',
  'nvidiaDrivers',
] as const;
type Kind = (typeof KINDS)[number];

/** The earliest time at which a pod may be evicted, and why the last attempt was refused. */
interface Backoff {
  notBefore: number;
  refusal?: string;
}

export interface HealerOptions {
  client: KubeClient;
  policy: HealingPolicy;
  metrics: ControllerMetrics;
  podsOf: PodReader;
  bundlePlanFor: (facts: BundlePlanFacts) => BundlePlan;
}

const keyOf = ({ pod, cause, goal }: EvictionCandidate): string =>
  `${pod.metadata.uid ?? ''} ${cause} ${goal}`;

/** Reports the pods that admission missed, and replaces them one by one where that is safe. */
export class Healer implements Reconciler<Kind> {
  readonly name = 'healing';
  readonly kinds = KINDS;
  readonly #options: HealerOptions;
  readonly #renewer: DriverRenewer;
  readonly #changesOf = changeReader();
  #backoffs = new Map<string, Backoff>();

  constructor(options: HealerOptions) {
    this.#options = options;
    this.#renewer = new DriverRenewer(options.client, options.policy);
  }

  readonly reconcile = async (facts: Facts<Kind>): Promise<ReconcileResult> => {
    try {
      return await this.#heal(facts);
    } catch (error) {
      // The canary, or a leader that has not stopped yet, wrote the status after we read it.
      if (hasStatus(error, 409)) return this.#heal(facts);
      throw error;
    }
  };

  async #heal(facts: Facts<Kind>): Promise<ReconcileResult> {
    const { client, policy, podsOf, bundlePlanFor } = this.#options;
    const lacksReference = bundlePlanFor(facts).problems.length > 0;
    const status = new StateMap(client, facts.namespace, STATUS_CONFIG_MAP);
    const pods = await podsOf(facts);
    const stored = await status.read();
    const now = Date.now();
    const plan = planHealing(
      pods,
      facts,
      { policy, history: parseHistory(stored.data?.[HISTORY_KEY]), lacksReference },
      now,
    );
    await keepQuotaCredit(client, facts, { pods, plan }, now);
    const versions = withCurrentVersions(parseVersions(stored.data?.[VERSIONS_KEY]), facts, now);
    const stale = plan.candidates.filter(({ missed }) => missed);
    const changes = await this.#changesOf(stale, versions, facts);
    const refusalOf = (candidate: EvictionCandidate): string | undefined =>
      this.#backoffs.get(keyOf(candidate))?.refusal;
    const renewal = await this.#renewer.renew(pods, facts, lacksReference);
    const { outlooks } = renewal;
    const reports = reportsOn(plan.candidates, { policy, changes, outlooks, refusalOf }, facts);
    const written = await status.write(
      {
        [STALE_KEY]: this.#count(pods, reports),
        [STALE_SUMMARY_KEY]: staleSummaries(reports).join('\n'),
        [VERSIONS_KEY]: JSON.stringify(versions),
        [HISTORY_KEY]: JSON.stringify(plan.history),
      },
      stored,
    );

    const next = this.#next(plan, now);
    const record = (candidate: EvictionCandidate): Promise<unknown> => {
      const history = [...plan.history, replacementOf(candidate, pods, Date.now())];
      return status.write({ [HISTORY_KEY]: JSON.stringify(history) }, written);
    };
    const done =
      next && (await this.#replace(next, facts, record))
        ? [replacementEvent({ candidate: next, changes: changes.get(next.pod) ?? [] })]
        : [];
    const events = reports.slice(0, MOST_REPORTED).map(candidateEvent);
    const isIdle =
      !renewal.isBusy && plan.history.length === 0 && plan.candidates.every(({ hold }) => hold);
    return {
      events: [...events, ...done, ...renewal.events],
      againMs: isIdle ? undefined : policy.intervalMs / 2,
    };
  }

  /** Sets the metrics, and returns the same numbers for the status. */
  #count(pods: readonly OperandPod[], reports: readonly Report[]): string {
    const { stalePods, stalePodsNeedingAction } = this.#options.metrics;
    const stale = groupedBy(
      reports.filter(({ candidate }) => candidate.missed),
      ({ candidate }) => candidate.operand,
    );
    stalePods.reset();
    stalePodsNeedingAction.reset();
    for (const operand of new Set(pods.map((each) => each.operand))) {
      const ofOperand = stale.get(operand) ?? [];
      stalePods.set({ operand }, ofOperand.length);
      stalePodsNeedingAction.set({ operand }, ofOperand.filter((each) => each.reasonToAct).length);
    }
    const counts = [...stale.keys()].sort().map((operand) => [operand, stale.get(operand)?.length]);
    return JSON.stringify(Object.fromEntries(counts));
  }

  /**
   * A pod is evicted only after its problem has lasted for a while, because a change of settings
   * arrives in several writes.
   */
  #next({ candidates }: HealingPlan, now: number): EvictionCandidate | undefined {
    const fresh: Backoff = {
      notBefore: now + Math.min(this.#options.policy.intervalMs, LONGEST_WATCH_MS),
    };
    const eligible = candidates
      .filter(({ hold }) => !hold)
      .map((candidate) => ({ candidate, backoff: this.#backoffs.get(keyOf(candidate)) ?? fresh }));
    this.#backoffs = new Map(eligible.map(({ candidate, backoff }) => [keyOf(candidate), backoff]));
    const due = eligible.filter(
      ({ candidate, backoff }) => !candidate.mustWait && backoff.notBefore <= now,
    );
    // Pods whose replacement was refused come last, and the oldest refusal is tried first.
    const retryTime = ({ refusal, notBefore }: Backoff): number => (refusal ? notBefore : 0);
    return due.sort((a, b) => retryTime(a.backoff) - retryTime(b.backoff))[0]?.candidate;
  }

  /** @returns whether the pod was evicted */
  async #replace(
    candidate: EvictionCandidate,
    facts: HealingFacts,
    record: (candidate: EvictionCandidate) => Promise<unknown>,
  ): Promise<boolean> {
    const { client, policy, metrics } = this.#options;
    const { pod, operand, cause } = candidate;
    let refusal = await dryRunReplacement(client, candidate, facts);
    if (refusal === undefined) {
      await record(candidate);
      refusal = await evict(client, pod);
    }
    this.#backoffs.set(keyOf(candidate), {
      notBefore: Date.now() + policy.intervalMs * RETRY_INTERVALS,
      refusal,
    });
    if (refusal !== undefined) return false;
    metrics.replacements.inc({ operand, cause });
    return true;
  }
}
