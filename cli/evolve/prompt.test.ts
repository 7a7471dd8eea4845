import { expect, test } from 'vitest';
import { proposalCall } from './prompt.ts';

const systemOf = (kind, tasks) =>
  proposalCall({
    ...{ kind, tasks, bounds: 'The bounds.', digest: '', parent: 'n000', siblings: 0, metric: 'score', engine: 3 },
    ...{ traces: [], wins: [], passes: [], setbacks: [], files: [{ path: 'harness/system.txt', contents: '' }] },
    limits: { files: 2, lines: 100, addedBytes: 1000 },
  }).system;

test.each([
  ['prompt', 'harness/system.txt'],
  ['preset', 'harness/AGENTS.md'],
  ['command', 'harness/NAME'],
])('the proposer of a %s is shown a file of its kind, and no rule of wasm', (kind, path) => {
  const system = systemOf(kind, { tested: true, text: false });
  expect(system).toContain(`<file path="${path}">`);
  expect(system).not.toMatch(/TypeScript|\.ts\b|globalThis|text task/);
  expect(system.includes('The bounds.')).toBe(kind !== 'prompt');
});

test.each([
  ['wasm', "answer is the solution's file"],
  ['command', 'prints to stdout'],
])('on text tasks the proposer of a %s is told where the answer goes, and of no tests', (kind, place) => {
  const system = systemOf(kind, { tested: false, text: true });
  expect(system).toContain(place);
  expect(system).not.toMatch(/programming tasks|is tested/);
});
