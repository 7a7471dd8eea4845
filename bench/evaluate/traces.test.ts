import { readFileSync } from 'node:fs';
import { brotliCompressSync, constants } from 'node:zlib';
import { expect, test } from 'vitest';
import { harnessOf } from '../../sandbox/testing/jobs.ts';
import { contentId } from '../../schema/ids.ts';
import { LIMITS } from '../../schema/limits.ts';
import { pack } from '../../schema/objects.ts';
import { Trace } from '../../schema/trace.ts';
import { scoringOf } from './evaluate.ts';
import { traceOf } from './solve.ts';
import { callTo, scripted, TASK, TOOLS } from './testing/scripted.ts';

const ONE_CALL = harnessOf(
  "const { text } = await ctx.model.chat().send('f?'); return { files: [{ path: task.entryFile, contents: text }] };",
);

async function checked(evaluator, harness, task = TASK) {
  const scoring = scoringOf(evaluator.settings);
  const { summary, trace } = await scoring.evaluateTask(evaluator, { harness }, task, []);
  return { trace, ...scoring.conclude(evaluator, [summary]) };
}

const answering = (values, settings) =>
  scripted((_, { run }) => ({ text: `function f() { return ${values[run]}; }` }), { runs: values.length, ...settings });

test('a task that no run failed is listed among the passes, and runs that went the same way share a trace', async () => {
  const { trace, failures, passes } = await checked(answering(['1', '+true', '1']), ONE_CALL);
  expect([failures, passes]).toEqual([[], [{ task: 'one', trace: contentId(trace) }]]);
  expect(Trace.parse(trace).passes.map(({ runs, events }) => [runs, events[0].reply])).toEqual([
    [[0, 2], 'function f() { return 1; }'],
    [[1], 'function f() { return +true; }'],
  ]);
});

test('the trace of a task that some runs failed holds those that passed too', async () => {
  const { trace, failures, passes } = await checked(answering([2, 1, 2]), ONE_CALL);
  expect([failures, passes]).toMatchObject([[{ failedRuns: 2, trace: contentId(trace) }], []]);
  expect(trace).toMatchObject({ failures: [{ runs: [0, 2] }], passes: [{ runs: [1], outcome: 'pass' }] });
});

test('engine 2 keeps no run that passed', async () => {
  const { trace, passes } = await checked(answering([1], { engine: 2 }), ONE_CALL);
  expect([trace, passes]).toEqual([undefined, undefined]);
});

test('the most runs with the longest texts fit one object, and keep their scores', () => {
  const text = '\u0001'.repeat(100_000);
  const events = Array(300).fill({ type: 'check', outcome: 'fail', output: text.slice(0, 500) });
  const runs = Array.from({ length: LIMITS.runs }, (_, run) => ({
    ...{ run, outcome: 'fail', scoreBp: run + 1, events, files: [] },
    ...{ output: text, answer: text, diff: text, notes: text },
  }));
  const { trace } = traceOf('t', runs);
  expect(pack(trace).body.length).toBeLessThan(LIMITS.objectBytes);
  expect(trace.failures.map(({ scoreBp }) => scoreBp)).toEqual(runs.map(({ scoreBp }) => scoreBp));
});

test('300 tasks of 3 runs and 20 turns take under 10 MB with their tape, and every turn can be read', async () => {
  // A kilobyte of real code in each reply and each tool's result, and no piece of it twice.
  const code = readFileSync(new URL(import.meta.resolve('engine1-typescript')), 'utf8');
  let taken = 2000;
  const kilobyte = () => code.slice(1024 * taken++, 1024 * taken);
  const harness = harnessOf(`const chat = ctx.model.chat({ tools: ${TOOLS} });
    let reply = await chat.send(task.prompt);
    while (reply.toolCalls.length > 0)
      reply = await chat.send([{ id: 'a', content: ctx.workspace.read(reply.toolCalls[0].input.path) }]);
    return { files: [{ path: task.entryFile, contents: 'function f() { return 1; }' }] };`);
  const stored = (value) =>
    brotliCompressSync(JSON.stringify(value), { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }).length;

  const tasks = 4;
  const tape = [];
  let traceBytes = 0;
  for (let n = 0; n < tasks; n++) {
    const starter = Array.from({ length: 60 }, (_, i) => ({
      path: `${i % 3}/${Math.floor(i / 3)}`,
      contents: kilobyte(),
    }));
    const answer = ({ messages }, slot) => {
      const turn = (messages.length - 1) / 2;
      const toolCalls = turn < 19 ? [callTo('a', `{"path":"${slot.run}/${turn}"}`)] : undefined;
      tape.push({ ...slot, text: kilobyte(), toolCalls, stopReason: 'tool_use', inputTokens: 500 * turn + n });
      return tape.at(-1);
    };
    const evaluator = scripted(answer, { runs: 3, budget: { calls: 20, tokens: 1e6 } });
    const { trace } = await checked(evaluator, harness, { ...TASK, prompt: kilobyte(), starter });
    expect(trace.failures).toEqual([]);
    traceBytes += stored(trace);
    expect(trace.passes.map(({ events }) => events.length)).toEqual([20, 20, 20]);
    for (const { events } of trace.passes) {
      for (const { reply, results } of events.slice(1))
        expect(Math.min(reply.length, results[0].content.length)).toBeGreaterThan(200);
    }
  }
  expect((300 / tasks) * (traceBytes + stored(tape))).toBeLessThan(10e6);
});
