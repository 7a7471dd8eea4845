import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { readBench } from '../cli/files/folders.ts';

const tasks = await readBench('bench/tasks');
const testsIn = ({ test }) => test.match(/^test\(/gm).length;

it('has twenty tasks, each with a reference and at least eight tests', () => {
  expect(tasks).toHaveLength(20);
  for (const { task, reference } of tasks) {
    expect(reference, task.id).toHaveLength(1);
    expect(testsIn(task), task.id).toBeGreaterThanOrEqual(8);
  }
});

it('passes every test with its references under plain node --test', () => {
  const flags = ['--test', '--test-reporter=tap', 'bench/tasks/*/test.mjs'];
  const { status, stdout } = spawnSync(process.execPath, flags, { encoding: 'utf8' });
  expect(stdout).toContain(`# pass ${tasks.reduce((sum, { task }) => sum + testsIn(task), 0)}\n`);
  expect(status).toBe(0);
});

it.each(tasks.map(({ task }) => [task.id, task]))('%s shows examples that its tests also check', (_, task) => {
  const examples = [...task.prompt.matchAll(/^(.+) \/\/ => (.+)$/gm)];
  expect(examples.length).toBeGreaterThanOrEqual(2);
  for (const [, call, value] of examples) expect(task.test).toContain(`(${call}, ${value})`);
});
