import { finished } from 'node:stream/promises';
import type { Node } from '../../../base/kubernetes/kubernetes.ts';
import { changesNode, type NodeEdit, nodePatch } from '../../../base/kubernetes/node-edit.ts';
import { NODES, pathOf } from '../../../base/kubernetes/resources.ts';
import type { NodeChange } from '../../../core/builtin/deselection.ts';
import { hasStatus, type KubeClient } from '../../../io/client/client.ts';
import { inParallel } from '../../../io/runtime/parallel.ts';

/** A patch that was refused is tried again after this long, even if the node has not changed. */
const RETRY_MS = 10_000;

/**
 * Patches each version of a node only once. Until the watch shows the result, every reconcile asks
 * for the same patch again.
 */
export class NodeWriter {
  readonly #client: KubeClient;
  readonly #patchedAt = new WeakMap<Node, number>();

  constructor(client: KubeClient) {
    this.#client = client;
  }

  isDue(node: Node, edit: NodeEdit): boolean {
    return changesNode(node, edit) && Date.now() - (this.#patchedAt.get(node) ?? 0) > RETRY_MS;
  }

  async writeAll(edits: readonly NodeChange[]): Promise<void> {
    await inParallel(edits, ({ node, edit }) => this.write(node, edit));
  }

  /** @returns whether the node was changed */
  async write(node: Node, edit: NodeEdit): Promise<boolean> {
    if (!this.isDue(node, edit)) return false;
    this.#patchedAt.set(node, Date.now());
    try {
      const path = pathOf(NODES, undefined, node.metadata.name);
      const body = nodePatch(node, edit);
      await this.#client.read(
        { method: 'PATCH', path, body, contentType: 'application/json-patch+json' },
        // The answer is the whole node. The watch brings it too, so we do not parse it here.
        (answer) => finished(answer.resume()),
      );
      return true;
    } catch (error) {
      // The node is gone, or has changed since we read it.
      if (hasStatus(error, 404, 422)) return false;
      throw error;
    }
  }
}
