// The wording that the text and the Markdown of `plan` share.
import { groupedBy } from '../../../base/data/groups.ts';
import { counted, enumerate, quote } from '../../../base/data/text.ts';
import type { Notice } from '../../../core/plan/cost/notice.ts';
import type { Cause } from '../../../core/reports/plan/causes.ts';
import type { Effect, PlanReport } from '../../../core/reports/plan/plan.ts';
import type { Finding } from '../../../model/api/finding.ts';

export interface Item {
  text: string;
  details?: string[];
}

export interface Section {
  title: string;
  items: Item[];
}

/** The DaemonSets that have the same action for the same causes. */
export interface ChangeGroup {
  action: string;
  effects: Effect[];
  causes: Cause[];
}

export function changeGroups({ changes, departures }: PlanReport): ChangeGroup[] {
  const all = [...changes, ...departures.map((each) => ({ ...each, action: 'leave' }))];
  const groups = groupedBy(all, ({ action, causes }) => JSON.stringify([action, causes]));
  return [...groups.values()].map((effects) => ({
    action: effects[0]?.action ?? '',
    effects,
    causes: effects[0]?.causes ?? [],
  }));
}

export const valuesOf = ({ before, after }: Cause): [string, string] | undefined =>
  before === undefined && after === undefined
    ? undefined
    : ([before, after].map((value) => (value === undefined ? 'unset' : quote(value))) as [
        string,
        string,
      ]);

export const DEFAULT_NOTE = "(the chart's default)";

const evictedCount = ({ evictions }: PlanReport): number =>
  evictions.reduce((sum, { pods }) => sum + pods.length, 0);

function effects(report: PlanReport): string[] {
  const { changes, departures, known, reinstalledNodes, stalePods } = report;
  const count = (action: string): number =>
    new Set(changes.filter((each) => each.action === action).map(({ daemonSet }) => daemonSet))
      .size;
  const stale = stalePods.reduce((sum, { pods }) => sum + pods, 0);
  const daemonSets = (verb: string, number: number): string | false =>
    number > 0 && `${verb} ${counted(number, 'DaemonSet')}`;
  return [
    reinstalledNodes > 0
      ? `reinstalls the driver on ${counted(reinstalledNodes, 'node')}`
      : count('reinstall') > 0 &&
        `reinstalls ${known.nodes ? 'a driver that runs on no node now' : 'the driver'}`,
    daemonSets('removes', count('remove')),
    daemonSets('restarts', count('restart')),
    daemonSets('creates', count('create')),
    departures.length > 0 && `takes ${counted(departures.length, 'DaemonSet')} off some nodes`,
    stalePods.length > 0 && `makes ${known.nodes ? counted(stale, 'pod') : 'pods'} stale`,
  ].filter((each) => each !== false);
}

/** The whole plan in a few sentences. */
export function headline(report: PlanReport): string {
  const { cordonedNodes, blockers, findings, interruptions, later, unknowns } = report;
  const [what, evicted] = [effects(report), evictedCount(report)];
  const cost = [
    cordonedNodes.length > 0 && `cordons ${counted(cordonedNodes.length, 'node')}`,
    evicted > 0 && `evicts ${counted(evicted, 'pod')}`,
  ].filter((each) => each !== false);
  return [
    what.length > 0 && `This change ${enumerate(what, Infinity)}.`,
    what.length + unknowns.length === 0 && 'This change alters no DaemonSet.',
    unknowns.length > 0 &&
      'gpu-gate cannot follow a part of this change, which may reinstall the driver.',
    cost.length > 0 && `It ${cost.join(' and ')}.`,
    interruptions.length > 0 && 'It can take GPUs from running pods.',
    blockers.length > 0 && `${counted(blockers.length, 'problem')} can block the upgrade.`,
    later.length > 0 && 'Some of it happens only later.',
    findings.some(({ severity }) => severity === 'deny') && 'gpu-gate would deny it.',
  ]
    .filter(Boolean)
    .join(' ');
}

export function operatorLine({ operator: { before, after } }: PlanReport): string {
  const name = (who: string): string =>
    who === 'builtin' ? 'the built-in controller' : `NVIDIA's operator ${who}`;
  return before === after
    ? `The operands are run by ${name(after)}.`
    : `The operands go from ${name(before)} to ${before === 'builtin' || after === 'builtin' ? name(after) : after}.`;
}

const ofNotice = ({ message, fix }: Notice): Item => ({
  text: message,
  details: fix ? [`Fix: ${fix}`] : [],
});

function ofFinding(
  { severity, object, path, message, fix, rule, file, line }: Finding,
  hasFix: boolean,
): Item {
  const place = file === undefined ? '' : ` (${file}:${line ?? 1})`;
  return {
    text: `${severity} ${object} ${path}${place}: ${message} [${rule}]`,
    details: hasFix ? [`Fix: ${fix}`] : [],
  };
}

function costItems({ upgrades, interruptions }: PlanReport): Item[] {
  return [
    ...interruptions.map(ofNotice),
    ...upgrades.map(({ message, drainedNodes }) => ({
      text: message,
      details:
        drainedNodes.length > 0
          ? [
              `It drains ${counted(drainedNodes.length, 'node')} of all pods: ${enumerate(drainedNodes)}.`,
            ]
          : [],
    })),
  ];
}

function staleItems({ stalePods }: PlanReport): Item[] {
  const groups = groupedBy(stalePods, ({ hold, because, isRenewed }) =>
    JSON.stringify([hold, because, isRenewed]),
  );
  return [...groups.values()].map((same) => {
    const [hold, because] = [same[0]?.hold, same[0]?.because ?? []];
    const replacement = same[0]?.isRenewed
      ? 'Where autoUpgrade is on, each of these drivers gets an upgrade, because controller.renewDrivers is true. The upgrade can evict GPU jobs.'
      : 'Healing replaces these pods, one at a time.';
    const owners = same.map(({ owner, pods }) =>
      pods > 0 ? `${owner} (${counted(pods, 'pod')})` : owner,
    );
    return {
      text: `${enumerate(owners, 12)}, because ${enumerate(because)} changed.`,
      details: [
        hold === undefined
          ? replacement
          : `Such a pod gets the change at its next restart. Healing leaves it, because ${hold}.`,
      ],
    };
  });
}

/** What follows the DaemonSets, worst first. */
export const sectionsOf = (report: PlanReport): Section[] =>
  [
    { title: 'What gpu-gate cannot follow', items: report.unknowns.map((text) => ({ text })) },
    { title: 'Cost', items: costItems(report) },
    {
      title: 'Pods to evict, by namespace',
      items: report.evictions.map(({ namespace, pods }) => ({
        text: `${namespace}: ${counted(pods.length, 'pod')} (${enumerate(pods)})`,
      })),
    },
    { title: 'What can block the upgrade', items: report.blockers.map(ofNotice) },
    { title: 'Only later', items: report.later.map(ofNotice) },
    { title: "Pods that lack gpu-gate's new settings", items: staleItems(report) },
    { title: 'New findings', items: report.findings.map((each) => ofFinding(each, true)) },
    {
      title: 'Findings that go away',
      items: report.removedFindings.map((each) => ofFinding(each, false)),
    },
    { title: 'Notes', items: report.notes.map((text) => ({ text })) },
  ].filter(({ items }) => items.length > 0);
