import type { ErrorObject } from 'ajv';
import { compileAdminSchema } from '../../base/data/admin-schema.ts';
import { Field } from '../../base/data/field.ts';
import { type FieldPath, fromPointer, isRecord, valueAt } from '../../base/data/json.ts';
import { quote } from '../../base/data/text.ts';
import { parseImage } from '../../base/kubernetes/image.ts';
import type { Constraint } from '../../model/api/override.ts';
import { sole } from '../../model/facts/facts.ts';
import { type Component, COMPONENT_IDS } from '../../model/nvidia/components.ts';
import { imageSource } from '../../model/nvidia/image-source.ts';
import { GPU_CLUSTER_SPEC, POLICY_SPEC, propertiesOf } from '../../model/nvidia/known-fields.ts';
import type { Violation } from './rule.ts';
import type { Subject } from './subject.ts';

const IMAGE_FIELDS = ['repository', 'image', 'version'];
const DRIVER_SECTIONS = ['driver', 'gds', 'gdrcopy'];
const GPU_CLUSTER_SECTIONS = Object.keys(propertiesOf(GPU_CLUSTER_SPEC));
const POLICY_SECTIONS = Object.keys(propertiesOf(POLICY_SPEC));
const UNKNOWN_IMAGE = 'nvcr.io/nvidia/unknown:unknown';
const INIT_CONTAINER = 'operator.initContainer';

type ImageSection = Omit<Component, 'id'> & { id: string };

/** Before v26.3 the DCGM exporter has an init container on OpenShift, with an image of its own. */
function imageSections(subject: Subject): readonly ImageSection[] {
  const { components, deployed, release, facts, spec } = subject;
  return deployed('dcgmExporter') && release('<26.3') && sole(facts.clusterVersions)
    ? [
        ...components,
        { id: INIT_CONTAINER, section: spec.get(INIT_CONTAINER), fallback: 'CUDA_BASE_IMAGE' },
      ]
    : components;
}

/** The three image fields as the operator will resolve them, however the image is named. */
function resolvedImage(component: ImageSection, subject: Subject): Record<string, string> {
  const source = imageSource(component, subject);
  if (
    !source ||
    source.kind === 'incomplete' ||
    (source.kind === 'named' && source.repository.text)
  )
    return {};
  const fallback = subject.defaultImage(component);
  const image = parseImage(
    source.kind === 'named' ? source.reference : (fallback ?? UNKNOWN_IMAGE),
  );
  if ('problem' in image) return {};
  const slash = image.name.lastIndexOf('/');
  return {
    repository: slash < 0 ? 'docker.io/library' : image.name.slice(0, slash),
    image: image.name.slice(slash + 1),
    version: image.digest ?? image.tag ?? 'latest',
  };
}

function merged(root: unknown, [step, ...rest]: readonly string[], fields: object): object {
  const base = isRecord(root) ? root : {};
  return step === undefined
    ? { ...base, ...fields }
    : { ...base, [step]: merged(base[step], rest, fields) };
}

function driverAsPolicySpec(spec: Field): object {
  const isSection = ([name]: [string, unknown]): boolean => DRIVER_SECTIONS.includes(name);
  const fields = Object.entries(isRecord(spec.value) ? spec.value : {});
  // An NVIDIADriver has no `enabled` field, but a constraint may apply to enabled drivers only.
  const driver = {
    enabled: true,
    ...Object.fromEntries(fields.filter((field) => !isSection(field))),
  };
  return { ...Object.fromEntries(fields.filter(isSection)), driver };
}

function asPolicy({ object, spec, isPolicy, isGpuCluster }: Subject): object {
  if (isPolicy) return object;
  return {
    ...object,
    apiVersion: 'nvidia.com/v1',
    kind: 'ClusterPolicy',
    spec: isGpuCluster ? object.spec : driverAsPolicySpec(spec),
  };
}

/** What a constraint sees: a ClusterPolicy with its images resolved, or another kind in that form. */
const asEffectivePolicy = (subject: Subject): object =>
  imageSections(subject).reduce<object>(
    (policy, section) =>
      merged(policy, ['spec', ...section.id.split('.')], resolvedImage(section, subject)),
    asPolicy(subject),
  );

/** These only sum up the errors inside them, which are checked one by one. */
const isSummary = ({ keyword, params }: ErrorObject): boolean =>
  keyword === 'if' || keyword === 'anyOf' || (keyword === 'oneOf' && !params.passingSchemas);

function isUnusedImage(path: FieldPath, subject: Subject): boolean {
  const owner = path.slice(1, -1).join('.');
  return (
    IMAGE_FIELDS.includes(String(path.at(-1))) &&
    [...COMPONENT_IDS, INIT_CONTAINER].includes(owner) &&
    !imageSections(subject).some(({ id }) => id === owner)
  );
}

function isRelevant(error: ErrorObject, path: FieldPath, subject: Subject): boolean {
  if (isSummary(error) || isUnusedImage(path, subject)) return false;
  // A list of the allowed sections was written for a policy, so it lacks the DRA driver.
  if (
    subject.isGpuCluster &&
    error.keyword === 'additionalProperties' &&
    path.join() === 'spec,draDriver'
  )
    return false;
  // An NVIDIADriver or a GPUCluster is checked only against the parts of a policy that it replaces.
  const sections = subject.isGpuCluster ? GPU_CLUSTER_SECTIONS : DRIVER_SECTIONS;
  return (
    subject.isPolicy ||
    sections.includes(String(path[1])) ||
    (path.length < 2 && error.keyword !== 'required')
  );
}

const wordsIn = (value: unknown): unknown[] =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, child]) => [key, ...wordsIn(child)])
    : [value];

/** A GPUCluster lacks most sections, and an absent section can decide a condition either way. */
function hasConditionOnPolicy(schema: object): boolean {
  const words = new Set(wordsIn(schema));
  return (
    ['if', 'not', 'anyOf', 'oneOf'].some((keyword) => words.has(keyword)) &&
    POLICY_SECTIONS.some((name) => words.has(name) && !GPU_CLUSTER_SECTIONS.includes(name))
  );
}

/** @param section with its resolved image */
const originOf = (section: unknown, { manager }: Subject): string =>
  valueAt(section, ['image']) === 'unknown'
    ? `, because gpu-gate does not know the default image here, and counts it as ${UNKNOWN_IMAGE}`
    : `, in the image name that ${manager} would use`;

export function constraintViolations(
  { message, schema }: Constraint,
  subject: Subject,
): Violation[] {
  const validate = compileAdminSchema(schema);
  if ('problem' in validate || (subject.isGpuCluster && hasConditionOnPolicy(schema))) return [];
  const policy = asEffectivePolicy(subject);
  const violations = new Map<string, Violation>();
  for (const error of validate(policy)) {
    const { missingProperty, additionalProperty } = error.params as Record<
      string,
      string | undefined
    >;
    const path = [
      ...fromPointer(error.instancePath, policy),
      ...[missingProperty ?? additionalProperty].filter((name) => name !== undefined),
    ];
    if (!isRelevant(error, path, subject)) continue;
    const own = subject.isPolicy || path[1] !== 'driver' ? path : ['spec', ...path.slice(2)];
    const [at, value] = [
      new Field(valueAt(subject.object, own), own),
      valueAt(policy, path) ?? null,
    ];
    const isResolved = at.value !== value && IMAGE_FIELDS.includes(String(path.at(-1)));
    const origin = isResolved ? originOf(valueAt(policy, path.slice(0, -1)), subject) : '';
    const detail =
      typeof value === 'object'
        ? `The value ${error.message ?? 'does not match the schema'}.`
        : `The value is ${quote(value)}${origin}.`;
    violations.set(String(at), { at, value, message: `${message} ${detail}` });
  }
  return [...violations.values()];
}
