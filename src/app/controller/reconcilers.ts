import type { X509Certificate } from 'node:crypto';
import { lastResult } from '../../base/data/derived.ts';
import type { Milli } from '../../base/kubernetes/quantity.ts';
import { nextCaExpiries } from '../../core/bundles/ca-expiry.ts';
import { type BundlePlanFacts, planBundles } from '../../core/bundles/plan.ts';
import type { HealingPolicy } from '../../core/healing/holds.ts';
import { MUTATION_KINDS } from '../../core/mutation/context.ts';
import { VALIDATION_KINDS } from '../../core/validation/subject.ts';
import type { KubeClient } from '../../io/client/client.ts';
import { UNREADABLE } from '../../model/facts/facts.ts';
import { BundleSweeper } from './bundle-sweeper.ts';
import { writeBundles } from './bundle-writer.ts';
import { canaryReconciler } from './canary.ts';
import { handBackReconciler } from './hand-back.ts';
import { Healer } from './healer.ts';
import type { ControllerMetrics } from './metrics.ts';
import { memoryReconciler } from './operator-memory.ts';
import { writeOverrideStatus } from './override-status.ts';
import { tryPatches } from './patch-trials.ts';
import { yieldingPodReader } from './pod-reader.ts';
import { validatePolicies } from './policy-findings.ts';
import { defineReconciler, type Reconciler } from './reconciler.ts';

const BUNDLE_KINDS = [
  'proxies',
  'overrides',
  'configMaps',
  'secrets',
  'nodes',
  'daemonSets',
  'deployments',
] as const;

export interface ReconcilerOptions {
  client: KubeClient;
  metrics: ControllerMetrics;
  publicRoots: readonly X509Certificate[];
  healing: HealingPolicy;
  operatorMemoryCeiling: Milli;
}

export function createReconcilers(options: ReconcilerOptions): Reconciler[] {
  const { client, metrics, publicRoots, healing, operatorMemoryCeiling } = options;
  const podsOf = yieldingPodReader();
  // The plan is cached: parsing certificates is slow, and most reconciles follow a pod change.
  const bundlePlanFor = lastResult(
    (facts: BundlePlanFacts) => BUNDLE_KINDS.map((kind) => facts[kind]),
    (facts) => planBundles(facts, publicRoots),
  );
  const sweeper = new BundleSweeper(client);
  return [
    defineReconciler({
      name: 'provisioning',
      kinds: BUNDLE_KINDS,
      alsoReads: ['pods'],
      async reconcile(facts) {
        const plan = bundlePlanFor(facts);
        metrics.caExpiry.reset();
        for (const { expiry, ...labels } of nextCaExpiries(plan.trusted, publicRoots, Date.now()))
          metrics.caExpiry.set(labels, expiry / 1000);
        const result = await writeBundles(client, facts, plan, Date.now());
        await sweeper.sweep(facts, plan.bundles, Date.now());
        return result;
      },
    }),
    defineReconciler({
      name: 'patches',
      kinds: [...MUTATION_KINDS, ...BUNDLE_KINDS, 'creationFailures'],
      reconcile: (facts) => tryPatches(client, facts),
    }),
    defineReconciler({
      name: 'overrides',
      kinds: [...MUTATION_KINDS, ...BUNDLE_KINDS, 'pods'],
      reconcile: async (facts) =>
        writeOverrideStatus(client, facts, {
          pods: await podsOf(facts),
          problems: bundlePlanFor(facts).problems,
        }),
    }),
    defineReconciler({
      name: 'validation',
      kinds: [...VALIDATION_KINDS, 'secrets'],
      onlyReports: true,
      // The CRDs are not needed, because the API server has already checked a stored policy.
      reconcile: (facts) =>
        Promise.resolve(validatePolicies({ ...facts, nvidiaCrds: UNREADABLE }, metrics)),
    }),
    canaryReconciler(client, metrics),
    handBackReconciler(client),
    memoryReconciler(client, operatorMemoryCeiling, podsOf),
    new Healer({ client, policy: healing, metrics, podsOf, bundlePlanFor }),
  ];
}
