import { expect, it } from 'vitest';
import { nodeSandbox } from '../../sandbox/testing/direct.ts';
import { loadTasks } from '../files/tasks.ts';
import { taskFolder } from '../testing/task-files.ts';
import { validateTask } from './validate.ts';

const sandbox = nodeSandbox();
const validation = (manifest, files) => validateTask(sandbox, loadTasks(taskFolder('a', manifest, files), 'b')[0]);
const validate = async (manifest, files) => (await validation(manifest, files)).problem;
const script = (test, solution) => [{ format: 'script' }, { 'test.js': test, 'solution.js': solution }];

it('finds nothing wrong with a sound task, with or without its reference', async () => {
  expect(await validate()).toBeUndefined();
  expect(await validate({}, { 'solution.mjs': undefined })).toBeUndefined();
});

it.each([
  ['a wrong reference', [{}, { 'solution.mjs': 'export const double = (n) => n;' }], 'reference-fails', 'doubles'],
  ['a test with no assertion', script('double(2)', 'function double() {}'), 'reference-fails', 'assert'],
  ['a test that ignores the solution', script('console.assert(true)'), 'empty-passes', 'does nothing'],
  ['a test that only looks for the name', script('console.assert(double)'), 'empty-passes', 'does nothing'],
  [
    'a starter that is the answer',
    [{}, { 'starter/solution.mjs': 'export const double = (n) => n + n;' }],
    'starter-passes',
    'starter',
  ],
  ['a test that needs a module', script("require('node:fs'); console.assert(double(2))"), 'unsupported-api', 'fs'],
])('names %s', async (_, task, code, why) => {
  expect(await validate(...task)).toEqual({ taskId: 'a', code, why: expect.stringContaining(why) });
});
