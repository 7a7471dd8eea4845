import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../cli/files/package.ts';
import { directSandbox } from '../sandbox/direct.ts';
import { NEWEST_ENGINE } from '../sandbox/engines.ts';
import { nodeSandbox } from '../sandbox/testing/direct.ts';
import { pinnedResults } from '../sandbox/testing/pinned.ts';
import { scratchCli } from '../tests/kits/cli.ts';
import { engineFolder, readFrozen, readManifest } from './build/frozen.ts';

const petri = scratchCli();
const program = [process.execPath, packagePath('scripts/freeze.ts')];

/** An update of a dependency may change the bytes and the fuel. */
const outcomes = async (sandbox) => {
  const { test, solve, check } = await pinnedResults(sandbox, NEWEST_ENGINE);
  return [test.map(({ outcome }) => outcome), solve.map(({ end }) => end), check];
};

test('the sources still build into an engine that works as the newest does', async () => {
  const folder = join(petri.dir, 'engine');
  await petri.ok([String(NEWEST_ENGINE), folder], { program });
  expect([...readFrozen(folder).keys()]).toEqual([...readFrozen(engineFolder(NEWEST_ENGINE)).keys()]);
  expect(readManifest(folder).shared).toMatchObject({ 'python.bin': 2 });
  const files = readFrozen(folder);
  const built = directSandbox((path) => files.get(basename(path)));
  expect(await outcomes(built)).toEqual(await outcomes(nodeSandbox()));
});

test('a released engine is never written over', async () => {
  for (const engine of ['1', '3'])
    await expect(petri.ok([engine], { program })).rejects.toThrow(`Engine ${engine} is released`);
});
