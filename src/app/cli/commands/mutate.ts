import { existsSync } from 'node:fs';
import {
  admissionFacts,
  describesPod,
  type MutateResult,
  previewPods,
} from '../../../core/reports/mutate.ts';
import type { LivePod } from '../../../io/cluster/live-pod.ts';
import type { Namespaces } from '../../../model/facts/kinds.ts';
import type { InputFlags } from '../flags.ts';
import { readInput } from '../input.ts';
import { publicRoots } from '../public-roots.ts';

/** These tell what a running pod started with. */
const LIVE_POD_KINDS = ['gateStatuses', 'revisions'] as const;

const namesPod = (argument: string): boolean =>
  /^(pods?\/)?[a-z0-9][a-z0-9.-]*$/.test(argument) && !existsSync(argument);

async function livePods(
  args: readonly string[],
  flags: InputFlags,
  namespaces: Namespaces,
): Promise<LivePod[]> {
  if (args.length === 0) return [];
  const { readLivePods } = await import('../../../io/cluster/live-pod.ts');
  const names = args.map((argument) => argument.replace(/^pods?\//, ''));
  return readLivePods(names, flags, namespaces);
}

export async function mutate(args: readonly string[], flags: InputFlags): Promise<MutateResult> {
  const pods = flags.cluster ? args.filter(namesPod) : [];
  const paths = args.filter((argument) => !pods.includes(argument));
  const input = await readInput(paths, flags, {
    keepsWhole: describesPod,
    moreKinds: pods.length > 0 ? LIVE_POD_KINDS : [],
  });
  const facts = admissionFacts(input, publicRoots(), Date.now());
  const live = await livePods(pods, flags, input.surroundings.namespaces);
  const result = previewPods(input.written, live, facts);
  return { ...result, warnings: [...input.warnings, ...result.warnings] };
}
