import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These take a minute or so each. Started last, one of them would leave a core idle until it ended. */
const SLOW = /\/(walks|public-benchmark|pages\/commands|api\/(workerd|deno|sample)|demo|kill|hosted-limits)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = (file: TestSpecification): number => Number(SLOW.test(file.moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'quick', include: ['**/*.test.ts'], exclude: ['**/*.slow.test.ts'] } },
      { extends: true, test: { name: 'slow', include: ['**/*.slow.test.ts'] } },
    ],
    exclude: ['node_modules', 'dist', '.node', 'petri-work'],
    globalSetup: ['tests/kits/run-folder.ts'],
    setupFiles: ['tests/kits/setup.ts'],
    sequence: { sequencer: SlowFirst },
    // Files share a process, so that dependencies load once. The set-up file cleans up between them.
    isolate: false,
    // One more than two cores, since many tests spend their time waiting for a server.
    maxWorkers: 3,
    // These only end a hang. No test measures time.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
