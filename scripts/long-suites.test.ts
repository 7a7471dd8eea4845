import { execFileSync } from 'node:child_process';
import { globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { scratchCli } from '../tests/kits/cli.ts';
import { ROOT } from './build/stale.ts';
import { changedSuites, LONG_SUITES, RECORD } from './long-suites.ts';

const { dir, write } = scratchCli();
const suites = { 'a.test.ts': { starts: ['tool.ts'], reads: ['data'], corpus: true } };
const isRun = async () => (await changedSuites(dir, suites)).has('a.test.ts');

afterAll(() => void vi.unstubAllEnvs());
beforeEach(async () => {
  vi.stubEnv('PETRI_CORPUS', join(dir, 'corpus'));
  execFileSync('git', ['init', '-q', dir]);
  write({
    'a.test.ts': "import './near.ts';",
    'near.ts': "await import('./far.ts');",
    'tool.ts': "import './part.ts';",
    ...Object.fromEntries(
      ['far.ts', 'part.ts', 'other.ts', 'data/old', 'corpus/set/rows', 'package-lock.json'].map((path) => [path, '']),
    ),
    [RECORD]: '{}',
  });
  expect(await isRun()).toBe(true);
  write({ [RECORD]: JSON.stringify(Object.fromEntries(await changedSuites(dir, suites))) });
});

test.each([
  ['a.test.ts', true],
  ['far.ts', true],
  ['part.ts', true],
  ['data/old', true],
  ['data/new', true],
  ['corpus/set/rows', true],
  ['package-lock.json', true],
  ['other.ts', false],
  ['data/README.md', false],
])('after a change to %s, that the suite runs is %s', async (path, runs) => {
  write({ [path]: '1' });
  expect(await isRun()).toBe(runs);
});

test('a suite runs when an input is deleted', async () => {
  rmSync(join(dir, 'data/old'));
  expect(await isRun()).toBe(true);
});

test('every path that the table names is in the checkout', () => {
  for (const [suite, { starts = [], reads = [] }] of Object.entries(LONG_SUITES))
    for (const path of [suite, ...starts, ...reads].filter((it) => !/^[:*]/.test(it)))
      expect(globSync(path, { cwd: ROOT }), path).not.toEqual([]);
});
