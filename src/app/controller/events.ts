import { digest } from '../../base/data/digest.ts';
import { printable } from '../../base/data/text.ts';
import { describeObject, type KubeObject } from '../../base/kubernetes/kubernetes.ts';
import { EVENTS, pathOf } from '../../base/kubernetes/resources.ts';
import { type LayerFacts, layersOf } from '../../core/settings/layers.ts';
import { hasStatus, type KubeClient } from '../../io/client/client.ts';
import type { Log } from '../../io/runtime/log.ts';
import { SETTINGS_CONFIG_MAP } from '../../model/api/names.ts';
import { type Facts, findConfigMap } from '../../model/facts/facts.ts';

/**
 * The API server deletes an Event after an hour, so an Event that is still true is written again.
 */
const REPEAT_MS = 55 * 60 * 1000;
const MAX_MESSAGE_LENGTH = 1000;
/** If thousands of pods or nodes wait for the same reason, only this many get an Event. */
export const MOST_REPORTED = 50;

export interface EventSpec {
  about: KubeObject;
  reason: string;
  message: string;
  type?: 'Normal' | 'Warning';
}

/** Puts the Event on the layer's override, or else on the ConfigMap with the chart's settings. */
export function aboutLayer(
  facts: LayerFacts & Facts<'configMaps'>,
  layer: string,
  event: Omit<EventSpec, 'about'>,
): EventSpec[] {
  const about =
    layersOf(facts).find(({ name }) => name === layer)?.override ??
    findConfigMap(facts, SETTINGS_CONFIG_MAP);
  return about ? [{ about, ...event }] : [];
}

/** The key includes the name, because cached nodes have no uid. */
const keyOf = ({ about: { kind, metadata }, reason, message }: EventSpec): string =>
  digest([kind, metadata.namespace, metadata.name, metadata.uid, reason, message]);

/** Writes each Event to the cluster and the log, and does not repeat it on every reconcile. */
export class EventRecorder {
  readonly #client: KubeClient;
  readonly #log: Log;
  #reportedAt = new Map<string, number>();

  constructor(client: KubeClient, log: Log) {
    this.#client = client;
    this.#log = log;
  }

  /**
   * @param events all Events that are true now. One that is left out is forgotten, so it is written
   * again if it returns.
   */
  async record(events: readonly EventSpec[]): Promise<void> {
    const now = Date.now();
    const byKey = new Map(events.map((event) => [keyOf(event), event]));
    this.#reportedAt = new Map(
      [...this.#reportedAt].filter(([key, at]) => byKey.has(key) && now - at < REPEAT_MS),
    );
    for (const [key, event] of byKey) {
      if (this.#reportedAt.has(key)) continue;
      await this.#emit(event);
      this.#reportedAt.set(key, now);
    }
  }

  async #emit({ about, reason, message, type = 'Warning' }: EventSpec): Promise<void> {
    const { name, namespace, uid } = about.metadata;
    const time = new Date().toISOString();
    this.#log[type === 'Warning' ? 'warn' : 'info'](
      { object: describeObject(about), reason },
      message,
    );
    const body = {
      metadata: { generateName: 'gpu-gate-' },
      involvedObject: { apiVersion: about.apiVersion, kind: about.kind, name, namespace, uid },
      type,
      reason,
      message: printable(message).slice(0, MAX_MESSAGE_LENGTH),
      source: { component: 'gpu-gate' },
      firstTimestamp: time,
      lastTimestamp: time,
      count: 1,
    };
    try {
      // The Events of a cluster-scoped object can only be in the default namespace.
      await this.#client.send({
        method: 'POST',
        path: pathOf(EVENTS, namespace ?? 'default'),
        body,
      });
    } catch (error) {
      // The namespace is being deleted, or Events are over quota. The message is still in the log.
      if (!hasStatus(error, 403, 404)) throw error;
    }
  }
}
