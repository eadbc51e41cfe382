import { summaryOf } from '../../core/healing/changes/pod-changes.ts';
import type { RenewalStep } from '../../core/healing/renewal/steps.ts';
import { adviceOf, type Report } from '../../core/healing/reports.ts';
import type { EventSpec } from './events.ts';

function problemOf({ candidate, changes }: Pick<Report, 'candidate' | 'changes'>): string {
  const { pod, cause, missed, goal, nodeName } = candidate;
  if (cause === 'stuck-runtime')
    return `Pods on node ${nodeName} hang. This toolkit pod runs, but the node's container runtime is not configured for it. Restarting this pod fixes that.`;
  return missed
    ? summaryOf(pod, changes)
    : `The operator was OOM-killed, and its next pod gets a memory limit of ${goal}.`;
}

function outlookOf(report: Report): string {
  const { candidate, hold } = report;
  if (!hold)
    return report.isRenewed
      ? 'It will be renewed through the upgrade policy.'
      : 'It will be replaced.';
  const held = `The pod is not replaced: ${hold.replace(/\.$/, '')}.`;
  if (candidate.cause === 'stuck-runtime') return held;
  // The advice is first, because a refusal can be long enough to be cut off.
  return `${adviceOf(report)} ${held}`;
}

export function candidateEvent(report: Report): EventSpec {
  const { pod, cause } = report.candidate;
  const isStuck = cause === 'stuck-runtime';
  return {
    about: pod,
    reason: isStuck ? 'RuntimeNotConfigured' : 'StalePod',
    message: `${problemOf(report)} ${outlookOf(report)}`,
    type: report.reasonToAct || (isStuck && report.hold) ? 'Warning' : 'Normal',
  };
}

export const replacementEvent = (report: Pick<Report, 'candidate' | 'changes'>): EventSpec => ({
  about: report.candidate.pod,
  reason: 'PodReplaced',
  message: `Evicted. ${problemOf(report)}`,
  type: 'Normal',
});

/** @param refusal the API server's answer, if it refused a write of the step */
export function renewalEvent({ driver, withdrawal }: RenewalStep, refusal?: string): EventSpec {
  const { pod: about, nodeName } = driver.subject;
  const upgrade = `a driver upgrade of node ${nodeName}`;
  if (refusal !== undefined) {
    const message = `gpu-gate cannot ${withdrawal ? 'fully withdraw' : 'write'} its request for ${upgrade}: ${refusal}`;
    return { about, reason: 'DriverRenewal', message };
  }
  const message = withdrawal
    ? `gpu-gate has withdrawn its request for ${upgrade}, because ${withdrawal.replace(/\.$/, '')}.`
    : `gpu-gate has requested ${upgrade}, so that the driver gets the current settings.`;
  return { about, reason: 'DriverRenewal', message, type: 'Normal' };
}
