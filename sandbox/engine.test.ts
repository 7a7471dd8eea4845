// Released engines are frozen: a tree's verdicts depend on every byte pinned here. If one of these fails, undo the
// change, or make it a new engine and keep this one. Never update a released engine's .snap.

import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sha256Hex } from '../schema/bytes.ts';
import { engineFolder, LAST_RELEASED, readFrozen, readManifest } from '../scripts/build/frozen.ts';
import { directSandbox } from './direct.ts';
import { ENGINE_FILES, ENGINE_NUMBERS, STATIC_FILES } from './engines.ts';
import { nodeSandbox, readAsset } from './testing/direct.ts';
import { harnessOf, solveJob, testJob } from './testing/jobs.ts';
import { pinnedResults } from './testing/pinned.ts';
import { workerdSandbox } from './testing/workerd.ts';

const onEachEngine = (sandbox) => Promise.all(ENGINE_NUMBERS.map((engine) => pinnedResults(sandbox, engine)));
const results = await onEachEngine(nodeSandbox());
const snapOf = (engine) => JSON.parse(readFileSync(new URL(`testing/engine${engine}.snap`, import.meta.url), 'utf8'));

const MANIFESTS = {
  1: 'dbb3258e8fab741dfdcb9bbdd5bd3b9b7ed0e3f8da7b9c00a44213304d37f8d3',
  2: '8ad794dcab4e5d559bd7430cae53f702e0758cb09cdd6917a3e61a0140a8f371',
  3: 'b791554dd164e8e89fc2801f2c7fd1e71a86ed2361c6ee736b8578d7cd9fce90',
};

describe.each(ENGINE_NUMBERS)('engine %i', (engine) => {
  test.runIf(engine <= LAST_RELEASED)('has the files and gives the results of its release', () => {
    const pinned = snapOf(engine);
    expect(results[engine - 1]).toEqual(pinned.results);
    for (const [path, hash] of Object.entries(pinned.hashes ?? {}))
      expect(sha256Hex(readAsset(`engine${engine}/${path}`))).toBe(hash);

    expect(sha256Hex(readFileSync(join(engineFolder(engine), 'manifest.json')))).toBe(MANIFESTS[engine]);
  });

  test('is refused by the build once any of its files has changed', () => {
    const copy = mkdtempSync(join(tmpdir(), 'petri-engine-'));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    cpSync(engineFolder(engine), copy, { recursive: true });
    const names = [...readFrozen(copy).keys()];
    expect(names).toEqual(expect.arrayContaining(['runner.txt', 'evaluator.js', 'harness/contract.ts']));
    const { shared = {} } = readManifest(copy);
    for (const name of names.filter((each) => !(each in shared)).toReversed()) {
      appendFileSync(join(copy, name), ' ');
      expect(() => readFrozen(copy)).toThrow(`${name} is not what engine ${engine} was released with`);
    }
  });
});

test.each([2, 3])("none of engine %i's scripts reads the runtime's tables of Unicode properties", (engine) => {
  const files = readFrozen(engineFolder(engine));
  for (const name of ['evaluator.js', 'runner.txt', 'checker.txt', 'python.txt']) {
    // The guests run in the sandbox, which has tables of its own.
    const script = String(files.get(name)).replace(/^const GUESTS = \{\n.*?\n\};\n/s, '');
    expect(script.match(/\\p\{\w+\}/g), name).toBeNull();
  }
});

test("engine 3 stores no file of engine 2's again, and a worker loads each once", () => {
  const [second, third] = [2, 3].map((engine) => readManifest(engineFolder(engine)).files);
  const own = readdirSync(engineFolder(3)).filter((name) => name in third);
  expect(own.filter((name) => third[name] === second[name])).toEqual([]);
  expect(own).not.toContain('python.bin');
  const loaded = [...ENGINE_FILES, ...STATIC_FILES].map((path) => sha256Hex(readAsset(path)));
  expect(new Set(loaded).size).toBe(loaded.length);
});

test('a job for an engine that this build lacks is refused', async () => {
  const job = testJob('script', '', '', { engine: 99 });
  await expect(nodeSandbox().test([job])).rejects.toMatchObject({ code: 'unknown-engine' });
});

test('workerd gives the same results and fuel', async () => {
  const workerd = await workerdSandbox();
  expect(await onEachEngine(workerd).finally(workerd.stop)).toEqual(results);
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
  await expect(sandbox.test([testJob('script', '', '')])).rejects.toThrow('The disk is busy.');
  await sandbox.test([testJob('script', '', '')]);
  await sandbox.solve(solveJob(harnessOf('')));
  expect(read).toContain('engine2/quickjs.wasm');
  expect(read.join()).not.toMatch(/checker|engine1/);
});
