import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The longest files. Started last, one of them would leave a core idle until it ended. */
const LONG =
  /\/(guides|faults|kill|replay|compare-commands|hosted-limits|api\/(workerd|deno|sample|python)|demo|wrangler|git-install|public-benchmark)\./;

class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = (file: TestSpecification): number => Number(LONG.test(file.moduleId));
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'quick', include: ['**/*.test.ts'], exclude: ['**/*.slow.test.ts'] } },
      { extends: true, test: { name: 'slow', include: ['**/*.slow.test.ts'] } },
    ],
    exclude: ['node_modules', 'dist', '.node', '.bubblewrap', '.chromium', 'petri-work'],
    globalSetup: ['tests/kits/run-folder.ts'],
    setupFiles: ['tests/kits/setup.ts'],
    sequence: { sequencer: LongFirst },
    // Files share a process, so that modules load once and one workerd serves many.
    isolate: false,
    // The tests make much short-lived garbage, and with this room Node spends less time collecting it.
    execArgv: ['--min-semi-space-size=32', '--max-semi-space-size=64'],
    // More than the cores, since many tests spend their time waiting for a server or a timer.
    maxWorkers: 4,
    // These only end a hang. No test measures time.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
