import { isDeepStrictEqual } from 'node:util';
import { Gauge, type Registry } from 'prom-client';
import { InputError, messageOf } from '../../base/data/errors.ts';
import type { ConfigMap, KubeObject } from '../../base/kubernetes/kubernetes.ts';
import type { Selection } from '../../base/kubernetes/resources.ts';
import { namesBuiltIn, settingsIn } from '../../core/settings/check-settings.ts';
import { SETTINGS_CONFIG_MAP } from '../../model/api/names.ts';
import type { Settings } from '../../model/api/override.ts';
import { type FactKind, type Facts, type Listing, objectKey } from '../../model/facts/facts.ts';
import { listingsOf, type Namespaces, selectionsOf } from '../../model/facts/kinds.ts';
import { trim } from '../../model/facts/trim.ts';
import type { KubeClient } from '../client/client.ts';
import { watch } from '../client/watch.ts';
import type { Log } from '../runtime/log.ts';

interface Watched {
  kind: FactKind;
  selection: Selection;
  /**
   * `unreadable` until the first list. After that, the last good state is kept during any outage.
   */
  state: Listing<unknown>['state'];
  objects: Map<string, KubeObject>;
  failure?: string;
  /** When the API server last confirmed that we had missed nothing. */
  currentAt: number;
}

const keyOf = ({ metadata }: KubeObject): string =>
  objectKey(metadata.name ?? '', metadata.namespace);

function copyOf(parts: readonly Watched[]): Map<string, KubeObject> {
  const objects = new Map<string, KubeObject>();
  for (const part of parts) part.objects.forEach((object, key) => objects.set(key, object));
  return objects;
}

export interface LiveOptions {
  /**
   * Set it if the reader never keeps the facts across an `await`. The listings then share the
   * objects of the watches. Otherwise, each change of one node costs a copy of the list of nodes.
   */
  isReadSynchronously?: boolean;
}

/** Facts that watches keep up to date. Reading them makes no API call. */
export class LiveFacts {
  readonly #namespace: string;
  readonly #log: Log;
  readonly #options: LiveOptions;
  readonly #watched: Watched[];
  readonly #listeners = new Set<(kind: FactKind) => void>();
  readonly #listings = new Map<FactKind, Listing<KubeObject>>();
  #snapshot: Facts | undefined;
  #settings: Settings | undefined;
  #settingsSource: ConfigMap | undefined;

  constructor(
    kinds: readonly FactKind[],
    namespaces: Namespaces,
    log: Log,
    options: LiveOptions = {},
  ) {
    this.#namespace = namespaces.operand;
    this.#options = options;
    this.#log = log;
    this.#watched = [...new Set<FactKind>(['configMaps', ...kinds])].flatMap((kind) =>
      selectionsOf(kind, namespaces).map((selection): Watched => ({
        kind,
        selection,
        state: 'unreadable',
        objects: new Map(),
        currentAt: Date.now(),
      })),
    );
  }

  /** What has not been loaded yet, and why. */
  get obstacles(): string[] {
    const unloaded = this.#watched.filter(({ state }) => state === 'unreadable');
    const reasons = unloaded.map(
      ({ kind, failure }) => `${kind} are not loaded${failure ? `: ${failure}` : ''}`,
    );
    return this.#settings
      ? reasons
      : [...reasons, `ConfigMap ${SETTINGS_CONFIG_MAP} is not loaded`];
  }

  /** Undefined until everything is loaded, because decisions on partial facts would be wrong. */
  get current(): Facts | undefined {
    if (!this.#snapshot && this.#settings && this.obstacles.length === 0) {
      this.#snapshot = {
        ...listingsOf((kind) => this.#listing(kind)),
        namespace: this.#namespace,
        settings: this.#settings,
        isBuiltIn: namesBuiltIn(this.#settingsSource),
      };
    }
    return this.#snapshot;
  }

  measure(registry: Registry): void {
    const age: Gauge = new Gauge({
      name: 'gpugate_facts_age_seconds',
      help: 'Time since the API server last confirmed the oldest of the facts. Under 40 when all is well.',
      registers: [registry],
      collect: () =>
        age.set((Date.now() - Math.min(...this.#watched.map(({ currentAt }) => currentAt))) / 1000),
    });
  }

  onChange(listener: (kind: FactKind) => void): void {
    this.#listeners.add(listener);
  }

  /** @throws InputError when the first settings that it reads are bad */
  async run(client: KubeClient, signal: AbortSignal): Promise<void> {
    const badSettings = new Promise<never>((_, reject) => {
      this.onChange(() => {
        const error = this.#readSettings();
        if (error && !this.#settings) reject(error);
        else if (error)
          this.#log.error(
            { error: error.message },
            'the new settings are invalid, so the last valid settings stay in use',
          );
      });
    });
    await Promise.race([
      badSettings,
      Promise.all(this.#watched.map((watched) => this.#follow(watched, client, signal))),
    ]);
  }

  #follow(watched: Watched, client: KubeClient, signal: AbortSignal): Promise<void> {
    const replace = (objects: KubeObject[] | undefined): void => {
      const next = {
        state: objects ? 'known' : 'absent',
        objects: new Map(objects?.map((object) => [keyOf(object), object])),
      } as const;
      if (next.state === watched.state && isDeepStrictEqual(next.objects, watched.objects)) return;
      this.#changed(Object.assign(watched, next));
    };
    const change = (type: 'put' | 'delete', object: KubeObject): void => {
      if (type === 'delete') watched.objects.delete(keyOf(object));
      else if (isDeepStrictEqual(watched.objects.get(keyOf(object)), object)) return;
      else watched.objects.set(keyOf(object), object);
      this.#changed(watched);
    };
    const fail = (error: unknown): void => {
      watched.failure = messageOf(error);
      this.#log.warn({ kind: watched.kind, error: watched.failure }, 'watch failed; will retry');
    };
    const current = (): void => void (watched.currentAt = Date.now());
    return watch(client, watched.selection, { trim, replace, change, current, fail }, signal);
  }

  #changed({ kind }: Watched): void {
    this.#listings.delete(kind);
    this.#snapshot = undefined;
    for (const listener of this.#listeners) listener(kind);
  }

  /** A listing is made on the first read after a change, because nodes change very often. */
  #listing(kind: FactKind): Listing<KubeObject> {
    let listing = this.#listings.get(kind);
    if (!listing) {
      const parts = this.#watched.filter((watched) => watched.kind === kind);
      const [first] = parts;
      const isShared = first && parts.length === 1 && this.#options.isReadSynchronously;
      const objects = isShared ? first.objects : copyOf(parts);
      listing = { state: first?.state ?? 'unreadable', objects };
      this.#listings.set(kind, listing);
    }
    return listing;
  }

  #readSettings(): InputError | undefined {
    const source = this.#listing('configMaps').objects.get(
      objectKey(SETTINGS_CONFIG_MAP, this.#namespace),
    );
    if (!source || source === this.#settingsSource) return undefined;
    this.#settingsSource = source;
    try {
      this.#settings = settingsIn(source);
      this.#snapshot = undefined;
      return undefined;
    } catch (error) {
      return new InputError(messageOf(error));
    }
  }
}
