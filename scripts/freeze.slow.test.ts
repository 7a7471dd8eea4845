import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../cli/files/package.ts';
import { directSandbox } from '../sandbox/direct.ts';
import { NEWEST_ENGINE } from '../sandbox/engines.ts';
import { nodeSandbox } from '../sandbox/testing/direct.ts';
import { pinnedResults } from '../sandbox/testing/pinned.ts';
import { scratchCli } from '../tests/kits/cli.ts';
import { engineFolder, readFrozen } from './build/frozen.ts';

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
  const files = readFrozen(folder);
  const built = directSandbox((path) => files.get(basename(path)));
  expect(await outcomes(built)).toEqual(await outcomes(nodeSandbox()));
});

test('a released engine is never written over', async () => {
  await expect(petri.ok(['1'], { program })).rejects.toThrow('Engine 1 is released');
});
