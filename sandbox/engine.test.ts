// Engine 1 is frozen: a tree's verdicts depend on every byte pinned here. If one of these fails, undo the change, or
// make it a new engine and keep this one. Never update engine1.snap for a released engine.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256Hex } from '../schema/bytes.ts';
import { ENGINE } from './api.ts';
import { directSandbox } from './direct.ts';
import { ENGINE_LIMITS } from './engine2/limits.ts';
import { nodeSandbox, readAsset } from './testing/direct.ts';
import { harnessOf, solveJob, testJob } from './testing/jobs.ts';
import { pinnedResults } from './testing/pinned.ts';
import { workerdSandbox } from './testing/workerd.ts';

const results = await pinnedResults(nodeSandbox());

test('the wasm, the images, the checker, the limits and the results are those of engine 1', async () => {
  const hashes = Object.fromEntries(
    ['quickjs.wasm', 'test.bin', 'harness.bin', 'checker.txt'].map((name) => [name, sha256Hex(readAsset(name))]),
  );
  const pinned = JSON.stringify({ hashes, limits: ENGINE_LIMITS, results }, undefined, 2);
  await expect(`${pinned}\n`).toMatchFileSnapshot(`testing/engine${ENGINE}.snap`);
});

test('workerd gives the same results and fuel', async () => {
  const workerd = await workerdSandbox();
  expect(await pinnedResults(workerd).finally(workerd.stop)).toEqual(results);
});

test('Deno gives the same results and fuel', () => {
  const root = join(import.meta.dirname, '..');
  const args = [
    'run',
    '--no-config',
    '--no-lock',
    '--cached-only',
    '--node-modules-dir=manual',
    `--allow-read=${root}`,
    'sandbox/testing/pinned.ts',
  ];
  const printed = execFileSync(process.execPath, ['node_modules/deno/bin.cjs', ...args], {
    cwd: root,
    encoding: 'utf8',
  });
  expect(JSON.parse(printed)).toEqual(results);
});

test('a direct sandbox reads the checker only for a check, and tries a failed read again', async () => {
  const read = [];
  const sandbox = directSandbox((name) => {
    if (read.push(name) === 1) throw new Error('The disk is busy.');
    return readAsset(name);
  });
  await expect(sandbox.test([])).rejects.toThrow('The disk is busy.');
  await sandbox.test([testJob('script', '', '')]);
  await sandbox.solve(solveJob(harnessOf('')));
  expect(read).toContain('quickjs.wasm');
  expect(read).not.toContain('checker.txt');
});
