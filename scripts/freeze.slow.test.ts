import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { directSandbox } from '../sandbox/direct.ts';
import { NEWEST_ENGINE } from '../sandbox/engines.ts';
import { nodeSandbox } from '../sandbox/testing/direct.ts';
import { pinnedResults } from '../sandbox/testing/pinned.ts';
import { engineFolder, readFrozen, readManifest } from './build/frozen.ts';

// The CLI's kit would make all of the CLI an input of this suite.
const freeze = (...args) => promisify(execFile)(process.execPath, [join(import.meta.dirname, 'freeze.ts'), ...args]);

/** An update of a dependency may change the bytes and the fuel. */
const outcomes = async (sandbox) => {
  const { test, solve, check } = await pinnedResults(sandbox, NEWEST_ENGINE);
  return [test.map(({ outcome }) => outcome), solve.map(({ end }) => end), check];
};

test('the sources still build into an engine that works as the newest does', async () => {
  const folder = join(mkdtempSync(join(tmpdir(), 'petri-test-')), 'engine');
  await freeze(String(NEWEST_ENGINE), folder);
  expect([...readFrozen(folder).keys()]).toEqual([...readFrozen(engineFolder(NEWEST_ENGINE)).keys()]);
  expect(readManifest(folder).shared).toMatchObject({ 'python.bin': 2 });
  const files = readFrozen(folder);
  const built = directSandbox((path) => files.get(basename(path)));
  expect(await outcomes(built)).toEqual(await outcomes(nodeSandbox()));
});

test('a released engine is never written over', async () => {
  for (const engine of ['1', '3']) await expect(freeze(engine)).rejects.toThrow(`Engine ${engine} is released`);
});
