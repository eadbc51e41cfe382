import nvidiaSchema from '../../../../schemas/nvidia.schema.json';
import { derived } from '../../../base/data/derived.ts';
import { Field } from '../../../base/data/field.ts';
import { isRecord, valueAt } from '../../../base/data/json.ts';
import { type FieldProblem, schemaChecker } from '../../../base/data/schema.ts';
import { enumerate, quote } from '../../../base/data/text.ts';
import type { CustomResourceDefinition } from '../../../base/kubernetes/kubernetes.ts';
import { NVIDIA_KINDS } from '../../../model/api/nvidia.ts';
import { listed } from '../../../model/facts/facts.ts';
import { GPU_CLUSTER_NAME } from '../../../model/nvidia/dra.ts';
import { releasesOf } from '../../../model/nvidia/field-releases.ts';
import {
  intendedField,
  OWN_STRUCTURES,
  type Structure,
  unknownFields,
} from '../../../model/nvidia/known-fields.ts';
import { isFieldRead } from '../field-releases.ts';
import type { Rule, Violation } from '../rule.ts';
import type { Subject } from '../subject.ts';

const CHECKERS = new Map(
  NVIDIA_KINDS.map((kind) => [kind, schemaChecker(nvidiaSchema, `/definitions/${kind}`)]),
);
export const ownProblems = derived(
  ({ object }: Subject) => CHECKERS.get(object.kind)?.(object) ?? [],
);

const crdSchema = derived(({ spec }: CustomResourceDefinition) => {
  const schema: Structure | undefined =
    spec?.versions?.[0]?.schema?.openAPIV3Schema ?? spec?.validation?.openAPIV3Schema;
  return schema && { structure: schema, check: schemaChecker(schema) };
});

/** NVIDIA's own CRD, when the input or the cluster has it. */
function installedCrd({ facts, isPolicy, object }: Subject): CustomResourceDefinition | undefined {
  const name = `${isPolicy ? 'clusterpolicies' : `${object.kind.toLowerCase()}s`}.nvidia.com`;
  return listed(facts.nvidiaCrds).find(({ metadata }) => metadata.name === name);
}

function installedSchema(subject: Subject): ReturnType<typeof crdSchema> {
  const crd = installedCrd(subject);
  return crd && crdSchema(crd);
}

/** For the usual mistakes. The others get the rule's own fix. */
function fixOf(at: Field, message: string): string | undefined {
  if (message.startsWith('must be a string') && typeof at.value !== 'object')
    return 'Put the value in quotes: YAML reads 580 as a number, and yes or on as true.';
  if (!message.startsWith('must be a list')) return undefined;
  return at.path.at(-1) === 'env'
    ? 'Write a list of names and values, as in env: [{name: HTTP_PROXY, value: "http://proxy.example.com:3128"}].'
    : 'Write a list, even for one item. In YAML, each item starts with "- ".';
}

function toViolation({ object }: Subject, { path, message }: FieldProblem): Violation {
  const at = new Field(valueAt(object, path), path);
  // YAML reads `{{ .Values.a }}` as a mapping of one null, which is then dropped.
  if (isRecord(at.value) && at.entries.length === 0)
    return {
      at,
      message: `${at.label} ${message}`,
      fix: 'If this is a template, render it first.',
    };
  return { at, message: `${at.label} ${message}`, fix: fixOf(at, message) };
}

/** Our schema describes one release. Another release may accept the value, or lack the field. */
const ownSchemaHolds = (subject: Subject, at: Field): boolean =>
  subject.isKnownRelease && isFieldRead(subject, at);

function* wrongTypes(subject: Subject): Iterable<Violation> {
  const problems = ownProblems(subject).filter(({ keyword }) => keyword === 'type');
  if (problems.length === 0) return;
  const installed = installedSchema(subject)?.check(subject.object);
  const refused = installed && new Set(installed.map(({ path }) => path.join('.')));
  for (const problem of problems) {
    const violation = toViolation(subject, problem);
    // The built-in controller reads the object by our schema, whatever the CRD lets through.
    const isCertain =
      refused && !subject.isBuiltIn
        ? refused.has(problem.path.join('.'))
        : ownSchemaHolds(subject, violation.at);
    yield { ...violation, uncertain: !isCertain };
  }
}

function* fieldsUnder(field: Field): Iterable<Field> {
  for (const [, child] of field.entries) yield* [child, ...fieldsUnder(child)];
}

export const schemaRules: Rule[] = [
  {
    id: 'field-type',
    severity: 'deny',
    reason:
      'The value has the wrong type, such as a number instead of a string. No release of the operator accepts it.',
    fix: 'Write a value of the right type.',
    alsoChecks: 'GPUCluster',
    check: wrongTypes,
  },
  {
    id: 'refused-by-crd',
    severity: 'deny',
    reason:
      "The API server checks required fields, allowed values and ranges against NVIDIA's CRD.",
    fix: 'Write a value that the CRD allows. A required section may be empty, written as {}.',
    filesOnly: true,
    alsoChecks: 'GPUCluster',
    *check(subject) {
      const installed = installedSchema(subject);
      const reported = new Set(
        ownProblems(subject)
          .filter(({ keyword }) => keyword === 'type')
          .map(({ path }) => path.join('.')),
      );
      if (!subject.spec.exists && !subject.isGpuCluster)
        yield { at: subject.spec, message: 'The object has no spec.' };
      const { name, generateName } = subject.object.metadata;
      if (!name && !generateName)
        yield {
          at: new Field(name, ['metadata', 'name']),
          message: 'The object has no name.',
          fix: 'Set metadata.name.',
        };
      else if (subject.isGpuCluster && name !== GPU_CLUSTER_NAME)
        yield {
          at: new Field(name, ['metadata', 'name']),
          uncertain: !subject.isKnownRelease,
          message: `A GPUCluster must have the name ${quote(GPU_CLUSTER_NAME)}.`,
          fix: `Set metadata.name to ${GPU_CLUSTER_NAME}.`,
        };
      for (const problem of installed ? installed.check(subject.object) : ownProblems(subject)) {
        if (problem.path[0] !== 'spec' || reported.has(problem.path.join('.'))) continue;
        // v1.7 required fewer sections.
        if (!installed && problem.keyword === 'required' && subject.release('<1.8')) continue;
        reported.add(problem.path.join('.'));
        const violation = toViolation(subject, problem);
        yield { ...violation, uncertain: !installed && !ownSchemaHolds(subject, violation.at) };
      }
    },
  },
  {
    id: 'api-version-unknown',
    severity: 'deny',
    reason: "The API server serves only the versions in NVIDIA's CRD.",
    fix: 'Write nvidia.com/v1 for a ClusterPolicy, and nvidia.com/v1alpha1 for an NVIDIADriver or a GPUCluster.',
    filesOnly: true,
    alsoChecks: 'GPUCluster',
    *check(subject) {
      const { apiVersion, kind } = subject.object;
      const installed = installedCrd(subject)?.spec?.versions?.map(({ name }) => name);
      const served = (installed ?? [subject.isPolicy ? 'v1' : 'v1alpha1']).map(
        (name) => `nvidia.com/${name}`,
      );
      if (!served.includes(apiVersion))
        yield {
          at: new Field(apiVersion, ['apiVersion']),
          uncertain: !installed && !subject.isKnownRelease,
          message: `${kind} has no version ${quote(apiVersion)}, only ${enumerate(served.map(quote))}.`,
        };
    },
  },
  {
    id: 'unknown-field',
    // Never a denial: it may be a field of a newer release.
    severity: 'warn',
    reason:
      'If a field is not in the CRD, kubectl and Helm 4 refuse the object. With other clients, the field is dropped without a message.',
    fix: 'Correct or remove the field.',
    filesOnly: true,
    alsoChecks: 'GPUCluster',
    *check(subject) {
      const installed = installedSchema(subject)?.structure;
      const structure = (installed ?? OWN_STRUCTURES[subject.object.kind])?.properties?.spec ?? {};
      for (const unknown of unknownFields(subject.spec, structure)) {
        const releases = subject.isPolicy ? releasesOf(unknown.at.path) : undefined;
        if (!installed && releases && subject.release(releases)) continue;
        const intended = intendedField(unknown, structure, ['spec']);
        const history = releases ? ` in this release. Operators ${releases} have it` : '';
        yield {
          at: unknown.at,
          message: `${unknown.at.label} is not a field${history}.${intended ? ` Did you mean ${intended}?` : ''}`,
        };
      }
      const misplaced = new Field(subject.object).entries.filter(
        ([name]) => !['apiVersion', 'kind', 'metadata', 'spec', 'status'].includes(name),
      );
      for (const [name, at] of misplaced)
        yield {
          at,
          message: `${name} is not a field at the top level. Did you mean to indent it under spec?`,
        };
    },
  },
  {
    id: 'field-too-new',
    nvidiaOnly: true,
    severity: 'warn',
    reason: 'The installed operator is older than the field, and does not read it.',
    fix: 'Remove the field, or upgrade the operator.',
    only: 'ClusterPolicy',
    filesOnly: true,
    *check(subject) {
      for (const at of installedSchema(subject) ? [] : fieldsUnder(subject.spec)) {
        const releases = releasesOf(at.path) ?? '';
        if (/^>=\S+$/.test(releases) && !subject.release(releases)) {
          yield {
            at,
            message: `${at.label} was added in operator v${releases.slice(2)}, but the installed operator is v${subject.operator.version}.`,
          };
        }
      }
    },
  },
];
