import { expect, it } from 'vitest';
import { jsonLines, refusal, taskFolder } from '../testing/task-files.ts';
import { nullWarning, parseSamples, programOf } from './samples.ts';
import { loadTasks } from './tasks.ts';

const tasks = loadTasks([...taskFolder('a'), ...taskFolder('7')], 'b').map(({ task }) => task);
const parse = (...records) => parseSamples(jsonLines(records), 's.jsonl', tasks);

it('keeps the order and the text of the file, and takes a number as an id', () => {
  const samples = parse({ task_id: 'a', completion: ' x\r\n', passed: true }, { task_id: 7, solution: '' });
  expect(samples.map(({ task, kind, line }) => [task.id, kind, line])).toEqual([
    ['a', 'completion', 1],
    ['7', 'solution', 2],
  ]);
  expect(samples.map(programOf)).toEqual(['Double a number.\n x\r\n', '']);
});

it.each([
  ['one is null', { completion: null, solution: 'x' }, 'solution'],
  ['they are the same', { completion: 'x', solution: 'x' }, 'solution'],
  [
    'the solution is the prompt and the completion',
    { completion: 'x', solution: 'Double a number.\nx\n' },
    'completion',
  ],
])('takes both fields when %s', (_, fields, kind) => {
  expect(parse({ task_id: 'a', ...fields })).toMatchObject([{ text: 'x', kind }]);
});

it.each([
  [{ task_id: 'z', completion: '' }, 'names the task "z", which is not in the bench'],
  [{ task_id: 'a', output: 'x' }, 'has neither "completion" nor "solution"'],
  [{ task_id: 'a', completion: 'x', solution: 'y' }, 'has both "completion" and "solution"'],
  [{ task_id: 'a', completion: ['x'] }, 'is not valid: completion'],
  [{ task_id: 'a', solution: 'é'.repeat(140_000) }, 'is over the limit of 256 KB'],
  [{ completion: 'x' }, 'is not valid: task_id'],
])('names the line of a bad record (%#)', async (record, cause) => {
  expect(await refusal(() => parse({ task_id: 'a', completion: '' }, record))).toContain(`s.jsonl line 2 ${cause}`);
});

it('refuses a file with no samples', async () => {
  expect(await refusal(parse)).toContain('holds no samples');
});

const brief = (samples) => samples.map(({ task, kind, text }) => [task.id, kind, text]);

it.each([
  ['generation', '{"task_id": "a", "prompt": "p", "generation": "x"}\n{"task_id": "a", "generation": "y"}'],
  ['name and completions', '{"name": "a", "language": "js", "completions": ["x", "y"]}'],
  [
    'NaN in an unused field',
    '{"task_id": "a", "completion": "x", "logp": NaN}\n{"task_id":"a","p":-Infinity,"q":[NaN],"completion":"y"}',
  ],
  ['keys in another case', '[{"Task_ID": "a", "Completion": "x"}, {"taskId": "a", "completion": "y"}]'],
])('reads samples with %s', (_, text) => {
  expect(brief(parseSamples(text, 's', tasks))).toEqual([
    ['a', 'completion', 'x'],
    ['a', 'completion', 'y'],
  ]);
});

it('leaves NaN alone inside a program', () => {
  const completion = 'return "\\", NaN, -Infinity';
  expect(parse({ task_id: 'a', completion })[0].text).toBe(completion);
});

it("reads a list of lists in the bench's order, whether or not each program repeats its prompt", () => {
  const scripts = tasks.map((task) => ({ ...task, format: 'script', prompt: 'function double(n) {' }));
  const lists = [['function double(n) { a }', ' b }'], ['const double = c']];
  expect(brief(parseSamples(JSON.stringify(lists), 's', scripts))).toEqual([
    ['7', 'completion', ' a }'],
    ['7', 'completion', ' b }'],
    ['a', 'solution', 'const double = c'],
  ]);
});

it('refuses lists that cannot be matched to the tasks', async () => {
  expect(await refusal(() => parseSamples('[["x"]]', 's', tasks))).toContain(
    'holds 1 list of samples, and the bench has 2 tasks',
  );
});

it('reads null as an empty file, and warns of it', () => {
  const samples = parse(
    { task_id: 7, completion: 'x' },
    { task_id: 'a', completion: null },
    { name: 7, completions: [null] },
  );
  expect(samples.map(programOf).slice(1)).toEqual(['', '']);
  expect(nullWarning(samples, 's')).toContain('null in place of 2 samples, first for the task "a"');
  expect(nullWarning(samples.slice(0, 1), 's')).toBeUndefined();
});
