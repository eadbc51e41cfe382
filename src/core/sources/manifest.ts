import { InputError } from '../../base/data/errors.ts';
import type { FieldPath } from '../../base/data/json.ts';
import { describeProblem } from '../../base/data/schema.ts';
import type { YamlDocument } from '../../base/data/yaml.ts';
import type { KubeObject } from '../../base/kubernetes/kubernetes.ts';
import { shapeProblems } from '../../base/kubernetes/shape.ts';
import type { ValidationResult } from '../validation/result.ts';

export interface InputFile {
  name: string;
  /** Found in a directory, where files that are not manifests are to be expected. */
  wasFound: boolean;
  /** A template, which is not YAML until a tool such as Helm renders it. */
  isTemplate?: boolean;
}

export interface Position {
  file: string;
  line: number;
}

export interface Located {
  /** Where a field is written, or else its nearest parent. Any path but `[]` costs a parse. */
  locate: (path: FieldPath) => Position;
}

/** A Kubernetes object, and where it was read. */
export interface Manifest extends Located {
  object: KubeObject;
  /** The fields that are written twice with different values, of which the first is lost. */
  overwritten?: () => FieldPath[];
  /** Its file was found in a directory. */
  wasFound?: boolean;
  /** How it is written. An object that was trimmed or made has no text. */
  yaml?: YamlDocument;
  /** It follows another object with no `---` between them. */
  isJoined?: boolean;
  /** Its shape has been checked, too. */
  isTrimmed?: boolean;
  /** Set when a Node is trimmed, because trimming removes what shows this. */
  isNodePatch?: boolean;
  /** Set for an object that NVIDIA's chart makes. It gives the key of the values that sets a field. */
  chartKeyOf?: (path: FieldPath) => { key: FieldPath; isDefault: boolean } | undefined;
  /**
   * Set for an object that NVIDIA's chart makes. It words the object's findings in the chart's
   * keys, and drops those that rest on an unknown value. It takes the place of `allowingPlaceholders`.
   */
  inChartKeys?: (
    results: readonly ValidationResult[],
    validateAgain: (object: KubeObject) => readonly ValidationResult[],
  ) => ValidationResult[];
}

/** A document that is no Kubernetes object, such as Helm values. */
export interface OtherDocument extends Located {
  value: unknown;
  wasFound: boolean;
  yaml: YamlDocument;
}

export interface Input {
  /** The name of every file that was read. */
  files: string[];
  manifests: Manifest[];
  others: OtherDocument[];
  /** The templates, as text. A file in a folder that is not YAML is among them, with its problem. */
  templates: { file: string; text: string; problem?: InputError }[];
  /** The logs that stood between the objects, each with the lines that name its pod. */
  logs: string[];
}

export const joinedInputs = (parts: readonly Input[]): Input => ({
  files: parts.flatMap((each) => each.files),
  manifests: parts.flatMap((each) => each.manifests),
  others: parts.flatMap((each) => each.others),
  templates: parts.flatMap((each) => each.templates),
  logs: parts.flatMap((each) => each.logs),
});

export const fileOf = ({ locate }: Located): string => locate([]).file;

export const describePosition = ({ file, line }: Position): string => `${file}:${line}`;

export const isFromCluster = ({ object }: Manifest): boolean =>
  Boolean(object.metadata.creationTimestamp);

/** @throws InputError unless the fields that we read have the types that we expect */
export function checkShape({ object, locate }: Manifest): void {
  const [problem] = shapeProblems(object.kind, object);
  if (problem)
    throw new InputError(
      `${describePosition(locate(problem.path))}: in this ${object.kind}, ${describeProblem(problem)}`,
    );
}
