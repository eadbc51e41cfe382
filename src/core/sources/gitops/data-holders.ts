// Finds the ConfigMap or Secret that a release refers to, or the generator that makes it.
import { derived } from '../../../base/data/derived.ts';
import type { Field } from '../../../base/data/field.ts';
import { groupedBy } from '../../../base/data/groups.ts';
import {
  type Document,
  isKustomization,
  mayShareNamespace,
  nameOf,
  namespaceOf,
  typeOf,
} from './document.ts';
import type { Repository } from './repository.ts';

export interface DataName {
  /** The document that refers to the object. */
  document: Document;
  kind: 'ConfigMap' | 'Secret';
  name: string;
  namespace?: string;
}

/** An object, or an entry of a kustomization that generates one. */
export interface Holder {
  file: string;
  document: Document;
  generator?: Field;
  /** `Kind/name` */
  id: string;
  namespace: string;
  /** It is an overlay's generator, which merges into another object or replaces it. */
  isOverlay?: boolean;
}

const GENERATORS = { ConfigMap: 'configMapGenerator', Secret: 'secretGenerator' };

function holdersIn(document: Document): Holder[] {
  const { file, root } = document;
  if (isKustomization(document))
    return Object.entries(GENERATORS).flatMap(([kind, list]) =>
      root.get(list).items.map((generator) => ({
        file,
        document,
        generator,
        id: `${kind}/${generator.get('name').text}`,
        namespace: generator.get('namespace').text,
        isOverlay: generator.get('behavior').exists,
      })),
    );
  if (!['/ConfigMap', '/Secret'].includes(typeOf(document))) return [];
  const id = `${root.get('kind').text}/${nameOf(document)}`;
  return [{ file, document, id, namespace: namespaceOf(document) }];
}

const holdersById = derived(({ documents }: Repository) =>
  groupedBy(documents.flatMap(holdersIn), ({ id }) => id),
);

/** @returns the nearest holders, of which there are several if each environment has its own */
export function holdersOf(
  repository: Repository,
  { document: from, kind, name, namespace = namespaceOf(from) }: DataName,
): { nearest: Holder[]; overlays: Holder[] } {
  const id = `${kind}/${name}`;
  const fits = (holder: Holder): boolean =>
    holder.id === id && mayShareNamespace(holder.namespace, namespace);
  // Names such as `helm-values` are common. One that lies beside another release is that release's.
  const isOfAnother = ({ document, namespace: own }: Holder): boolean =>
    own === '' &&
    repository.folderOf(document.file) !== repository.folderOf(from.file) &&
    repository
      .siblingsOf(document)
      .some((each) => typeOf(each) === typeOf(from) && nameOf(each) !== nameOf(from));
  const all = holdersById(repository).get(id) ?? [];
  const beside = repository.siblingsOf(from).flatMap(holdersIn).filter(fits);
  const nearest = repository.nearest(
    beside.length > 0 ? beside : all.filter((each) => fits(each) && !isOfAnother(each)),
    from,
  );
  return { nearest, overlays: all.filter((each) => each.isOverlay && fits(each)) };
}
