import type { SelectorRequirement } from './kubernetes.ts';

export interface NodeTerm {
  matchExpressions?: readonly SelectorRequirement[];
}

export const nodeAffinityOf = (nodeSelectorTerms: readonly NodeTerm[]) =>
  ({ requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } }) as const;
