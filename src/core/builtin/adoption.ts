import { digest } from '../../base/data/digest.ts';
import {
  type Container,
  describeObject,
  type KubeObject,
  type Node,
  type Workload,
} from '../../base/kubernetes/kubernetes.ts';
import type { NvidiaResource } from '../../model/api/nvidia.ts';
import { findDaemonSet } from '../../model/facts/facts.ts';
import {
  ADOPTED_ANNOTATION,
  adoptionOf,
  currentRevision,
  isOurs,
  type RevisionFacts,
  TEMPLATE_ANNOTATION,
} from '../../model/facts/revisions.ts';
import { isPoolOperand } from '../../model/nvidia/driver-pool.ts';
import type { RenderFacts } from '../operands/blocks/context.ts';
import {
  configDigest,
  DIGEST_VARIABLE,
  installDigestOf,
} from '../operands/driver/config-digest.ts';
import { type Rendered, renderOperands } from '../operands/render.ts';
import { keepingMpsTolerations, keepingTolerations } from './kept-tolerations.ts';
import { isMpsOperand } from './mps.ts';
import { avoidingOtherDrivers, avoidingPools } from './node-terms.ts';
import { adoptingFirst } from './sandbox/adopting-first.ts';

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

type Template = Workload['spec']['template'];

function withInstallDigest(spec: Template['spec'], value: string): Template['spec'] {
  const stamped = (container: Container): Container => ({
    ...container,
    env: container.env?.map((each) => (each.name === DIGEST_VARIABLE ? { ...each, value } : each)),
  });
  return {
    ...spec,
    initContainers: spec.initContainers?.map(stamped),
    containers: spec.containers.map(stamped),
  };
}

/**
 * The digest of a pod template. It leaves out the node selector and the affinity: they change when
 * a node with a second OS joins, and that must not restart any driver.
 */
export const digestOfTemplate = (
  { metadata, spec }: Template,
  restartedAt: string | undefined,
): string =>
  digest([
    metadata,
    { ...withInstallDigest(spec, ''), nodeSelector: undefined, affinity: undefined },
    restartedAt,
  ]);

function adoption(
  existing: Workload,
  template: Template,
  wantedDigest: string,
  facts: RevisionFacts,
): string[] {
  if (isOurs(existing)) return adoptionOf(existing);
  const revision = currentRevision(existing, facts);
  return revision && configDigest(existing.spec.template) === configDigest(template)
    ? [revision, wantedDigest, installDigestOf(existing.spec.template.spec) ?? '']
    : [];
}

/** Prepares a rendered DaemonSet for applying. If it adopts an existing one, no pod restarts. */
export function overExisting(rendered: Workload, facts: RevisionFacts): Workload {
  const existing = findDaemonSet(facts, rendered.metadata.name);
  const { metadata, spec } = rendered.spec.template;
  // The annotation is kept so that `kubectl rollout restart` works. Our rollout still decides when
  // each pod is replaced.
  const restartedAt = existing?.spec.template.metadata?.annotations?.[RESTARTED_AT];
  const wantedDigest = digestOfTemplate(rendered.spec.template, restartedAt);
  const adopted = existing ? adoption(existing, rendered.spec.template, wantedDigest, facts) : [];
  const [, adoptedFor, installDigest] = adopted;
  const template = {
    metadata: {
      ...metadata,
      annotations: {
        ...metadata?.annotations,
        ...(restartedAt && { [RESTARTED_AT]: restartedAt }),
        [TEMPLATE_ANNOTATION]: wantedDigest,
      },
    },
    spec:
      adoptedFor === wantedDigest && installDigest ? withInstallDigest(spec, installDigest) : spec,
  };
  const annotations = adoptedFor
    ? { ...rendered.metadata.annotations, [ADOPTED_ANNOTATION]: adopted.join(':') }
    : rendered.metadata.annotations;
  return {
    ...rendered,
    metadata: { ...rendered.metadata, annotations },
    spec: { ...rendered.spec, template },
  };
}

/** If we adopted a DaemonSet before its revision exists, its pods would always look outdated. */
function awaitsRevision({ kind, metadata }: KubeObject, facts: RevisionFacts): boolean {
  const existing = kind === 'DaemonSet' ? findDaemonSet(facts, metadata.name) : undefined;
  return existing !== undefined && !isOurs(existing) && !currentRevision(existing, facts);
}

function prepared(
  rendered: Workload,
  { name, pool }: Rendered,
  facts: RenderFacts & RevisionFacts,
  mpsNodes: readonly Node[],
): Workload {
  const daemonSet = overExisting(rendered, facts);
  if (isMpsOperand(name)) return keepingMpsTolerations(daemonSet, mpsNodes, facts);
  if (!isPoolOperand({ operand: name })) return daemonSet;
  const inPool = pool === undefined ? avoidingPools(daemonSet, facts) : daemonSet;
  return keepingTolerations(avoidingOtherDrivers(inPool, facts), facts);
}

/** @param mpsNodes from `taintedMpsNodes` */
export const operandsToApply = (
  policy: NvidiaResource,
  facts: RenderFacts & RevisionFacts,
  mpsNodes: readonly Node[] = [],
): Rendered[] =>
  renderOperands(policy, facts).map((rendered) => {
    const operand = adoptingFirst(rendered, facts);
    const waiting = operand.objects.find((object) => awaitsRevision(object, facts));
    const objects = operand.objects
      .filter((object) => !awaitsRevision(object, facts))
      .map((object) =>
        object.kind === 'DaemonSet'
          ? prepared(object as Workload, operand, facts, mpsNodes)
          : object,
      );
    const delay =
      waiting && `${describeObject(waiting)} is adopted once Kubernetes has recorded its revision.`;
    return { ...operand, objects, problem: operand.problem ?? delay };
  });
