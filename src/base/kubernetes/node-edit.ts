import { toPointer } from '../data/json.ts';
import type { Node, StringMap } from './kubernetes.ts';

type Changes = Readonly<Record<string, string | undefined>>;

/** `undefined` removes a label or an annotation. */
export interface NodeEdit {
  labels?: Changes;
  annotations?: Changes;
  unschedulable?: boolean;
}

/** The second edit wins. An object that starts with a spread would take several times the memory. */
export const combinedEdit = (first: NodeEdit, second: NodeEdit): NodeEdit => ({
  labels: Object.assign({}, first.labels, second.labels),
  annotations: Object.assign({}, first.annotations, second.annotations),
  unschedulable: second.unschedulable ?? first.unschedulable,
});

export const labelsAfter = (node: Node, edit: NodeEdit): StringMap =>
  Object.fromEntries(
    Object.entries({ ...node.metadata.labels, ...edit.labels }).filter(
      (entry): entry is [string, string] => entry[1] !== undefined,
    ),
  );

const differs = (map: StringMap | undefined, changes: Changes = {}): boolean =>
  Object.keys(changes).some((key) => map?.[key] !== changes[key]);

const changesCordon = ({ spec }: Node, { unschedulable }: NodeEdit): boolean =>
  unschedulable !== undefined && unschedulable !== Boolean(spec?.unschedulable);

export const changesNode = (node: Node, edit: NodeEdit): boolean =>
  differs(node.metadata.labels, edit.labels) ||
  differs(node.metadata.annotations, edit.annotations) ||
  changesCordon(node, edit);

function editMap(node: Node, field: 'labels' | 'annotations', changes: Changes = {}): object[] {
  const map = node.metadata[field];
  const differing = Object.entries(changes).filter(([key, value]) => map?.[key] !== value);
  const operations = differing.flatMap(([key, value]) => {
    const path = toPointer(['metadata', field, key]);
    return [
      // In a `test`, the API server treats a missing key as null.
      { op: 'test', path, value: map?.[key] ?? null },
      value === undefined ? { op: 'remove', path } : { op: 'add', path, value },
    ];
  });
  const path = `/metadata/${field}`;
  return map || operations.length === 0
    ? operations
    : [{ op: 'test', path, value: null }, { op: 'add', path, value: {} }, ...operations];
}

/**
 * A JSON Patch that fails if a value has changed since we read it, because operands write these
 * labels too. A resourceVersion would also detect that, but would fail after every heartbeat.
 */
export function nodePatch(node: Node, edit: NodeEdit): object[] {
  const { labels, annotations, unschedulable } = edit;
  const path = '/spec/unschedulable';
  const cordon = [
    { op: 'test', path, value: unschedulable ? null : true },
    { op: 'add', path, value: unschedulable },
  ];
  return [
    ...editMap(node, 'labels', labels),
    ...editMap(node, 'annotations', annotations),
    ...(changesCordon(node, edit) ? cordon : []),
  ];
}
