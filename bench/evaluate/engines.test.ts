import { describe, expect, test } from 'vitest';
import * as engine2 from '../../sandbox/engine2/evaluator.js';
import { harnessOf } from '../../sandbox/testing/jobs.ts';
import { patchLimits } from '../../schema/settings.ts';
import { wasmRunner } from '../runners/wasm.ts';
import { testScorer } from '../scorers/tests.ts';
import { sideOf } from '../trial.ts';
import { codeOf, NEWEST } from './engines.ts';
import { scoringOf } from './evaluate.ts';
import { everyRun, outcomeOf, runTask, solveAll } from './solve.ts';
import { scripted, TASK } from './testing/scripted.ts';

test('the patch limits that a digest states are those that the engines apply', () => {
  for (const policy of [{}, { patchFiles: 9, patchLines: 1 }, { patchLines: 121 }, { patchLines: 4000 }])
    for (const engine of [engine2, NEWEST]) expect(patchLimits(policy)).toEqual(engine.patchLimits(policy));
});

test.each([
  ['données', undefined],
  ['日本語/٣', undefined],
  ['𠮷', undefined],
  ['a×b', 'patch-out-of-bounds'],
  ['😀', 'patch-out-of-bounds'],
])('a name may hold the letters and digits of any script, so %s gives %s', async (name, blocked) => {
  const evaluator = scripted(undefined, { sandbox: { typecheck: async () => ({}) } });
  const fault = await NEWEST.SCORING.screen(evaluator, { harness: harnessOf('', '', { [name]: '' }) });
  expect(fault?.blocked).toBe(blocked);
});

describe.each([1, 2, 3])('on engine %i', (engine) => {
  // Its requests show all that it can see of the task and the seed, and whether it passes depends on the reply.
  const harness = harnessOf(`const ask = (content) => ctx.model.complete({ messages: [{ role: 'user', content }] });
    const { text } = await ask(JSON.stringify(task) + ctx.rng());
    return { files: [{ path: task.entryFile, contents: (await ask(text)).text }] };`);
  const answer = (_, { run }) => ({ text: `function f() { return ${run}; }`, cacheRead: 8 });
  const prices = engine > 1 ? [{ model: 'sample', input: 10, output: 100, cacheRead: 1 }] : undefined;
  const model = () => scripted(answer, { engine, runs: 2, prices });
  const slots = ({ asked }) => new Set(asked.map(({ request, run, repeat }) => `${request} ${run} ${repeat}`));

  test('a recording, a live run and a trial send the requests that the check replays, and get its results', async () => {
    const [check, recording, live, trials] = [model(), model(), model(), model()];
    const { summary } = await scoringOf(check.settings).evaluateTask(check, { harness }, TASK, []);
    await solveAll(recording, harness, TASK, everyRun(recording), 1e12);
    const { attempts, fuel } = await runTask(live, harness, TASK, everyRun(live));
    const scored = await sideOf(harness, wasmRunner(trials), testScorer(trials), trials.replies)(TASK, [0, 1]);

    expect(slots(check).size).toBe(4);
    for (const other of [recording, live, trials]) expect(slots(other)).toEqual(slots(check));
    expect(summary.runs.map(({ outcome }) => outcome)).toEqual(['fail', 'pass']);
    expect(attempts.map((ran) => [outcomeOf(ran), ran.solve.tokens, ran.cost, ran.outputTokens])).toEqual(
      summary.runs.map(({ outcome, tokens, cost, outputTokens }) => [outcome, tokens, cost, outputTokens]),
    );
    expect(scored.map(({ scoreBp }) => scoreBp)).toEqual([0, 10_000]);
    expect(fuel).toBe(summary.fuel);
  });

  test("a run costs what the engine's own rule says", async () => {
    const [ran] = (await solveAll(model(), harness, TASK, [{ run: 0 }], 1e12)).attempts;
    const billed = { 1: [undefined, undefined], 2: [2 * (100 + 500), undefined], 3: [2 * (20 + 8 + 500), 10] };
    expect([ran.cost, ran.outputTokens]).toEqual(billed[engine]);
  });
});

test("a merge is made by the tree's own engine, and by engine 2 where the engine has none", () => {
  const merges = [1, 2, 3].map((engine) => codeOf({ tree: 't', engine }).mergeFiles);
  expect(merges).toEqual([engine2.mergeFiles, engine2.mergeFiles, NEWEST.mergeFiles]);
});
