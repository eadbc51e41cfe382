// Reads the files of one side of a plan.
import { InputError } from '../../../base/data/errors.ts';
import { isRecord, valueAt } from '../../../base/data/json.ts';
import type { KubeObject } from '../../../base/kubernetes/kubernetes.ts';
import { trimWorkload } from '../../../core/plan/cost/workloads.ts';
import { mattersToCheck } from '../../../core/reports/check.ts';
import type { ChartValues } from '../../../core/sources/chart-values.ts';
import {
  fileOf,
  type Input,
  joinedInputs,
  type OtherDocument,
} from '../../../core/sources/manifest.ts';
import { optionsFor, readFiles, readValues, withListedFiles } from '../input.ts';
import type { SidePaths } from './paths.ts';

export interface ReadSide {
  input: Input;
  values?: ChartValues;
}

const decidesEviction = ({ kind }: KubeObject): boolean =>
  kind === 'PodDisruptionBudget' || kind === 'ResourceClaim';

const READ_OPTIONS = optionsFor({
  keepsWhole: (object) => decidesEviction(object) || mattersToCheck(object),
  trimPod: trimWorkload,
});

const isOwnValues = ({ value, wasFound }: OtherDocument): boolean =>
  !wasFound && [['settings'], ['gpu-gate', 'settings']].some((at) => isRecord(valueAt(value, at)));

/** A path that both sides name is read once. It can be standard input, or a large saved cluster. */
export function sideReader(): (paths: SidePaths) => Promise<ReadSide> {
  const inputs = new Map<string, Input>();
  return async ({ files, values }) => {
    const parts: Input[] = [];
    for (const path of new Set(files)) {
      const part = inputs.get(path) ?? (await readFiles([path], READ_OPTIONS));
      inputs.set(path, part);
      parts.push(part);
    }
    const input = await withListedFiles(joinedInputs(parts), READ_OPTIONS);
    const own = input.others.find(isOwnValues);
    if (own)
      throw new InputError(
        `${fileOf(own)} looks like values for gpu-gate's chart. Pass the new values with --values, and the old values with --before-values.`,
      );
    return { input, values: values === undefined ? undefined : await readValues(values) };
  };
}
