import { expect, it } from 'vitest';
import { jsonLines, refusal, taskFolder } from '../testing/task-files.ts';
import { parseSamples, programOf } from './samples.ts';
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
