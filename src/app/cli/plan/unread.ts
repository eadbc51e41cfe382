// The parts of the input that gpu-gate cannot read, such as a Kustomize patch. If such a part is the
// same on both sides, it causes nothing. If it differs, the plan lacks a part of the change.
import { isDeepStrictEqual } from 'node:util';
import { Field } from '../../../base/data/field.ts';
import { quote } from '../../../base/data/text.ts';
import { isSubject } from '../../../core/reports/plan/sides.ts';
import { contentOfPatch, patchesIn } from '../../../core/sources/gitops/patches.ts';
import { type BuildSteps, buildStepsOf } from '../../../core/sources/gitops/build-steps.ts';
import { describePosition, type Input, type Position } from '../../../core/sources/manifest.ts';
import { patchesPolicy } from '../../../core/sources/policy-patches.ts';
import { asUnappliedPatch, type Unchecked, uncheckedIn } from '../../../core/sources/unchecked.ts';
import { unparsedIn } from '../../../core/sources/unparsed.ts';
import { kustomizePatches } from '../../../io/files/kustomize.ts';
import { repositoryFiles } from '../../../io/files/repository-files.ts';
import type { Found } from './found.ts';

export function unreadDocumentsIn({ input, rest }: Found): Unchecked[] {
  return [
    ...unparsedIn(rest, repositoryFiles()),
    ...uncheckedIn(input, rest),
    ...kustomizePatches(input).filter(isSubject).map(asUnappliedPatch),
  ];
}

/** Of a kustomization, only the patches of a policy count. The rest belongs to other applications. */
function contentAt({ file, line }: Position, { manifests, others, templates }: Input): unknown {
  const value = [...manifests, ...others]
    .filter(({ locate }) => locate([]).file === file && locate([]).line === line)
    .map((each) => ('object' in each ? each.object : each.value))
    .at(0);
  const patches = patchesIn({ root: new Field(value) })
    .filter((patch) => patchesPolicy(patch, [{ name: 'cluster-policy' }]))
    .map((patch) => contentOfPatch(repositoryFiles(), file, patch));
  return patches.length > 0
    ? patches
    : (value ?? templates.find((each) => each.file === file)?.text);
}

function unreadParts(found: Found): BuildSteps {
  // A placeholder is part of the values, so the plan sees when it changes.
  const ofRelease = (found.release?.unresolved ?? []).filter(
    ({ leavesPolicy, path, content }) => !leavesPolicy && (!path || content !== undefined),
  );
  const parts = [
    ...ofRelease.map((each) => ({ ...each, content: each.content ?? each.message })),
    ...unreadDocumentsIn(found).map((each) => ({ ...each, content: contentAt(each, found.input) })),
  ];
  const { steps, uses } = buildStepsOf(found.input, repositoryFiles(), found.release, parts);
  return { steps: [...parts, ...steps], uses };
}

/** A line in `resources` or `components` can install or remove an object, or switch a patch on. */
const changedUses = (before: BuildSteps, after: BuildSteps): Unchecked[] =>
  [...after.uses].flatMap(([id, { count, ...position }]) => {
    const old = before.uses.get(id)?.count ?? count;
    if (old === count) return [];
    const change = count < old ? 'no longer includes' : 'now includes';
    return {
      ...position,
      message: `a kustomization ${change} this file. To see the effect, compare what "kustomize build" prints for both sides.`,
    };
  });

/** @returns a sentence or two for each part of the change that gpu-gate cannot follow */
export function unreadChanges([before, after]: readonly [Found, Found]): string[] {
  const sides = [unreadParts(before), unreadParts(after)] as const;
  const [{ steps: old }, { steps: now }] = sides;
  const onlyIn = (own: typeof old, others: typeof old): Unchecked[] =>
    own.filter(({ content }) => !others.some((each) => isDeepStrictEqual(each.content, content)));
  const added = onlyIn(now, old);
  const removed = onlyIn(old, now).filter(
    ({ message }) => !added.some((each) => each.message === message),
  );
  const [from, to] = [before.release?.namespace, after.release?.namespace];
  return [
    ...[...added, ...removed, ...changedUses(...sides)].map(
      (each) => `${describePosition(each)}: ${each.message}`,
    ),
    ...(from !== undefined && to !== undefined && from !== to
      ? [
          `The release moves from the namespace ${quote(from)} to ${quote(to)}. If the old release is uninstalled, every operand stops.`,
        ]
      : []),
  ];
}
