// Usage: npm run test:long [-- --unchanged]
// Runs the long suites whose inputs have changed, and records each that passes. --unchanged only lists the others.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './build/stale.ts';
import { changedSuites, LONG_SUITES, RECORD, readRecord } from './long-suites.ts';

/** A suite that skipped a test has not passed. */
async function passing(suites: string[]): Promise<string[]> {
  const { startVitest } = await import('vitest/node');
  const vitest = await startVitest('test', suites, { run: true, root: ROOT });
  if (vitest.state.getUnhandledErrors().length > 0) return [];
  return vitest.state
    .getTestModules()
    .filter((file) => file.state() === 'passed' && [...file.children.allTests('skipped')].length === 0)
    .map((file) => file.relativeModuleId);
}

async function runAndRecord(changed: Map<string, string>): Promise<void> {
  if (execFileSync('git', ['status', '--porcelain', '--', `:!${RECORD}`], { cwd: ROOT }).length > 0) {
    console.error('Commit your changes first: the install from git takes only what is committed.');
    process.exit(1);
  }
  const passed = await passing([...changed.keys()]);
  const [record, after] = [readRecord(ROOT), await changedSuites(ROOT)];
  for (const [suite, hash] of changed) {
    if (passed.includes(suite) && after.get(suite) === hash) record[suite] = hash;
    else {
      console.error(`Not recorded: ${suite} failed, skipped a test, or had an input changed while it ran.`);
      process.exitCode = 1;
    }
  }
  writeFileSync(join(ROOT, RECORD), `${JSON.stringify(record, Object.keys(LONG_SUITES), 2)}\n`);
  console.log(`Commit ${RECORD}.`);
}

const changed = await changedSuites(ROOT);
if (process.argv.includes('--unchanged')) {
  for (const suite of Object.keys(LONG_SUITES)) if (!changed.has(suite)) console.log(suite);
} else if (changed.size > 0) await runAndRecord(changed);
else console.log('Every long suite has passed on these inputs.');
