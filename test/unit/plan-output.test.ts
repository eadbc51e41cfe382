import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { projectPath } from '../../dev/cluster/programs.ts';
import { plan } from '../../src/app/cli/commands/plan.ts';
import { planView } from '../../src/app/cli/output/plan.ts';
import { maskValue } from '../../src/base/kubernetes/masking.ts';
import { PASSWORD, PROXY_WITH_PASSWORD } from '../support/objects.ts';
import {
  budget,
  NODES,
  planBetween,
  policyAt,
  UPGRADES,
  workload,
} from '../support/plan-command.ts';

const LABELLED = { daemonsets: { labels: { team: 'ml' } } };
const linesOf = (report, flags) =>
  (planView(report, flags).output ?? []).flatMap((part) =>
    typeof part === 'string' ? part : part.toLines(maskValue(part.value)),
  );

describe('the output', () => {
  test.each([
    ['nothing', {}, [0, 0, 0]],
    ['a new operand', { nodeStatusExporter: { enabled: true } }, [0, 0, 0]],
    ['a restart', LABELLED, [0, 1, 0]],
    ['a removed driver', { driver: { enabled: false } }, [0, 1, 1]],
    ['a reinstall', { driver: policyAt('580.2.2').spec.driver }, [0, 1, 1]],
    ['a denial', { toolkit: { image: 'toolkit', repository: 'example.com' } }, [1, 1, 1]],
  ])('has the exit status for %s', async (_, rest, statuses) => {
    const report = await planBetween(
      [policyAt('580.1.1')],
      [policyAt('580.1.1', UPGRADES, rest), ...NODES],
    );
    const flags = [undefined, 'restart', 'reinstall'] as const;
    expect(flags.map((failOn) => planView(report, { failOn }).status)).toEqual(statuses);
  });

  test("Markdown keeps users' text as text, hides passwords, and fits in a comment", async () => {
    const annotations = {
      'a<b>@team': '`[x](http://example.com)\n# #12',
      proxy: PROXY_WITH_PASSWORD,
    };
    const crowd = Array.from({ length: 400 }, (_, n) => [
      workload(`team-${n}/${'job'.repeat(40)}`, 'gpu-1'),
      budget(`team-${n}/all`, { selector: {}, maxUnavailable: 0 }),
    ]).flat();
    const next = policyAt('580.2.2', UPGRADES, { daemonsets: { annotations } });
    const report = await planBetween([policyAt('580.1.1')], [next, ...NODES, ...crowd]);
    const markdown = linesOf(report, { output: 'markdown' }).join('\n');
    expect(markdown).toContain('a<b>@team');
    expect(markdown.replace(/(`+).*?\1/g, '')).not.toMatch(/@|<b>|\[x]|#12/);
    expect(markdown).not.toContain(PASSWORD);
    expect(markdown).toMatch(/^- \d+ more/m);
    expect(markdown.length).toBeLessThan(30_000);
  });

  test('the example in the manual is what the command prints', async () => {
    const inExample = (name) => projectPath(`examples/plan/${name}.yaml`);
    const report = await plan(['new', 'cluster'].map(inExample), { before: [inExample('old')] });
    const [, shown] =
      /```text\n(.*?)```/s.exec(readFileSync(projectPath('docs/plan.md'), 'utf8')) ?? [];
    const printed = linesOf(report, {}).join('\n');
    for (const line of shown.split('\n').filter((each) => each.trim() !== '...'))
      expect(printed).toContain(line);
  });
});
