// Which running pods a change of gpu-gate's settings makes stale, and what healing does about them.
import type { X509Certificate } from 'node:crypto';
import { groupedBy } from '../../../base/data/groups.ts';
import { controllerOf, type Pod } from '../../../base/kubernetes/kubernetes.ts';
import { crashedContainer, isFinished } from '../../../base/kubernetes/pod-status.ts';
import { applyPatch, podOf } from '../../../base/kubernetes/preview.ts';
import { STAMP_ANNOTATION } from '../../../model/api/names.ts';
import type { Facts } from '../../../model/facts/facts.ts';
import { osFamily, targetNodeName } from '../../../model/nvidia/node.ts';
import { identifyOperand } from '../../../model/nvidia/operand.ts';
import { installedOperator } from '../../../model/nvidia/operator.ts';
import { holdByPolicy } from '../../healing/holds.ts';
import type { OperandPod } from '../../healing/operand-pods.ts';
import { missedStamp, mutatePod } from '../../mutation/mutate-pod.ts';
import { planChanges, sideOf } from '../../plan/changes.ts';
import { nameOf } from '../../plan/node-groups.ts';
import { layersOf } from '../../settings/layers.ts';
import { layersOnNode } from '../../settings/match.ts';
import { reconciler, settingsChanges } from './settings-changes.ts';
import type { Sides } from './side-facts.ts';

export interface StalePods {
  /** The DaemonSet, or `gpu-operator` for the operator's pod. */
  owner: string;
  /** 0 if the input has no nodes. */
  pods: number;
  because: string[];
  /** Whether healing replaces the pods. If not, they get the change at their next restart. */
  isReplaced: boolean;
  /** Set if they are drivers that healing sends through the upgrade policy, where that is on. */
  isRenewed?: boolean;
  /** Why healing leaves them. */
  hold?: string;
}

export interface StaleInput {
  /** The pods in the input or in the cluster. */
  pods: readonly Pod[];
  /** The DaemonSets whose pods the change itself replaces. The new pods get the new settings. */
  rolledOut: ReadonlySet<string>;
  publicRoots: () => readonly X509Certificate[];
  now: number;
}

const READY = { conditions: [{ type: 'Ready', status: 'True' }] };

const ownerOf = ({ pod, operand }: OperandPod): string =>
  operand === 'operator' ? 'gpu-operator' : (controllerOf(pod)?.name ?? operand);

/** The pods that run before the change, if the input does not have them. */
function assumedPods(facts: Facts): Pod[] {
  const daemonSets = planChanges(undefined, sideOf(facts)).changes;
  const { deployment } = installedOperator(facts);
  const hasNodes = facts.nodes.objects.size > 0;
  return [
    ...(deployment && deployment.spec.replicas !== 0 ? [podOf(deployment)] : []),
    ...daemonSets.flatMap(({ daemonSet, workload, nodes }) => {
      const owner = { ...workload, metadata: { ...workload.metadata, name: daemonSet } };
      return hasNodes ? nodes.map((node) => podOf(owner, nameOf(node))) : podOf(owner);
    }),
  ].map((pod) => ({ ...pod, status: READY }));
}

const subjectsAmong = (pods: readonly Pod[], facts: Facts): OperandPod[] =>
  pods.flatMap((pod) => {
    const [operand, nodeName = ''] = [identifyOperand(pod), targetNodeName(pod)];
    const isOurs =
      operand === 'operator' || (pod.metadata.namespace ?? facts.namespace) === facts.namespace;
    const node = facts.nodes.objects.get(nodeName);
    return operand && isOurs && !isFinished(pod) ? { pod, operand, nodeName, node } : [];
  });

/** A stamp is slow to compute, so one pod stands for all pods that get the same settings. */
const likenessOf = (subject: OperandPod, all: readonly Facts[]): string =>
  [
    ownerOf(subject),
    subject.pod.metadata.annotations?.[STAMP_ANNOTATION] !== undefined,
    osFamily(subject.node),
    ...all.map((facts) => layersOnNode(layersOf(facts), subject.node).map(({ name }) => name)),
  ].join('|');

export function stalePodsOf(sides: Sides, input: StaleInput): StalePods[] {
  const changes = settingsChanges(sides.before.facts, sides.after.facts);
  if (changes.length === 0) return [];
  const reconciled = reconciler(sides.before.facts, input.publicRoots(), input.now);
  const [before, after] = [reconciled(sides.before.facts), reconciled(sides.after.facts)];
  const trials = changes.map(({ path, undone }) => ({
    path,
    facts: changes.length > 1 ? reconciled(undone()) : before,
  }));
  const real = subjectsAmong(input.pods, before);
  const isAssumed = real.length === 0;
  const subjects = isAssumed ? subjectsAmong(assumedPods(before), before) : real;

  function causesFor({ pod: given, operand }: OperandPod): string[] {
    const pod = isAssumed ? applyPatch(given, mutatePod(given, before).patch) : given;
    const missed = missedStamp(pod, operand, after);
    if (missed === undefined || missed === missedStamp(pod, operand, before)) return [];
    const causes = trials.filter(({ facts }) => missedStamp(pod, operand, facts) !== missed);
    return (causes.length > 0 ? causes : trials).map(({ path }) => path);
  }
  const policy = {
    replacePods: sides.after.replacePods,
    restartStuckToolkit: false,
    intervalMs: 0,
  };
  const alike = groupedBy(
    subjects.filter((each) => !input.rolledOut.has(ownerOf(each))),
    (each) => likenessOf(each, [before, after]),
  );
  const stale = [...alike.values()].flatMap((same) => {
    const because = same[0] ? causesFor(same[0]) : [];
    return (because.length > 0 ? same : []).map((subject) => {
      const cause = crashedContainer(subject.pod) ? 'failed' : 'working';
      const isRenewed =
        sides.after.renewDrivers === true && subject.operand === 'driver' && cause === 'working';
      const hold = isRenewed ? undefined : holdByPolicy(subject, cause, policy);
      return { subject, because, hold, isRenewed };
    });
  });
  const groups = groupedBy(stale, ({ subject, hold, isRenewed }) =>
    [ownerOf(subject), hold, isRenewed].join('|'),
  );
  return [...groups.values()].flatMap((same) => {
    const [{ subject, hold, isRenewed } = {}] = same;
    if (!subject) return [];
    const isCounted = subject.nodeName !== '' || subject.operand === 'operator';
    const because = [...new Set(same.flatMap((each) => each.because))];
    return {
      owner: ownerOf(subject),
      pods: isCounted ? same.length : 0,
      because,
      isReplaced: hold === undefined,
      ...(isRenewed && { isRenewed }),
      hold,
    };
  });
}
