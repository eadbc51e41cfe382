import nvidiaSchema from '../../../schemas/nvidia.schema.json';
import { derived } from '../../base/data/derived.ts';
import { Field } from '../../base/data/field.ts';
import { entryOf, type FieldPath, formatPath, isRecord, valueAt } from '../../base/data/json.ts';
import { nearest } from '../../base/data/text.ts';

/** The part of JSON Schema that says which fields exist, as both a CRD and our own schema use it. */
export interface Structure {
  $ref?: string;
  allOf?: Structure[];
  properties?: Record<string, Structure>;
  items?: Structure;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
}

export const OWN_STRUCTURES = nvidiaSchema.definitions as unknown as Record<string, Structure>;

export const POLICY_SPEC = OWN_STRUCTURES.ClusterPolicy?.properties?.spec ?? {};

export const DRIVER_SPEC = OWN_STRUCTURES.NVIDIADriver?.properties?.spec ?? {};

export const GPU_CLUSTER_SPEC = OWN_STRUCTURES.GPUCluster?.properties?.spec ?? {};

export const resolve = (structure: Structure): Structure =>
  OWN_STRUCTURES[structure.$ref?.split('/').at(-1) ?? ''] ?? structure;

export const propertiesOf = derived((structure: Structure): Record<string, Structure> => {
  const { allOf = [], properties } = resolve(structure);
  return Object.fromEntries(
    [...allOf.map((part) => propertiesOf(part)), properties ?? {}].flatMap((each) =>
      Object.entries(each).filter(([, field]) => isRecord(field)),
    ),
  );
});

/** Undefined if this kind has no such field. */
export const structureAt = (kind: string, path: FieldPath): Structure | undefined =>
  path.reduce<Structure | undefined>(
    (outer, step) => outer && entryOf(propertiesOf(outer), String(step)),
    OWN_STRUCTURES[kind],
  );

export interface UnknownField {
  at: Field;
  siblings: string[];
}

/**
 * The fields that the API server would prune. A mapping without listed fields accepts any field.
 */
export function* unknownFields(field: Field, structure: Structure): Iterable<UnknownField> {
  const { items, 'x-kubernetes-preserve-unknown-fields': isOpen } = resolve(structure);
  for (const item of field.items) yield* unknownFields(item, items ?? {});
  const properties = propertiesOf(structure);
  const siblings = Object.keys(properties);
  for (const [name, child] of siblings.length > 0 ? field.entries : []) {
    const known = entryOf(properties, name);
    if (known) yield* unknownFields(child, known);
    else if (!isOpen) yield { at: child, siblings };
  }
}

/** A spec without its unknown fields, as NVIDIA's CRD would store it. */
export function knownSpec(value: unknown, structure = POLICY_SPEC): Field {
  const copy = structuredClone(value);
  for (const { at } of unknownFields(new Field(value), structure))
    Reflect.deleteProperty(valueAt(copy, at.path.slice(0, -1)) as object, String(at.path.at(-1)));
  return new Field(copy, ['spec']);
}

function* allPaths(structure: Structure, path: FieldPath): Iterable<FieldPath> {
  for (const [name, child] of Object.entries(propertiesOf(structure))) {
    yield [...path, name];
    yield* allPaths(child, [...path, name]);
  }
}

/** Names that people write by habit or from NVIDIA's chart, and the resource's names for them. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  gpuPodDeletion: 'podDeletion',
  tag: 'version',
  registry: 'repository',
  configMapName: 'name',
  name: 'configMapName',
};

/**
 * The field that was probably meant: a similar sibling, or the nearest field with the same name.
 */
export function intendedField(
  { at, siblings }: UnknownField,
  root: Structure,
  rootPath: FieldPath,
): string | undefined {
  const name = String(at.path.at(-1));
  const sibling =
    siblings.find((each) => each === entryOf(OTHER_NAMES, name)) ?? nearest(name, siblings);
  const shared = (path: FieldPath): number =>
    path.findIndex((step, index) => step !== at.path[index]);
  const [place] = [...allPaths(root, rootPath)]
    .filter((path) => path.at(-1) === name)
    .sort((a, b) => shared(b) - shared(a) || a.length - b.length);
  return sibling ?? (place && formatPath(place));
}
