import type { Field } from '../../../base/data/field.ts';
import type { Pod } from '../../../base/kubernetes/kubernetes.ts';
import type { NodeEdit } from '../../../base/kubernetes/node-edit.ts';
import { ACTIVE_POLICY_KINDS, activePolicyOf } from '../../../core/builtin/active-policy.ts';
import { type MpsRemovals, mpsRemovals } from '../../../core/builtin/mps.ts';
import { type NodeState, nodeStatesOf } from '../../../core/builtin/node-state.ts';
import {
  nodesAwaitingIdle,
  planRollout,
  type PoolStep,
} from '../../../core/builtin/rollout-plan.ts';
import { builtInStack, STACK_KINDS } from '../../../core/builtin/stack.ts';
import { type DrainStep, planDrainStep, selectorFor } from '../../../core/builtin/upgrade-drain.ts';
import { targetOf } from '../../../core/builtin/upgrades.ts';
import type { Rendered } from '../../../core/operands/render.ts';
import { ApiError, type KubeClient } from '../../../io/client/client.ts';
import { DISABLED_LABEL } from '../../../model/api/names.ts';
import type { NvidiaResource } from '../../../model/api/nvidia.ts';
import { isDisabled } from '../../../model/facts/emergency-switch.ts';
import type { Facts } from '../../../model/facts/facts.ts';
import {
  failureOf,
  moveTo,
  stateOf,
  timeInState,
  UPGRADE_STATE_LABEL,
} from '../../../model/nvidia/upgrade-state.ts';
import { type EventSpec, MOST_REPORTED } from '../events.ts';
import { evict, refusalEvents } from '../eviction.ts';
import { gpuJobsOn, podsOnNode } from '../node-pods.ts';
import type { Reconciler, ReconcileResult } from '../reconciler.ts';
import { IdleNodes } from './idle-nodes.ts';
import type { NodeWriter } from './node-writer.ts';
import { OwnerWait } from './owner-wait.ts';

export const SETTLE_INTERVALS = 3;
export const JOB_CHECK_INTERVALS = 3;
const KINDS = [...ACTIVE_POLICY_KINDS, ...STACK_KINDS, 'nvidiaDrivers', 'namespaces'] as const;
type Kind = (typeof KINDS)[number];

export interface RolloutOptions {
  client: KubeClient;
  nodes: NodeWriter;
  intervalMs: number;
  /** The policy's operands. Undefined until the facts show every write that succeeded. */
  appliedFor: (
    policy: NvidiaResource,
    facts: Facts<'daemonSets' | 'nvidiaDrivers'>,
  ) => Rendered[] | undefined;
}

/** Carries out `planRollout`. */
export class Rollout implements Reconciler<Kind> {
  readonly name = 'rollout';
  readonly kinds = KINDS;
  readonly restMs = 250;
  readonly #options: RolloutOptions;
  readonly #idleNodes: IdleNodes;
  /**
   * Recent evictions by pod uid. Each is requested once per interval, however often we reconcile.
   */
  readonly #asked = new Map<string | undefined, { at: number; refusal?: string }>();
  readonly #ownerWait: OwnerWait;

  constructor(options: RolloutOptions) {
    this.#options = options;
    this.#ownerWait = new OwnerWait(options.intervalMs);
    this.#idleNodes = new IdleNodes(options.client, options.intervalMs * JOB_CHECK_INTERVALS);
  }

  readonly reconcile = async (facts: Facts<Kind>): Promise<ReconcileResult> => {
    const { intervalMs, appliedFor } = this.#options;
    const { policy, standDownReason } = activePolicyOf(facts);
    if (standDownReason) return { events: [] };
    // A new driver would get no proxy, and could leave its node without GPUs.
    if (isDisabled(facts)) return { events: policy ? [pausedEvent(policy)] : [] };
    const operands = policy ? appliedFor(policy, facts) : [];
    if (!operands) return { events: [], againMs: intervalMs };

    const mps = mpsRemovals(builtInStack(facts, 0));
    const mpsWaiting = [...mps.whenIdle, ...mps.whenAllIdle];
    const idleNodes = await this.#idleNodes.among([
      ...nodesAwaitingIdle(policy, facts),
      ...mpsWaiting.map(nodeOf),
    ]);
    const now = Date.now();
    const timing = { now, settleMs: intervalMs * SETTLE_INTERVALS };
    const awaitingOwner = this.#ownerWait.nodes(policy, facts, now);
    const plan = planRollout({ policy, operands, idleNodes, awaitingOwner }, facts, timing);
    for (const [uid, { at }] of this.#asked) if (now - at >= intervalMs) this.#asked.delete(uid);

    const events = [
      ...failureEvents(nodeStatesOf(facts)),
      ...plan.keptDrivers.slice(0, MOST_REPORTED).map(keptEvent),
    ];
    for (const step of plan.steps) events.push(...(await this.#try(step)));
    events.push(...(await this.#evict(plan.evictions)));
    events.push(...(await this.#removeMps(mps, idleNodes)));
    const isBusy = plan.isBusy || mps.now.length + mpsWaiting.length > 0;
    return { events, againMs: isBusy ? intervalMs : undefined };
  };

  async #removeMps(
    { now, whenIdle, whenAllIdle }: MpsRemovals,
    idleNodes: ReadonlySet<string>,
  ): Promise<EventSpec[]> {
    const refusals = await this.#evict([
      ...now,
      ...whenIdle.filter((pod) => idleNodes.has(nodeOf(pod))),
      ...((await this.#idleNodes.areAll(whenAllIdle.map(nodeOf))) ? whenAllIdle : []),
    ]);
    const inUse = [...whenIdle, ...whenAllIdle].filter((pod) =>
      this.#idleNodes.jobsOn(nodeOf(pod)),
    );
    return [...refusals, ...inUse.slice(0, MOST_REPORTED).map(mpsKeptEvent)];
  }

  /**
   * An API error blocks only this node. Examples are a selector that the API server cannot parse,
   * and a pod with two disruption budgets.
   */
  async #try(step: PoolStep): Promise<EventSpec[]> {
    try {
      return await this.#take(step);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const { nodeState } = step;
      if ('drainStep' in step && error.status === 400) {
        const failure = {
          reason: `a podSelector is refused: ${error.message}`,
          target: targetOf(nodeState),
        };
        return this.#edit(nodeState, moveTo('failed', Date.now(), failure));
      }
      const message = `The driver upgrade waits: ${error.message}`;
      return [{ about: nodeState.node, reason: 'DriverUpgradeBlocked', message }];
    }
  }

  async #take(step: PoolStep): Promise<EventSpec[]> {
    if ('evict' in step) return this.#evict([step.evict]);
    if ('edit' in step) return this.#edit(step.nodeState, step.edit);
    if ('ifIdle' in step) {
      const jobs = await gpuJobsOn(this.#options.client, step.nodeState.name);
      return this.#edit(step.nodeState, jobs.length === 0 ? step.ifIdle : step.otherwise);
    }
    const { nodeState, drainStep, upgradePolicy: policy } = step;
    const result = planDrainStep(
      drainStep,
      await this.#podsOn(nodeState, drainStep, policy),
      policy,
      timeInState(nodeState.node, Date.now()),
    );
    if (!result.next) return this.#evict(result.evict);
    const failure =
      result.next === 'failed' ? { reason: result.reason, target: targetOf(nodeState) } : {};
    return this.#edit(nodeState, moveTo(result.next, Date.now(), failure));
  }

  async #podsOn({ name }: NodeState, step: DrainStep, policy: Field): Promise<Pod[]> {
    const labelSelector = selectorFor(step, policy);
    return labelSelector === undefined ? [] : podsOnNode(this.#options.client, name, labelSelector);
  }

  async #edit({ node }: NodeState, edit: NodeEdit): Promise<EventSpec[]> {
    const state = edit.labels?.[UPGRADE_STATE_LABEL];
    const message = state
      ? `The driver upgrade is now at ${state}.`
      : "The node leaves its old DaemonSet, and that DaemonSet's driver stops.";
    return (await this.#options.nodes.write(node, edit))
      ? [{ about: node, reason: 'DriverUpgrade', message, type: 'Normal' }]
      : [];
  }

  async #evict(pods: readonly Pod[]): Promise<EventSpec[]> {
    const events: EventSpec[] = [];
    for (const pod of pods) {
      const asked = this.#asked.get(pod.metadata.uid) ?? {
        at: Date.now(),
        refusal: await evict(this.#options.client, pod),
      };
      this.#asked.set(pod.metadata.uid, asked);
      events.push(...refusalEvents(pod, asked.refusal));
    }
    return events;
  }
}

const pausedEvent = (about: NvidiaResource): EventSpec => ({
  about,
  reason: 'RolloutPaused',
  message: `gpu-gate is switched off by the namespace's label ${DISABLED_LABEL}. Until you remove that label, it evicts no pod, and driver upgrades wait.`,
});

const keptEvent = (pod: Pod): EventSpec => ({
  about: pod,
  reason: 'DriverKept',
  message: `This driver is no longer wanted. It is removed when no GPU job runs on node ${pod.spec.nodeName ?? ''}.`,
  type: 'Normal',
});

const nodeOf = ({ spec }: Pod): string => spec.nodeName ?? '';

const mpsKeptEvent = (pod: Pod): EventSpec => ({
  about: pod,
  reason: 'GPUsInUse',
  message: `This pod is no longer wanted, but jobs that use MPS would end without it. It stays while a GPU job runs on node ${nodeOf(pod)}.`,
  type: 'Normal',
});

const failureEvents = (nodeStates: readonly NodeState[]): EventSpec[] =>
  nodeStates
    .filter(({ node }) => stateOf(node) === 'failed')
    .map(({ node }) => ({
      about: node,
      reason: 'DriverUpgradeFailed',
      message: `The driver upgrade failed: ${failureOf(node).reason ?? 'no reason is recorded'}. No other node of its pool is upgraded until this one is.`,
    }));
