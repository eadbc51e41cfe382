import { isDeepStrictEqual } from 'node:util';
import { NAMESPACES, pathOf, pathTo } from '../../../base/kubernetes/resources.ts';
import { ACTIVE_POLICY_KINDS, activePolicyOf } from '../../../core/builtin/active-policy.ts';
import { type OperandPlan, PLAN_KINDS, planOperands } from '../../../core/builtin/plan.ts';
import { changesPlatformLabels } from '../../../core/builtin/platform-labels.ts';
import { poolStatesOf } from '../../../core/builtin/pool-states.ts';
import { type DriverStatus, driverStatuses } from '../../../core/builtin/pool-status.ts';
import { renderedFor } from '../../../core/builtin/removal.ts';
import { builtInStack } from '../../../core/builtin/stack.ts';
import { policyStatus } from '../../../core/builtin/status.ts';
import type { Rendered } from '../../../core/operands/render.ts';
import { hasStatus, ignoring, type KubeClient } from '../../../io/client/client.ts';
import { SETTINGS_CONFIG_MAP } from '../../../model/api/names.ts';
import type { NvidiaResource } from '../../../model/api/nvidia.ts';
import { type Facts, findConfigMap, listed } from '../../../model/facts/facts.ts';
import { isSwitchedOff } from '../../../model/nvidia/node.ts';
import { isDriver } from '../../../model/nvidia/operand.ts';
import type { EventSpec } from '../events.ts';
import type { Reconciler, ReconcileResult } from '../reconciler.ts';
import { Applier, RETRY_MS, WATCH_LAG_MS } from './applier.ts';
import type { Inventory, InventoryEntry } from './inventory.ts';
import type { NodeWriter } from './node-writer.ts';
import { Preparation } from './preparation.ts';

const KINDS = [...PLAN_KINDS, ...ACTIVE_POLICY_KINDS] as const;
type Kind = (typeof KINDS)[number];

const versionOf = (policy: NvidiaResource, { nvidiaDrivers }: Facts<'nvidiaDrivers'>): string =>
  [policy, ...listed(nvidiaDrivers)]
    .map(({ metadata: { uid, generation } }) => `${uid ?? ''} ${generation ?? 0}`)
    .join();

const problemEvents = (about: NvidiaResource, operands: readonly Rendered[]): EventSpec[] =>
  operands.flatMap(({ name, pool, problem }) =>
    problem && pool === undefined
      ? { about, reason: 'ReconcileFailed', message: `${name}: ${problem}` }
      : [],
  );

const driverEvents = ({ driver, status }: DriverStatus): EventSpec[] =>
  status.conditions
    .filter((each) => each.type === 'Error' && each.status === 'True')
    .map(({ reason = '', message = '' }) => ({ about: driver, reason, message }));

export interface OperandReconcilerOptions {
  client: KubeClient;
  inventory: Inventory;
  nodes: NodeWriter;
  intervalMs: number;
}

/** Carries out `planOperands`, and then writes the policy's status. */
export class OperandReconciler implements Reconciler<Kind> {
  readonly name = 'operands';
  readonly kinds = KINDS;
  readonly restMs = 500;
  readonly #options: OperandReconcilerOptions;
  readonly #applier: Applier;
  readonly #preparation: Preparation;
  #applied: { version: string; operands: Rendered[] } | undefined;

  constructor(options: OperandReconcilerOptions) {
    this.#options = options;
    this.#applier = new Applier(options.client);
    this.#preparation = new Preparation(this.#applier, options.nodes, options.intervalMs);
  }

  readonly wakeOn = (poke: () => void): void => this.#options.inventory.onChange(poke);

  readonly reconcile = async (facts: Facts<Kind>): Promise<ReconcileResult> => {
    const { policy, standDownReason } = activePolicyOf(facts);
    if (standDownReason) {
      const about = policy ?? findConfigMap(facts, SETTINGS_CONFIG_MAP);
      const message = `The built-in controller stands down, and changes nothing. ${standDownReason}`;
      return { events: about ? [{ about, reason: 'StandingDown', message }] : [] };
    }
    if (!policy) return { events: await this.#reportDrivers(undefined, [], facts) };
    for (const other of listed(facts.clusterPolicies))
      if (other !== policy) await this.#writeStatus(other, { ...other.status, state: 'ignored' });
    return this.#reconcileOperands(policy, facts);
  };

  /**
   * The applied operands, once the facts show the whole change. A rollout that saw only half of a
   * change could stop a dependant just before the toolkit.
   */
  readonly appliedFor = (
    policy: NvidiaResource,
    facts: Facts<'daemonSets' | 'nvidiaDrivers'>,
  ): Rendered[] | undefined =>
    this.#applied?.version === versionOf(policy, facts) && this.#applier.isReflectedIn(facts)
      ? this.#applied.operands
      : undefined;

  async #reconcileOperands(policy: NvidiaResource, facts: Facts<Kind>): Promise<ReconcileResult> {
    const { items } = this.#options.inventory;
    // Wait until the facts show our writes. Otherwise we would adopt a DaemonSet a second time, and
    // mistake our own revision for NVIDIA's.
    if (!items || !this.#applier.isReflectedIn(facts))
      return { events: [], isWaiting: true, againMs: WATCH_LAG_MS };
    const plan = planOperands(policy, facts, Date.now());
    const preparation = await this.#preparation.advance(plan);
    if (preparation) return preparation;

    const { rendered, isUnfinished } = await this.#write(plan, policy, facts, items);
    // The status is computed after the writes, because it reports the writes that were refused.
    const nodeStates = poolStatesOf(policy, facts);
    const status = policyStatus(policy, { rendered, nodeStates }, builtInStack(facts, Date.now()));
    const events = await this.#reportDrivers(policy, rendered, facts);
    await this.#writeStatus(policy, status);
    const isLeaving = nodeStates.some(
      ({ node, operands }) => isSwitchedOff(node) && !operands.every(isDriver),
    );
    return {
      events: nodeStates.length > 0 ? [...problemEvents(policy, rendered), ...events] : events,
      againMs: isUnfinished || isLeaving ? WATCH_LAG_MS : RETRY_MS,
    };
  }

  /** Returns the operands. If the API server refused an object, that is its operand's `problem`. */
  async #write(
    { namespaceLabels: labels, operands, removals, vacatedPools, nodeChanges }: OperandPlan,
    policy: NvidiaResource,
    facts: Facts<'nvidiaDrivers'>,
    items: ReadonlyMap<string, InventoryEntry>,
  ): Promise<{ rendered: Rendered[]; isUnfinished: boolean }> {
    const { nodes } = this.#options;
    if (Object.keys(labels).length > 0)
      await this.#merge(pathOf(NAMESPACES, undefined, facts.namespace), { metadata: { labels } });

    const rendered = await this.#applier.apply(operands, items);
    // If the API server refused a new DaemonSet, the old one stays.
    const due = removals.filter((removal) => !renderedFor(removal, rendered)?.problem);
    // The rollout waits for facts that show the removals, because their pods are stopping too.
    this.#applied =
      due.length === 0 ? { version: versionOf(policy, facts), operands: rendered } : undefined;
    await this.#applier.prune(rendered, items, due, vacatedPools);

    const edits = nodeChanges.filter(({ node, edit }) => nodes.isDue(node, edit));
    await nodes.writeAll(edits);
    if (edits.some(changesPlatformLabels)) this.#preparation.startWaiting();
    return { rendered, isUnfinished: this.#applier.isUnsure || due.length > 0 || edits.length > 0 };
  }

  /** Writes the status of each NVIDIADriver, and returns the Events about them. */
  async #reportDrivers(
    policy: NvidiaResource | undefined,
    rendered: readonly Rendered[],
    facts: Facts<Kind>,
  ): Promise<EventSpec[]> {
    const drivers = listed(facts.nvidiaDrivers);
    if (drivers.length === 0) return [];
    const observed = { policy, rendered, nodeStates: poolStatesOf(policy, facts) };
    const statuses = driverStatuses(drivers, observed, builtInStack(facts, Date.now()));
    for (const each of statuses) await this.#writeDriverStatus(each);
    return statuses.flatMap(driverEvents);
  }

  async #writeDriverStatus({ driver, status }: DriverStatus): Promise<void> {
    try {
      await this.#writeStatus(driver, status);
    } catch (error) {
      if (!hasStatus(error, 422) || status.state !== 'disabled') throw error;
      await this.#writeStatus(driver, { ...status, state: 'ignored' });
    }
  }

  async #writeStatus(subject: NvidiaResource, status: object): Promise<void> {
    if (!isDeepStrictEqual(subject.status, status))
      await this.#merge(`${pathTo(subject)}/status`, { status });
  }

  async #merge(path: string, body: object): Promise<void> {
    await this.#options.client.merge(path, body).catch(ignoring(404));
  }
}
