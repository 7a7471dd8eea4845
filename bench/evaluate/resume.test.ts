import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { harnessOf } from '../../sandbox/testing/jobs.ts';
import { workerdSandbox } from '../../sandbox/testing/workerd.ts';
import { canonical } from '../../schema/canonical.ts';
import { runStep } from './evaluate.ts';
import { everyRun, runTask } from './solve.ts';
import { callTo, sandbox, scripted, TASK, TOOLS } from './testing/scripted.ts';

/** It uses all that a stopped run has to keep: the clock, the random numbers, the workspace, the logs and the queue. */
const LOOP = harnessOf(`const chat = ctx.model.chat({ tools: ${TOOLS} });
  let reply = await chat.send(task.prompt);
  while (reply.toolCalls.length > 0) {
    await new Promise((resolve) => setTimeout(resolve, 7));
    ctx.workspace.write('solution.js', 'const f = () => ' + chat.turns.length + '; // ' + ctx.rng() + Date.now());
    ctx.log.event('turn', chat.turns.length);
    const tested = chat.turns.length <= 2 * task.feedback ? await ctx.workspace.test() : { output: 'x'.repeat(2000) };
    reply = await chat.send(reply.toolCalls.map(({ id }) => ({ id, content: tested.output })));
  }
  void ctx.model.complete({ messages: [{ role: 'user', content: 'Never awaited.' }] });
  return { files: ctx.workspace.files() };`);

function loopOf(turns, through, settings = {}) {
  const answer = ({ messages, tools }, { run }) =>
    tools && messages.length < 2 * turns - 1
      ? { text: `Turn ${messages.length} of run ${run}.`, toolCalls: [callTo(`c${messages.length}`)] }
      : { text: 'The end.' };
  return scripted(answer, { sandbox: through, runs: 3, budget: { calls: turns + 1, tokens: 1e6 }, ...settings });
}

const play = (evaluator) => runTask(evaluator, LOOP, { ...TASK, feedback: 2 }, everyRun(evaluator));

const never = {
  ...sandbox,
  solve: async (job) => (await sandbox.solve(job)).map(({ resume: _, ...result }) => result),
};

test('results and fuel are the same when runs resume, when none does, and whichever are evicted', async () => {
  const resumed = await play(loopOf(5, sandbox));
  expect(resumed.attempts.map(({ solve }) => [solve.end, solve.used.length])).toEqual(Array(3).fill(['solved', 6]));
  expect(await play(loopOf(5, never))).toEqual(resumed);
  const property = fc.asyncProperty(fc.array(fc.boolean(), { minLength: 30, maxLength: 30 }), async (pattern) => {
    const lost = pattern.values();
    const evict = (attempt) => (attempt.resume && lost.next().value ? { ...attempt, resume: 'gone' } : attempt);
    const forgetful = { ...sandbox, solve: (job) => sandbox.solve({ ...job, attempts: job.attempts.map(evict) }) };
    expect(await play(loopOf(5, forgetful))).toEqual(resumed);
  });
  await fc.assert(property, { numRuns: 8 });
});

test('workerd gives the same results and fuel', async () => {
  const workerd = await workerdSandbox();
  expect(await play(loopOf(5, workerd)).finally(workerd.stop)).toEqual(await play(loopOf(5, sandbox)));
});

test('a call that is sent twice starts its run again, and changes nothing', async () => {
  const repeating = { ...sandbox, solve: async (job) => (await sandbox.solve(job)) && sandbox.solve(job) };
  expect(await play(loopOf(3, repeating))).toEqual(await play(loopOf(3, sandbox)));
});

test('what crosses the wall, and the work done behind it, grow in line with the turns', async () => {
  async function costOf(turns) {
    const cost = { bytes: 0, fuel: 0 };
    const solve = async (job) => {
      const results = await sandbox.solve(job);
      cost.bytes += JSON.stringify([job, results]).length;
      for (const { fuel, fuelBefore = 0 } of results) cost.fuel += fuel - fuelBefore;
      return results;
    };
    await play(loopOf(turns, { ...sandbox, solve }, { runs: 1 }));
    return cost;
  }
  const short = await costOf(8);
  const long = await costOf(64);
  expect(long.bytes / short.bytes).toBeLessThan(10);
  expect(long.fuel / short.fuel).toBeLessThan(10);
});

const traceOf = (evaluator, harness) => runStep(evaluator, { harness }, [TASK], { index: 0, before: [] });

test('a loop that uses the largest budget is scored, and its trace keeps its first turn and its last ones', async () => {
  const { summary, trace } = await traceOf(loopOf(199, sandbox, { runs: 1 }), LOOP);
  expect(summary.runs).toHaveLength(1);
  const calls = trace.failures[0].events.filter(({ type }) => type === 'call');
  expect(calls[0].request).toContain(TASK.prompt);
  expect(calls.slice(-3).map(({ reply }) => reply)).toEqual(['Turn 395 of run 0.', 'The end.', 'The end.']);
  expect(canonical(trace).length).toBeLessThan(1024 * 1024);
});

test('the trace of a harness that resends its transcript shows what is new in each call, and the last call', async () => {
  const harness = harnessOf(`const messages: { role: 'user' | 'assistant'; content: string }[] = [];
    for (let n = 0; n < 20; n++) {
      messages.push({ role: 'user', content: 'Step ' + n + '. ' + 'x'.repeat(3000) });
      messages.push({ role: 'assistant', content: (await ctx.model.complete({ messages })).text });
    }
    return { files: [] };`);
  const { trace } = await traceOf(
    scripted(() => ({ text: 'On.' }), { budget: { calls: 20 } }),
    harness,
  );
  const steps = trace.failures[0].events.map(({ request }) => request.match(/Step \d+/g));
  expect(steps).toEqual(Array.from({ length: 20 }, (_, n) => [`Step ${n}`]));
});
