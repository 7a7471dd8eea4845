// Each parser of outside text either reads its input or refuses it with a PetriError. It never fails in any other way.
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../../bench/files/decode.ts';
import { loadDraft } from '../../bench/files/import/draft.ts';
import { draftRecords } from '../../bench/files/import/records.ts';
import { parseManifest } from '../../bench/files/manifest.ts';
import { readRecords } from '../../bench/files/records.ts';
import { parseSamples } from '../../bench/files/samples.ts';
import { canonical } from '../../schema/canonical.ts';
import { PetriError } from '../../schema/errors.ts';
import { parseJson } from '../../schema/parse.ts';
import { cleanText } from '../../schema/text.ts';
import { auditLog } from '../../tree/audit/audit.ts';
import { logLines } from '../../tree/testing/lines.ts';
import { memoryTree } from '../../tree/testing/memory-tree.ts';
import { addTask } from '../kits/host.ts';
import { mutate, mutation, splice, splices } from './mutate.ts';

const RUNS = { numRuns: 400 * Number(process.env.FUZZ ?? 1) };

async function readOrRefused(parse) {
  try {
    return await parse();
  } catch (error) {
    expect(error).toBeInstanceOf(PetriError);
    expect(error.message).not.toContain('\x1b');
    return undefined;
  }
}

/** The text of a JSON value, changed either as a value or as text. */
const variantOf = (value) =>
  fc.oneof(
    mutation.map((change) => JSON.stringify(mutate(value, change))),
    splices.map((edits) => splice(JSON.stringify(value), edits)),
  );

const depthOf = (value) =>
  typeof value === 'object' && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test('parseJson agrees with JSON.parse up to 32 levels, whatever brackets its strings hold', async () => {
  const leaf = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.string({ unit: fc.constantFrom(...'[{"\\]}') }));
  const nested = fc.tuple(leaf, fc.integer({ min: 26, max: 34 })).map(([value, levels]) =>
    Array(levels)
      .fill()
      .reduce((inner) => [value, inner], value),
  );
  const property = fc.property(nested, (value) => {
    const text = JSON.stringify(value);
    if (depthOf(value) <= 32) expect(parseJson(text, 'It')).toEqual(JSON.parse(text));
    else expect(() => parseJson(text, 'It')).toThrow('32 levels');
  });
  await fc.assert(property, RUNS);
});

test('what canonical writes reads back as the same value, and is written the same again', async () => {
  const property = fc.asyncProperty(variantOf(addTask(1)), async (text) => {
    const written = await readOrRefused(() => canonical(parseJson(text, 'It')));
    if (written === undefined) return;
    expect(JSON.parse(written)).toEqual(JSON.parse(JSON.stringify(parseJson(text, 'It'))));
    expect(canonical(JSON.parse(written))).toBe(written);
  });
  await fc.assert(property, RUNS);
});

test('a long run of carriage returns is cleaned in one pass', () => {
  const run = '\r'.repeat(4e6);
  expect(cleanText(`${run}a${run}\n`)).toBe(`${run}a\n`);
});

test('no change to a line of a log gets past an audit', async () => {
  const tree = await memoryTree();
  await tree.tape();
  await tree.settle(12);
  const { lines } = tree;
  const changed = fc
    .nat(lines.length - 1)
    .chain((i) => variantOf(JSON.parse(lines[i])).map((line) => lines.with(i, line)));
  const property = fc.asyncProperty(changed, async (variant) => {
    const read = logLines(variant.join('\n'));
    expect((await auditLog(read)).ok).toBe(read.every((line, i) => line === lines[i]));
  });
  await fc.assert(property, { numRuns: RUNS.numRuns / 2 });
});

const MULTIPL_E = {
  name: 'one',
  prompt: 'function add(x) {\n',
  tests: "require('assert').equal(add(1), 2);",
  stop_tokens: ['\n//'],
};
const HUMANEVAL_X = {
  task_id: 'JavaScript/0',
  prompt: 'const add = (x) => {\n',
  canonical_solution: '  return x + 1;\n};\n',
  test: 'console.assert(add(1) === 2);',
};
const MANIFEST = {
  id: 'add',
  title: 'Add',
  exports: ['add'],
  signatures: ['add(x)'],
  entry: 'a.mjs',
  constraints: ['Pure.'],
  fuel: 5,
};
const HUMANEVAL = {
  task_id: 'HumanEval/0',
  prompt: 'def add(x):\n',
  entry_point: 'add',
  test: 'def check(f): assert f(1) == 2',
};
const MBPP = { task_id: 1, text: 'Add.', code: 'def add(x): return x + 1', test_list: ['assert add(1) == 2'] };
const importTasks = (text, name) => draftRecords(text, name).map(loadDraft);
const SAMPLE = { task_id: 'add-1', completion: 'return x + 1; }' };

test.each([
  ['a MultiPL-E file', MULTIPL_E, importTasks],
  ['a HumanEval-X file', HUMANEVAL_X, importTasks],
  ['a HumanEval file', HUMANEVAL, importTasks],
  ['an MBPP file', MBPP, importTasks],
  ['a task.json', MANIFEST, parseManifest],
  ['a samples file', SAMPLE, (text, name) => parseSamples(text, name, [addTask(1)])],
  ['a list of records', [SAMPLE, SAMPLE], readRecords],
])('%s is read or refused, however it is changed', async (_, good, parse) => {
  expect(parse(JSON.stringify(good), 'file')).toBeDefined();
  await fc.assert(
    fc.asyncProperty(variantOf(good), async (text) => void (await readOrRefused(() => parse(text, 'file')))),
    RUNS,
  );
});

test('damaged bytes are decoded or refused', async () => {
  const text = JSON.stringify(HUMANEVAL_X);
  const whole = fc.constantFrom(gzipSync(text), Buffer.from(text), Buffer.from(`\ufeff${text}`, 'utf16le'));
  const property = fc.asyncProperty(whole, fc.nat(), fc.nat(255), fc.nat(20), async (bytes, place, byte, cut) => {
    await readOrRefused(() =>
      decodeText(new Uint8Array(bytes).with(place % bytes.length, byte).subarray(0, bytes.length - cut), 'file'),
    );
  });
  await fc.assert(property, RUNS);
});
