import type { LocalRelease } from './local-release.ts';
import type { NodeTools } from './needs.ts';

/** Empty in the new namespaces until the sandbox is ready; then it holds it, as JSON. */
export const SANDBOX_VARIABLE = 'GPU_GATE_NODE_SANDBOX';

/** What main.ts has made ready for its command, which has no network to fetch it by. */
export interface Sandbox {
  tools: NodeTools;
  /** The base image, as a file. The node pulls gpu-gate's image from the release's registry. */
  archive: string;
  release: LocalRelease;
}

/** Anywhere else, a node would change the machine's own network, mounts and kernel settings. */
export function currentSandbox(): Sandbox {
  const text = process.env[SANDBOX_VARIABLE];
  if (!text)
    throw new Error('A node starts only under dev/node/main.ts. For the tests: npm run test:node');
  return JSON.parse(text) as Sandbox;
}
