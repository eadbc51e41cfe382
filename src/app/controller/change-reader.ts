import { setImmediate } from 'node:timers/promises';
import { controllerOf, type Pod, type Workload } from '../../base/kubernetes/kubernetes.ts';
import { podOf } from '../../base/kubernetes/preview.ts';
import { changesOf, type PodChange } from '../../core/healing/changes/pod-changes.ts';
import { versionAtCreation } from '../../core/healing/changes/started-with.ts';
import type { Versions } from '../../core/healing/changes/versions.ts';
import type { HealingFacts } from '../../core/healing/healing.ts';
import type { OperandPod } from '../../core/healing/operand-pods.ts';
import { STAMP_ANNOTATION } from '../../model/api/names.ts';
import { listed } from '../../model/facts/facts.ts';
import {
  daemonSetOf,
  hasCurrentTemplate,
  revisionOf,
  withoutRenewalMark,
} from '../../model/facts/revisions.ts';
import { identifyOperand, isDeployment } from '../../model/nvidia/operand.ts';

const ownerOf = ({ pod, operand }: OperandPod, facts: HealingFacts): Workload | undefined =>
  isDeployment(operand)
    ? listed(facts.deployments).find((each) => identifyOperand(podOf(each)) === operand)
    : daemonSetOf(pod, facts);

/** Pods with the same likeness have the same changes. */
function likenessOf({ pod, missed }: OperandPod, versions: Versions, generation?: number): string {
  const ofAge = Object.values(versions).map((list = []) => [
    versionAtCreation(pod, list)?.id,
    list.at(-1)?.id,
  ]);
  const stamp = pod.metadata.annotations?.[STAMP_ANNOTATION];
  return [controllerOf(pod)?.name, generation, revisionOf(pod), stamp, missed, ofAge].join('|');
}

export type ChangeReader = (
  stale: readonly OperandPod[],
  versions: Versions,
  facts: HealingFacts,
) => Promise<Map<Pod, PodChange[]>>;

/** A comparison is slow, and a rotation makes every pod stale. So one pod stands for all like it. */
export function changeReader(): ChangeReader {
  let earlier = new Map<string, PodChange[]>();
  return async (stale, versions, facts) => {
    const [byLikeness, byPod] = [new Map<string, PodChange[]>(), new Map<Pod, PodChange[]>()];
    for (const subject of stale) {
      const { pod, operand, nodeName } = subject;
      const owner = ownerOf(subject, facts);
      const likeness = likenessOf(subject, versions, owner?.metadata.generation);
      let changes = byLikeness.get(likeness) ?? earlier.get(likeness);
      if (!changes) {
        const replacement = owner ? podOf(owner, nodeName) : pod;
        const isSameTemplate = hasCurrentTemplate(withoutRenewalMark(pod), facts) !== false;
        changes = changesOf({ pod, operand, replacement, isSameTemplate }, versions, facts);
        // The Lease must be renewed meanwhile.
        await setImmediate();
      }
      byLikeness.set(likeness, changes);
      byPod.set(pod, changes);
    }
    earlier = byLikeness;
    return byPod;
  };
}
