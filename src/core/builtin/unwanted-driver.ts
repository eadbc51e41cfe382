// A driver that goes while no other takes its place. If it works, the node can still get a GPU job,
// so `planSandboxes` removes the driver under a cordon. Otherwise `planRollout` removes it.
import type { Field } from '../../base/data/field.ts';
import { controllerOf, type Pod } from '../../base/kubernetes/kubernetes.ts';
import { isTerminating } from '../../base/kubernetes/pod-status.ts';
import { deployLabelOf, isSwitchedOff, labelOf } from '../../model/nvidia/node.ts';
import { isDriver } from '../../model/nvidia/operand.ts';
import { hangs, isOrphanedDriver, type NodeState } from './node-state.ts';
import { dispensableDriver, type DriverStop, stopOldDriver } from './pool-moves.ts';
import { isUnwantedOrphan } from './removal.ts';
import type { BuiltInStack } from './stack.ts';

const DEPLOY_LABEL = deployLabelOf('driver');

export interface UnwantedDriver {
  pod: Pod;
  /** Undefined while the node's other operands are still stopping. */
  stop: DriverStop | undefined;
}

export function unwantedDriverOn(
  nodeState: NodeState,
  spec: Field,
  stack: BuiltInStack,
): UnwantedDriver | undefined {
  const { node, name } = nodeState;
  const pods = stack.podsOn(name);
  const driver = pods.find(
    ({ operand, pod }) => operand === 'driver' && pod.spec.nodeName && !isTerminating(pod),
  );
  if (driver && isOrphanedDriver(driver) && isUnwantedOrphan(driver, spec, stack))
    return { pod: driver.pod, stop: { evict: driver.pod } };
  if (driver && isSwitchedOff(node) && labelOf(node, DEPLOY_LABEL) === 'true') {
    const isLast = pods.every((each) => isDriver(each) || hangs(each, stack.now));
    const stop = controllerOf(driver.pod)
      ? { edit: { labels: { [DEPLOY_LABEL]: undefined } } }
      : { evict: driver.pod };
    return { pod: driver.pod, stop: isLast ? stop : undefined };
  }
  const pod = dispensableDriver(nodeState);
  return pod && { pod, stop: stopOldDriver(nodeState) };
}
