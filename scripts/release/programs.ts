import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { RELEASE_TOOLS } from '../../dev/tools/catalogue.ts';
import { findInstalled, onPath } from '../../dev/tools/find.ts';
import { InputError } from '../../src/base/data/errors.ts';
import { enumerate } from '../../src/base/data/text.ts';

const SYSTEM_PROGRAMS = ['buildah', 'git', 'npm', 'tar'] as const;

/** @returns what the program has printed. @throws ProgramFailure */
type Run = (args: readonly string[], options?: SpawnSyncOptions) => string;
export type Programs = Record<keyof typeof RELEASE_TOOLS | (typeof SYSTEM_PROGRAMS)[number], Run>;

export class ProgramFailure extends InputError {}

/** For a program that runs long. The user sees its progress. */
export const SHOWN: SpawnSyncOptions = { stdio: ['ignore', 2, 2] };

const runner =
  (name: string, path: string): Run =>
  (args, options) => {
    const { status, stdout, stderr, error } = spawnSync(path, args, options);
    const text = (output: string | Buffer | null): string => output?.toString().trimEnd() ?? '';
    if (status === 0) return text(stdout);
    const reason = error?.message ?? (text(stderr) || 'Its messages are above.');
    throw new ProgramFailure(`"${name} ${args[0] ?? ''}" has failed. ${reason}`);
  };

/** It downloads nothing, because the user must choose the programs that get the key. */
export function findPrograms(): Programs {
  const tools = Object.entries(RELEASE_TOOLS).map(([name, tool]) => ({
    name,
    path: findInstalled(tool),
    wanted: `${name} ${tool.version}`,
  }));
  const system = SYSTEM_PROGRAMS.map((name) => ({ name, path: onPath(name), wanted: name }));
  const problems = (
    [
      [system, "Install that with your system's package manager."],
      [tools, 'To install that, run "npm run tools".'],
    ] as const
  ).flatMap(([programs, advice]) => {
    const missing = programs.filter(({ path }) => !path).map(({ wanted }) => wanted);
    return missing.length > 0 ? `This machine lacks ${enumerate(missing)}. ${advice}` : [];
  });
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  return Object.fromEntries(
    [...tools, ...system].map(({ name, path = name }) => [name, runner(name, path)]),
  ) as Programs;
}
