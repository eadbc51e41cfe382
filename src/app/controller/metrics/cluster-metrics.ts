import { Gauge, type Registry } from 'prom-client';
import { derived, lastResult } from '../../../base/data/derived.ts';
import { ACTIVE_POLICY_KINDS, activePolicyOf } from '../../../core/builtin/active-policy.ts';
import { DISABLED_LABEL } from '../../../model/api/names.ts';
import { isDisabled } from '../../../model/facts/emergency-switch.ts';
import type { Facts } from '../../../model/facts/facts.ts';
import {
  GPU_NODE_KINDS,
  type GpuNodeSurvey,
  surveyGpuNodes,
} from '../../../model/health/gpu-nodes.ts';

export const CLUSTER_METRIC_KINDS = [
  ...GPU_NODE_KINDS,
  ...ACTIVE_POLICY_KINDS,
  'namespaces',
] as const;
export type ClusterMetricFacts = Facts<(typeof CLUSTER_METRIC_KINDS)[number]>;

/** A metric with a `node` label has at most this many series, however large the cluster is. */
const MOST_NAMED = 20;

type Sample = readonly [labelValue: string, value: number];

/**
 * Returns a function that chooses the nodes that get a series. A chosen node keeps its series while
 * it is among the names, so that an alert can measure how long that lasts.
 */
export function nodeChooser(): (names: ReadonlySet<string>) => Sample[] {
  let chosen = new Set<string>();
  return (names) => {
    chosen = new Set([...chosen].filter((name) => names.has(name)));
    for (const name of names) if (chosen.size < MOST_NAMED) chosen.add(name);
    return [...chosen].map((name) => [name, 1]);
  };
}

/**
 * Adds the gauges that are computed from the facts during a scrape. So they cost nothing while
 * nodes change, and they stay current while a loop hangs.
 *
 * @param currentFacts gives undefined unless this replica leads
 * @param unstartedUpgrades as in `surveyGpuNodes`
 */
export function measureCluster(
  registry: Registry,
  currentFacts: () => ClusterMetricFacts | undefined,
  unstartedUpgrades: () => number | undefined,
): void {
  const gauge = (
    [name, label]: [string, string],
    help: string,
    samplesOf: (facts: ClusterMetricFacts) => Sample[],
  ): Gauge =>
    new Gauge({
      name,
      help,
      labelNames: [label],
      registers: [registry],
      collect() {
        this.reset();
        const facts = currentFacts();
        for (const [text, value] of facts ? samplesOf(facts) : []) this.labels(text).set(value);
      },
    });
  // Four gauges share one survey. It is freed together with its facts.
  const surveysOf = derived((facts: ClusterMetricFacts) =>
    lastResult(
      (unstarted?: number) => [unstarted],
      (unstarted) => surveyGpuNodes(facts, unstarted),
    ),
  );
  const survey = (facts: ClusterMetricFacts): GpuNodeSurvey =>
    surveysOf(facts)(unstartedUpgrades());
  const [chooseIdle, chooseUpgrading] = [nodeChooser(), nodeChooser()];

  gauge(['gpugate_gpu_nodes', 'state'], 'GPU nodes, by whether they offer a GPU.', (facts) =>
    Object.entries(survey(facts).states),
  );
  gauge(
    ['gpugate_node_without_gpus', 'node'],
    `1 for a node that should offer a GPU and offers none. At most ${MOST_NAMED} nodes are named.`,
    (facts) => chooseIdle(survey(facts).withoutGpus),
  );
  gauge(['gpugate_driver_upgrades', 'state'], 'Nodes in a driver upgrade, by state.', (facts) =>
    Object.entries(survey(facts).upgrades),
  );
  gauge(
    ['gpugate_node_upgrading', 'node'],
    `1 for a node whose driver upgrade is in progress. At most ${MOST_NAMED} nodes are named.`,
    (facts) => chooseUpgrading(survey(facts).upgrading),
  );
  gauge(
    ['gpugate_standing_down', 'served_namespace'],
    '1 while the built-in controller is switched on but must change nothing, else 0.',
    (facts) => [
      [facts.namespace, Number(facts.isBuiltIn && !!activePolicyOf(facts).standDownReason)],
    ],
  );
  gauge(
    ['gpugate_switched_off', 'served_namespace'],
    `1 while the label ${DISABLED_LABEL} switches gpu-gate off, else 0.`,
    (facts) => [[facts.namespace, Number(isDisabled(facts))]],
  );
}
