// Tapes that hold a server's fault or its limit, and the way on from them.
import { beforeEach, expect, test } from 'vitest';
import { postReplies } from '../../client/owner.ts';
import { tooLongAnswer } from '../../model/answer.ts';
import { failure } from '../../model/testing/messages-api.ts';
import { addTask, BODIES, requestFor } from '../../tests/kits/host.ts';
import { liveDesk, MODEL, program, solves, wanted } from '../../tests/kits/live.ts';

const { api, cli, client, me, bareTree } = await liveDesk();
beforeEach(() => api.reset(solves));

const said = (prompt, text, more) => ({
  ...{ request: requestFor(MODEL, prompt), run: 0, repeat: 0 },
  ...{ text, stopReason: 'end_turn', inputTokens: 10, outputTokens: 10, ...more },
});

const PAD = 'Some context. '.repeat(3000);

/** Its second request is of about 10,000 tokens for the first task, and short for the others. */
const growing = (mark = '') => `const draft = await ask();
  return done(await ask(task.prompt + draft + '${mark}' + (task.taskId === 'add-0' ? 'Some context. '.repeat(3000) : '')));`;

const withContext = (limit) => (request) =>
  request.prompt.includes(PAD) && limit < 10_000
    ? failure(400, 'invalid_request_error', `prompt is too long: 10000 tokens > ${limit} maximum`)
    : { text: solves(request), usage: { input_tokens: Math.ceil(request.prompt.length / 4), output_tokens: 9 } };

test('a context that has changed since the tape was refused stops the recording, until the tree is succeeded', async () => {
  const { tree, args, propose, show, entries } = await bareTree({ root: growing() });
  api.reset(withContext(8192));
  expect(await cli.json(['record', 'root', ...args])).toMatchObject({ scoreBp: 5000, refusedCalls: 1 });
  await propose(growing(' '));
  for (const limit of [4096, 32_768]) {
    api.reset(withContext(limit));
    const stopped = await cli.run(['record', 'n001', ...args]);
    expect(stopped).toMatchObject({ code: 5, stderr: expect.stringMatching(/has changed.*8,192 tokens.*succeed/) });
  }
  expect([(await show('n001')).code, (await entries('TapeRecorded')).length]).toEqual(['NOT_SCORED', 1]);
  api.reset(withContext(8192));
  expect(await cli.json(['record', 'n001', ...args])).toMatchObject({ scoreBp: 5000, refusedCalls: 1 });

  const { stderr } = await cli.ok(['succeed', `${tree}-2`, ...args]);
  expect(stderr).toContain("Left 2 replies behind, to be recorded again: 2 that met the server's limit");
  api.reset(withContext(32_768));
  const root = await cli.json(['record', 'root', '--tree', `${tree}-2`]);
  expect(root).toMatchObject({ scoreBp: 10_000, spent: { replies: 1 } });
});

test('a context that has shrunk since the tape was answered is not held against a version', async () => {
  const { args, propose } = await bareTree({ root: growing(), tasks: 1 });
  api.reset(withContext(32_768));
  await cli.ok(['record', 'root', ...args]);
  await propose(growing(' '));
  api.reset(withContext(8192));
  expect(await cli.run(['record', 'n001', ...args])).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('has shrunk to 8,192 tokens'),
  });
});

test("a tape that holds a server's faults takes no more money, and a new tree leaves them and their followers behind", async () => {
  const root = 'return done(await ask(task.prompt + (await ask())));';
  const { tree, args, settings, propose, show } = await bareTree({ root, tasks: 3 });
  const [broken, refused, sound] = [0, 1, 2].map((n) => addTask(n).prompt);
  const taped = [
    said(broken, 'func', { stopReason: 'network_error' }),
    said(`${broken}func`, 'What?'),
    said(refused, '', tooLongAnswer('prompt is too long: 9000 tokens > 8192 maximum')),
    said(sound, 'Draft'),
    said(`${sound}Draft`, program(2)),
  ];
  await postReplies(client, me, settings, taped, 'provider');
  expect((await show('root')).scoreBp).toBe(3333);
  await propose(BODIES.notScored);
  for (const command of [['record', 'n001'], ['evolve']]) {
    expect(await cli.run([...command, ...args])).toMatchObject({
      code: 4,
      stderr: expect.stringMatching(/in place of 2 replies.*"network_error".*petri succeed NEW/),
    });
  }
  expect(api.requests).toEqual([]);

  const left = "Left 3 replies behind, to be recorded again: 2 that held a server's fault, 1 that followed from those.";
  for (const command of [
    ['init', 'copy', '--tape-from', tree],
    ['succeed', 'heir', ...args],
  ]) {
    const { stderr } = await cli.ok(command);
    for (const part of [left, 'Kept 2 replies']) expect(stderr).toContain(part);
  }
  expect((await cli.json(['record', 'root', '--tree', 'heir'])).scoreBp).toBe(10_000);
  expect(api.requests.map(({ prompt }) => wanted(prompt)).sort()).toEqual([0, 0, 1, 1]);
});

test.each([
  ['were cut', 4, PAD],
  ['are short, and only miscounted', 0, ''],
])('replies that share a round count, for prompts that %s, exit %i', async (_, code, pad) => {
  const tasks = [0, 1, 2].map((n) => ({ ...addTask(n), prompt: addTask(n).prompt + pad }));
  const { args, settings, propose } = await bareTree({ tasks });
  const taped = tasks.map(({ prompt }) => said(prompt, 'What?', { inputTokens: 4096 }));
  await postReplies(client, me, settings, taped, 'provider');
  await propose(BODIES.notScored);
  const { code: exit, stderr } = await cli.run(['record', 'n001', ...args]);
  expect([exit, stderr.includes('cut to 4096 tokens')]).toEqual([code, code === 4]);
});
