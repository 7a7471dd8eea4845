import { expect, test } from 'vitest';
import { poseTask } from './task.ts';

const TASK = { prompt: 'Write f.', exportedSymbols: [] };
const PYTHON = { format: 'python', language: 'python' };
const TYPESCRIPT = { format: 'jest', language: 'typescript' };

test.each([
  [{}, {}, 'module', 'solution.mjs'],
  [{ format: 'script', language: 'javascript' }, {}, 'module', 'solution.mjs'],
  [PYTHON, {}, 'python', 'solution.py'],
  [PYTHON, { language: 'javascript' }, 'module', 'solution.mjs'],
  [PYTHON, { format: 'script' }, 'script', 'solution.js'],
  [TYPESCRIPT, {}, 'jest', 'solution.ts'],
  [{}, { solutionFiles: ['main.py', 'util.py'] }, 'python', 'main.py'],
])('in a tree of %j, a task with %j is in the format %s, at %s', (tree, given, format, entry) => {
  expect(poseTask({ ...TASK, ...given }, tree)).toMatchObject({ format, entry });
});

test.each([
  [{}, { language: 'python', format: 'script' }, /language is python, but solution.js/],
  [{}, { feedback: 2 }, /needs a `test`/],
  [{ engine: 1 }, { language: 'python' }, /format 1 tree/],
])('in a tree of %j, a task with %j is refused', (tree, given, message) => {
  expect(() => poseTask({ ...TASK, ...given }, tree)).toThrow(message);
});
