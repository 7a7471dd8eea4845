import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { exerciseFolder, jsonLines } from '../../bench/testing/task-files.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { readBench } from '../files/folders.ts';
import { readTasks } from '../files/task-folders.ts';

const petri = scratchCli();
const write = (...folders) =>
  petri.write(Object.fromEntries(folders.flat().map(({ path, contents }) => [path, contents])));
const score = (dir, samples) => {
  petri.write({ 'samples.jsonl': jsonLines(samples) });
  return petri.ok(['bench', 'score', dir, 'samples.jsonl', '--json']);
};

it('imports the exercises that can run, names the others with their causes, and runs their xtests', async () => {
  write(
    exerciseFolder('clone/js/twice', 'js', { 'figure.png': Buffer.from([0x89, 0, 0xff]) }),
    exerciseFolder('clone/js/spawn', 'js', { 'spawn.spec.js': "require('child_process');" }),
    exerciseFolder('clone/js/tidy', 'js', { 'tidy.js': 'export const double = (n) => n + n;' }),
    exerciseFolder('clone/go/twice', 'go'),
    exerciseFolder('clone/node_modules/twice', 'js'),
  );
  const { stdout, stderr } = await petri.ok([
    'bench',
    'import',
    'clone',
    '--out',
    'tasks',
    '--feedback',
    '2',
    '--json',
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    tasks: 2,
    references: 2,
    leftOut: [{ taskId: 'go/twice' }, { taskId: 'javascript/spawn', why: expect.stringContaining('child_process') }],
    problems: [{ taskId: 'javascript/tidy', code: 'starter-passes' }],
  });
  expect(stderr).toMatch(/go\/twice.*\.go file.*javascript\/spawn.*child_process.*javascript\/tidy/s);
  expect((await readBench(join(petri.dir, 'tasks'))).map(({ task }) => task.feedback)).toEqual([2, 2]);

  const samples = ['() => 0', '(n) => 2 * n'].map((code) => ({
    task_id: 'javascript/twice',
    solution: `export const double = ${code};`,
  }));
  expect(JSON.parse((await score('tasks', samples)).stdout).results.map(({ outcome }) => outcome)).toEqual([
    'fail',
    'pass',
  ]);
});

it('writes nothing when no exercise can run', async () => {
  write(exerciseFolder('rust/twice', 'rs'));
  const { code, stderr } = await petri.run(['bench', 'import', 'rust', '--out', 'none']);
  expect([code, existsSync(join(petri.dir, 'none'))]).toEqual([1, false]);
  expect(stderr).toContain('.rs file');
});

it('keeps a record whose test needs a package, and names the package on import and on score', async () => {
  const test = "const _ = require('lodash');\nconsole.assert(_.isEqual(one(), 1));";
  petri.write({ 'mx.jsonl': jsonLines([{ task_id: 'MBJSP/1', prompt: 'function one() {\n', test }]) });
  expect((await petri.ok(['bench', 'import', 'mx.jsonl', '--out', 'mx'])).stderr).toMatch(/MBJSP\/1.*lodash/);
  expect((await score('mx', [{ task_id: 'MBJSP/1', completion: 'return 1 }' }])).stderr).toContain('lodash');
});

it('scores Python samples, warns of a null one, and says that chat replies are the commonest failure', async () => {
  const record = { task_id: 2, text: 'Add one.', code: 'def inc(n): return n + 1', test_list: ['assert inc(1) == 2'] };
  petri.write({ 'mbpp.jsonl': jsonLines([record]) });
  await petri.ok(['bench', 'import', 'mbpp.jsonl', '--out', 'mbpp']);
  expect(readFileSync(join(petri.dir, 'mbpp/2/task.json'), 'utf8')).not.toContain('fuel');

  const reply = `Here it is:\n\`\`\`python\n${record.code}\n\`\`\``;
  const completions = [record.code, 'def inc(n): return n', null, reply, reply];
  const { stdout, stderr } = await score(
    'mbpp',
    completions.map((completion) => ({ task_id: 'Mbpp/2', completion })),
  );
  expect(JSON.parse(stdout)).toMatchObject({
    passed: 1,
    total: 5,
    failures: [
      { cause: 'holds a Markdown code fence', count: 2 },
      { cause: 'fails a test', count: 1 },
      { cause: 'is empty', count: 1 },
    ],
  });
  expect(stderr).toMatch(/null in place of 1 sample.*code fence.*chat replies/s);
});

it('writes a table as text tasks, which read back the same and pass a check', async () => {
  petri.write({
    'sheet.csv': '\ufeffQuiz\r\nQuestion;Answer\r\n"Half of\r\nseven?";3,5\r\nPAR1 minus 2?;-1\r\n',
    'rubric.md': 'Be fair.\n',
  });
  const at = (path) => join(petri.dir, path);
  for (const [out, flag, value, options] of [
    ['numbers', '--scorer', 'Number', { scorer: 'number' }],
    ['judged', '--rubric', 'rubric.md', { rubric: at('rubric.md') }],
  ]) {
    await petri.ok([
      'bench',
      'import',
      'sheet.csv',
      '--out',
      out,
      '--input',
      'question',
      '--expected',
      'answer',
      flag,
      value,
    ]);
    const tasks = await readTasks(at('sheet.csv'), { input: 'question', expected: 'answer', ...options });
    expect(tasks.map(({ prompt }) => prompt)).toEqual(['Half of\nseven?', 'PAR1 minus 2?']);
    expect(await readTasks(at(out), {})).toEqual(tasks);
  }
  expect((await petri.ok(['bench', 'check', 'numbers'])).stdout).toContain('Checked 2 tasks: 0 problems.');
});
