import { text } from 'node:stream/consumers';
import { isRecord, parseJson } from '../../base/data/json.ts';
import type { KubeObject } from '../../base/kubernetes/kubernetes.ts';
import { pathOf, type Selection } from '../../base/kubernetes/resources.ts';
import { hasStatus, type KubeClient } from './client.ts';

/** Small pages keep the memory low while a large cluster is read. */
const PAGE_SIZE = 40;

interface Page {
  metadata: { resourceVersion: string; continue?: string };
  items: KubeObject[];
}

export const fieldSelectorOf = ({ name, fieldSelector }: Selection): string | undefined =>
  name === undefined ? fieldSelector : `metadata.name=${name}`;

export const isList = (answer: unknown): answer is Page =>
  isRecord(answer) && isRecord(answer.metadata) && Array.isArray(answer.items);

/** @returns undefined when the cluster does not serve the type */
export async function list<T>(
  client: KubeClient,
  selection: Selection,
  trim: (object: KubeObject) => T,
  signal?: AbortSignal,
): Promise<{ objects: T[]; resourceVersion: string } | undefined> {
  const { apiVersion, kind, namespace } = selection;
  const objects: T[] = [];
  const path = pathOf(selection, namespace);
  let page: Page | undefined;
  try {
    do {
      const query = {
        limit: String(PAGE_SIZE),
        continue: page?.metadata.continue,
        fieldSelector: fieldSelectorOf(selection),
        labelSelector: selection.labelSelector,
      };
      const answer = parseJson(await client.read({ path, query, signal }, text));
      if (answer === undefined) throw new Error(`The answer from ${path} is not JSON.`);
      if (!isList(answer)) throw new Error(`The answer from ${path} is not a list.`);
      page = answer;
      // The items of a list of built-in objects come without their type.
      objects.push(...page.items.map((item) => trim({ ...item, apiVersion, kind })));
    } while (page.metadata.continue);
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
  return { objects, resourceVersion: page.metadata.resourceVersion };
}
