import type { FactKind, Facts } from '../../model/facts/facts.ts';
import type { EventSpec } from './events.ts';

export interface ReconcileResult {
  /** Every Event that is true now, including those reported before. */
  events: EventSpec[];
  /** A write that failed. It is tried again after the Events are recorded. */
  failure?: Error;
  /** The reconcile could not begin its work yet, so the metrics do not count it as finished. */
  isWaiting?: boolean;
  /** When to run again even if no fact changes. */
  againMs?: number;
}

/**
 * One of the controller's loops. It reads facts, calls a pure function, and writes the difference.
 * It can read only the kinds that it declares, and the controller watches those.
 */
export interface Reconciler<Kind extends FactKind = FactKind> {
  name: string;
  /** A change to one of these kinds starts a reconcile. */
  kinds: readonly Kind[];
  /** Kinds that are read, but that change too often to start a reconcile. */
  alsoReads?: readonly Kind[];
  /** Gives the reconciler a function that starts a reconcile, for changes outside the facts. */
  wakeOn?: (poke: () => void) => void;
  /** The minimum time between two reconciles. Use it if every pod change starts one. */
  restMs?: number;
  /** True if no pod waits for this reconciler. In a large cluster, it then runs less often. */
  onlyReports?: boolean;
  reconcile: (facts: Facts<NoInfer<Kind>>) => Promise<ReconcileResult>;
}

/** Infers the type of the facts from the kinds that the reconciler declares. */
export const defineReconciler = <Kind extends FactKind>(reconciler: Reconciler<Kind>): Reconciler =>
  reconciler;

export const watchedKinds = (reconcilers: readonly Reconciler[]): FactKind[] =>
  reconcilers.flatMap(({ kinds, alsoReads = [] }) => [...kinds, ...alsoReads]);
