import { nodeSandbox } from '../../../sandbox/testing/direct.ts';

const engine = nodeSandbox();
const results = new Map();

export const sandboxOf = (run) =>
  Object.fromEntries(['typecheck', 'solve', 'test'].map((operation) => [operation, (job) => run(operation, job)]));

/** The real engine. A result is a pure function of its job, so tests that repeat a story run each job once. */
export const thriftySandbox = sandboxOf(async (operation, job) => {
  const key = JSON.stringify([operation, job]);
  if (!results.has(key)) results.set(key, await engine[operation](job));
  return structuredClone(results.get(key));
});
