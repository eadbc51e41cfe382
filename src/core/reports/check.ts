import { InputError } from '../../base/data/errors.ts';
import { isRecord } from '../../base/data/json.ts';
import type { KubeObject } from '../../base/kubernetes/kubernetes.ts';
import type { Finding } from '../../model/api/finding.ts';
import { isNvidiaResource } from '../../model/api/nvidia.ts';
import { isOverride } from '../../model/api/override.ts';
import type { Facts } from '../../model/facts/facts.ts';
import { validateOverride, validateSettings } from '../overrides/validate-override.ts';
import type { Surroundings } from '../sources/assemble.ts';
import type { AppliedRelease } from '../sources/helm/applied-release.ts';
import { duplicateKeysIn } from '../sources/helm/duplicate-keys.ts';
import { secretHider } from '../sources/helm/secret-values.ts';
import { isFact } from '../sources/keep.ts';
import { checkShape, fileOf, type Input, type Manifest } from '../sources/manifest.ts';
import {
  asUnappliedPatch,
  standsForPolicy,
  type Unchecked,
  uncheckedIn,
} from '../sources/unchecked.ts';
import { allowingPlaceholders } from '../validation/placeholders.ts';
import { lifeCycleRules } from '../validation/rules/life-cycle.ts';
import { validate, type Verdict, withSettings } from '../validation/validate.ts';
import { validateOverwritten } from '../validation/validate-file.ts';
import { factsAmong, type Neighbours } from './check-facts.ts';

export interface CheckResult {
  /** How many objects were checked. A release of NVIDIA's chart counts as one. */
  checked: number;
  findings: Finding[];
  skippedRules: string[];
  notChecked: Unchecked[];
}

/** What follows from where the files are. */
export interface FileLayout {
  /** The manifests that a kustomization names as patches. */
  patches: readonly Manifest[];
  /** The files that are left out, because they cannot be parsed. */
  unparsed: readonly Unchecked[];
  /** For each object, the manifests that will share a cluster with it. */
  neighboursAmong: Neighbours;
}

/** A kustomization tells which files are patches. */
export const mattersToCheck = (object: KubeObject): boolean =>
  !isFact(object) && (/^(Kustomization|Component)$/.test(object.kind) || standsForPolicy(object));

const isSubject = ({ object }: Manifest): boolean => isNvidiaResource(object) || isOverride(object);

/** The user expects these settings to be used, so it would mislead to skip them and succeed. */
function refuseOwnValues(others: Input['others']): void {
  const own = others.find(({ value }) => isRecord(value) && isRecord(value.settings));
  if (own)
    throw new InputError(
      `${fileOf(own)} looks like values for gpu-gate's chart. Pass it with --values.`,
    );
}

export interface CheckInput extends Input {
  releases: readonly AppliedRelease[];
  /** What no release has taken up. */
  rest: Input;
  surroundings: Surroundings;
  showsSecrets?: boolean;
  /** The input needs no policy, as when a commit changes only other files. */
  mayBeEmpty?: boolean;
}

/** If a release names no version, the newest is assumed, and these findings would be guesses. */
const NEEDS_NAMED_VERSION = lifeCycleRules.map(({ id }) => id);

interface Outcome {
  findings: Finding[];
  skipped: string[];
}

function checkObject(subject: Manifest, facts: Facts, now: number): Outcome {
  checkShape(subject);
  const verdictOn = (object: KubeObject): Verdict =>
    isOverride(object)
      ? { results: validateOverride(object, facts, now), skipped: [] }
      : validate(object, facts, 'file', now);
  const again = (object: KubeObject): Verdict['results'] => verdictOn(object).results;
  const { results, skipped } = verdictOn(subject.object);
  const certain =
    subject.inChartKeys?.(results, again) ?? allowingPlaceholders(subject.object, results, again);
  const ofText = validateOverwritten(subject.object, subject.overwritten?.() ?? []);
  return {
    findings: [
      ...[...certain, ...ofText].map(({ finding, at }) => ({ ...finding, ...subject.locate(at) })),
      ...validateSettings(facts, now).map(({ finding }) => finding),
    ],
    skipped: [...skipped],
  };
}

/** Releases can share a values file, and all subjects share the settings. Each problem is told once. */
const distinct = <T>(items: readonly T[]): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

export function checkInput(
  input: CheckInput,
  { patches, neighboursAmong, unparsed }: FileLayout,
  now: number,
): CheckResult {
  const { releases, rest, surroundings } = input;
  const written = input.manifests.filter((each) => !patches.includes(each));
  const subjects = written.filter(isSubject);
  refuseOwnValues(rest.others.filter(({ wasFound }) => !wasFound));
  const notChecked = [
    ...releases.flatMap((each) => each.notChecked),
    ...unparsed,
    ...uncheckedIn(input, rest),
    ...patches.filter(isSubject).map(asUnappliedPatch),
  ];
  if (subjects.length + releases.length + notChecked.length === 0 && !input.mayBeEmpty)
    refuseOwnValues(rest.others);

  const factsFor = factsAmong(written, releases, surroundings, neighboursAmong);
  const ofReleases = releases.map((applied): Outcome => {
    const outcomes = applied.manifests
      .filter(isSubject)
      .map((subject) => checkObject(subject, factsFor.object(subject, applied), now));
    const ofValues = [...applied.findings, ...duplicateKeysIn(applied.release)];
    const findings = [
      ...withSettings(ofValues, factsFor.release(applied)),
      ...outcomes.flatMap((each) => each.findings),
    ].filter(
      ({ rule }) => applied.release.version !== undefined || !NEEDS_NAMED_VERSION.includes(rule),
    );
    return {
      findings: input.showsSecrets ? findings : findings.map(secretHider(applied.release)),
      skipped: outcomes.flatMap(({ skipped }) => skipped),
    };
  });
  const outcomes = [
    ...subjects.map((subject) => checkObject(subject, factsFor.object(subject), now)),
    ...ofReleases,
  ];
  const findings = distinct(outcomes.flatMap((each) => each.findings));
  return {
    checked: subjects.length + releases.length,
    // The findings about the settings have no file, and come last.
    findings: [...findings.filter(({ file }) => file), ...findings.filter(({ file }) => !file)],
    skippedRules: [...new Set(outcomes.flatMap(({ skipped }) => skipped))],
    notChecked: distinct(notChecked),
  };
}
