import { appendFileSync, existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { failure } from '../../bench/testing/messages-api.ts';
import { postReplies } from '../../client/owner.ts';
import { addReplies, addTask, BODIES } from '../../tests/kits/host.ts';
import { API_KEY, liveDesk, MODEL, program, solves, wanted } from '../../tests/kits/live.ts';

const { api, cli, server, client, me, bareTree } = await liveDesk();
beforeEach(() => api.reset(solves));

const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 10 });
const journals = () => globSync(join(cli.dir, 'home-me/journals/*.jsonl'));
const NO_MODEL = { env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: 'not a URL' } };

/** Answers `count` requests, and holds the rest until the returned function is called. */
function holdAfter(count, answer = solves) {
  const { promise, resolve } = Promise.withResolvers();
  const limit = api.requests.length + count;
  api.answer = async (request) => {
    if (api.requests.length > limit) await promise;
    return answer(request);
  };
  return resolve;
}

test('five replies that pass, fail, pass, fail and fail replay as those five, for a verifier with no key', async () => {
  const { args, show, entries } = await bareTree({ tasks: 1, runs: 5 });
  const usage = { input_tokens: 7, cache_read_input_tokens: 10_000, output_tokens: 200 };
  api.reset(() => ({ text: program([0, 9, 0, 9, 9][api.requests.length - 1]), usage }));
  const { stdout, stderr } = await cli.ok([
    'record',
    'root',
    ...args,
    '--concurrency',
    '1',
    '--price',
    '3,15',
    '--json',
  ]);
  expect(stderr).toMatch(
    /Estimate: at least 5 calls to test-model.*The cap is 2,000,000 tokens[\s\S]*Spent 51,035 tokens \(\$0.17\)/,
  );
  expect(JSON.parse(stdout)).toMatchObject({ tokensPerTask: 10_207, spent: { replies: 5, outputTokens: 1000 } });
  expect((await show('root')).tasks[0].outcomes).toEqual(['pass', 'fail', 'pass', 'fail', 'fail']);
  expect(await entries('TapeRecorded')).toMatchObject([{ count: 5, source: 'provider' }]);
  expect((await cli.json(['verify', 'root', ...args], { as: 'other', ...NO_MODEL })).matches).toBe(true);
  expect(api.requests).toHaveLength(5);
});

test('only missing replies are bought, several at a time, and once even when two tasks send one request', async () => {
  const root = "await ask('x + 7, for every task');\n  return done(await ask());";
  const { args, settings } = await bareTree({ tasks: 3, root });
  await postReplies(client, me, settings, addReplies({ tasks: 1, runs: 1, repeats: 1, model: MODEL }), 'imported');
  const release = holdAfter(1);
  const command = cli.json(['record', 'root', ...args]);
  await until(() => api.requests.length === 3);
  release();
  expect((await command).scoreBp).toBe(10_000);
  expect(api.requests.map(({ prompt }) => wanted(prompt)).sort()).toEqual([1, 2, 7]);
});

test('--repeats holds spare replies, so that a version which draws again is scored at once', async () => {
  const { args, propose } = await bareTree();
  await cli.ok(['record', 'root', ...args, '--repeats', '2']);
  expect(api.requests).toHaveLength(4);
  expect((await propose(BODIES.win)).scoreBp).toBe(10_000);
  expect((await cli.ok(['record', 'root', ...args, '--repeats', '2'], NO_MODEL)).stdout).toContain(
    'No call was needed',
  );
});

test('a recording that is interrupted at 47 of 100 replies, and again as it resumes, pays for none twice', async () => {
  const root = 'await Promise.all([ask(), ask(), ask()]);\n  return done(await ask());';
  const { args, entries } = await bareTree({ tasks: 5, runs: 5, root });
  for (const [count, signal, code] of [
    [47, 'SIGINT', 130],
    [10, 'SIGTERM', 143],
  ]) {
    const before = api.requests.length;
    const release = holdAfter(count);
    const command = cli.start(['record', 'root', ...args]);
    await until(() => api.requests.length > before + count);
    command.child.kill(signal);
    await command.sees(/Waiting to save \d+ repl/);
    release();
    expect(await command.done).toMatchObject({ code, stderr: expect.stringContaining('Spent ') });
    // As a kill in the middle of a write would leave it.
    appendFileSync(journals()[0], '\n{"request":"ab');
  }
  expect(api.requests.length).toBeLessThan(100);

  // A tree with the same requests gets nothing from that journal.
  const paid = api.requests.length;
  await cli.ok(['record', 'root', ...(await bareTree({ tasks: 1 })).args]);
  expect(api.requests).toHaveLength(paid + 1);

  expect((await cli.json(['record', 'root', ...args])).scoreBp).toBe(10_000);
  expect(api.requests).toHaveLength(100 + 1);
  expect(await entries('TapeRecorded')).toMatchObject([{ count: 100 }]);
  expect(journals()).toEqual([]);
});

test('a second Ctrl-C does not wait, and what had arrived is kept', async () => {
  const { args } = await bareTree();
  holdAfter(1);
  const command = cli.start(['record', 'root', ...args, '--concurrency', '1']);
  await until(() => api.requests.length === 2);
  const presses = setInterval(() => command.child.kill('SIGINT'), 100);
  expect((await command.done.finally(() => clearInterval(presses))).code).toBe(130);
  api.reset(solves);
  expect((await cli.json(['record', 'root', ...args])).spent.replies).toBe(1);
});

test('the cap is never passed, and what was paid for is uploaded', async () => {
  const { args, entries } = await bareTree({ tasks: 6 });
  api.reset((request) => ({ text: solves(request), usage: { input_tokens: 10, output_tokens: 16_000 } }));
  const capped = await cli.run(['record', 'root', ...args, '--max-usd', '1', '--price', '3,15']);
  expect(capped).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/cap of \$1.00: 64,040 tokens \(\$0.96\) are spent/),
  });
  expect(await entries('TapeRecorded')).toMatchObject([{ count: 4 }]);
  expect((await cli.json(['record', 'root', ...args])).scoreBp).toBe(10_000);
  expect(api.requests).toHaveLength(6);
});

test('200 with an error records nothing, 429 for ever exits 6 with no score, and 429, 429, 200 is scored', async () => {
  const { args, show, entries } = await bareTree({ tasks: 1 });
  const busy = failure(429, 'rate_limit_error', 'Slow down.');
  for (const answer of [failure(200, 'api_error', 'Oops.'), busy]) {
    api.reset(() => answer);
    expect((await cli.run(['record', 'root', ...args])).code).toBe(6);
  }
  expect((await show('root')).code).toBe('NOT_SCORED');
  expect([...(await entries('TapeRecorded')), ...(await entries('VerificationSigned'))]).toEqual([]);
  expect(await entries('NodeChecked')).toMatchObject([{ outcome: 'not-scored' }]);

  api.reset((request) => (api.requests.length <= 2 ? busy : solves(request)));
  expect((await cli.json(['record', 'root', ...args])).scoreBp).toBe(10_000);
});

test('when two recorders race, the first recording stands and its follow-up requests are bought', async () => {
  const root = "return done(await ask((await ask()) + ' Again: ' + task.prompt));";
  const { args, settings } = await bareTree({ tasks: 1, root });
  const release = holdAfter(0);
  const command = cli.json(['record', 'root', ...args]);
  await until(() => api.requests.length === 1);
  await postReplies(
    client,
    me,
    settings,
    addReplies({ tasks: 1, runs: 1, repeats: 1, model: MODEL, text: () => 'Theirs.' }),
    'provider',
  );
  release();
  expect((await command).scoreBp).toBe(10_000);
  expect(api.requests.at(-1).prompt).toBe(`Theirs. Again: ${addTask(0).prompt}`);
});

test('two commands of one user pay once between them', async () => {
  const { args } = await bareTree();
  await Promise.all([cli.ok(['record', 'root', ...args]), cli.ok(['record', 'root', ...args])]);
  expect(api.requests).toHaveLength(2);
});

test('nothing is spent for a non-recorder, a sample tree, a blocked version or bad options', async () => {
  const [own, sample, blocked] = [
    await bareTree(),
    await bareTree({ model: 'sample' }),
    await bareTree({ root: BODIES.typeError }),
  ];
  for (const [args, code, message, options] of [
    [own.args, 4, /petri keys add --recorder/, { as: 'other' }],
    [sample.args, 4, /no provider serves it/],
    [blocked.args, 4, /is blocked/],
    [[...own.args, '--max-usd', '1'], 1, /needs --price/],
    [[...own.args, '--price', '3'], 1, /such as 3,15/],
  ]) {
    expect(await cli.run(['record', 'root', ...args], options)).toMatchObject({
      code,
      stderr: expect.stringMatching(message),
    });
  }
  expect(api.requests).toEqual([]);
});

test("--watch records strangers' versions, passes over a greedy one, and posts a refusal once without the key", async () => {
  const { tree, args, show, propose } = await bareTree({ tasks: 1 });
  const refusal = failure(400, 'invalid_request_error', `Not allowed for ${API_KEY}.`);
  api.reset((request) => (request.prompt.startsWith('Bad') ? refusal : solves(request)));
  const watch = () => cli.start(['record', '--watch', '--url', server.url, ...args]);
  const first = watch();
  await first.sees(/n000 \w+ {2}pending INSUFFICIENT/);
  await propose("return done(await ask('Bad'));");
  await propose(
    "return done((await ctx.model.complete({ messages: [{ role: 'user', content: 'Hi' }], maxTokens: 1e9 })).text);",
  );
  await first.sees(/n001 is not scored[\s\S]*n002 is not scored/);
  const { stderr } = await first.stop();

  const second = watch();
  await propose(BODIES.notScored);
  await second.sees(/n003 \w+ {2}pending INSUFFICIENT/);
  await second.stop();
  expect(api.requests.map(({ prompt }) => prompt.slice(0, 3))).toEqual(['Wri', 'Bad', 'Ple']);
  expect(await show('n001')).toMatchObject({ code: 'NOT_SCORED', providerRefusal: 'Not allowed for [key].' });
  expect((await client.digest(tree)).text).toContain('Not allowed for [key].');
  const again = await cli.run(['record', 'n001', ...args]);
  expect(again).toMatchObject({ code: 4, stderr: expect.stringContaining('Not allowed for [key].') });
  expect(stderr + again.stderr + server.output.stderr).not.toContain(API_KEY);
});

test.runIf(existsSync('/proc/self/environ'))("the key is not in the worker's environment", () => {
  const { pid } = JSON.parse(readFileSync(join(cli.dir, 'state/server.json'), 'utf8'));
  const environment = readFileSync(`/proc/${pid}/environ`, 'utf8');
  expect([environment.includes(cli.dir), environment.includes(API_KEY)]).toEqual([true, false]);
});
