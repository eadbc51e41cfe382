import { derived } from '../../../base/data/derived.ts';
import { digest } from '../../../base/data/digest.ts';
import { messageOf } from '../../../base/data/errors.ts';
import { redactText } from '../../../base/data/redaction.ts';
import {
  controllerOf,
  describeObject,
  type KubeObject,
  type Metadata,
  type Pod,
  type StringMap,
  type Workload,
} from '../../../base/kubernetes/kubernetes.ts';
import { nodeAffinityOf } from '../../../base/kubernetes/node-affinity.ts';
import { pathOf, pathTo, PODS } from '../../../base/kubernetes/resources.ts';
import type { AffinityChange } from '../../../core/builtin/daemon-set-label.ts';
import { mayPrune, OUTGOING_DRIVER, type Removal } from '../../../core/builtin/removal.ts';
import type { Rendered } from '../../../core/operands/render.ts';
import { ApiError, hasStatus, ignoring, type KubeClient } from '../../../io/client/client.ts';
import { DESELECTED_LABEL, OPERAND_LABEL } from '../../../model/api/names.ts';
import type { Facts } from '../../../model/facts/facts.ts';
import { ADOPTED_ANNOTATION } from '../../../model/facts/revisions.ts';
import { type InventoryEntry, inventoryEntryOf } from './inventory.ts';

export const RETRY_MS = 30_000;
/** Our own write appears in the inventory well within this time. */
export const WATCH_LAG_MS = 1_000;
/** No watch lags this long. After this time, an older generation means a restore from a backup. */
const LONGEST_LAG_MS = 2 * 60 * 1000;
/** We remove this annotation, so that NVIDIA's operator rewrites the DaemonSet if it runs again. */
const NVIDIA_HASH = 'nvidia.com/last-applied-hash';

interface LastApply {
  wanted: string;
  at: number;
  fingerprint?: string;
  stored?: Metadata;
  refusal?: string;
}

const digestOf = derived((object: KubeObject) => digest(object));

const versionOf = (object: KubeObject | undefined): Metadata | undefined =>
  object && { uid: object.metadata.uid, generation: object.metadata.generation };

/** Whether an object must be written again, although its wanted content has not changed. */
function applyStateOf(
  last: LastApply,
  seen: InventoryEntry | undefined,
  now: number,
): 'settled' | 'lagging' | 'due' {
  if (last.refusal) return now - last.at < RETRY_MS ? 'settled' : 'due';
  if (last.fingerprint === seen?.fingerprint) return 'settled';
  return now - last.at < WATCH_LAG_MS ? 'lagging' : 'due';
}

/** Writes an object only if its wanted content has changed, or if someone else has changed it. */
export class Applier {
  readonly #client: KubeClient;
  readonly #written = new Map<string, LastApply>();
  #isUnsure = false;

  constructor(client: KubeClient) {
    this.#client = client;
  }

  /**
   * True if an object differs from a very recent write of ours. The inventory may only be lagging.
   */
  get isUnsure(): boolean {
    return this.#isUnsure;
  }

  /** Returns the operands. If the API server refused an object, that is its operand's `problem`. */
  async apply(
    operands: readonly Rendered[],
    inventory: ReadonlyMap<string, InventoryEntry>,
  ): Promise<Rendered[]> {
    this.#isUnsure = false;
    const results: Rendered[] = [];
    for (const operand of operands) {
      let { problem } = operand;
      for (const object of operand.objects)
        problem = (await this.#ensure(object, inventory)) ?? problem;
      results.push({ ...operand, problem });
    }
    return results;
  }

  /** Whether the facts have caught up with every DaemonSet that we wrote. */
  isReflectedIn({ daemonSets }: Facts<'daemonSets'>): boolean {
    return [...daemonSets.objects.values()].every((workload) => {
      const { stored, at = 0 } = this.#written.get(pathTo(workload)) ?? {};
      if (Date.now() - at > LONGEST_LAG_MS) return true;
      const { uid, generation = 0 } = stored ?? {};
      return uid !== workload.metadata.uid || generation <= (workload.metadata.generation ?? 0);
    });
  }

  /** Removes what is no longer rendered. If an operand has a problem, all its objects stay. */
  async prune(
    operands: readonly Rendered[],
    inventory: ReadonlyMap<string, InventoryEntry>,
    daemonSets: readonly Removal[],
    vacatedPools: readonly string[],
  ): Promise<void> {
    for (const { workload, keepsPods, isHeld, driversToRelease } of daemonSets) {
      for (const pod of driversToRelease) await this.release(pod);
      if (!isHeld)
        await this.#remove(inventoryEntryOf(workload), keepsPods ? 'Orphan' : 'Background');
    }
    const wanted = new Set(operands.flatMap(({ objects }) => objects.map(pathTo)));
    for (const entry of inventory.values()) {
      if (
        entry.kind !== 'DaemonSet' &&
        !wanted.has(entry.path) &&
        mayPrune(entry, operands, vacatedPools)
      )
        await this.#remove(entry, 'Background');
    }
  }

  /** Changes which nodes a DaemonSet selects, if that DaemonSet is not rendered. */
  async setAffinity({ workload, terms }: AffinityChange): Promise<void> {
    const path = pathTo(workload);
    const template = { spec: { affinity: { nodeAffinity: nodeAffinityOf(terms) } } };
    const stored = await this.#client
      .merge<Workload>(path, { metadata: { uid: workload.metadata.uid }, spec: { template } })
      .catch(ignoring(404, 409));
    if (stored) this.#written.set(path, { wanted: '', at: Date.now(), stored: versionOf(stored) });
  }

  /** Takes drivers out of their DaemonSets, which are about to stop selecting their nodes. */
  async deselect(pods: readonly Pod[]): Promise<void> {
    for (const pod of pods)
      if (!pod.metadata.labels?.[DESELECTED_LABEL])
        await this.release(pod, { [DESELECTED_LABEL]: 'true' });
  }

  /** Gives a driver a label that no DaemonSet selects. */
  release(pod: Pod, more: StringMap = {}): Promise<void> {
    return this.relabel(pod, { app: OUTGOING_DRIVER, ...more });
  }

  async relabel({ metadata: { namespace, name, uid } }: Pod, labels: StringMap): Promise<void> {
    await this.#client
      .merge(pathOf(PODS, namespace, name), {
        metadata: { uid, labels },
      })
      .catch(ignoring(404, 409));
  }

  async #remove({ path, uid }: InventoryEntry, propagationPolicy: string): Promise<void> {
    this.#written.delete(path);
    await this.#client
      .send({ method: 'DELETE', path, body: { propagationPolicy, preconditions: { uid } } })
      .catch(ignoring(404, 409));
  }

  async #ensure(
    object: KubeObject,
    inventory: ReadonlyMap<string, InventoryEntry>,
  ): Promise<string | undefined> {
    const [path, wanted, at] = [pathTo(object), digestOf(object), Date.now()];
    const last = this.#written.get(path);
    const applyState =
      last?.wanted === wanted ? applyStateOf(last, inventory.get(path), at) : 'due';
    if (applyState === 'lagging') this.#isUnsure = true;
    if (applyState !== 'due') return last?.refusal;
    let stored = last?.stored;
    try {
      if (object.kind === 'DaemonSet')
        stored = versionOf(await this.#replaceTemplate(object as Workload));
      const applied = await this.#apply(path, object);
      const { fingerprint } = inventoryEntryOf(applied);
      this.#written.set(path, { wanted, at: Date.now(), fingerprint, stored: versionOf(applied) });
      return undefined;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const refusal = `${describeObject(object)} is refused: ${redactText(error.message)}`;
      this.#written.set(path, { wanted, at, refusal, stored });
      return refusal;
    }
  }

  /**
   * NVIDIA's operator makes an NVIDIADriver the owner of its objects. An apply would add the policy
   * as a second owner, which the API server refuses. So the old owner is removed first.
   */
  async #apply(path: string, object: KubeObject): Promise<KubeObject> {
    try {
      return await this.#client.apply<KubeObject>(path, object);
    } catch (error) {
      if (!hasStatus(error, 422) || !messageOf(error).includes('NVIDIADriver/')) throw error;
      const body = [
        { op: 'test', path: '/metadata/ownerReferences/0/kind', value: 'NVIDIADriver' },
        { op: 'remove', path: '/metadata/ownerReferences/0' },
      ];
      await this.#client.send({
        method: 'PATCH',
        path,
        body,
        contentType: 'application/json-patch+json',
      });
      return this.#client.apply<KubeObject>(path, object);
    }
  }

  /**
   * Replaces the whole spec, because an apply would keep whatever NVIDIA's operator or `kubectl set
   * env` added to the template. The same write marks the DaemonSet as ours and sets OnDelete, so
   * that Kubernetes never starts a rolling update.
   */
  async #replaceTemplate(wanted: Workload): Promise<Workload | undefined> {
    const stored = await this.#client.find<Workload>(pathTo(wanted));
    if (!stored) return undefined;
    const metadata = {
      ...stored.metadata,
      // Kubernetes writes the status often, and that must not cause a conflict.
      resourceVersion: undefined,
      ownerReferences:
        controllerOf(stored)?.kind === 'NVIDIADriver'
          ? wanted.metadata.ownerReferences
          : stored.metadata.ownerReferences,
      labels: {
        ...stored.metadata.labels,
        [OPERAND_LABEL]: wanted.metadata.labels?.[OPERAND_LABEL],
      },
      annotations: {
        ...stored.metadata.annotations,
        [NVIDIA_HASH]: undefined,
        [ADOPTED_ANNOTATION]: wanted.metadata.annotations?.[ADOPTED_ANNOTATION],
      },
    };
    return this.#client.send({
      method: 'PUT',
      path: pathTo(wanted),
      body: { ...stored, metadata, spec: wanted.spec },
    });
  }
}
