import { groupedBy } from '../../../base/data/groups.ts';
import { printable } from '../../../base/data/text.ts';
import type { KubeObject } from '../../../base/kubernetes/kubernetes.ts';
import type { CleanupPlan } from '../../../core/cleanup/cleanup-plan.ts';
import type { Printout } from './printout.ts';

const fullName = ({ kind, metadata: { namespace, name = '' } }: KubeObject): string =>
  `${kind} ${namespace === undefined ? name : `${namespace}/${name}`}`;

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [title, ...lines.map((line) => `  ${printable(line)}`), ''] : [];

export function cleanupView(plan: CleanupPlan, isDryRun = false): Printout {
  const { unmarked, deletions, edits, waits } = plan;
  const [deleted, removed] = isDryRun ? ['Would delete', 'Would remove'] : ['Deleted', 'Removed'];
  const edited = [...groupedBy(edits, ({ object }) => object.kind)].map(([kind, group]) => {
    const keys = new Set(group.flatMap(({ labels, annotations }) => [...labels, ...annotations]));
    return `${kind} (${group.length}): ${[...keys].sort().join(', ')}`;
  });
  const waiting = waits.map(
    ({ object, nodeName, reasons }) =>
      `${fullName(object)}${nodeName && ` on node ${nodeName}`} ${reasons.join(', and ')}.`,
  );
  const verdict = isDryRun ? 'No pod needs anything of gpu-gate.' : 'The cleanup is complete.';
  return {
    output: [
      ...section(
        `${removed} the request to renew these drivers:`,
        unmarked.map(({ object }) => fullName(object)),
      ),
      ...section(`${deleted}:`, deletions.map(fullName)),
      ...section(`${removed} these labels and annotations:`, edited),
      ...section('These objects still need something of gpu-gate, so that part stays:', waiting),
      waits.length > 0
        ? 'The cleanup is not complete. When each listed pod has been replaced, and each listed step is done, run this command again.'
        : verdict,
    ],
  };
}
