// A fleet with pools that exists only as facts, for tests of the controller's decisions.
import { Field } from '../../src/base/data/field.ts';
import { nodeAffinityOf } from '../../src/base/kubernetes/node-affinity.ts';
import { labelsAfter } from '../../src/base/kubernetes/node-edit.ts';
import { podOf } from '../../src/base/kubernetes/preview.ts';
import { placesOn } from '../../src/base/kubernetes/selector.ts';
import { planOperands } from '../../src/core/builtin/plan.ts';
import { poolStatesOf } from '../../src/core/builtin/pool-states.ts';
import { driverStatuses } from '../../src/core/builtin/pool-status.ts';
import { planRollout } from '../../src/core/builtin/rollout-plan.ts';
import { planSandboxes } from '../../src/core/builtin/sandbox/sandbox-plan.ts';
import { builtInStack } from '../../src/core/builtin/stack.ts';
import { foundNode } from './builtin.ts';
import { NAMESPACE, namespace } from './objects.ts';
import { bareFacts } from './offline.ts';
import { OWNER, POOLED_POLICY, poolNamed } from './pools.ts';
import { running } from './statuses.ts';

export const [A, B] = [poolNamed('a', '580.1.0'), poolNamed('b', '580.2.0')];
export const NOW = Date.now();

/** Nodes that run the drivers of their pools. A test changes it, and asks what the controller would do. */
export function fleetOf(labels: object[], pools = [A, B], policy = POOLED_POLICY) {
  const fleet = {
    policy,
    pools,
    nodes: labels.map((each, index): any => foundNode(`n${index}`, '22.04', each)),
    daemonSets: [] as any[],
    pods: [] as any[],
    others: [] as any[],
    facts: () =>
      bareFacts([
        namespace(),
        ...fleet.pools,
        ...fleet.nodes,
        ...fleet.daemonSets,
        ...fleet.pods,
        ...fleet.others,
      ]),
    plan: () => planOperands(fleet.policy, fleet.facts(), NOW),
    /** Does what the operands' reconciler does, and returns the owner labels. */
    reconcile() {
      let plan = fleet.plan();
      for (let pass = 0; plan.ownerLabels.length + plan.affinities.length > 0; pass++) {
        if (pass > 5) throw new Error('The labels and affinities do not settle.');
        for (const { node, edit } of plan.ownerLabels)
          fleet.label(
            fleet.nodes.findIndex(({ metadata }) => metadata.name === node.metadata.name),
            edit.labels,
          );
        for (const { workload, terms } of plan.affinities) {
          const index = fleet.daemonSets.findIndex(
            ({ metadata }) => metadata.name === workload.metadata.name,
          );
          fleet.daemonSets[index] = structuredClone(fleet.daemonSets[index]);
          fleet.daemonSets[index].spec.template.spec.affinity.nodeAffinity = nodeAffinityOf(terms);
        }
        plan = fleet.plan();
      }
      const { operands, removals, nodeChanges } = plan;
      const wanted = operands.flatMap(({ objects }) =>
        objects.filter(({ kind }) => kind === 'DaemonSet'),
      );
      const gone = [...wanted, ...removals.map(({ workload }) => workload)].map(
        ({ metadata }) => metadata.name,
      );
      fleet.daemonSets = [
        ...fleet.daemonSets.filter(({ metadata }) => !gone.includes(metadata.name)),
        ...wanted,
      ];
      for (const [index, { node, edit }] of nodeChanges.entries())
        Object.assign(fleet.nodes[index].metadata, {
          labels: labelsAfter(node, edit),
          annotations: JSON.parse(
            JSON.stringify({ ...node.metadata.annotations, ...edit.annotations }),
          ),
        });
      return fleet.nodes.map(({ metadata }) => metadata.labels[OWNER]);
    },
    label(index, changes) {
      fleet.nodes[index].metadata.labels = labelsAfter(fleet.nodes[index], { labels: changes });
    },
    /** The names of the driver DaemonSets that select the node. Each would create a pod there. */
    selecting: (index): string[] =>
      fleet.daemonSets
        .filter(({ metadata }) => metadata.name.includes('-driver-'))
        .filter(({ spec }) => placesOn(spec.template.spec, fleet.nodes[index].metadata.labels))
        .map(({ metadata }) => metadata.name),
    /** The rollout's steps, as the node and what happens to it. */
    steps(input = {}) {
      const given = {
        policy: fleet.policy,
        operands: fleet.plan().operands,
        idleNodes: new Set<string>(),
        ...input,
      };
      return planRollout(given, fleet.facts(), { now: NOW, settleMs: 0 }).steps.map(
        ({ nodeState, edit, evict }: any) => [nodeState.name, evict ? 'evict' : edit?.labels],
      );
    },
    /** The changes that wait for a free node, and are then made under a cordon. */
    sandboxChanges(awaitingOwner?) {
      const facts = fleet.facts();
      const { waiting } = planSandboxes(
        poolStatesOf(fleet.policy, facts),
        new Field(fleet.policy.spec),
        builtInStack(facts, NOW),
        { settleMs: 0, awaitingOwner },
      );
      return waiting.map(({ change }) => change.purpose);
    },
    statuses() {
      const [facts, rendered] = [fleet.facts(), fleet.plan().operands];
      const observed = {
        policy: fleet.policy,
        rendered,
        nodeStates: poolStatesOf(fleet.policy, facts),
      };
      return driverStatuses(fleet.pools, observed, builtInStack(facts, NOW)).map(
        ({ status }) => `${status.state} ${status.conditions[0]?.reason}`,
      );
    },
  };
  fleet.reconcile();
  fleet.reconcile();
  for (const { metadata } of fleet.nodes)
    for (const each of fleet.daemonSets.filter(({ spec }) =>
      placesOn(spec.template.spec, metadata.labels),
    )) {
      const pod: any = structuredClone(podOf(each, metadata.name));
      Object.assign(pod.metadata, {
        name: `${each.metadata.name}-${metadata.name}`,
        namespace: NAMESPACE,
      });
      pod.metadata.labels['controller-revision-hash'] = '1';
      fleet.pods.push({
        ...pod,
        spec: { ...pod.spec, nodeName: metadata.name },
        status: running(pod),
      });
    }
  return fleet;
}
