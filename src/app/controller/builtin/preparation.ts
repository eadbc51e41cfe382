// The writes that protect running drivers and managers from a change to their DaemonSets.
import type { Pod } from '../../../base/kubernetes/kubernetes.ts';
import type { OperandPlan } from '../../../core/builtin/plan.ts';
import type { EventSpec } from '../events.ts';
import type { ReconcileResult } from '../reconciler.ts';
import { type Applier, WATCH_LAG_MS } from './applier.ts';
import type { NodeWriter } from './node-writer.ts';

/**
 * Kubernetes' DaemonSet controller has its own watches of nodes, pods and DaemonSets. If it sees a
 * DaemonSet's new selector before a node's new label, it deletes the node's driver. Nothing shows
 * what that controller has seen, so we give it this much time.
 */
const WAIT_INTERVALS = 2;

const deselectionEvent = (pod: Pod): EventSpec => ({
  about: pod,
  reason: 'DriverKept',
  message: `The DaemonSet of this driver no longer selects node ${pod.spec.nodeName ?? ''}. The driver stays while GPU jobs use it, unless the upgrade policy replaces it.`,
  type: 'Normal',
});

export class Preparation {
  readonly #applier: Applier;
  readonly #nodes: NodeWriter;
  readonly #waitMs: number;
  #waitsUntil: number | undefined;

  constructor(applier: Applier, nodes: NodeWriter, intervalMs: number) {
    this.#applier = applier;
    this.#nodes = nodes;
    this.#waitMs = intervalMs * WAIT_INTERVALS;
  }

  /** Call this after writing a label on which a later write to a DaemonSet relies. */
  startWaiting(): void {
    this.#waitsUntil = Date.now() + this.#waitMs;
  }

  /** Takes the next step. Returns undefined when the DaemonSets may be written. */
  async advance(plan: OperandPlan): Promise<ReconcileResult | undefined> {
    const { deselected, released, keptManagers, ownerLabels, affinities, pauses } = plan;
    if (
      [deselected, released, keptManagers, ownerLabels, pauses].some(({ length }) => length > 0)
    ) {
      for (const { pod, labels } of keptManagers) await this.#applier.relabel(pod, labels);
      for (const pod of released) await this.#applier.release(pod);
      await this.#nodes.writeAll([...ownerLabels, ...pauses]);
      await this.#applier.deselect(deselected);
      this.startWaiting();
      return { events: deselected.map(deselectionEvent), againMs: WATCH_LAG_MS };
    }
    // The previous leader may have written the labels a moment ago.
    if (this.#waitsUntil === undefined && affinities.length > 0) this.startWaiting();
    const againMs = (this.#waitsUntil ?? 0) - Date.now();
    if (againMs > 0) return { events: [], isWaiting: true, againMs };

    for (const change of affinities) await this.#applier.setAffinity(change);
    return affinities.length > 0 ? { events: [], againMs: WATCH_LAG_MS } : undefined;
  }
}
