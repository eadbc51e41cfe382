import { cpSync } from 'node:fs';
import { relative } from 'node:path';
import { projectPath, run, succeeded } from './programs.ts';

const LEFT_OUT = ['.git', 'node_modules', 'dist', 'release', 'test', 'cosign.key', 'cosign.pub'];
const SETTINGS = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];

export const git = async (cwd: string, ...args: string[]): Promise<string> =>
  succeeded(await run('git', [...SETTINGS.flatMap((each) => ['-c', each]), ...args], { cwd }));

/** Makes a git repository with one commit. It has the project's files, with any uncommitted edits. */
export async function copyCheckout(folder: string): Promise<void> {
  const root = projectPath('');
  const filter = (path: string): boolean => !LEFT_OUT.includes(relative(root, path));
  cpSync(root, folder, { recursive: true, filter });
  await git(folder, 'init');
  await git(folder, 'add', '.');
  await git(folder, 'commit', '--quiet', '--message=test');
}

/** The environment without the variables of the npm that has started this process. */
export const outsideNpm = (): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(?!config_(registry|cache|.*proxy))/.test(name),
    ),
  ),
  npm_config_prefer_offline: 'true',
});
