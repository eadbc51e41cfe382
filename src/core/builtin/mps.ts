// A job that shares a GPU through MPS ends when the MPS daemon of its node stops. So a daemon that
// is no longer wanted stays, like a driver, until its node has no GPU jobs. GPU Feature Discovery
// stays too, because the daemon's DaemonSet selects its nodes by a label of that operand.
import {
  controllerOf,
  type Node,
  type Pod,
  type StringMap,
  type Workload,
} from '../../base/kubernetes/kubernetes.ts';
import { isTerminating } from '../../base/kubernetes/pod-status.ts';
import { listed } from '../../model/facts/facts.ts';
import { daemonSetOf, revisionOf } from '../../model/facts/revisions.ts';
import type { StackPod } from '../../model/health/chain.ts';
import { isMpsServing } from '../../model/health/driver-safety.ts';
import {
  DEPLOY_LABEL_PREFIX,
  deployLabelOf,
  isSwitchedOff,
  usesMps,
} from '../../model/nvidia/node.ts';
import { isNoLongerTolerated } from './kept-tolerations.ts';
import type { BuiltInStack } from './stack.ts';

const NEEDED = ['mps-control-daemon', 'gfd'] as const;
export const isMpsOperand = (operand: string): boolean => NEEDED.some((each) => each === operand);
const isNeeded = ({ operand }: StackPod): boolean => isMpsOperand(operand);

const isServingDaemon = ({ operand, pod }: StackPod): boolean =>
  operand === 'mps-control-daemon' && isMpsServing(pod) && !isTerminating(pod);

const isOnMpsNode = ({ nodeName }: StackPod, { podsOn }: BuiltInStack): boolean =>
  podsOn(nodeName).some(isServingDaemon);

/** If so, the pods of the DaemonSet must outlive it. */
export const isNeededForMps = ({ metadata }: Workload, stack: BuiltInStack): boolean =>
  stack.pods.some(
    (each) =>
      isNeeded(each) && controllerOf(each.pod)?.name === metadata.name && isOnMpsNode(each, stack),
  );

/** The deploy labels that a switched-off node keeps for now. */
export const labelsKeptForMps = (labels: StringMap, pods: readonly StackPod[]): string[] =>
  labels[`${DEPLOY_LABEL_PREFIX}operands`] === 'false' && pods.some(isServingDaemon)
    ? NEEDED.map(deployLabelOf)
    : [];

/** The nodes that have a NoExecute taint and a working MPS daemon. */
export const taintedMpsNodes = ({ facts, podsOn }: BuiltInStack): Node[] =>
  listed(facts.nodes).filter(
    (node) =>
      usesMps(node) &&
      node.spec?.taints?.some(({ effect }) => effect === 'NoExecute') &&
      podsOn(node.metadata.name ?? '').some(isServingDaemon),
  );

const untoleratedDaemons = (stack: BuiltInStack): Pod[] =>
  taintedMpsNodes(stack).flatMap((node) =>
    stack
      .podsOn(node.metadata.name ?? '')
      .filter(isServingDaemon)
      .flatMap(({ pod }) => {
        const daemonSet = daemonSetOf(pod, stack.facts);
        return daemonSet && isNoLongerTolerated(node, daemonSet) ? pod : [];
      }),
  );

export interface MpsRemovals {
  /** These pods have outlived their DaemonSet, and no MPS daemon needs them. */
  now: Pod[];
  /** These pods go when their node has no GPU jobs. */
  whenIdle: Pod[];
  /**
   * These daemons stay only by a kept toleration. They go together, when none of their nodes has
   * GPU jobs. While one of them stays, the DaemonSet would create the others again.
   */
  whenAllIdle: Pod[];
}

export function mpsRemovals(stack: BuiltInStack): MpsRemovals {
  function isUnwanted(each: StackPod): boolean {
    // A pod without a revision never had a DaemonSet.
    if (!controllerOf(each.pod)) return revisionOf(each.pod) !== undefined;
    const node = stack.facts.nodes.objects.get(each.nodeName);
    // Once the daemon has stopped, the node loses the labels that it has kept.
    return node !== undefined && isSwitchedOff(node) && isServingDaemon(each);
  }
  const unwanted = stack.pods.filter(
    (each) => isNeeded(each) && !isTerminating(each.pod) && isUnwanted(each),
  );
  const mustWait = (each: StackPod): boolean =>
    each.pod.spec.nodeName !== undefined && isOnMpsNode(each, stack);
  return {
    now: unwanted.filter((each) => !mustWait(each)).map(({ pod }) => pod),
    whenIdle: unwanted.filter(mustWait).map(({ pod }) => pod),
    whenAllIdle: untoleratedDaemons(stack),
  };
}
