import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { nodeSandbox } from '../testing/direct.ts';
import { eitherJob, FORMATS, harnessOf, solveJob, testOne } from '../testing/jobs.ts';
import { CRASHING, ENDLESS, ORDINARY } from '../testing/programs.ts';
import { workerdSandbox } from '../testing/workerd.ts';

const node = nodeSandbox();
let workerd;
beforeAll(async () => {
  workerd = await workerdSandbox();
});
afterAll(() => workerd.stop());

/** The result, which must be the same on both runtimes down to its fuel. */
async function onBoth(run) {
  const [here, there] = await Promise.all([run(node), run(workerd)]);
  expect(there).toEqual(here);
  return here;
}

describe.each(FORMATS)('a %s solution', (format) => {
  const job = (body, task) =>
    eitherJob(format, `async function f() { ${body} }`, 'assert.equal(await f(), true)', task);
  const run = (body, task) => onBoth((sandbox) => testOne(sandbox, job(body, task)));

  test.each(ENDLESS)('times out on %s', async (body) => {
    expect(await run(body, { fuel: 2e7 })).toMatchObject({ outcome: 'timeout', fuel: 2e7 });
  });

  test.each(CRASHING)('crashes on %s', async (body) => {
    const { outcome, output } = await run(body);
    expect([outcome, output]).toEqual(['crash', expect.stringMatching(/^The code ran out of (memory|stack)/)]);
  });

  test.each(ORDINARY)('passes with %s', async (body) => {
    const { outcome, output } = await run(body);
    expect(outcome, output).toBe('pass');
  });

  test('has its output cut when it logs for ever', async () => {
    const { output } = await run("for (;;) console.log('é line')", { fuel: 5e6 });
    expect(output).toMatch(/^The code ran out of fuel.*\nLogged:\né line\n.*\[cut\]$/s);
    expect(Buffer.byteLength(output)).toBeLessThanOrEqual(4096);
  });

  test('leaves nothing for the next run, however it ends', async () => {
    const small = "return typeof left === 'undefined' && new Uint8Array(2e5).every((byte) => byte === 0)";
    const first = await testOne(nodeSandbox(), job(small));
    expect(first.outcome).toBe('pass');
    for (const ending of ['for (;;);', 'f()', 'const all = []; for (;;) all.push(new Uint8Array(1e6).fill(9))']) {
      await testOne(node, job(`globalThis.left = 1; setTimeout(f); Promise.reject(); ${ending}`, { fuel: 5e6 }));
      expect(await testOne(node, job(small))).toEqual(first);
    }
  });

  test('passes with exactly the fuel that it needs, and not with one unit less', async () => {
    const { fuel } = await run('return true');
    expect((await run('return true', { fuel })).outcome).toBe('pass');
    expect((await run('return true', { fuel: fuel - 1 })).outcome).toBe('timeout');
    expect((await run('return true', { fuel: 1 })).outcome).toBe('timeout');
  });
});

describe('a harness', () => {
  const job = (body) => solveJob(harnessOf(`return { files: [], notes: String(await (async () => { ${body} })()) };`));
  const run = async (body) => (await onBoth((sandbox) => sandbox.solve(job(body))))[0];

  test.each(ENDLESS)('times out on %s', async (body) => {
    const [result] = await node.solve(job(body));
    expect(result).toMatchObject({ end: 'failed', outcome: 'timeout', fuel: 1e8 });
  });

  test.each(CRASHING)('crashes on %s', async (body) => {
    expect(await run(body)).toMatchObject({ end: 'failed', outcome: 'crash' });
  });

  test.each(ORDINARY)('works with %s', async (body) => {
    expect(await run(body)).toMatchObject({ end: 'solved', notes: 'true' });
  });
});

test('workerd answers other requests between runaway solutions', async () => {
  const job = eitherJob('script', 'function f() { for (;;); }', 'f()', { fuel: 1e7 });
  let done = false;
  const running = workerd.test(Array(30).fill(job)).finally(() => {
    done = true;
  });
  // A server that never yielded could answer only before the first run or after the last.
  let answered = 0;
  for (; !done; answered++) await workerd.ping(0);
  expect((await running).flat()).toHaveLength(30);
  expect(answered).toBeGreaterThanOrEqual(5);
});
