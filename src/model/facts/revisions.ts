// Tells which template a DaemonSet's pod was made from, and whether that template is current.
import { derived } from '../../base/data/derived.ts';
import {
  controllerOf,
  type ControllerRevision,
  type Pod,
  type Workload,
} from '../../base/kubernetes/kubernetes.ts';
import { OPERAND_LABEL } from '../api/names.ts';
import { type Facts, findDaemonSet, type Listing } from './facts.ts';

export const HASH_LABEL = 'controller-revision-hash';
/** On a template and its pods: a digest of the template, without the fields that choose nodes. */
export const TEMPLATE_ANNOTATION = 'gpugate.dev/template';
/**
 * On an adopted DaemonSet: `REVISION:TEMPLATE:INSTALL`. The pods of NVIDIA's last REVISION count as
 * current whenever our template has the digest TEMPLATE. INSTALL is their install digest. The
 * annotation stays after our template changes, because the change may be reverted.
 */
export const ADOPTED_ANNOTATION = 'gpugate.dev/adopted';

export type RevisionFacts = Facts<'daemonSets' | 'revisions'>;

export const daemonSetOf = (pod: Pod, facts: Facts<'daemonSets'>): Workload | undefined =>
  findDaemonSet(facts, controllerOf(pod)?.name);

/**
 * The current revision of each DaemonSet, by uid. A rollback gives an old one the highest number.
 */
const currentRevisions = derived(({ objects }: Listing<ControllerRevision>) => {
  const oldestFirst = [...objects.values()].sort((a, b) => (a.revision ?? 0) - (b.revision ?? 0));
  return new Map(
    oldestFirst.map((each) => [controllerOf(each)?.uid, each.metadata.labels?.[HASH_LABEL]]),
  );
});

export const revisionOf = ({ metadata }: Pod | ControllerRevision): string | undefined =>
  metadata.labels?.[HASH_LABEL];

/** With this at the end of its revision label, a driver's pod is outdated for any upgrade controller. */
const RENEWAL_MARK = '-renew';

export const renewalRevision = (pod: Pod): string => `${revisionOf(pod) ?? ''}${RENEWAL_MARK}`;

export const isMarkedForRenewal = (pod: Pod): boolean =>
  revisionOf(pod)?.endsWith(RENEWAL_MARK) ?? false;

/** Undefined if the pod is not marked. */
export const revisionBeforeMark = (pod: Pod): string | undefined =>
  isMarkedForRenewal(pod) ? revisionOf(pod)?.slice(0, -RENEWAL_MARK.length) : undefined;

export function withoutRenewalMark(pod: Pod): Pod {
  const revision = revisionBeforeMark(pod);
  if (revision === undefined) return pod;
  const labels = { ...pod.metadata.labels, [HASH_LABEL]: revision };
  return { ...pod, metadata: { ...pod.metadata, labels } };
}

/** Undefined while the DaemonSet controller has not caught up with the template. */
export const currentRevision = (
  { metadata, status }: Workload,
  facts: Facts<'revisions'>,
): string | undefined =>
  status?.observedGeneration === metadata.generation
    ? currentRevisions(facts.revisions).get(metadata.uid)
    : undefined;

function isAtCurrentRevision(
  pod: Pod,
  facts: Facts<'daemonSets' | 'revisions'>,
): boolean | undefined {
  const owner = daemonSetOf(pod, facts);
  const current = owner && currentRevision(owner, facts);
  return current === undefined ? undefined : current === revisionOf(pod);
}

export const isOurs = ({ metadata }: Workload): boolean =>
  metadata.labels?.[OPERAND_LABEL] !== undefined;

export const templateDigest = ({ spec }: Workload): string | undefined =>
  spec.template.metadata?.annotations?.[TEMPLATE_ANNOTATION];

export const adoptionOf = ({ metadata }: Workload): string[] =>
  metadata.annotations?.[ADOPTED_ANNOTATION]?.split(':') ?? [];

/** Undefined until the DaemonSet controller has seen the template and would create pods from it. */
export function isOutdated(pod: Pod, owner: Workload): boolean | undefined {
  if (owner.status?.observedGeneration !== owner.metadata.generation) return undefined;
  if (isMarkedForRenewal(pod)) return true;
  const [revision, adoptedFor] = adoptionOf(owner);
  const isAdopted = revision !== undefined && revisionOf(pod) === revision;
  const podDigest = isAdopted ? adoptedFor : pod.metadata.annotations?.[TEMPLATE_ANNOTATION];
  return podDigest !== templateDigest(owner);
}

/**
 * Whether a new pod would have the same template. Our DaemonSets are compared by digest, because
 * Kubernetes always sees an adopted pod as outdated.
 */
export function hasCurrentTemplate(pod: Pod, facts: RevisionFacts): boolean | undefined {
  const owner = daemonSetOf(pod, facts);
  if (!owner || !isOurs(owner)) return isAtCurrentRevision(pod, facts);
  const outdated = isOutdated(pod, owner);
  return outdated === undefined ? undefined : !outdated;
}
