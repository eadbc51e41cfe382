// Finds the programs that tests need, once, and says loudly what has to be skipped without them.
import { spawnSync } from 'node:child_process';
import type { TestProject } from 'vitest/node';
import { SANDBOX_VARIABLE } from '../../dev/node/sandbox.ts';
import { HELM_3 } from '../../dev/tools/catalogue.ts';
import {
  type ClusterTools,
  findClusterTools,
  findTool,
  onPath,
  ToolsUnavailable,
} from '../../dev/tools/find.ts';

declare module 'vitest' {
  interface ProvidedContext {
    tools: (ClusterTools & { helm3: string }) | undefined;
    hasRealClients: boolean;
    hasRegistry: boolean;
    hasPromtool: boolean;
  }
}

export default async function setup(project: TestProject) {
  // The real node comes with its programs, and has no network to fetch others by.
  if (process.env[SANDBOX_VARIABLE]) return undefined;
  const skipped: string[] = [];
  try {
    project.provide('tools', {
      ...(await findClusterTools(process.env.GPU_GATE_KUBERNETES)),
      helm3: await findTool(HELM_3),
    });
  } catch (error) {
    if (!(error instanceof ToolsUnavailable)) throw error;
    skipped.push(`every test that needs Helm or a real API server: ${error.message}`);
  }

  const lacking = ['curl', 'wget', 'apt-get', 'python3', 'tinyproxy'].filter(
    (name) => !onPath(name),
  );
  if (spawnSync('unshare', ['--map-root-user', '--mount', 'true']).status !== 0)
    lacking.push('mount namespaces');
  project.provide('hasRealClients', lacking.length === 0);
  if (lacking.length > 0)
    skipped.push(`the test with real clients and a real proxy: it needs ${lacking.join(', ')}`);

  const forRegistry = ['docker-registry', 'tinyproxy'].filter((name) => !onPath(name));
  project.provide('hasRegistry', forRegistry.length === 0);
  if (forRegistry.length > 0)
    skipped.push(`the test with a real registry: it needs ${forRegistry.join(', ')}`);

  // `npm test` has no test that needs promtool.
  project.provide('hasPromtool', onPath('promtool') !== undefined);
  if (!onPath('promtool') && project.vitest.projects.some(({ name }) => name === 'scenarios'))
    skipped.push('the tests of the alerts and the dashboard: they need promtool');

  const banner = [
    '',
    '!'.repeat(80),
    ...skipped.map((reason) => `SKIPPED ${reason}`),
    '!'.repeat(80),
    '',
  ].join('\n');
  if (skipped.length > 0 && process.env.CI)
    throw new Error(`With CI set, a skip is a failure.${banner}`);
  return () => {
    if (skipped.length > 0) console.error(banner);
  };
}
