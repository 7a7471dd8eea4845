import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, it } from 'vitest';
import { jsonLines } from '../../bench/testing/task-files.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { packagePath } from '../files/package.ts';

const petri = scratchCli();

const TASKS = [1, 2].map((n) => ({
  task_id: `数/${n}`,
  prompt: `// Gives ${n}.\nfunction give() {\n`,
  test: `console.assert(give() === ${n});`,
}));
const gives = (task, value) => ({ task_id: `数/${task}`, completion: `return ${value};\n}` });
const LOOPS = { task_id: '数/1', completion: 'for (;;) {}\n}' };

beforeAll(async () => {
  petri.write({ 'tasks.json.gz': gzipSync(`\ufeff${JSON.stringify(TASKS, null, 2).replaceAll('\n', '\r\n')}`) });
  await petri.ok(['bench', 'import', 'tasks.json.gz', '--out', 'my tasks']);
});

describe('petri bench', () => {
  it('imports nothing from a file with a broken line, and names the line', async () => {
    petri.write({ 'broken.jsonl': `${jsonLines(TASKS)}\n{"task_id":` });
    const { code, stderr } = await petri.run(['bench', 'import', 'broken.jsonl', '--out', 'half']);
    expect([code, existsSync(join(petri.dir, 'half'))]).toEqual([1, false]);
    expect(stderr).toContain('broken.jsonl line 4 is not valid JSON');
  });

  it('reports a task with no reference, and does not fail for it', async () => {
    expect(await petri.json(['bench', 'check', 'my tasks'])).toEqual({
      ok: true,
      tasks: 2,
      problems: [],
      warnings: [],
      noReference: ['数/1', '数/2'],
    });
  });

  it("scores samples in the file's order, past one that loops for ever", async () => {
    const samples = [LOOPS, gives(2, 2), gives(1, 1), { task_id: '数/2', solution: 'const give = () => 3;' }];
    petri.write({
      'samples.jsonl': Buffer.from(`\ufeff${jsonLines(samples).replaceAll('\n', '\r\n\r\n').trim()}`, 'utf16le'),
    });
    const score = await petri.json(['bench', 'score', 'my tasks', 'samples.jsonl']);
    expect(score).toMatchObject({ passed: 2, total: 4, passAtK: [{ k: 1, bp: 5000 }] });
    expect(score.results.map(({ taskId, outcome }) => `${taskId} ${outcome}`)).toEqual([
      '数/1 timeout',
      '数/2 pass',
      '数/1 pass',
      '数/2 fail',
    ]);
  });
});

describe('petri tape import', () => {
  const tapeImport = (samples, options) => {
    petri.write({ 'replies.jsonl': jsonLines(samples) });
    return petri.run(['tape', 'import', 'replies.jsonl', '--json'], options);
  };
  const imported = async (samples) => JSON.parse((await tapeImport(samples)).stdout);

  beforeAll(async () => {
    await petri.serve();
    await petri.ok([
      'init',
      'small',
      '--bench',
      'my tasks',
      '--harness',
      packagePath('examples/complete'),
      '--runs',
      '3',
    ]);
  });

  it('adds nothing from a stranger, or from a file with an unknown task', async () => {
    expect((await tapeImport([gives(1, 1)], { as: 'stranger' })).code).toBe(4);
    expect(await tapeImport([gives(1, 1), gives(9, 9)])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('line 2'),
    });
    expect((await petri.ok(['log'])).stdout).not.toContain('TapeRecorded');
  });

  it('leaves the version unscored while a task has no replies', async () => {
    const first = await imported([gives(1, 1), LOOPS, gives(1, 0)]);
    expect(first).toMatchObject({ added: 3, filled: 0, version: { code: 'NOT_SCORED', missingReplies: 3 } });
  });

  it('keeps the first reply in a slot, and finishes the run in which a solution loops for ever', async () => {
    const second = await imported([...Array(3).fill(gives(1, 1)), ...Array(25).fill(gives(2, 2))]);
    expect(second).toMatchObject({ added: 24, filled: 3, surplus: 1, version: { passed: [2, 1, 1] } });
    expect(second.version.tasks[0].outcomes).toEqual(['pass', 'timeout', 'fail']);
    expect(second.version.trust.join(' ')).toContain('estimated token counts');
  });
});

describe('petri new', () => {
  const inProject = { cwd: join(petri.dir, 'my project') };

  it('makes a project whose tasks are sound and enough for a win, and never overwrites one', async () => {
    expect(await petri.json(['new', 'my project'])).toMatchObject({ tasks: 15, heldOut: 5 });
    expect(await petri.json(['bench', 'check', 'held-out'], inProject)).toEqual({
      ok: true,
      tasks: 5,
      problems: [],
      warnings: [],
      noReference: [],
    });
    const { stdout, stderr } = await petri.ok(
      ['init', 'my-tree', '--bench', 'tasks', '--harness', 'harness', '--solo'],
      inProject,
    );
    expect(stdout).toContain('15 tasks');
    expect(stderr).not.toContain('too small');
    expect((await petri.run(['new', 'my project'])).code).toBe(4);
  });
});

it('petri demo leaves alone a tree of its name that it did not make', async () => {
  await petri.ok(['init', 'petri-main', '--bench', 'my tasks', '--harness', packagePath('examples/complete')]);
  expect(await petri.run(['demo'])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('this demo did not make it'),
  });
});
