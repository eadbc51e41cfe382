import { describeUpgrade } from '../support/upgrade/scenario.ts';

describeUpgrade({
  operands: 'nvidia',
  helm: 'helm',
  flags: ['--values', '--reuse-values', '--reset-then-reuse-values'],
});
describeUpgrade({
  operands: 'builtin',
  helm: 'helm3',
  flags: ['--values', '--reset-then-reuse-values'],
});
