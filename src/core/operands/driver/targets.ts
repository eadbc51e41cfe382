// Which driver DaemonSets there are, what each is called, and which nodes it selects.
import { InputError } from '../../../base/data/errors.ts';
import { groupedBy } from '../../../base/data/groups.ts';
import { enumerate } from '../../../base/data/text.ts';
import type { Node, StringMap, Workload } from '../../../base/kubernetes/kubernetes.ts';
import { DAEMON_SET_LABEL } from '../../../model/api/names.ts';
import { findDaemonSet, isComplete, listed, sole } from '../../../model/facts/facts.ts';
import {
  type DriverPool,
  isNvidiaDriverPool,
  poolNameOf,
} from '../../../model/nvidia/driver-pool.ts';
import { hasGpu, labelOf, OS_ID_LABEL, OS_VERSION_LABEL } from '../../../model/nvidia/node.ts';
import { membershipIn } from '../../../model/nvidia/pool-membership.ts';
import type { Context } from '../blocks/context.ts';
import { present } from '../blocks/module.ts';
import { asLabelValue, namePrefixOf, newName } from './names.ts';
import {
  type Build,
  BUILD_LABELS,
  buildOfDaemonSet,
  mayBeOf,
  type Platform,
  platformKey,
  platformOfDaemonSet,
  platformOfNode,
} from './platform.ts';

/** One driver DaemonSet. */
export interface Target extends Platform {
  name: string;
  build: Build;
  nodes: readonly Node[];
  /**
   * If true, it must select nodes by OS. Otherwise it would run on a node that needs another image.
   */
  isPinned: boolean;
  /** The node selector that the DaemonSet has now, if it exists. */
  selector?: StringMap;
}

const existingDrivers = ({ facts }: Context, pool: DriverPool, build: Build): Workload[] =>
  listed(facts.daemonSets).filter(
    (daemonSet) =>
      daemonSet.metadata.namespace === facts.namespace &&
      daemonSet.metadata.name?.startsWith(namePrefixOf(pool)) &&
      poolNameOf(daemonSet) === pool.name &&
      buildOfDaemonSet(daemonSet) === build,
  );

function chooseBuild(context: Context, pool: DriverPool, gpuNodes: readonly Node[]): Build {
  const { spec, facts, openShift } = context;
  // A ClusterPolicy has no precompiled vGPU manager. Like its driver, it then has no driver toolkit.
  if (pool.driver.get('usePrecompiled').isOn)
    return pool.operand === 'driver' || isNvidiaDriverPool(pool) ? 'precompiled' : 'source';
  if (openShift && isNvidiaDriverPool(pool)) return 'driver-toolkit';
  if (!openShift || spec.get('operator.use_ocp_driver_toolkit').isOff) return 'source';
  // Keep using the driver toolkit. If labels or the ImageStream are missing for a while, that must
  // not replace every driver.
  if (existingDrivers(context, pool, 'driver-toolkit').length > 0) return 'driver-toolkit';
  const isPossible = sole(facts.driverToolkits) !== undefined || !isComplete(facts.driverToolkits);
  const hasRhcos = gpuNodes.some((node) => platformOfNode(node, 'driver-toolkit'));
  return isPossible && hasRhcos ? 'driver-toolkit' : 'source';
}

/** The platform that each existing DaemonSet serves, by its name. */
function servedPlatforms(
  context: Context,
  pool: DriverPool,
  build: Build,
  found: Platform[],
): Map<string, Platform> {
  return new Map(
    existingDrivers(context, pool, build).flatMap((daemonSet) => {
      const { id, version, release = '' } = platformOfDaemonSet(daemonSet);
      const rhcos = { id: 'rhcos', version: context.openShift?.version ?? '', release };
      const platform =
        id && version
          ? { id, version, release }
          : (found.find((other) => other.release === release) ?? (context.openShift && rhcos));
      return platform ? [[daemonSet.metadata.name ?? '', platform] as const] : [];
    }),
  );
}

function lackingLabels(build: Build, nodes: readonly Node[]): InputError {
  const labels = enumerate(present([OS_ID_LABEL, OS_VERSION_LABEL, BUILD_LABELS[build]]));
  const names = enumerate(nodes.map(({ metadata }) => metadata.name ?? ''));
  return new InputError(
    `The driver's image depends on Node Feature Discovery's labels ${labels}, ${
      nodes.length > 0 ? `which are not all on ${names}` : 'and no node is labelled as having a GPU'
    }.`,
  );
}

function nodesOfPool({ facts }: Context, pool: DriverPool): Node[] {
  const membershipOf = membershipIn(facts.nvidiaDrivers);
  return listed(facts.nodes).filter(
    (node) => !isNvidiaDriverPool(pool) || membershipOf(node).pool?.name === pool.name,
  );
}

/** The pool's DaemonSets, and an error for the GPU nodes for which none can be made. */
export function driverTargets(context: Context, pool: DriverPool): (Target | Error)[] {
  const nodes = nodesOfPool(context, pool);
  if (isNvidiaDriverPool(pool) && nodes.length === 0) return [];
  const gpuNodes = nodes.filter(hasGpu);
  const build = chooseBuild(context, pool, gpuNodes);
  const found = present(gpuNodes.map((node) => platformOfNode(node, build)));
  if (found.length === 0) return [lackingLabels(build, gpuNodes)];

  // A node that has lost its feature labels may also have lost its GPU label.
  const candidates = nodes.filter((node) => hasGpu(node) || !node.metadata.labels?.[OS_ID_LABEL]);
  // After its OS has changed, a node stays with its old DaemonSet until its upgrade.
  const nodesOf = (platform: Platform, name: string): Node[] =>
    candidates.filter(
      (node) =>
        mayBeOf(node, platform, build) || labelOf(node, DAEMON_SET_LABEL) === asLabelValue(name),
    );
  const served = [...servedPlatforms(context, pool, build, found)].filter(
    ([name, platform]) => nodesOf(platform, name).length > 0,
  );
  const names = new Map(served.toReversed().map(([name, each]) => [platformKey(each), name]));
  const platforms = [
    ...groupedBy([...found, ...served.map(([, each]) => each)], platformKey),
  ].flatMap(([, same]) => same.slice(0, 1));

  const targets = platforms.map((platform): Target => {
    const key = platformKey(platform);
    const name = names.get(key) ?? newName(pool, platform, build, new Set(names.values()));
    names.set(key, name);
    const hasRival = platforms.some(
      (other) => other !== platform && other.release === platform.release,
    );
    const servesAll =
      name === namePrefixOf(pool) && gpuNodes.every((node) => mayBeOf(node, platform, build));
    const isPinned = isNvidiaDriverPool(pool) || hasRival || (build === 'source' && !servesAll);
    const selector = findDaemonSet(context.facts, name)?.spec.template.spec.nodeSelector;
    return { ...platform, name, build, nodes: nodesOf(platform, name), isPinned, selector };
  });
  const needsLabels = build !== 'source' || targets.some(({ isPinned }) => isPinned);
  const unlabelled = gpuNodes.filter((node) => !platformOfNode(node, build));
  return needsLabels && unlabelled.length > 0
    ? [...targets, lackingLabels(build, unlabelled)]
    : targets;
}
