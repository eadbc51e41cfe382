// How the demo prints a step. Each command is printed as it is run, so the reader can type it too.
import { colours } from '../../src/app/cli/output/colours.ts';
import { GPU_GATE, type Outcome, run } from '../cluster/programs.ts';

let steps = 0;

export const heading = (text: string): void => console.log(`\n${colours.bold(text)}\n`);
export const step = (text: string): void => heading(`${++steps}. ${text}`);
export const say = (text: string): void => console.log(text.trimEnd().replace(/^(?=.)/gm, '   '));

interface Command {
  /** The program's name and its arguments. No argument has a space. */
  line: string;
  runner: (args: string[]) => Promise<Outcome>;
  /** The exit status that the step expects. */
  status?: number;
}

/** @returns what the command printed */
export async function enter({ line, runner, status = 0 }: Command): Promise<string> {
  say(colours.bold(`$ ${line}`));
  const outcome = await runner(line.split(' ').slice(1));
  const output = outcome.stdout + outcome.stderr;
  if (outcome.status !== status)
    throw new Error(`"${line}" exited with ${String(outcome.status)}, not ${status}:\n${output}`);
  return output;
}

export async function showGpuGate(args: string, status = 0): Promise<void> {
  const runner = (each: string[]): Promise<Outcome> => run(process.execPath, [GPU_GATE, ...each]);
  say(await enter({ line: `gpu-gate ${args}`, runner, status }));
}
