import { counted, enumerate, printable } from '../../base/data/text.ts';
import type { StatusCondition } from '../../base/kubernetes/kubernetes.ts';

export const condition = (
  type: string,
  holds: boolean,
  reason: string,
  message = '',
): StatusCondition => ({
  type,
  status: holds ? 'True' : 'False',
  reason,
  message: printable(message).slice(0, 2000),
});

/** The nodes that wait, grouped by what they wait for. */
export class Waits {
  readonly #nodes = new Map<string, string[]>();

  add(what: string | undefined, node: string): void {
    if (!what) return;
    const nodes = this.#nodes.get(what);
    if (nodes) nodes.push(node);
    else this.#nodes.set(what, [node]);
  }

  /** One sentence for each thing that is waited for. */
  get sentences(): string[] {
    return [...this.#nodes].map(
      ([what, nodes]) =>
        `On ${counted(nodes.length, 'node')} (${enumerate(nodes, 5)}) it waits for ${what}.`,
    );
  }
}
