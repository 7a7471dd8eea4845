import assert from 'node:assert';
import { nodeSandbox } from './direct.ts';
import { testJob, testOne } from './jobs.ts';

const sandbox = nodeSandbox();
const AsyncFunction = (async () => {}).constructor;

/** Runs the body of an async function, with `assert` in scope, and gives the JSON of what it returns. */
export async function inEngine(body) {
  const checks = `const assert = require('assert');
    Reflect.apply(Promise.prototype['then'], (async () => { ${body} })(), [(it) => console.assert(!console.log(JSON.stringify(it)))]);`;
  const { outcome, output } = await testOne(sandbox, testJob('script', checks, '', { fuel: 1e9 }));
  assert.equal(outcome, 'pass', output);
  return output;
}

/** The same under Node itself. */
export const inNode = async (body) => JSON.stringify(await new AsyncFunction('assert', body)(assert));
