// Some inputs make or change a policy, but cannot be read as one. `check` names each of them, so
// that its result is no false all-clear. When in doubt, it names the input.
import { Field } from '../../base/data/field.ts';
import { isRecord } from '../../base/data/json.ts';
import { parseYaml } from '../../base/data/yaml.ts';
import {
  describeObject,
  type KubeObject,
  type Metadata,
} from '../../base/kubernetes/kubernetes.ts';
import { isNvidiaResource } from '../../model/api/nvidia.ts';
import {
  generatesChart,
  isReleasePatch,
  namesChart,
  operatorDirectory,
} from './chart-references.ts';
import { isFact } from './keep.ts';
import { fileOf, type Input, type Located, type Position } from './manifest.ts';
import { embeddedTexts, holdsMapping } from './nested.ts';
import {
  areNvidiaValues,
  mayBeTemplatedValues,
  mayHoldValues,
  umbrellaKeyIn,
} from './nvidia-values.ts';
import { patchesPolicy } from './policy-patches.ts';

export interface Unchecked extends Position {
  /** What it is, and how to get it checked. */
  message: string;
}

/** What the rest of the input holds. */
interface Context {
  policies: readonly Metadata[];
  files: readonly string[];
}

export const BUILD_OVERLAY =
  'Build it first, and pass the result, as in: kustomize build OVERLAY | gpu-gate check -';

export const asUnappliedPatch = ({ locate }: Located): Unchecked => ({
  ...locate([]),
  message: `this file is a Kustomize patch. ${BUILD_OVERLAY}`,
});

// Each is the rest of a sentence that starts with the name of a document.
const INSTALLS_CHART = `installs NVIDIA's chart in a way that gpu-gate cannot read. Save its values in a file of their own, and check that file.`;
const HOLDS_VALUES = `holds values for NVIDIA's chart, but no release in the input uses them. Add the release's file to the command.`;
const HOLDS_POLICY = 'holds a policy. Save that policy in a file of its own, and check the file.';
const INSTALLS_DIRECTORY =
  'installs the GPU Operator from a directory that is not in the input. Add that directory to the command.';
const IS_TEMPLATE =
  "is a template that makes a policy or installs NVIDIA's chart. Render it first, for example: helm template CHART | gpu-gate check -";

/** For text that is not YAML until a tool renders it. */
const POLICY_OR_CHART =
  /api_?Version\W{1,8}(?:nvidia\.com|gpugate\.dev)\/|\bchart\w{0,8}\W{1,8}(?:[^\s"']{0,256}\/)?gpu-operator(?![\w-])/i;

/** Most documents have none of these words, and the search inside them would take most of the time. */
const MAY_CONCERN = /gpu-operator|nvidia|\b(?:target|fieldPaths)\\*["']?:/i;

/** The marks of Go's and Jinja's templates. */
export const isTemplateText = (text: string): boolean => /\{[{%]/.test(text);

export const mayMakePolicy = (text: string, file: string): boolean =>
  POLICY_OR_CHART.test(text) || mayBeTemplatedValues(text, file);

/** As in an OpenShift Template, or a Policy of Open Cluster Management. */
const isPolicy = (mapping: Field): boolean =>
  /^(?:ClusterPolicy|NVIDIADriver|GPUCluster)$/.test(mapping.get('kind').text) &&
  mapping.get('apiVersion').text.startsWith('nvidia.com/') &&
  mapping.get('spec').exists;

/** @param name of the ConfigMap or Secret that holds the text. Other objects name their own chart. */
function whyTextIsUnchecked(text: string, context: Context, name?: string): string | undefined {
  if (!MAY_CONCERN.test(text) && !mayHoldValues(text)) return undefined;
  const documents = parseYaml(text);
  if (!Array.isArray(documents)) {
    const isValues = name !== undefined && mayBeTemplatedValues(text, name);
    return isValues || POLICY_OR_CHART.test(text) ? IS_TEMPLATE : undefined;
  }
  const areValues = (value: unknown): boolean =>
    name === undefined ? umbrellaKeyIn(value) !== undefined : areNvidiaValues(value, name);
  return documents
    .filter(({ value }) => typeof value === 'object')
    .map(({ value }) => (areValues(value) ? HOLDS_VALUES : whyUnchecked(value, context)))
    .find(Boolean);
}

function textsIn(body: Field): string[] {
  const encoded = body.get('kind').text === 'Secret' ? body.get('data').entries : [];
  const decoded = encoded.map(([, { text }]) => Buffer.from(text, 'base64').toString());
  return [body, new Field(decoded)].flatMap(embeddedTexts);
}

function whyUnchecked(value: unknown, context: Context): string | undefined {
  const document = new Field(value);
  const kind = document.get('kind').text;
  // Flux's sources only fetch the chart.
  if (document.get('apiVersion').text.startsWith('source.toolkit.')) return undefined;
  if (!/^(?:ConfigMap|Secret|HelmRelease)$/.test(kind) && !MAY_CONCERN.test(JSON.stringify(value)))
    return undefined;
  const body = new Field(isRecord(value) ? { ...value, metadata: {}, status: {} } : value);
  if (isReleasePatch(document)) return `patches a release of NVIDIA's chart. ${BUILD_OVERLAY}`;
  if (generatesChart(document) || holdsMapping(body, namesChart)) return INSTALLS_CHART;
  if (holdsMapping(body, isPolicy)) return HOLDS_POLICY;
  if (holdsMapping(body, (mapping) => patchesPolicy(mapping, context.policies)))
    return `patches a policy. ${BUILD_OVERLAY}`;
  const namesAbsentDirectory = (mapping: Field): boolean => {
    const directory = operatorDirectory(mapping);
    return directory !== undefined && !context.files.some((file) => file.includes(`${directory}/`));
  };
  if (holdsMapping(body, namesAbsentDirectory)) return INSTALLS_DIRECTORY;
  const name = /^(ConfigMap|Secret)$/.test(kind) ? document.get('metadata.name').text : undefined;
  return textsIn(body)
    .map((text) => whyTextIsUnchecked(text, context, name))
    .find(Boolean);
}

/** @param object of a kind that is no fact */
export const standsForPolicy = (object: KubeObject): boolean =>
  whyUnchecked(object, { policies: [], files: [] }) !== undefined;

/** A ConfigMap or a Secret in a repository can hold values. Those of a saved cluster are only facts. */
const mayStandForPolicy = (object: KubeObject): boolean =>
  /^(ConfigMap|Secret)$/.test(object.kind) ? !object.metadata.creationTimestamp : !isFact(object);

/** @param rest what no release has taken up */
export function uncheckedIn(input: Input, rest: Input): Unchecked[] {
  const { manifests, others, templates } = rest;
  const files = new Set([...input.manifests, ...input.others].map(fileOf));
  const context = {
    policies: input.manifests.flatMap(({ object }) =>
      isNvidiaResource(object) ? object.metadata : [],
    ),
    files: [...files].map((file) => file.replaceAll('\\', '/')),
  };
  const objects = manifests.flatMap(({ object, locate }) => {
    const why = mayStandForPolicy(object) && whyUnchecked(object, context);
    const name = object.metadata.name ? describeObject(object) : `this ${object.kind}`;
    return why ? { ...locate([]), message: `${name} ${why}` } : [];
  });
  const documents = others.flatMap((other) => {
    const why = whyUnchecked(other.value, context);
    return why ? { ...other.locate([]), message: `this file ${why}` } : [];
  });
  const unrendered = templates
    .filter(({ text, problem }) => !problem || isTemplateText(text))
    .filter(({ file, text }) => mayMakePolicy(text, file))
    .map(({ file }) => ({ file, line: 1, message: `this file ${IS_TEMPLATE}` }));
  return [...objects, ...documents, ...unrendered];
}
