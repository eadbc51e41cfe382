// How fast an upgrade policy replaces the drivers of a pool.
import { groupedBy } from '../../base/data/groups.ts';
import type { Node } from '../../base/kubernetes/kubernetes.ts';
import type { DriverPool } from '../../model/nvidia/driver-pool.ts';
import { isNotReady, labelOf } from '../../model/nvidia/node.ts';
import { maxParallelUpgrades, maxUnavailable } from '../../model/nvidia/upgrade-limits.ts';
import { SKIP_UPGRADE_LABEL } from '../../model/nvidia/upgrade-state.ts';

export interface Waves {
  /** The number of waves, if each node takes the same time. */
  count: number;
  /** The number of nodes in the largest wave. */
  atOnce: number;
  /** The nodes that are cordoned and upgraded. */
  upgraded: Node[];
  /** The nodes that keep their old driver, because they have the label that skips upgrades. */
  skipped: Node[];
  /** The nodes that wait, because they are down or because `maxUnavailable` leaves no room. */
  waiting: Node[];
}

const isSkipped = (node: Node): boolean => labelOf(node, SKIP_UPGRADE_LABEL) === 'true';
const isCordoned = ({ spec }: Node): boolean => spec?.unschedulable === true;

/**
 * Undefined if `autoUpgrade` is off. Each old driver then stays until somebody deletes its pod.
 *
 * @param affected the nodes whose driver pod is replaced
 * @param inPool all nodes that have a driver of this pool. `maxUnavailable` is a share of them.
 */
export function wavesOf(
  { upgradePolicy }: Pick<DriverPool, 'upgradePolicy'>,
  affected: readonly Node[],
  inPool: readonly Node[],
  isBuiltIn = false,
): Waves | undefined {
  if (!upgradePolicy.get('autoUpgrade').isOn) return undefined;
  const parallel = maxParallelUpgrades(upgradePolicy);
  const slots = parallel > 0 ? parallel : Infinity;
  const allowed = maxUnavailable(upgradePolicy, inPool.length);
  // A node that is cordoned or down for another reason counts against `maxUnavailable` too.
  const down = new Set(inPool.filter(isNotReady));
  const room = allowed - inPool.filter((node) => isCordoned(node) || down.has(node)).length;

  const byFate = groupedBy(affected, (node) => {
    if (isSkipped(node)) return 'skipped';
    return !down.has(node) && (room > 0 || isCordoned(node)) ? 'upgraded' : 'waiting';
  });
  const upgraded = byFate.get('upgraded') ?? [];
  let cordoned = upgraded.filter(isCordoned).length;
  let others = upgraded.length - cordoned;
  let [count, atOnce] = [0, 0];
  while (cordoned + others > 0) {
    // NVIDIA's operator starts on all cordoned nodes at once, whatever `maxParallelUpgrades` says.
    const free = isBuiltIn ? Math.min(cordoned, slots) : cordoned;
    const taken = Math.max(0, Math.min(others, room, slots - free));
    [cordoned, others] = [cordoned - free, others - taken];
    [count, atOnce] = [count + 1, Math.max(atOnce, free + taken)];
  }
  return {
    count,
    atOnce,
    upgraded,
    skipped: byFate.get('skipped') ?? [],
    waiting: byFate.get('waiting') ?? [],
  };
}
