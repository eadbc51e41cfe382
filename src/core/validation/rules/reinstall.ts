import { groupedBy } from '../../../base/data/groups.ts';
import { counted, enumerate } from '../../../base/data/text.ts';
import type { KubeObject } from '../../../base/kubernetes/kubernetes.ts';
import { ALLOW_REINSTALL } from '../../../model/api/names.ts';
import { listed, UNREADABLE } from '../../../model/facts/facts.ts';
import type { Change } from '../../plan/changes.ts';
import { type Reinstalls, reinstallsOf } from '../../plan/reinstalls.ts';
import type { Side } from '../../plan/side.ts';
import { wavesOf } from '../../plan/waves.ts';
import type { Rule } from '../rule.ts';
import type { Subject } from '../subject.ts';

/** Helm applies a ConfigMap just before the policy, so one that seems to be missing may exist. */
const sideOf = ({ facts, isBuiltIn }: Subject): Side => ({
  isBuiltIn,
  facts: {
    ...facts,
    configMaps: { ...facts.configMaps, state: 'unreadable' },
    // `serve` does not watch these kinds.
    daemonSets: UNREADABLE,
    driverToolkits: UNREADABLE,
    serviceMonitorCrds: UNREADABLE,
  },
});

/** @param changes all follow one upgrade policy */
function paceOf(changes: readonly Change[], { isBuiltIn }: Subject): string {
  const [{ pool, isAtOnce, nodesInPool } = {}] = changes;
  const nodes = changes.flatMap(({ reinstalledOn }) => reinstalledOn);
  if (isAtOnce) return 'at once and without a cordon';
  if (!pool)
    return isBuiltIn ? 'each when no job or virtual machine uses its GPUs' : 'without a cordon';
  const waves = wavesOf(pool, nodes, nodesInPool ?? [], isBuiltIn);
  if (!waves) return 'each when its driver pod is next deleted (automatic upgrades are off)';
  const later = waves.skipped.length + waves.waiting.length;
  if (waves.count === 0)
    return 'each when the upgrade policy allows it (at present it allows none)';
  const pace =
    waves.atOnce === 1
      ? 'one at a time'
      : waves.count === 1
        ? 'all at once'
        : `${waves.atOnce} at a time`;
  return later > 0 ? `${pace} (the upgrade policy holds back ${later} of them for now)` : pace;
}

/** For example: `48 nodes, one at a time`. Each pool has a pace of its own. */
function nodesAndPace(changes: readonly Change[], subject: Subject): string {
  const byPolicy = groupedBy(changes, ({ pool, isAtOnce }) => {
    const hasOwnPolicy = subject.release('>=26.7') && pool?.name;
    return isAtOnce ? 'at once' : JSON.stringify([pool !== undefined, hasOwnPolicy]);
  });
  const parts = [...byPolicy.values()].map((same) => {
    const count = same.reduce((sum, { reinstalledOn }) => sum + reinstalledOn.length, 0);
    return `${counted(count, 'node')}, ${paceOf(same, subject)}`;
  });
  return parts.join(', and on ');
}

function effectOf({ changes, removals }: Reinstalls, subject: Subject): string {
  const count = removals.reduce((sum, { nodes }) => sum + nodes.length, 0);
  const pace = subject.isBuiltIn
    ? 'each when no job or virtual machine uses its GPUs'
    : 'at once and without a cordon';
  return [
    ...(changes.length > 0 ? [`reinstalls the driver on ${nodesAndPace(changes, subject)}`] : []),
    ...(count > 0 ? [`removes the driver from ${counted(count, 'node')}, ${pace}`] : []),
  ].join(', and ');
}

/**
 * NVIDIA's chart cannot annotate its objects. It can label the ClusterPolicy, but not the
 * NVIDIADriver. So a label counts too, and so does the ClusterPolicy for an NVIDIADriver.
 */
function isAllowed(id: string, { object, write, facts }: Subject): boolean {
  const names = ({ metadata }: KubeObject): boolean =>
    [metadata.annotations, metadata.labels].some((map) => map?.[ALLOW_REINSTALL] === id);
  return [object, write?.old ?? object, ...listed(facts.clusterPolicies)].some(names);
}

function howToAllow(id: string, { object, write }: Subject): string {
  const { kind, metadata } = object;
  const how = write?.old
    ? `run "kubectl annotate --overwrite ${kind.toLowerCase()}.nvidia.com ${metadata.name ?? ''} ${ALLOW_REINSTALL}=${id}", and apply the change again`
    : `give the new object the annotation ${ALLOW_REINSTALL}=${id}`;
  return `Driver reinstalls are frozen. To allow this change, ${how}. With NVIDIA's chart, you can instead add "${ALLOW_REINSTALL}: ${id}" to the value operator.labels.`;
}

export const reinstallRule: Rule = {
  id: 'driver-reinstall',
  severity: 'warn',
  reason: `The update reinstalls or removes the driver, so each node loses its GPU jobs. Only the webhook applies this rule, because it needs the stored object. If you set the rule to deny, an update passes only with an annotation ${ALLOW_REINSTALL} that names its change.`,
  fix: 'If this is not a good time, undo the change. "gpu-gate plan --cluster FILE" lists the GPU jobs that are evicted.',
  *check(subject) {
    const { object, write, isPolicy, spec } = subject;
    // A new ClusterPolicy finds no driver that it could replace.
    if (!write || (isPolicy && !write.old)) return;
    const reinstalls = reinstallsOf(object, write.old, sideOf(subject));
    if (!reinstalls) return;
    const { paths, id } = reinstalls;
    const cause = write.old
      ? `${enumerate(paths)} changed`
      : 'it takes them from another NVIDIADriver';
    const [, ...steps] = paths[0]?.split('.') ?? [];
    yield {
      at: steps.length > 0 ? spec.get(steps.join('.')) : spec,
      message: `This ${write.old ? 'update' : 'NVIDIADriver'} ${effectOf(reinstalls, subject)}, because ${cause}.`,
      ifDenied: isAllowed(id, subject)
        ? { severity: 'warn', fix: `None is needed. ${ALLOW_REINSTALL} allows this change.` }
        : { fix: howToAllow(id, subject) },
    };
  },
};
