import { InputError } from '../../../base/data/errors.ts';
import { isGpuSubscription } from '../../../base/kubernetes/olm.ts';
import { RENDER_KINDS } from '../../../core/operands/render.ts';
import { type PlanReport, planReport } from '../../../core/reports/plan/plan.ts';
import { isSubject } from '../../../core/reports/plan/sides.ts';
import { assembleFacts, type Surroundings } from '../../../core/sources/assemble.ts';
import type { Input } from '../../../core/sources/manifest.ts';
import { GitCommit } from '../../../io/files/git-commit.ts';
import { listedPaths } from '../../../io/files/listed-files.ts';
import { isComplete } from '../../../model/facts/facts.ts';
import { installedOperator } from '../../../model/nvidia/operator.ts';
import { readSurroundings } from '../input.ts';
import type { Found } from '../plan/found.ts';
import { gitRefOf, pathsOf } from '../plan/paths.ts';
import { sideReader } from '../plan/read-side.ts';
import { appliedSide, findBothReleases, withVersions } from '../plan/releases.ts';
import { withChannels } from '../plan/subscription.ts';
import { unreadChanges } from '../plan/unread.ts';
import type { PlanFlags } from '../plan-flags.ts';
import { publicRoots } from '../public-roots.ts';

const NOTHING_NEW =
  "Nothing to plan: the new side has no ClusterPolicy, NVIDIADriver, GPUCluster or PolicyOverride, and no values for NVIDIA's chart.";

const unreadSubmodule = (folder: string): string =>
  `gpu-gate cannot compare the two commits of the git submodule ${folder}. Check the submodule out with its history, for example with: git submodule update --init --recursive`;

function installedVersion({ manifests }: Input, surroundings: Surroundings): string | undefined {
  const deployments = manifests.filter(({ object }) => object.kind === 'Deployment');
  const { deployment, isVersionKnown, version } = installedOperator(
    assembleFacts(deployments, surroundings),
  );
  return deployment && isVersionKnown ? `v${version}` : undefined;
}

/** A wrong file must not look like a change that does nothing. */
const describesChange = ({ input, release }: Found, { values, chartVersion }: PlanFlags): boolean =>
  (release ?? values ?? chartVersion) !== undefined ||
  input.manifests.some(
    (each) =>
      isSubject(each) ||
      isGpuSubscription(each.object) ||
      /^(ConfigMap|Secret|Proxy|Deployment)$/.test(each.object.kind),
  );

async function planFor(
  files: readonly string[],
  flags: PlanFlags,
  commit?: GitCommit,
): Promise<PlanReport> {
  const paths = pathsOf(files, flags, commit);
  const read = sideReader();
  const [old, next] = [await read(paths.before), await read(paths.after)];
  const found = findBothReleases(old.input, next.input, flags);
  if (!commit && !describesChange(found[1], flags)) throw new InputError(NOTHING_NEW);

  const both = { ...next.input, manifests: [...old.input.manifests, ...next.input.manifests] };
  const surroundings = await readSurroundings(both, flags, found[1].release ?? found[0].release, {
    moreKinds: [...RENDER_KINDS, 'revisions'],
  });
  const { namespaces, cluster } = surroundings;
  if (cluster && !isComplete(cluster.clusterPolicies) && paths.before.files.length === 0)
    throw new InputError(
      'You may not list the ClusterPolicy in the cluster, so plan cannot tell what runs now. Ask for that right, or pass the old files with --before.',
    );
  const live =
    cluster && (await (await import('../../../io/cluster/workloads.ts')).readWorkloads(flags));
  const installed = installedVersion(both, surroundings);
  const [before, after] = withChannels(withVersions(found, installed), installed);
  const submodules = commit?.unreadSubmodules([
    ...files,
    ...listedPaths(next.input).map(({ path }) => path),
  ]);
  return planReport(
    {
      before: { ...appliedSide(before, namespaces.operator), values: old.values },
      after: {
        ...appliedSide(after, namespaces.operator),
        values: next.values,
        isVersionAssumed:
          found[1].release !== undefined && (found[1].release.version ?? flags.chart) === undefined,
      },
      unreadChanges: [...unreadChanges(found), ...(submodules ?? []).map(unreadSubmodule)],
      namespaces,
      cluster,
      isCommit: commit !== undefined,
    },
    { live, publicRoots, now: Date.now(), showsSecrets: flags.showSecrets },
  );
}

export async function plan(files: readonly string[], flags: PlanFlags): Promise<PlanReport> {
  const ref = gitRefOf(flags);
  if (ref === undefined) return planFor(files, flags);
  const commit = new GitCommit(ref, process.env);
  try {
    const report = await planFor(files, flags, commit);
    const renamed = (_: string, value: unknown): unknown =>
      typeof value === 'string' ? commit.withGitNames(value) : value;
    return JSON.parse(JSON.stringify(report, renamed)) as PlanReport;
  } catch (error) {
    throw error instanceof InputError ? new InputError(commit.withGitNames(error.message)) : error;
  } finally {
    commit.remove();
  }
}
