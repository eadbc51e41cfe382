import type { X509Certificate } from 'node:crypto';
import { InputError } from '../../base/data/errors.ts';
import {
  describeObject,
  type KubeObject,
  type Pod,
  type Workload,
} from '../../base/kubernetes/kubernetes.ts';
import { applyPatch, podOf } from '../../base/kubernetes/preview.ts';
import { VERSIONS_KEY } from '../../model/api/status.ts';
import { type Facts, sole } from '../../model/facts/facts.ts';
import { hasCurrentTemplate, withoutRenewalMark } from '../../model/facts/revisions.ts';
import { targetNodeName } from '../../model/nvidia/node.ts';
import { identifyOperand, type Operand } from '../../model/nvidia/operand.ts';
import { changesOf, hasStamp } from '../healing/changes/pod-changes.ts';
import { parseVersions, withCurrentVersions } from '../healing/changes/versions.ts';
import { hasCurrentStamp, mutatePod } from '../mutation/mutate-pod.ts';
import type { Note } from '../mutation/patch-builder.ts';
import { assumeReconciled } from '../overrides/assume.ts';
import { layersOf, skippedOverrides } from '../settings/layers.ts';
import { mismatch } from '../settings/match.ts';
import { assembleFacts, type Surroundings } from '../sources/assemble.ts';
import { checkShape, type Manifest } from '../sources/manifest.ts';

/** What admission does to one pod. */
export interface PodPreview {
  /** `Kind/name` */
  object: string;
  /** Set for a live pod. `before` and `after` are then those of its replacement. */
  isStale?: boolean;
  /** For a live pod: whether admission has patched it. */
  isStamped?: boolean;
  /** For a stale pod: what has changed since it was created. */
  changes?: string[];
  operand?: Operand;
  before: Pod;
  after: Pod;
  isChanged: boolean;
  notes: Note[];
}

export interface MutateResult {
  previews: PodPreview[];
  /** The problems of the settings themselves. */
  warnings: string[];
}

export interface AdmissionFacts {
  facts: Facts;
  warnings: string[];
  now: number;
}

const SUBJECTS = ['v1 Pod', 'apps/v1 DaemonSet', 'apps/v1 Deployment'];

export const describesPod = ({ apiVersion, kind }: KubeObject): boolean =>
  SUBJECTS.includes(`${apiVersion} ${kind}`);

/** The facts that the webhook would have, once the controller has done its part. */
export function admissionFacts(
  { manifests, surroundings }: { manifests: readonly Manifest[]; surroundings: Surroundings },
  publicRoots: readonly X509Certificate[],
  now: number,
): AdmissionFacts {
  const given = assembleFacts(manifests, surroundings);
  const { facts, problems } = assumeReconciled(given, publicRoots, now);
  const warnings = [...skippedOverrides(facts), ...problems.map(({ message }) => message)];
  return { facts, warnings, now };
}

/** A note for each override that is for the pod's operand, but whose `match` leaves the pod out. */
function unmatchedOverrides(pod: Pod, operand: Operand | undefined, facts: Facts): Note[] {
  const node = facts.nodes.objects.get(targetNodeName(pod) ?? '');
  return layersOf(facts).flatMap((layer) => {
    const isMeant = operand && (layer.match.operands?.includes(operand) ?? operand !== 'operator');
    const message = isMeant && mismatch(layer, pod, node);
    return message ? { kind: 'skip', feature: 'pod', message, layers: [layer.name] } : [];
  });
}

function preview(object: KubeObject, before: Pod, facts: Facts): PodPreview {
  const { operand, patch, notes } = mutatePod(before, facts);
  return {
    object: describeObject(object),
    operand,
    before,
    after: applyPatch(before, patch),
    isChanged: patch.length > 0,
    notes: [...notes, ...unmatchedOverrides(before, operand, facts)],
  };
}

function previewLivePod(pod: Pod, replacement: Pod, facts: Facts, now: number): PodPreview {
  const operand = identifyOperand(pod);
  const live = { ...preview(pod, replacement, facts), isStamped: hasStamp(pod) };
  if (operand === undefined || hasCurrentStamp(pod, operand, facts))
    return { ...live, isStale: false };
  const stored = parseVersions(sole(facts.gateStatuses)?.data?.[VERSIONS_KEY]);
  const isSameTemplate = hasCurrentTemplate(withoutRenewalMark(pod), facts) !== false;
  const changes = changesOf(
    { pod, operand, replacement, isSameTemplate },
    withCurrentVersions(stored, facts, now),
    facts,
  );
  return { ...live, isStale: true, changes: changes.map(({ sentence }) => sentence) };
}

export function previewPods(
  manifests: readonly Manifest[],
  livePods: readonly { pod: Pod; replacement: Pod }[],
  { facts, warnings, now }: AdmissionFacts,
): MutateResult {
  const ofCluster = livePods.map(({ pod, replacement }) =>
    previewLivePod(pod, replacement, facts, now),
  );
  const ofFiles = manifests
    .filter(({ object }) => describesPod(object))
    .map((manifest) => {
      checkShape(manifest);
      const { object } = manifest;
      const pod = object.kind === 'Pod' ? (object as Pod) : podOf(object as Workload);
      return preview(object, pod, facts);
    });
  const previews = [...ofCluster, ...ofFiles];
  if (previews.length === 0)
    throw new InputError('Nothing to mutate: the input has no Pod, DaemonSet or Deployment.');
  return { previews, warnings };
}
