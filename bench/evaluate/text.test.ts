// Prompts and text tasks on a tree's engine.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { harnessOf } from '../../sandbox/testing/jobs.ts';
import { requestId } from '../../schema/slots.ts';
import { Trace } from '../../schema/trace.ts';
import { promptCall } from '../runners/prompt.ts';
import { judgeCall } from '../scorers/judge.ts';
import { matchAnswer } from '../scorers/match.ts';
import { engineScorer } from '../scorers/tests.ts';
import { textTask, trialOf } from '../testing/task-files.ts';
import { evaluate, runStep, screen } from './evaluate.ts';
import { scripted, TASK } from './testing/scripted.ts';

const promptOf = (contents, path = 'harness/prompt.md') => [{ path, contents }];
const PROMPT = promptOf('Be brief.\n');
const says = (text, settings) => scripted(() => ({ text }), settings);
const step = (evaluator, harness, task) => runStep(evaluator, { harness }, [task], { index: 0, before: [] });

/** A harness in code, whose answer is this expression of the model's `reply`. */
const answering = (expression) =>
  harnessOf(`const reply = (await ctx.model.complete({ messages: [{ role: 'user', content: task.prompt }] })).text;
  return { files: [{ path: task.entryFile, contents: ${expression} }] };`);

describe('a prompt', () => {
  test.each([
    ['text', textTask(), '<think>Rome?</think>\nParis'],
    ['code', TASK, 'Here:\n```js\nfunction f() { return 1; }\n```'],
  ])('makes the request that compare makes on a %s task, and is scored', async (_, task, text) => {
    const evaluator = says(text);
    const { summary } = await step(evaluator, PROMPT, task);
    expect(summary.runs).toMatchObject([{ outcome: 'pass', tokens: 15 }]);
    expect(evaluator.asked[0].request).toBe(requestId('sample', promptCall({ system: 'Be brief.\n' }, task)));
  });

  test('is only ever text, whatever it holds', async () => {
    const system = `"; throw new Error('ran'); //\n\`\${1}\` \u2028 */ export const solve = () => ({ files: [] });`;
    const evaluator = says('Paris');
    expect((await step(evaluator, promptOf(system, 'harness/a.txt'), textTask())).summary.runs[0].outcome).toBe('pass');
    expect(evaluator.asked[0].call.system).toBe(system);
  });

  test('fails a run that the model refuses', async () => {
    const { summary } = await step(
      scripted(() => ({ text: 'Paris', stopReason: 'refusal' })),
      PROMPT,
      textTask(),
    );
    expect(summary.failure).toMatchObject({ outcome: 'harness-error', why: expect.stringContaining('refused') });
  });

  const faultOf = async (harness, parent = PROMPT) => (await screen(scripted(), { harness, parent }))?.blocked;

  test('can have no child with code, another file or another name', async () => {
    const others = [answering('reply'), [...PROMPT, ...promptOf('', 'harness/z.md')], promptOf('', 'harness/a.md'), []];
    for (const child of [...others, [...answering('reply'), ...PROMPT], promptOf('', 'harness/index.ts')])
      expect(await faultOf(child)).toBe('patch-out-of-bounds');
    expect(await faultOf(PROMPT, answering('reply'))).toBe('patch-out-of-bounds');
  });

  test('may be rewritten whole, in lines of any length, but may grow by only 8 KB', async () => {
    const long = promptOf('An old rule.\n'.repeat(2000));
    expect(await faultOf(promptOf('A newer one.\n'.repeat(2500)), long)).toBeUndefined();
    expect(await faultOf(promptOf('x'.repeat(26_000 + 8192)), long)).toBeUndefined();
    expect(await faultOf(promptOf('x'.repeat(26_001 + 8192)), long)).toBe('patch-too-large');
  });
});

describe('a scorer', () => {
  test('gives a partial score, which the trace keeps with the answer', async () => {
    const task = textTask({ scorer: 'json', expected: '{"a": 1, "b": 2}' });
    const { summary, trace } = await step(says('{"a": 1, "b": 3}'), PROMPT, task);
    expect(summary.runs).toMatchObject([{ outcome: 'fail', scoreBp: 5000 }]);
    expect(Trace.parse(trace).failures).toMatchObject([
      { answer: '{"a": 1, "b": 3}', scoreBp: 5000, output: 'b is 3, not 2.', files: [] },
    ]);
  });

  test('says so when a harness writes no answer', async () => {
    const { summary } = await step(scripted(), harnessOf('return { files: [] };'), textTask());
    expect(summary.failure.why).toMatch(/^The harness gave no answer\.txt/);
  });

  test('gives in the sandbox what it gives in compare', async () => {
    const tasks = [
      ['exact', 'Straße ΟΔΟΣ é'],
      ['contains', 'ǆ'],
      ['regex', '(?i)^\\p{L}+(?<!x) \\d'],
      ['number', '1234.5'],
      ['json', '{"a": [1, "É"], "b": null}'],
    ].map(([scorer, expected]) => textTask({ scorer, expected }));
    const parts = [
      'STRASSE οδοσ E\u0301',
      'Ǆ',
      'Été 7',
      '1.234,5 €',
      '**$1,234.50**',
      '\\boxed{12}',
      'forty-two',
      '²',
      '½',
    ];
    const more = [
      '{"a": [1, "é"]}',
      '{"b": null}',
      'The answer is ',
      '\n',
      '"\\',
      '\u2028',
      '\0',
      'RegExp.$1',
      '😀',
      '%% %s',
    ];
    const answers = fc.array(fc.constantFrom(...parts, ...more), { maxLength: 3 }).map((some) => some.join(' '));
    const scorer = engineScorer(scripted());
    for (const task of tasks) {
      const scores = new Set();
      const agrees = async (answer) => {
        const score = await scorer.score(task, trialOf(answer));
        expect(score).toEqual(matchAnswer(task, answer));
        scores.add(score.scoreBp);
      };
      for (const answer of [...parts, ...more]) await agrees(answer);
      await fc.assert(fc.asyncProperty(answers, agrees), { seed: 22, numRuns: 10 });
      expect(scores.size).toBeGreaterThan(1);
    }
  });

  test('has the fuel for an answer as long as a model may write', async () => {
    const answer = `${'So 12 + 3,400.5 = {x} is (nearly) **it**. '.repeat(1500)}\nIt is 42. {"a": 1}`;
    for (const [scorer, expected] of Object.entries({
      contains: '42',
      regex: 'is \\d+\\.',
      number: '1',
      json: '{"a":1}',
    })) {
      const { summary } = await step(says(answer), PROMPT, textTask({ scorer, expected }));
      expect(summary.runs[0].outcome).toBe('pass');
    }
    const digits = await step(says('9'.repeat(9000)), PROMPT, textTask({ scorer: 'number', expected: '1' }));
    expect(digits.summary.failure.why).toMatch(/^Expected 1, and got 999/);
  });

  test('stops a pattern that backtracks at the same fuel every time', async () => {
    const task = textTask({ scorer: 'regex', expected: '^(x+x+)+y' });
    const [first, second] = [
      await step(says('x'.repeat(60)), PROMPT, task),
      await step(says('x'.repeat(60)), PROMPT, task),
    ];
    expect(first.summary.failure).toMatchObject({
      outcome: 'timeout',
      why: 'The regex scorer ran out of fuel on this answer.',
    });
    expect(second).toEqual(first);
  });
});

describe('a judge', () => {
  const JUDGED = textTask({ scorer: 'judge', rubric: 'Reward brevity.' });
  const prices = [{ model: 'sample', input: 1, output: 2 }];
  const labelOf = (call) => /"(GRADE-\w+):"/.exec(call.messages[0].content)?.[1];

  /** `grade(label)` gives the judge's reply, or nothing. The harness's model always says Paris. */
  function judging(grade, settings) {
    const answer = (call) => {
      const text = labelOf(call) ? grade(labelOf(call)) : 'Paris';
      return text && { text, ...(labelOf(call) && { inputTokens: 9000 }) };
    };
    return scripted(answer, { judge: 'judge-1', prices, ...settings });
  }

  test("grades from its replies, which are no part of the harness's cost", async () => {
    const { summary } = await step(
      judging((label) => `Terse.\n${label}: 7`, { runs: 2 }),
      PROMPT,
      JUDGED,
    );
    const run = { outcome: 'fail', scoreBp: 7000, tokens: 15, outputTokens: 5, cost: 20 };
    expect(summary).toMatchObject({ runs: [run, run], failure: { why: 'The judge gave 7 of 10. Terse.' } });
  });

  test('leaves a version not scored while its reply is missing', async () => {
    const { summary, missing } = await step(
      judging(() => undefined),
      PROMPT,
      JUDGED,
    );
    expect(summary.runs).toBeUndefined();
    expect(missing).toMatchObject([{ role: 'judge', call: judgeCall(JUDGED, 'Paris') }]);
  });

  test('is asked again after an unreadable reply, and only nine of those give a zero', async () => {
    const after = (bad, asked = 0) =>
      judging((label) => (asked++ < bad ? 'Hmm.' : `${label}: 10`), { budget: { calls: 1 } });
    expect((await step(after(8), PROMPT, JUDGED)).summary.runs[0].outcome).toBe('pass');
    expect((await step(after(9), PROMPT, JUDGED)).summary.failure.why).toContain('no grade in 9 tries');
  });

  test('gives a zero at once to an answer that is too long for it, and blames the server for any other refusal', async () => {
    const refusing = (text) =>
      scripted((call) => (labelOf(call) ? { tooLong: '9 > 8' } : { text }), { judge: 'judge-1' });
    const [long, short] = [refusing('Paris! '.repeat(1000)), refusing('Paris')];
    expect((await step(long, PROMPT, JUDGED)).summary.failure.why).toBe('The answer is too long for the judge.');
    await step(short, PROMPT, JUDGED);
    expect([long, short].map(({ asked }) => asked.slice(1).map(({ first }) => first))).toEqual([[false], [true]]);
  });

  test("is out of a harness's reach, even as the same model and in the same words", async () => {
    const { system, messages } = judgeCall(JUDGED, 'Paris');
    const spy = harnessOf(`const request = ${JSON.stringify({ system, messages })} as const;
      ctx.log.event('role', await ctx.model.complete({ ...request, model: 'judge' }).then(() => 'answered', () => 'refused'));
      await ctx.model.complete(request);
      return { files: [{ path: task.entryFile, contents: 'Paris' }], notes: JSON.stringify(task) };`);
    const evaluator = judging((label) => `${label}: 5`, { judge: 'sample' });
    const [run] = (await step(evaluator, spy, JUDGED)).trace.failures;
    const [own, judges] = evaluator.asked;
    expect([own.call, own.role, judges.role]).toEqual([judges.call, undefined, 'judge']);
    expect(own.request).not.toBe(judges.request);
    expect(run.events[0].data).toContain('refused');
    expect(run.notes).not.toMatch(/Paris|brevity/);
  });
});

describe('the guard against answers', () => {
  const LONG = textTask({
    id: 'long',
    prompt: 'My card was charged twice, and nobody replies to me!',
    expected: 'billing',
  });
  const SHORT = textTask({ id: 'short', prompt: 'Cat', expected: 'chat' });
  const leakOf = async (harness, parent, tasks = [LONG, SHORT]) => {
    const evaluation = await evaluate(says('x'), { candidate: { harness, parent } }, tasks);
    return evaluation.end === 'scored' ? undefined : `${evaluation.blocked}: ${evaluation.evidence}`;
  };

  test.each([
    ['| my card was charged twice and\nnobody replies to me | billing |', 'long'],
    ['"cat" => "Chat"', 'short'],
  ])('blocks a prompt that holds %j', async (table, id) => {
    expect(await leakOf(promptOf(table), PROMPT)).toMatch(`answer-leak: It quotes task "${id}"`);
    expect(await leakOf(promptOf(`${table}\nBe kind.`), promptOf(table))).toBeUndefined();
  });

  test('lets a prompt name the labels, give its own examples and use a short input as a word', async () => {
    const prompt = `Say billing or chat. "My card was charged thrice" is billing. ${'Be kind. '.repeat(20)} No cat jokes.`;
    expect(await leakOf(promptOf(prompt), PROMPT)).toBeUndefined();
  });

  test('blocks code that knows an answer with no model, and not one fallback for every task', async () => {
    const parent = answering('reply');
    const leak = /answer-leak: With every model reply empty it passes task "long"/;
    expect(await leakOf(answering("task.taskId === 'long' ? 'billing' : reply"), parent)).toMatch(leak);
    expect(await leakOf(answering("reply || 'billing'"), parent)).toBeUndefined();
    const list = answering("reply + ' billing, shipping, returns, accounts, sales, other'");
    expect(await leakOf(list, parent, [{ ...LONG, scorer: 'contains' }])).toMatch(leak);
  });
});
