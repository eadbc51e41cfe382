// Installs the named tools into the cache, unless they are there or on PATH, and prints their folders
// in the form of PATH. With no name, it installs the tools of `npm run release`.
import { delimiter, dirname } from 'node:path';
import { ACTIONLINT, RELEASE_TOOLS } from './catalogue.ts';
import { findTool, ToolsUnavailable } from './find.ts';

const TOOLS = new Map(Object.entries({ ...RELEASE_TOOLS, actionlint: ACTIONLINT }));
const names = process.argv.slice(2);

try {
  const folders = new Set<string>();
  for (const name of names.length > 0 ? names : Object.keys(RELEASE_TOOLS)) {
    const tool = TOOLS.get(name);
    if (!tool)
      throw new ToolsUnavailable(`${name} is not one of these: ${[...TOOLS.keys()].join(', ')}.`);
    folders.add(dirname(await findTool(tool)));
  }
  console.log([...folders].join(delimiter));
} catch (error) {
  if (!(error instanceof ToolsUnavailable)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
