import type { Field } from '../../../base/data/field.ts';
import { mayMatch } from '../policy-patches.ts';
import { type Document, isKustomization, nameOf } from './document.ts';
import { canChange } from './kustomizations.ts';
import type { Repository } from './repository.ts';

/** An object, and the document that holds or generates it. */
export interface PatchTarget {
  document: Document;
  kind: string;
  name: string;
}

export const asTarget = (document: Document): PatchTarget => ({
  document,
  kind: document.root.get('kind').text,
  name: nameOf(document),
});

/** Whether the selector of a patch or of a replacement may select the object. */
export function selects(
  repository: Repository,
  holder: Document,
  selector: Field,
  { document, kind, name }: PatchTarget,
): boolean {
  if (!mayMatch(selector.get('kind'), kind) || !mayMatch(selector.get('name'), name)) return false;
  if (selector.get('name').exists) return true;
  const metadata = document.root.get('metadata');
  const hasNothingToSelect = (['label', 'annotation'] as const).some(
    (part) =>
      /^[\w./-]+==?[\w.-]+$/.test(selector.get(`${part}Selector`).text) &&
      !selector.get('kind').exists &&
      !metadata.get(`${part}s`).exists,
  );
  if (hasNothingToSelect) return false;
  // A patch for all objects of a kind reaches the object only from a kustomization that builds it.
  return isKustomization(holder)
    ? holder === document || canChange(repository, holder, document.file)
    : selector.get('kind').exists;
}
