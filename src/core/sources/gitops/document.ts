import { Field } from '../../../base/data/field.ts';
import { isRecord } from '../../../base/data/json.ts';
import type { YamlDocument } from '../../../base/data/yaml.ts';
import { fileOf, type Manifest, type OtherDocument, type Position } from '../manifest.ts';

/** A YAML document in a repository, whether it is a Kubernetes object or not. */
export interface Document {
  file: string;
  root: Field;
  yaml: YamlDocument;
}

export const documentOf = (file: string, yaml: YamlDocument): Document => ({
  file,
  root: new Field(yaml.value),
  yaml,
});

export const asDocument = (each: Manifest | OtherDocument): Document[] =>
  each.yaml ? [documentOf(fileOf(each), each.yaml)] : [];

export const positionOf = ({ file, yaml }: Document, field?: Field): Position => ({
  file,
  line: yaml.lineOf(field?.path ?? []),
});

/** Such as `helm.toolkit.fluxcd.io/HelmRelease`. The core group is empty, as in `/Secret`. */
export const typeOf = ({ root }: Document): string =>
  `${root.get('apiVersion').text.replace(/\/?[^/]*$/, '')}/${root.get('kind').text}`;

export const nameOf = ({ root }: Document): string => root.get('metadata.name').text;

export const namespaceOf = ({ root }: Document): string => root.get('metadata.namespace').text;

/** An object without a namespace gets one when it is applied. */
export const mayShareNamespace = (a: string, b: string): boolean => a === '' || b === '' || a === b;

export const baseNameOf = (file: string): string => file.replace(/^.*[\\/]/, '');

export const isKustomization = ({ file }: Document): boolean =>
  /^kustomization\.ya?ml$/.test(baseNameOf(file));

export const isFluxKustomization = (document: Document): boolean =>
  typeOf(document) === 'kustomize.toolkit.fluxcd.io/Kustomization';

function replacedIn(value: unknown, replace: (text: string) => unknown): unknown {
  if (typeof value === 'string') return replace(value);
  if (Array.isArray(value)) return value.map((item) => replacedIn(item, replace));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, replacedIn(field, replace)]),
  );
}

/** The document with each string replaced. Its fields keep their lines. */
export const withStringsReplaced = (
  { file, yaml }: Document,
  replace: (text: string) => unknown,
): Document =>
  documentOf(file, {
    ...yaml,
    value: replacedIn(yaml.value, replace),
    withNulls: () => replacedIn(yaml.withNulls(), replace),
  });
