import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { postReplies } from '../../client/owner.ts';
import { failure } from '../../model/testing/messages-api.ts';
import { addReplies, addTask, BODIES } from '../../tests/kits/host.ts';
import { liveDesk, MODEL, program, solves, until, wanted } from '../../tests/kits/live.ts';

const { api, cli, client, me, bareTree, holdAfter } = await liveDesk();
beforeEach(() => api.reset(solves));

const NO_MODEL = { env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: 'not a URL' } };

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

test("--max-usd needs no price for a known model, and the bill is the provider's, with its tier and its cache", async () => {
  const { args } = await bareTree({ model: 'claude-haiku-5-5', tasks: 1 });
  const usage = { input_tokens: 10_000, cache_read_input_tokens: 100_000, output_tokens: 1000 };
  api.reset((request) => ({ text: solves(request), usage }));
  const { spent } = await cli.json(['record', 'root', ...args, '--max-usd', '1']);
  expect(spent).toMatchObject({ inputTokens: 110_000, cacheRead: 100_000, cacheWritten: 0 });
  expect(spent.usd).toBeCloseTo(0.01 * 0.5 + 0.1 * 0.05 + 0.001 * 2.5, 9);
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
    [[...own.args, '--price', '3'], 1, /such as 2,10/],
  ]) {
    expect(await cli.run(['record', 'root', ...args], options)).toMatchObject({
      code,
      stderr: expect.stringMatching(message),
    });
  }
  expect(api.requests).toEqual([]);
});

test("an account's fault exits 5 at once, and nothing is signed against the version", async () => {
  const { args, entries } = await bareTree({ tasks: 1 });
  for (const answer of [
    failure(400, 'invalid_request_error', 'The anthropic-workspace-id header is required.'),
    failure(400, 'invalid_request_error', 'No.', 'organization_on_hold'),
    failure(429, 'rate_limit_error', 'No.', 'enforced_spend_limit_reached'),
  ]) {
    api.reset(() => answer);
    expect([(await cli.run(['record', 'root', ...args])).code, api.requests.length]).toEqual([5, 1]);
  }
  expect(await entries('TapeRecorded')).toEqual([]);
});

test('a server that cuts prompts stops the recording, and its reply is not taped', async () => {
  const { args, entries } = await bareTree({ tasks: [{ ...addTask(0), prompt: 'Add x + 0 up. '.repeat(5700) }] });
  api.reset(() => ({ text: program(0), usage: { input_tokens: 4096, output_tokens: 9 } }));
  const result = await cli.run(['record', 'root', ...args]);
  expect(result).toMatchObject({ code: 5, stderr: expect.stringContaining('cuts prompts') });
  expect(await entries('TapeRecorded')).toEqual([]);
});

test('a request that is too long rejects inside the harness, and in format 1 leaves the version not scored', async () => {
  const tooLong = failure(400, 'invalid_request_error', 'prompt is too long: 9 tokens > 8 maximum');
  api.reset((request) => (request.prompt === 'Again: x + 1' ? tooLong : solves(request)));
  const root = "await ask();\n  return done(await ask('Again: ' + /x \\+ \\d/.exec(task.prompt)));";
  const { args } = await bareTree({ root });
  const { stdout, stderr } = await cli.ok(['record', 'root', ...args, '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ scoreBp: 5000, refusedCalls: 1 });
  expect(stderr).toContain('refused a request as too long');
  expect((await cli.json(['verify', 'root', ...args, '--no-sign'], NO_MODEL)).matches).toBe(true);

  const old = await bareTree({ root, format: 1 });
  expect((await cli.run(['record', 'root', ...old.args])).code).toBe(4);
  expect(await old.show('root')).toMatchObject({ code: 'NOT_SCORED', providerRefusal: expect.stringMatching(/long/) });
});

test('a server that names another model stops the recording before the tape, and the user may allow the name', async () => {
  const { args, entries, propose } = await bareTree({ tasks: 1 });
  const servedAs = (model) => api.reset((request) => ({ text: solves(request), model }));
  servedAs('small-0601');
  await cli.ok(['record', 'root', ...args]);
  await propose(BODIES.notScored);
  servedAs('large-0601');
  for (let tries = 0; tries < 2; tries++) {
    const result = await cli.run(['record', 'n001', ...args]);
    expect(result).toMatchObject({ code: 5, stderr: expect.stringMatching(/"large-0601".*"small-0601"/) });
  }
  expect(await entries('TapeRecorded')).toMatchObject([{ served: [{ model: MODEL, name: 'small-0601' }] }]);

  const allowed = await cli.json(['record', 'n001', ...args, '--allow-served', 'large-0601']);
  expect(allowed).toMatchObject({ scoreBp: 10_000, spent: { replies: 0 } });
  expect(allowed.trust.join()).toMatch(/small-0601.*large-0601/);
});

test('a name that changes during the first recording stops it too', async () => {
  const { args, entries } = await bareTree();
  api.reset((request) => ({ text: solves(request), model: `model-${api.requests.length}` }));
  expect((await cli.run(['record', 'root', ...args, '--concurrency', '1'])).code).toBe(5);
  expect(await entries('TapeRecorded')).toMatchObject([{ count: 1, served: [{ name: 'model-1' }] }]);
  api.reset((request) => ({ text: solves(request), model: 'model-1' }));
  const { stdout, stderr } = await cli.ok(['record', 'root', ...args, '--json']);
  expect([JSON.parse(stdout).spent.replies, stderr.includes('keeps')]).toEqual([1, false]);
});

test("--watch pays for no stranger's version, gives each other one a share of the cap, and goes on", async () => {
  const { args, propose, show } = await bareTree({ tasks: 1 });
  await cli.ok(['record', 'root', ...args]);
  const usage = { input_tokens: 10, output_tokens: 16_000 };
  api.reset((request) => ({ text: solves(request), usage }));
  await propose("return done(await ask('Stranger: ' + task.prompt));");
  await propose("for (let i = 0; i < 7; i++) await ask('Greedy: ' + task.prompt);\n  return done('');", 'me');
  await propose(BODIES.notScored, 'me');
  const watcher = cli.start(['record', '--watch', ...args, '--max-usd', '4', '--price', '2,20']);
  await watcher.sees(/n003 \w+ {2}pending/);
  const { stderr } = await watcher.stop();
  expect(stderr).toMatch(
    /n001 is by \w+, who is not a listed author.*n002 is not scored. Its share of the cap is \$1.00/s,
  );
  expect(api.requests.map(({ prompt }) => prompt.slice(0, 3))).toEqual(['Gre', 'Gre', 'Gre', 'Ple']);
  expect([(await show('n001')).code, (await show('n002')).code]).toEqual(['NOT_SCORED', 'NOT_SCORED']);
});

test("an earlier release's journal is taken over, without what a server broke", async () => {
  const { tree, args } = await bareTree();
  const [paid, broken] = addReplies({ tasks: 2, runs: 1, repeats: 1, model: MODEL, text: () => program(0) });
  const { chain } = JSON.parse((await Array.fromAsync(client.log(tree)))[0]);
  const lines = [paid, { ...broken, stopReason: 'network_error', model: MODEL }].map((line) => JSON.stringify(line));
  cli.write({ [`home-me/journals/${chain}.jsonl`]: `\n${lines.join('\n')}\n{"request":"ab` });
  expect(await cli.json(['record', 'root', ...args])).toMatchObject({ scoreBp: 10_000, spent: { replies: 1 } });
  expect(api.requests.map(({ prompt }) => wanted(prompt))).toEqual([1]);
  expect(existsSync(join(cli.dir, `home-me/journals/${chain}.jsonl`))).toBe(false);
});
