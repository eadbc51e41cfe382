import { Field } from '../../../base/data/field.ts';
import type { Node } from '../../../base/kubernetes/kubernetes.ts';
import { ACTIVE_POLICY_KINDS, activePolicyOf } from '../../../core/builtin/active-policy.ts';
import { holdingUnapplied } from '../../../core/builtin/node-state.ts';
import { poolStatesOf } from '../../../core/builtin/pool-states.ts';
import {
  firstSteps,
  type PendingChange,
  planSandboxes,
  type SandboxPlan,
} from '../../../core/builtin/sandbox/sandbox-plan.ts';
import { builtInStack, STACK_KINDS } from '../../../core/builtin/stack.ts';
import type { Rendered } from '../../../core/operands/render.ts';
import { isDisabled } from '../../../model/facts/emergency-switch.ts';
import { type Facts, findDaemonSet } from '../../../model/facts/facts.ts';
import { podNames } from '../../../model/nvidia/gpu-jobs.ts';
import { type EventSpec, MOST_REPORTED } from '../events.ts';
import { evict, refusalEvents } from '../eviction.ts';
import { gpuHoldersOn } from '../node-pods.ts';
import type { Reconciler, ReconcileResult } from '../reconciler.ts';
import { IdleNodes } from './idle-nodes.ts';
import { OwnerWait } from './owner-wait.ts';
import { JOB_CHECK_INTERVALS, type RolloutOptions, SETTLE_INTERVALS } from './rollout.ts';

const KINDS = [...ACTIVE_POLICY_KINDS, ...STACK_KINDS, 'nvidiaDrivers', 'namespaces'] as const;
type Kind = (typeof KINDS)[number];

const NEW_NODES_AT_A_TIME = 400;

/** If the facts lacked a new DaemonSet, the manager that it is going to replace would look unwanted. */
const areInFacts = (operands: readonly Rendered[], facts: Facts<'daemonSets'>): boolean =>
  operands
    .flatMap(({ objects, problem }) => (problem ? [] : objects))
    .every(({ kind, metadata }) => kind !== 'DaemonSet' || findDaemonSet(facts, metadata.name));

const waitEvent = ({ nodeState, change }: PendingChange, holders: string): EventSpec => ({
  about: nodeState.node,
  reason: 'GPUsInUse',
  message: `The controller waits to ${change.purpose}, because that would take the GPUs from ${holders}. Stop or move these pods, and the controller goes on.`,
  type: 'Normal',
});

const nameOf = ({ nodeState }: PendingChange): string => nodeState.name;

const waitEvents = (waiting: readonly PendingChange[], idleNodes: IdleNodes): EventSpec[] =>
  waiting
    .flatMap((pending) => {
      const holders = idleNodes.jobsOn(nameOf(pending));
      return holders ? waitEvent(pending, holders) : [];
    })
    .slice(0, MOST_REPORTED);

const changeEvent = (about: Node, message: string): EventSpec => ({
  about,
  reason: 'SandboxChange',
  message,
  type: 'Normal',
});

/** Carries out `planSandboxes`. */
export class Sandboxes implements Reconciler<Kind> {
  readonly name = 'sandboxes';
  readonly kinds = KINDS;
  readonly restMs = 500;
  readonly #options: RolloutOptions;
  readonly #idleNodes: IdleNodes;
  readonly #idleNewNodes: IdleNodes;
  readonly #ownerWait: OwnerWait;
  /** The versions of the nodes that we have cordoned for a restart. The facts may still have them. */
  readonly #cordoned = new WeakSet<Node>();

  constructor(options: RolloutOptions) {
    this.#options = options;
    this.#ownerWait = new OwnerWait(options.intervalMs);
    const recheckMs = options.intervalMs * JOB_CHECK_INTERVALS;
    this.#idleNodes = new IdleNodes(options.client, recheckMs, gpuHoldersOn);
    this.#idleNewNodes = new IdleNodes(options.client, recheckMs, gpuHoldersOn);
  }

  readonly reconcile = async (facts: Facts<Kind>): Promise<ReconcileResult> => {
    const { intervalMs, appliedFor, nodes } = this.#options;
    const { policy, standDownReason } = activePolicyOf(facts);
    if (standDownReason || isDisabled(facts)) return { events: [] };
    const operands = policy ? appliedFor(policy, facts) : [];
    if (!operands || !areInFacts(operands, facts)) return { events: [], againMs: intervalMs };

    const plan = planSandboxes(
      holdingUnapplied(poolStatesOf(policy, facts), operands),
      new Field(policy?.spec),
      builtInStack(facts, Date.now()),
      {
        settleMs: intervalMs * SETTLE_INTERVALS,
        awaitingOwner: this.#ownerWait.nodes(policy, facts, Date.now()),
      },
    );
    for (const { nodeState, edit } of plan.edits) await nodes.write(nodeState.node, edit);
    const events: EventSpec[] = [];
    for (const step of plan.due) events.push(...(await this.#take(step)));
    const joining = plan.waiting.filter(({ change }) => change.kind === 'join');
    const waiting = plan.waiting.filter(({ change }) => change.kind !== 'join');
    events.push(...(await this.#begin({ ...plan, waiting })), ...(await this.#label(joining)));
    return { events, againMs: plan.isBusy ? intervalMs : undefined };
  };

  /** A node that gets its first operands needs no cordon, so many can be labelled at a time. */
  async #label(joining: readonly PendingChange[]): Promise<EventSpec[]> {
    const idle = await this.#idleNewNodes.among(joining.map(nameOf), NEW_NODES_AT_A_TIME);
    const edits = joining
      .filter((pending) => idle.has(nameOf(pending)))
      .map(({ nodeState: { node }, change: { edit } }) => ({ node, edit }));
    if (edits.length > 0) await this.#options.nodes.writeAll(edits);
    return waitEvents(joining, this.#idleNewNodes);
  }

  async #begin(plan: SandboxPlan): Promise<EventSpec[]> {
    const idle = await this.#idleNodes.among(plan.waiting.map(nameOf));
    const events = waitEvents(plan.waiting, this.#idleNodes);
    const unseen = plan.waiting.filter(({ nodeState }) => this.#cordoned.has(nodeState.node));
    const steps = firstSteps({ ...plan, room: plan.room - unseen.length }, idle, Date.now());
    for (const { nodeState, change, edit } of steps) {
      const isWritten = await this.#options.nodes.write(nodeState.node, edit);
      if (isWritten && change.kind === 'restart') this.#cordoned.add(nodeState.node);
      const message = `The controller has cordoned the node to ${change.purpose}.`;
      if (isWritten) events.push(changeEvent(nodeState.node, message));
    }
    return events;
  }

  /** A virtual machine may have been scheduled just before the cordon, so each step looks again. */
  async #take(step: SandboxPlan['due'][number]): Promise<EventSpec[]> {
    const { client, nodes } = this.#options;
    const { nodeState, change, ifBusy } = step;
    const holders = await gpuHoldersOn(client, nodeState.name);
    await nodes.write(nodeState.node, holders.length > 0 ? ifBusy : change.edit);
    if (holders.length > 0) return [waitEvent(step, podNames(holders))];
    const events: EventSpec[] = [];
    for (const pod of change.evictions)
      events.push(...refusalEvents(pod, await evict(client, pod)));
    return events;
  }
}
