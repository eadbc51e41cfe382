import { digest } from '../../../base/data/digest.ts';
import { messageOf } from '../../../base/data/errors.ts';
import type { KubeObject } from '../../../base/kubernetes/kubernetes.ts';
import { type Kind, resourceType } from '../../../base/kubernetes/resource-types.ts';
import { pathTo, type Selection } from '../../../base/kubernetes/resources.ts';
import type { KubeClient } from '../../../io/client/client.ts';
import { watch } from '../../../io/client/watch.ts';
import type { Log } from '../../../io/runtime/log.ts';
import { OPERAND_LABEL, POOL_LABEL } from '../../../model/api/names.ts';
import { isOwnedByNvidiaResource } from '../../../model/api/nvidia.ts';

/** The kinds that operands are made of. */
export const OPERAND_KINDS: readonly Kind[] = [
  'ServiceAccount',
  'Service',
  'ConfigMap',
  'DaemonSet',
  'Role',
  'RoleBinding',
  'ServiceMonitor',
  'PrometheusRule',
  'ClusterRole',
  'ClusterRoleBinding',
  'RuntimeClass',
  'SecurityContextConstraints',
];

/** What is remembered of an object that we applied. */
export interface InventoryEntry {
  kind: string;
  path: string;
  uid?: string;
  /**
   * Set only if the object has our label and is owned by a ClusterPolicy or NVIDIADriver. We never
   * remove any other object.
   */
  operand?: string;
  /** The NVIDIADriver that the object was made for. */
  pool?: string;
  /** Changes whenever the object changes, except for its status. */
  fingerprint: string;
}

export function inventoryEntryOf(object: KubeObject): InventoryEntry {
  const { uid, generation, resourceVersion, labels, annotations, ownerReferences } =
    object.metadata;
  const fingerprint = digest([
    uid,
    generation ?? resourceVersion,
    labels,
    annotations,
    ownerReferences,
  ]);
  return {
    kind: object.kind,
    path: pathTo(object),
    uid,
    operand: isOwnedByNvidiaResource(object) ? labels?.[OPERAND_LABEL] : undefined,
    pool: labels?.[POOL_LABEL],
    fingerprint,
  };
}

/** Watches the operands' objects, to notice drift and to find objects to remove. */
export class Inventory {
  readonly #selections: Selection[];
  readonly #items = new Map<Selection, Map<string, InventoryEntry>>();
  readonly #log: Log;
  #listener = (): void => undefined;

  constructor(namespace: string, log: Log) {
    this.#selections = OPERAND_KINDS.map(resourceType).map((type) => ({
      ...type,
      namespace: type.scope === 'Namespaced' ? namespace : undefined,
      labelSelector: OPERAND_LABEL,
    }));
    this.#log = log;
  }

  /** The entries by API path. Undefined until every type is loaded. */
  get items(): ReadonlyMap<string, InventoryEntry> | undefined {
    if (this.#items.size < this.#selections.length) return undefined;
    return new Map([...this.#items.values()].flatMap((items) => [...items]));
  }

  onChange(listener: () => void): void {
    this.#listener = listener;
  }

  async run(client: KubeClient, signal: AbortSignal): Promise<void> {
    const follow = (selection: Selection): Promise<void> => {
      const replace = (items: InventoryEntry[] = []): void => {
        this.#items.set(selection, new Map(items.map((entry) => [entry.path, entry])));
        if (items.length > 0) this.#listener();
      };
      const change = (type: 'put' | 'delete', entry: InventoryEntry): void => {
        const items = this.#items.get(selection);
        if (type === 'delete') items?.delete(entry.path);
        else if (items?.get(entry.path)?.fingerprint === entry.fingerprint) return;
        else items?.set(entry.path, entry);
        this.#listener();
      };
      const fail = (error: unknown): void =>
        this.#log.warn(
          { kind: selection.kind, error: messageOf(error) },
          'watch failed; will retry',
        );
      return watch(client, selection, { trim: inventoryEntryOf, replace, change, fail }, signal);
    };
    await Promise.all(this.#selections.map(follow));
  }
}
