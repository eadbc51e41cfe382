// What the controller says about the pods that healing has found: in Events, metrics and `doctor`.
import { groupedBy } from '../../base/data/groups.ts';
import { counted } from '../../base/data/text.ts';
import type { Pod } from '../../base/kubernetes/kubernetes.ts';
import { isMarkedForRenewal } from '../../model/facts/revisions.ts';
import { type PodChange, summaryOf } from './changes/pod-changes.ts';
import type { EvictionCandidate } from './healing.ts';
import type { HealingPolicy } from './holds.ts';
import { reasonToAct } from './needs-admin.ts';
import type { RenewalFacts } from './renewal/drivers.ts';
import type { Outlook } from './renewal/plan.ts';

export interface Report {
  candidate: EvictionCandidate;
  /** Empty if the pod is not stale. */
  changes: readonly PodChange[];
  /** Why the pod is not replaced. */
  hold?: string;
  /** Why an admin must act. */
  reasonToAct?: string;
  /** True if a driver upgrade replaces the pod, and not an eviction. */
  isRenewed?: boolean;
}

export interface ReportInput {
  policy: HealingPolicy;
  changes: ReadonlyMap<Pod, readonly PodChange[]>;
  /** What the renewal of drivers does with each stale driver. */
  outlooks?: ReadonlyMap<Pod, Outlook>;
  /** Why the last attempt to evict the pod was refused. */
  refusalOf: (candidate: EvictionCandidate) => string | undefined;
}

/** The pods that need an admin come first, because only the first pods get an Event. */
export function reportsOn(
  candidates: readonly EvictionCandidate[],
  input: ReportInput,
  facts: RenewalFacts,
): Report[] {
  const reports = candidates.map((candidate): Report => {
    const changes = input.changes.get(candidate.pod) ?? [];
    // A driver that has failed is evicted instead, unless its renewal is already under way.
    const isEvicted = candidate.cause !== 'working' && !isMarkedForRenewal(candidate.pod);
    const outlook = isEvicted ? undefined : input.outlooks?.get(candidate.pod);
    const hold = outlook ? outlook.hold : (candidate.hold ?? input.refusalOf(candidate));
    const reason =
      hold && (outlook?.reasonToAct ?? reasonToAct(candidate, changes, input.policy, facts));
    return { candidate, changes, hold, reasonToAct: reason, isRenewed: outlook !== undefined };
  });
  return reports.sort((a, b) => Number(!a.reasonToAct) - Number(!b.reasonToAct));
}

export const adviceOf = ({ reasonToAct: reason }: Report): string =>
  reason ? `You must act: ${reason}.` : 'These old settings need no action.';

const MOST_SUMMARIES = 8;

/** One line for each group of stale pods that have the same operand and the same changes. */
export function staleSummaries(reports: readonly Report[]): string[] {
  const stale = reports.filter(({ candidate }) => candidate.missed);
  const groups = [...groupedBy(stale, ({ changes }) => changes).values()]
    .flatMap((same) => [...groupedBy(same, (each) => each.reasonToAct).values()])
    .flatMap(([first, ...others]) => {
      if (!first) return [];
      const { pod, operand } = first.candidate;
      const text = `of the ${operand}: ${summaryOf(pod, first.changes)} ${adviceOf(first)}`;
      return { text, count: others.length + 1 };
    });
  return [...groupedBy(groups, ({ text }) => text)].slice(0, MOST_SUMMARIES).map(([text, same]) => {
    const total = same.reduce((sum, { count }) => sum + count, 0);
    return `${counted(total, 'pod')} ${text}`;
  });
}
