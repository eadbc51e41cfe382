// What `cleanup` remembers of an object. It reads every pod of the cluster, so it keeps little.
import { Field } from '../../base/data/field.ts';
import type { KubeObject, Pod } from '../../base/kubernetes/kubernetes.ts';
import { CONTROLLER_NAME, MANAGED_LABELS } from '../../model/api/names.ts';
import { revisionBeforeMark, TEMPLATE_ANNOTATION } from '../../model/facts/revisions.ts';
import { identifyOperand } from '../../model/nvidia/operand.ts';

export interface Keys {
  labels: string[];
  annotations: string[];
}

export interface Remnant {
  /** Only its type, name and uid. */
  object: KubeObject;
  /** The labels and annotations that only gpu-gate knows. */
  own: Keys;
  /** All the labels and annotations that our controller wrote last. Some have NVIDIA's names. */
  written: Keys;
  /** Whether gpu-gate made the object for its own use, so that it can be deleted. */
  isOurs: boolean;
  /** Whether it is a DaemonSet or a revision with a template of the built-in controller. */
  hasOurTemplate: boolean;
  isCordoned: boolean;
  /** For a driver whose renewal we have requested: the revision label that it had before. */
  revision?: string;
  nodeName: string;
  /** The ConfigMaps and Secrets that its pods need, each as `KIND NAME`. */
  references: string[];
  /** The node labels by which its pods are placed. */
  selects: string[];
}

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const isOwnKey = (key: string): boolean => key.startsWith('gpugate.dev/');

function referencesOf(spec: Field): string[] {
  const volumes = spec.get('volumes').items;
  const containers = [...spec.get('initContainers').items, ...spec.get('containers').items];
  const sources = [
    ...volumes,
    ...volumes.flatMap((volume) => volume.get('projected.sources').items),
    ...containers.flatMap((each) => each.get('envFrom').items),
    ...containers.flatMap((each) => each.get('env').items.map((env) => env.get('valueFrom'))),
  ];
  const named = (kind: string, paths: string[]): string[] =>
    sources
      .flatMap((source) => paths.map((path) => source.get(path).text))
      .flatMap((name) => (name.startsWith('gpu-gate-') ? `${kind} ${name}` : []));
  return [
    ...new Set([
      ...named('ConfigMap', ['configMap.name', 'configMapRef.name', 'configMapKeyRef.name']),
      ...named('Secret', [
        'secret.secretName',
        'secret.name',
        'secretRef.name',
        'secretKeyRef.name',
      ]),
    ]),
  ];
}

const selectsOf = (spec: Field): string[] => [
  ...spec.get('nodeSelector').entries.map(([key]) => key),
  ...spec
    .get('affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms')
    .items.flatMap((term) =>
      term.get('matchExpressions').items.map((each) => each.get('key').text),
    ),
];

const writtenKeys = (root: Field, part: keyof Keys): string[] =>
  root
    .get('metadata.managedFields')
    .items.filter((entry) => entry.get('manager').text === CONTROLLER_NAME)
    .flatMap((entry) => entry.get(`fieldsV1.f:metadata.f:${part}`).entries)
    .flatMap(([key]) => (key.startsWith('f:') ? key.slice('f:'.length) : []));

function isOurs(
  { kind, metadata: { name, labels, annotations } }: KubeObject,
  root: Field,
): boolean {
  const app = labels?.['app.kubernetes.io/name'];
  if (kind === 'Pod')
    return app === 'gpu-gate-probe' || (app === 'gpu-gate' && name === 'gpu-gate-test');
  if (!['ConfigMap', 'Secret', 'Lease'].includes(kind)) return false;
  return (
    labels?.[MANAGED_BY] === MANAGED_LABELS[MANAGED_BY] ||
    annotations?.['cert-manager.io/certificate-name'] === 'gpu-gate' ||
    // If the controller creates one of the chart's objects again, that object has no labels.
    (name?.startsWith('gpu-gate-') === true &&
      root
        .get('metadata.managedFields')
        .items.some((each) => each.get('manager').text === CONTROLLER_NAME))
  );
}

export function remnantOf(whole: KubeObject): Remnant {
  const { apiVersion, kind, metadata } = whole;
  const { name, namespace, uid, labels = {}, annotations = {} } = metadata;
  const root = new Field(whole);
  const template = root.get(kind === 'ControllerRevision' ? 'data.spec.template' : 'spec.template');
  const hasEnded = ['Succeeded', 'Failed'].includes(root.get('status.phase').text);
  const makesPods = kind === 'DaemonSet' || (kind === 'Pod' && !hasEnded);
  const spec = makesPods ? (kind === 'Pod' ? root : template).get('spec') : new Field(undefined);
  return {
    object: { apiVersion, kind, metadata: { name, namespace, uid } },
    own: {
      labels: Object.keys(labels).filter(
        (key) => isOwnKey(key) || (key === MANAGED_BY && labels[key] === MANAGED_LABELS[key]),
      ),
      annotations: Object.keys(annotations).filter(isOwnKey),
    },
    written: { labels: writtenKeys(root, 'labels'), annotations: writtenKeys(root, 'annotations') },
    isOurs: isOurs(whole, root),
    hasOurTemplate: TEMPLATE_ANNOTATION in template.get('metadata.annotations').textMap,
    isCordoned: root.get('spec.unschedulable').isOn,
    revision:
      kind === 'Pod' && identifyOperand(whole as Pod) === 'driver'
        ? revisionBeforeMark(whole as Pod)
        : undefined,
    nodeName: spec.get('nodeName').text,
    references: referencesOf(spec),
    selects: selectsOf(spec),
  };
}
