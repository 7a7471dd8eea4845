import { describe, expect, test } from 'vitest';
import { canonical } from '../../../schema/canonical.ts';
import { requestId } from '../../../schema/slots.ts';
import { DEFAULT_MAX_TOKENS, ModelCall } from '../../../schema/tape.ts';
import { TraceEvent } from '../../../schema/trace.ts';
import { nodeSandbox } from '../../testing/direct.ts';
import { harnessOf, solveJob } from '../../testing/jobs.ts';

const sandbox = nodeSandbox();
const ASK = "const ask = (content, more) => ctx.model.complete({ messages: [{ role: 'user', content }], ...more });";

/** Runs the body of an async function, and gives what it returns as `value`. Every result must be storable. */
async function solve(body, job, top) {
  const harness = harnessOf(
    `${ASK} return { files: [], notes: JSON.stringify(await (async () => { ${body} })()) };`,
    top,
  );
  const [result] = await sandbox.solve(solveJob(harness, job));
  canonical(result);
  TraceEvent.array().parse(result.events);
  return { ...result, value: result.notes && JSON.parse(result.notes) };
}

const callOf = (content) => ({ messages: [{ role: 'user', content }], maxTokens: DEFAULT_MAX_TOKENS });
const slot = (content, repeat = 0, run = 0) => ({ request: requestId('sample', callOf(content)), run, repeat });
const reply = (at, text) => ({ ...at, text, stopReason: 'end_turn', inputTokens: 10, outputTokens: 5 });

describe('model calls', () => {
  test('are answered by request, run and repeat, in the order made', async () => {
    const used = [slot('a', 0, 3), slot('b', 0, 3), slot('a', 1, 3)];
    const replies = [reply(slot('a'), 'other run'), ...used.map((at, i) => reply(at, `reply ${i}`)).reverse()];
    const body =
      "const seen = []; await Promise.all(['a', 'b', 'a'].map(async (q) => seen.push((await ask(q, { label: q })).text))); return seen";
    const result = await solve(body, { replies, attempts: [{ run: 3, seed: '' }] });
    expect(result).toMatchObject({ end: 'solved', value: ['reply 0', 'reply 1', 'reply 2'], used, tokens: 45 });
    expect(result.events[0]).toMatchObject({ type: 'call', label: 'a', request: '[user]\na', reply: 'reply 0' });
  });

  test('stop the run at a miss, unseen, and name every unanswered call made so far', async () => {
    const body =
      "try { await Promise.all(['a', 'b', 'c', 'd'].map((q) => ask(q))); } finally { ctx.log.event('seen'); return 1; }";
    const result = await solve(body, { replies: [reply(slot('a'), ''), reply(slot('c'), '')] });
    expect(result).toMatchObject({ end: 'missing', missing: ['b', 'd'].map((q) => ({ ...slot(q), call: callOf(q) })) });
    expect(result.events.map(({ type }) => type)).toEqual(['call']);
  });

  test('are paid for even when the harness does not wait for them', async () => {
    expect(await solve("ask('a')")).toMatchObject({ end: 'missing' });
    expect(await solve("ask('a')", { replies: [reply(slot('a'), '')] })).toMatchObject({ end: 'solved', tokens: 15 });
  });

  test('are answered before any timer', async () => {
    const body = "return Promise.race([ask('a'), new Promise((r) => setTimeout(r, 1, 'late'))])";
    expect((await solve(body, { replies: [reply(slot('a'), 'in time')] })).value.text).toBe('in time');
  });

  test('get empty replies for no tokens in an empty attempt', async () => {
    const result = await solve("return ask('a')", {
      replies: [reply(slot('a'), 'text')],
      attempts: [{ run: 0, seed: '', empty: true }],
    });
    expect(result).toMatchObject({ tokens: 0, value: { text: '' } });
  });

  test('are normalised before they are hashed', async () => {
    const full =
      "ask('a\\ud800', { system: 's', maxTokens: 9, temperature: 0.7004, stopSequences: ['x'], effort: 'low', label: 'l' })";
    const { missing } = await solve(
      `await Promise.all([${full}, ask('a', { system: '', stopSequences: [], effort: undefined })])`,
    );
    expect(missing.map(({ call }) => ModelCall.parse(call))).toEqual([
      { ...callOf('a\ufffd'), system: 's', maxTokens: 9, temperatureMilli: 700, stopSequences: ['x'], effort: 'low' },
      callOf('a'),
    ]);
  });

  test.each([
    ['ctx.model.complete()', 'request must be an object'],
    ['ask(1)', 'request.messages[0].content must be a string, but it is 1.'],
    ["ask('', { messages: [] })", 'at least one message'],
    ["ask('', { messages: [{ role: 'system', content: '' }] })", 'one of user, assistant'],
    ["ask('', { maxTokens: 1.5 })", 'a whole number'],
    ["ask('', { temperature: NaN })", 'from 0 to 1'],
    ["ask('', { max_tokens: 5 })", "no field 'max_tokens'"],
    ["ask('x'.repeat(2 ** 20))", 'too large'],
    ["ctx.sandbox.run({ files: [{ path: '../a', contents: '' }], test: '' })", 'not a path inside'],
  ])('reject %s with a TypeError, at no cost to the budget', async (call, message) => {
    const { value } = await solve(
      `return ${call}.catch((e) => [e instanceof TypeError, e.message, ctx.budget.state()])`,
    );
    expect(value).toEqual([
      true,
      expect.stringContaining(message),
      expect.objectContaining({ callsUsed: 0, sandboxRunsUsed: 0 }),
    ]);
  });

  test('that wait together are bounded in size', async () => {
    const { missing } = await solve('await Promise.allSettled([1, 2, 3].map((n) => ask(String(n).repeat(4e5))))');
    expect(missing).toHaveLength(2);
  });
});

describe('the budget', () => {
  const replies = [0, 1, 2, 3].map((repeat) => reply(slot('a', repeat), ''));
  const outcome = ".then(() => 'ok', (e) => e.name)";

  test('admits calls when they are made', async () => {
    const body = `return [await Promise.all([1, 2, 3].map(() => ask('a')${outcome})), ctx.budget.state()]`;
    expect((await solve(body, { replies, budget: { calls: 2, tokens: 1, sandboxRuns: 4 } })).value).toEqual([
      ['ok', 'ok', 'BudgetExceededError'],
      { callsUsed: 2, callsLeft: 0, tokensUsed: 30, tokensLeft: 0, sandboxRunsUsed: 0, sandboxRunsLeft: 4 },
    ]);
  });

  test('refuses a call once the tokens are spent, and a check once the runs are', async () => {
    const check = `await ctx.sandbox.run({ files: [], test: '' })${outcome}`;
    const attempts = [{ run: 0, seed: '', tested: [{ outcome: 'fail', output: '', fuel: 1, tests: 0 }] }];
    const body = `return [await ask('a')${outcome}, await ask('a')${outcome}, ${check}, ${check}]`;
    const { value } = await solve(body, { replies, attempts, budget: { calls: 8, tokens: 15, sandboxRuns: 1 } });
    expect(value).toEqual(['ok', 'BudgetExceededError', 'ok', 'BudgetExceededError']);
  });
});

test.each([
  ["throw new RangeError('no')", 'RangeError: no\n  at harness/index.ts:4'],
  ['await new Promise(() => {})', 'never settles'],
  ["await new Promise(() => setTimeout(() => { throw 'late'; }))", "Thrown: 'late'"],
  ['await (() => {}).constructor(\'return import("node:fs")\')()', 'only its own files'],
  ['return', 'solution must be an object'],
  ["return { files: [{ path: 'a' }] }", 'solution.files[0].contents must be a string'],
  ...['', '/a', '../a', 'a//b', 'a\\\\b', 'node:test', 'a\\n'].map((path) => [
    `return { files: [{ path: '${path}', contents: '' }] }`,
    'not a path inside',
  ]),
  ["return { files: ['a', './a'].map((path) => ({ path, contents: '' })) }", "two files called 'a'"],
  ["return { files: [{ path: 'a', contents: 'é'.repeat(131_073) }] }", 'the limit is 262144'],
  ['return (', 'Its types cannot be removed'],
])('a harness that says %s is a harness-error', async (body, why) => {
  const [result] = await sandbox.solve(solveJob(harnessOf(body)));
  expect(result).toMatchObject({ end: 'failed', outcome: 'harness-error', error: expect.stringContaining(why) });
});

test('a harness sees the contract’s fields of a task and no others', async () => {
  const { task } = solveJob([]);
  expect((await solve('return task', { task: { ...task, test: 'secret' } })).value).toEqual({
    ...task,
    language: 'javascript',
    solutionFiles: [task.entryFile],
    feedback: 0,
  });
});

test('logs hold JSON whatever they are given, and leave room for calls', async () => {
  const odd =
    "const c = {}; c.c = c; for (const data of [undefined, null, 0.5, 1n, c, '\\ud800', 'x'.repeat(1e5)]) ctx.log.event('k\\ud800', data);";
  const body = `${odd} for (let i = 0; i < 1e4; i++) console.log('line', i); await ask('a')`;
  const { events } = await solve(body, { replies: [reply(slot('a'), 'y'.repeat(1e5))] });
  const logged = events.slice(0, 8).map(({ data }) => data && JSON.parse(data));
  expect(logged).toEqual([
    undefined,
    null,
    0.5,
    '1n',
    '{ c: [Circular] }',
    '\ud800',
    expect.stringMatching(/\[cut\]$/),
    'line 0',
  ]);
  expect(events.slice(-2)).toMatchObject([{ kind: 'cut' }, { type: 'call' }]);
  expect(JSON.stringify(events).length).toBeLessThan(66_000);
});

test.each([
  ['does nothing else', 'let n = 0;'],
  ['draws a number', 'let n = Math.random();'],
  ['logs', "let n = 0; console.log('loading');"],
  ['waits', 'let n = 0; await new Promise((r) => setTimeout(r, 5));'],
])('a harness whose top level %s gives the same results cold and warm', async (_, top) => {
  const harness = harnessOf('return { files: [], notes: [n++, ctx.rng(), Date.now()].join() };', top);
  const job = (...seeds) => solveJob(harness, { attempts: seeds.map((seed) => ({ run: 0, seed })) });
  const [a, b, again] = await sandbox.solve(job('a', 'b', 'a'));
  expect([again, b]).toEqual([a, ...(await nodeSandbox().solve(job('b')))]);
  expect(b.notes).not.toBe(a.notes);
});

test('attempts stop once they have used the fuel that was left', async () => {
  const job = solveJob(harnessOf('return { files: [] };'), { attempts: Array(5).fill({ run: 0, seed: '' }) });
  const [{ fuel }] = await sandbox.solve(job);
  expect(await sandbox.solve({ ...job, fuelLeft: fuel })).toHaveLength(2);
});
