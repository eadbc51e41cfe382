// What the reader of a plan must know about its input.
import lt from 'semver/functions/lt.js';
import { quote } from '../../../base/data/text.ts';
import { sole } from '../../../model/facts/facts.ts';
import { installedOperator } from '../../../model/nvidia/operator.ts';
import type { Cost } from '../../plan/cost/cost.ts';
import { runsBuiltIn } from '../../plan/side.ts';
import { secretFinder } from '../../sources/helm/secret-values.ts';
import { describePosition } from '../../sources/manifest.ts';
import type { PlanInput, Sides } from './side-facts.ts';
import { isPolicy } from './sides.ts';

type Note = string | false | undefined;

function versionNotes({ before, after }: Sides, input: PlanInput): Note[] {
  const [old, now] = [installedOperator(before.facts), installedOperator(after.facts)];
  const isOfChart = before.subjects.some(
    (each) => isPolicy(each) && each.object.metadata.labels?.['helm.sh/chart'],
  );
  if (runsBuiltIn(after.facts)) return [];
  return [
    input.after.isVersionAssumed &&
      `The new values name no version of NVIDIA's chart, so this plan assumes v${now.version}. To plan an upgrade, add --chart-version.`,
    old.version !== now.version &&
      isOfChart &&
      !after.applied &&
      "This plan changes only the operator. A new chart also changes the ClusterPolicy, for example its default driver. To see that, pass the chart's values instead of the policy.",
    old.deployment &&
      lt(now.version, old.version) &&
      `This change takes the operator back from v${old.version} to v${now.version}. The older operator ignores the fields that it does not know.`,
  ];
}

function policyNotes({ before, after }: Sides): Note[] {
  const [old, now] = [sole(before.facts.clusterPolicies), sole(after.facts.clusterPolicies)];
  return [
    before.subjects.length === 0 &&
      after.subjects.some(isPolicy) &&
      'The old side has no ClusterPolicy and no values, so this is the plan of a first install.',
    old &&
      now &&
      old.metadata.name !== now.metadata.name &&
      `The old ClusterPolicy is named ${quote(old.metadata.name)}, and the new one ${quote(now.metadata.name)}. This plan treats them as one object. If you apply the new one beside the old one, it has no effect. If you delete the old one, every operand stops.`,
  ];
}

export function notesOn(sides: Sides, input: PlanInput): string[] {
  const onlyBefore = input.before.notChecked.filter(
    ({ message }) => !input.after.notChecked.some((each) => each.message === message),
  );
  return [
    ...policyNotes(sides),
    ...versionNotes(sides, input),
    ...[...onlyBefore, ...input.after.notChecked].map(
      (each) => `This plan may be incomplete. ${describePosition(each)}: ${each.message}`,
    ),
  ].filter((note) => typeof note === 'string');
}

/** A note about a fault quotes the faulty value, which can come from a Secret. */
export function withoutSecretValues(notes: readonly string[], { before, after }: Sides): string[] {
  const finders = [before, after].flatMap(({ applied }) =>
    applied ? secretFinder(applied.release) : [],
  );
  return notes.map((note) =>
    finders.some((showsSecret) => showsSecret(note))
      ? 'A note is not shown, because it has a value from a Secret. To see it, add --show-secrets.'
      : note,
  );
}

/** @param forbidden the kinds that the user may not list. Undefined without `--cluster`. */
export function gapsIn(
  known: { nodes: boolean; pods: boolean },
  cost: Cost,
  forbidden?: readonly string[],
): string[] {
  const needsPods = cost.interruptions.length > 0 || cost.upgrades.some(({ evicts }) => evicts);
  if (!known.nodes)
    return [
      forbidden
        ? 'No Node could be read from the cluster, so this plan cannot count nodes and pods.'
        : 'The input has no Nodes, so this plan cannot count nodes and pods. Add --cluster, or a file with the output of: kubectl get nodes,pods,pdb -A -o json',
    ];
  if (!needsPods) return [];
  if (!known.pods)
    return [
      forbidden?.includes('Pod')
        ? 'You may not list pods in all namespaces, so this plan cannot tell which pods are evicted, or which pods block the upgrade.'
        : 'The input has none of your pods, so this plan cannot tell which pods are evicted, or which pods block the upgrade. Add --cluster, or a file with the output of: kubectl get pods,pdb -A -o json',
    ];
  return forbidden?.includes('PodDisruptionBudget')
    ? [
        'You may not list PodDisruptionBudgets in all namespaces, so this plan cannot tell whether a budget blocks the upgrade.',
      ]
    : [];
}
