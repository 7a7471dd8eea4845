import { expect, it } from 'vitest';
import { corpusLines, corpusText, describeCorpus } from '../../tests/kits/corpus.ts';
import { jsonLines, refusal } from '../testing/task-files.ts';
import { importTasks } from './import.ts';
import { loadTasks } from './tasks.ts';

const RECORD = {
  name: 'one',
  language: 'js',
  prompt: '// Gives 1.\r\nfunction one(){\n',
  tests: 'console.assert(one())',
};
const convert = (...records) => importTasks(jsonLines(records), 't.jsonl').files;
const load = (...records) => loadTasks(convert(...records), 'b');

it('keeps a prompt byte for byte, and makes no reference where the source has none', () => {
  expect(convert(RECORD)).toContainEqual({ path: 'one/PROMPT.md', contents: RECORD.prompt });
  expect(load(RECORD)).toEqual([
    { task: expect.objectContaining({ id: 'one', format: 'script', test: RECORD.tests }) },
  ]);
});

it('exports the open function first, then the other top-level names', () => {
  const prompt = [
    '/*\nfunction inComment() {}\n*/',
    'const LIMIT = 3;',
    'const helper = function named(x) {\nconst inner = "}";\n}',
    'async function main({ a }, b = [1]) {\n',
  ].join('\n');
  const [{ task, reference }] = load({ task_id: 'JavaScript/0', prompt, test: 't', canonical_solution: '}' });
  expect(task.exports.map(({ name }) => name)).toEqual(['main', 'LIMIT', 'helper']);
  expect(task.exports[0].signature).toBe('async function main({ a }, b = [1])');
  expect(reference).toEqual([{ path: 'solution.js', contents: `${prompt}}` }]);
});

it('calls a test function that the source only defines', () => {
  const defined = 'const testOne = () => {\n  console.assert(one())\n}\n';
  const called = `${defined}testOne()\n`;
  for (const tests of [defined, called]) expect(load({ ...RECORD, tests })[0].task.test).toBe(called);
});

it('keeps each id, in a folder that is safe and differs in more than case', () => {
  const ids = ['a/0', 'A/0', 'a-0-2', '../..', 'CON', 'node_modules', '問題 1'];
  const records = ids.map((name) => ({ ...RECORD, name }));
  const folders = new Set(convert(...records).map(({ path }) => path.split('/')[0]));
  expect([...folders]).toEqual(['a-0', 'A-0-2', 'a-0-2-2', 'task', 'task-CON', 'task-node_modules', '問題-1']);
  expect(new Set(load(...records).map(({ task }) => task.id))).toEqual(new Set(ids));
});

it.each([
  [{ language: 'rs' }, 'is not a JavaScript task or a Python task: its language is rs'],
  [{ name: 'Go/0', language: undefined }, 'is not a JavaScript task or a Python task: its language is Go'],
  [{ language: 'py' }, 'has a prompt whose line 1 is not Python: "// Gives 1."'],
  [
    { prompt: '// Gives 1.\nThis function should give 1\nfunction one(){\n' },
    'has a prompt whose line 2 is not JavaScript: "This function should give 1"',
  ],
  [{ language: 'py', prompt: '# Gives 1.\nIt should give 1\ndef one():\n' }, 'has a prompt whose line 2 is not Python'],
  [{ prompt: '// Gives 1.\n' }, 'has a prompt that declares no function'],
  [{ tests: undefined }, 'has no "tests" or "test"'],
  [{ name: undefined }, 'has no "name" or "task_id"'],
  [{ prompt: undefined }, 'has no "prompt"'],
  [{}, 'repeats the task "one" of line 1'],
])('names the line of a record with %j', async (change, cause) => {
  expect(await refusal(() => convert(RECORD, { ...RECORD, ...change }))).toContain(`t.jsonl line 2 ${cause}`);
});

it('refuses an empty file', async () => {
  expect(await refusal(convert)).toContain('t.jsonl holds no records');
});

describeCorpus('importing public benchmarks', () => {
  it.each(['multipl-e-js', 'humanevalpack-js'])(
    'keeps every id and prompt of %s, and finds what its tests call',
    (name) => {
      const path = `${name}/tasks.jsonl`;
      const tasks = loadTasks(importTasks(corpusText(path), path).files, name).map(({ task }) => task);
      expect(new Map(tasks.map(({ id, prompt }) => [id, prompt]))).toEqual(
        new Map(corpusLines(path).map((record) => [record.name ?? record.task_id, record.prompt])),
      );
      for (const { test, exports } of tasks) expect(test).toMatch(new RegExp(`\\b${exports[0].name}\\b`));
    },
  );
});
