import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** With no earlier run to go by, vitest starts the largest files first. These are small and slow. */
const SLOW =
  /(scenarios\/(upgrade|package|install|builtin|gpu-jobs|sandboxes)|conformance\/(builtin|chart)|cluster\/(demo|doctor))\.test/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number => Number(SLOW.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

const project = (name: string, timeoutMs: number) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    testTimeout: timeoutMs,
    hookTimeout: 120_000,
    // Loading the source anew for each file would take a fifth of the run.
    isolate: false,
    setupFiles: ['test/support/seed.ts'],
    unstubEnvs: true,
    restoreMocks: true,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/prerequisites.ts',
    // A file with a control plane often waits for it, so three files keep two cores busy.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    projects: [
      project('unit', 60_000),
      project('cluster', 120_000),
      project('scenarios', 180_000),
      project('conformance', 240_000),
      project('long', 600_000),
      project('node', 300_000),
    ],
  },
});
