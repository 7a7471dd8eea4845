import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../../sandbox/command/testing/scratch.ts';
import { commandTaskId } from '../../schema/command-task.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { readTasks } from './task-folders.ts';

const petri = scratchCli();

function taskFiles(id, manifest = {}, more = {}) {
  const files = {
    'task.json': JSON.stringify({ id, format: 'command', test: 'diff answer expected', ...manifest }),
    'PROMPT.md': 'Fix it.\n',
    'starter/answer': '41\n',
    'tests/expected': '42\n',
    'solution/answer': '42\n',
    ...more,
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`${id}/${path}`, text]));
}

const read = (dir) => readTasks(dir, {}, () => {});

it("takes a task's repository byte for byte, and finds no task inside it", async () => {
  const inside = { 'starter/.env': 'A=1\r\n', 'starter/lib/task.json': '{}', 'starter/test.js': '#!/bin/sh' };
  const dir = scratch({ ...taskFiles('t10', {}, inside), ...taskFiles('t9') });
  symlinkSync('/nowhere', join(dir, 't10/starter/link'));
  const tasks = await read(dir);
  expect(tasks.map(({ id }) => id)).toEqual(['t9', 't10']);
  expect(await tasks[1].starter.read()).toMatchObject([
    { path: '.env', text: 'A=1\r\n' },
    { path: 'answer', mode: 0o644 },
    { path: 'lib/task.json' },
    { path: 'link', target: '/nowhere' },
    { path: 'test.js', mode: 0o755 },
  ]);
});

it('gives a task the same id wherever it lies and however it was saved, and another when a test changes', async () => {
  const idOf = async (more) => commandTaskId((await read(join(scratch(taskFiles('a', {}, more)), 'a')))[0]);
  const saved = '\ufeff{"Test": "diff answer expected",\r\n"format": "Command", "id": "a", "setup": null}';
  expect(await idOf({ 'task.json': saved, 'PROMPT.md': 'Fix it.\r\n', 'starter/.DS_Store': '' })).toBe(await idOf({}));
  expect(await idOf({ 'tests/expected': '43\n' })).not.toBe(await idOf({}));
});

it.each([
  [taskFiles('a', { test: undefined }), /task\.json.*test/],
  [taskFiles('a', { setpu: 'npm ci' }), /setpu/],
  [taskFiles('a', { image: '--privileged' }), /name of an image/],
  [taskFiles('a', { deletes: ['../x'] }), /deletes/],
  [taskFiles('a', {}, { 'PROMPT.md': ' ' }), /PROMPT\.md is empty/],
  [{ ...taskFiles('a'), ...taskFiles('b', { id: 'a' }) }, /the id "a", as another task does/],
])('names what is wrong with a folder (%#)', async (files, message) => {
  await expect(read(scratch(files))).rejects.toThrow(message);
});

it('bench check names each task that is at fault', async () => {
  const dir = scratch({
    ...taskFiles('sound', { test: 'diff answer expected && ! ls old', deletes: ['old'] }, { 'starter/old': '' }),
    ...taskFiles('easy', { test: 'true' }),
    ...taskFiles('wrong', {}, { 'solution/answer': '40\n' }),
  });
  const { code, stdout } = await petri.run(['bench', 'check', dir, '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    tasks: 3,
    problems: [
      { taskId: 'easy', code: 'passes-untouched' },
      { taskId: 'wrong', code: 'reference-fails' },
    ],
  });
});

it('init refuses command tasks for a harness that is no command', async () => {
  const { code, stderr } = await petri.run(['init', 'tree', '--bench', scratch(taskFiles('a'))]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/holds command tasks, which only a harness with a harness\.json can take/);
});
