// The limits of an upgrade policy, with NVIDIA's defaults.
import type { Field } from '../../base/data/field.ts';
import { countOrShare } from '../../base/kubernetes/share.ts';

/** 0 means that there is no limit. */
export const maxParallelUpgrades = (policy: Field): number =>
  policy.get('maxParallelUpgrades').number ?? 1;

/** How many of the pool's nodes may be unavailable at a time. */
export const maxUnavailable = (policy: Field, nodeCount: number): number =>
  countOrShare(policy.get('maxUnavailable').value ?? '25%', nodeCount) ?? 1;
