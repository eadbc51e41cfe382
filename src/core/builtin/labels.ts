import type { Field } from '../../base/data/field.ts';
import type { Node, StringMap } from '../../base/kubernetes/kubernetes.ts';
import type { NodeEdit } from '../../base/kubernetes/node-edit.ts';
import { placesOn } from '../../base/kubernetes/selector.ts';
import { MPS_LABEL } from '../../model/api/names.ts';
import { type Facts, sole } from '../../model/facts/facts.ts';
import type { StackPod } from '../../model/health/chain.ts';
import {
  DEPLOY_LABEL_PREFIX,
  deployLabelOf,
  GPU_PRESENT_LABEL,
  hasGpu,
  isSwitchedOff,
  labelOf,
  usesMps,
} from '../../model/nvidia/node.ts';
import { isDependant, isDriver } from '../../model/nvidia/operand.ts';
import type { Role } from '../../model/nvidia/operand-row.ts';
import { OPERAND_ROWS } from '../../model/nvidia/operand-table.ts';
import { osTag, platformOfDaemonSet, platformOfNode } from '../operands/driver/platform.ts';
import { labelsKeptForMps } from './mps.ts';
import { hangs } from './node-state.ts';
import { finalLabels } from './platform-labels.ts';
import { driverFor, strayLabels, workloadLabels } from './sandbox/workload-labels.ts';
import type { BuiltInStack } from './stack.ts';

const labelsOf = (role: Role): string[] =>
  OPERAND_ROWS.filter(([, row]) => row.role === role && row.workload !== 'dra').map(([name]) =>
    deployLabelOf(name),
  );

const MIG_MANAGER = deployLabelOf('mig-manager');
/** This label is for third-party DaemonSets that the driver manager must stop too. */
const CLIENT = `${DEPLOY_LABEL_PREFIX}client`;
const DEPENDANTS = [...labelsOf('dependant'), CLIENT];

const MIG_LAYOUT = 'nvidia.com/mig.config';

/** If the `mig.capable` label is missing, the product name decides, as in NVIDIA's operator. */
export function isMigCapable(labels: StringMap): boolean {
  if (labels['nvidia.com/vgpu.host-driver-version']) return false;
  const capable = labels['nvidia.com/mig.capable'];
  return capable === undefined
    ? /h100|a100|a30/i.test(labels['nvidia.com/gpu.product'] ?? '')
    : capable === 'true';
}

function switchingOn(node: Node, spec: Field): NodeEdit['labels'] {
  const labels = node.metadata.labels ?? {};
  // These labels are set even for disabled operands, because the driver manager expects them all.
  const wanted = [...workloadLabels(node, spec), CLIENT]
    .filter((key) => key !== MIG_MANAGER || isMigCapable(labels))
    .map((key) => [key, 'true'] as [string, string]);
  if (isMigCapable(labels)) {
    // Any other default layout would repartition GPUs that are in use, so we leave it to the MIG
    // manager.
    if (
      !spec.get('migManager.enabled').isOff &&
      spec.get('migManager.config.default').text === 'all-disabled'
    )
      wanted.push([MIG_LAYOUT, 'all-disabled']);
  }
  // Existing values stay: admins write `false`, and operands write `paused-for-...` or
  // `pre-installed`.
  return {
    ...Object.fromEntries(strayLabels(node, spec).map((key) => [key, undefined])),
    ...Object.fromEntries(wanted.filter(([key]) => !labels[key])),
  };
}

/**
 * Removes the deploy labels in stages: the dependants, then the toolkit, then the driver. Pods hang
 * if they stop at the same time as the toolkit. We do not wait for pods that already hang.
 */
export function switchingOff(
  labels: StringMap,
  pods: readonly StackPod[],
  now: number,
): NodeEdit['labels'] {
  const present = pods.filter((each) => !hangs(each, now));
  const kept = labelsKeptForMps(labels, present);
  const keys = DEPENDANTS.filter((key) => !kept.includes(key));
  if (!present.some(isDependant)) keys.push(...labelsOf('runtime'));
  if (present.every(isDriver)) keys.push(...labelsOf('driver'));
  return Object.fromEntries(
    keys.filter((key) => labels[key] !== 'false').map((key) => [key, undefined]),
  );
}

/** The label of a running driver stays, because that driver goes only when its node has no GPU jobs. */
function switchingOffDependants(
  labels: StringMap,
  pods: readonly StackPod[],
  now: number,
): NodeEdit['labels'] {
  const runsDriver = pods.some(({ operand, pod }) => operand === 'driver' && pod.spec.nodeName);
  return Object.fromEntries(
    Object.entries(switchingOff(labels, pods, now) ?? {}).filter(
      ([key]) => !runsDriver || key !== deployLabelOf('driver'),
    ),
  );
}

function mpsLabel(node: Node): NodeEdit['labels'] {
  if (usesMps(node)) return { [MPS_LABEL]: 'true' };
  return labelOf(node, MPS_LABEL) === undefined ? {} : { [MPS_LABEL]: undefined };
}

/**
 * The labels that the node has in the end. If it changes its workload, it must not get them at once.
 * If a node loses its feature labels, it is left unchanged: Node Feature Discovery may be down.
 */
export function labelsFor(
  node: Node,
  spec: Field,
  pods: readonly StackPod[],
  now: number,
): NodeEdit {
  if (!hasGpu(node)) return {};
  const labels = node.metadata.labels ?? {};
  return {
    labels: {
      [GPU_PRESENT_LABEL]: 'true',
      ...mpsLabel(node),
      ...(isSwitchedOff(node)
        ? switchingOffDependants(labels, pods, now)
        : switchingOn(node, spec)),
    },
  };
}

/** Whether a DaemonSet would give a new node the driver of another OS. If so, labelling waits. */
export function wouldGetWrongDriver(
  node: Node,
  spec: Field,
  { daemonSets }: BuiltInStack,
): boolean {
  const driver = driverFor(node, spec);
  const key = deployLabelOf(driver);
  const platform = platformOfNode(node, 'source');
  if (!platform || node.metadata.labels?.[key] || isSwitchedOff(node)) return false;
  return daemonSets.some(({ operand, workload }) => {
    const { id, version } = operand === driver ? platformOfDaemonSet(workload) : {};
    const isOther = id && version && osTag({ id, version }) !== osTag(platform);
    const { template } = workload.spec;
    // RHCOS is skipped: it writes its version in several ways, and its DaemonSets select nodes by
    // release.
    return (
      isOther &&
      id !== 'rhcos' &&
      placesOn(template.spec, { ...finalLabels(node, undefined), [key]: 'true' })
    );
  });
}

const OPENSHIFT_NAMESPACE = 'nvidia-gpu-operator';
const MONITORING = 'openshift.io/cluster-monitoring';

/**
 * The labels that the operand namespace lacks. On OpenShift, only `nvidia-gpu-operator` is
 * labelled, because any other namespace may be shared with other operators.
 */
export function namespaceLabels(
  spec: Field,
  facts: Facts<'namespaces' | 'clusterVersions'>,
): StringMap {
  const isOpenShift = facts.clusterVersions.objects.size > 0;
  if (isOpenShift && facts.namespace !== OPENSHIFT_NAMESPACE) return {};
  const labels = sole(facts.namespaces)?.metadata.labels ?? {};
  const modes = spec.get('psa.enabled').isOn ? ['enforce', 'audit', 'warn'] : [];
  const wanted = modes.map(
    (mode) => [`pod-security.kubernetes.io/${mode}`, 'privileged'] as [string, string],
  );
  if (isOpenShift && labels[MONITORING] === undefined) wanted.push([MONITORING, 'true']);
  return Object.fromEntries(wanted.filter(([key, value]) => labels[key] !== value));
}
