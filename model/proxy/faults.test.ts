import { describe, expect, it, vi } from 'vitest';
import { PetriError } from '../../schema/errors.ts';
import { SameServer } from '../served.ts';
import { chatFailure, chunks } from '../testing/chat-api.ts';
import { invalid, rawStream } from '../testing/stand-in.ts';
import { readRecord } from './record.ts';
import { aborted, everyAgent, swallowing, user } from './testing/agents.ts';

const agents = await everyAgent();
const [messages, chat, responses] = agents;
const prose = (tokens) => 'the cat '.repeat(tokens / 2);
const DONE = 'data: [DONE]\n\n';

/** An agent whose second request is long. It gives what that request led to. */
const growing = async ({ ask }) => {
  const { turns } = await ask();
  return swallowing({ ask: () => ask([user('Say hello.'), ...turns, user(prose(9000))]) });
};

describe.each(agents)('on $protocol', (agent) => {
  const { api, command, run, usage } = agent;

  it.each([
    ...['network_error', 'abort', 'insufficient_system_resource'].map((stopReason) => ({ text: 'Hel', stopReason })),
    { text: 'Hel', cut: true },
    { text: 'Hel', streamError: 'overloaded_error' },
  ])('%j voids the trial though the agent goes on, and the trial is run again', async (broken) => {
    const { trial, voids, live } = command([broken, 'Hello.']);
    const told = [];
    const {
      done,
      usage: used,
      transcript,
    } = await trial(async (way) => {
      const got = await swallowing(way);
      told.push(way.signal.aborted);
      return got;
    });
    expect([done, told, voids.length, transcript.length]).toEqual(['Hello.', [true, false], 1, 1]);
    expect(used.outputTokens).toBe(20);
    expect(live.spent.outputTokens).toBeGreaterThan(20);
  });

  it('three voids stop the command with the cause, and nothing is scored', async () => {
    const error = await run([{ text: 'Hel', stopReason: 'abort' }], swallowing);
    expect(error).toMatchObject({ exitCode: 6, message: expect.stringContaining('"abort", which is no known finish') });
    expect(api.requests).toHaveLength(3);
  });

  it('a provider that falls silent voids the trial, though its agent ran out of time first', async () => {
    const { trial, voids } = command([{ text: 'Hel', stall: true }], { silenceMs: 60 });
    const error = await trial(({ post, signal }) => post({}, { signal }).then((answer) => answer.text()), {
      budget: { seconds: 0.03 },
    });
    expect(error.message).toContain('silent');
    expect(voids).toHaveLength(2);
  });

  it.each([
    ['an outage', chatFailure(503, null, 'Down.')],
    ['a rate limit', chatFailure(429, 'rate_limit_exceeded', 'Slow down.')],
    ['a call that the server could not parse', chatFailure(400, 'tool_use_failed', 'Failed to call a function.')],
    [
      'an error as the first event',
      rawStream(': wait\n\nevent: error\ndata: {"error":{"type":"overloaded_error"}}\n\n'),
    ],
  ])('%s is tried again, unseen by the agent', async (_, failure) => {
    const { trial, voids } = command([failure, 'Hello.']);
    const { done, record } = await trial();
    expect([done.text, voids, readRecord(record).length]).toEqual(['Hello.', [], 1]);
  });

  it('an outage that lasts is never a score', async () => {
    expect(await run([chatFailure(503, null, 'Down.')], swallowing)).toMatchObject({ exitCode: 6 });
  });

  it('a 400 of unknown cause is not blamed on the harness', async () => {
    expect((await run([invalid('Something went wrong.')], swallowing)).message).toContain('no version is blamed');
  });

  it.each([
    [chatFailure(429, 'insufficient_quota', 'You exceeded your current quota.'), "Check the account's credit"],
    [chatFailure(401, null, 'Bad key.'), `Check ${agent.prefix}_API_KEY`],
    [chatFailure(404, 'model_not_found', 'No such model.'), 'has a model named a-model'],
    [{ status: 307, headers: { location: '/elsewhere' }, body: '' }, 'redirects'],
  ])("the account's or a setting's fault stops the command at once: %#", async (failure, remedy) => {
    expect(await run([failure], swallowing)).toMatchObject({ exitCode: 5, message: expect.stringContaining(remedy) });
    expect(api.requests).toHaveLength(1);
  });

  it.each([
    "This model's maximum context length is 8192 tokens. However, your messages resulted in 9100 tokens.",
    'You passed 9100 input tokens. However, the context length is only 8192 tokens.',
    "The input (9100 tokens) is longer than the model's context length (8192 tokens).",
    'Input length (9100 tokens) exceeds the maximum allowed length (8192 tokens).',
    "This model's maximum prompt length is 8192 but the request contains 9100 tokens.",
  ])("the harness's own overflow goes back to it: %s", async (words) => {
    const trial = await run(['Hello.', invalid(words)], growing);
    expect(trial.done.status).toBe(400);
    expect(JSON.parse(readRecord(trial.record)[1].reply)).toEqual(invalid(words).body);
    expect(trial.transcript[1]).toMatchObject({
      stopReason: 'request_too_long',
      reply: expect.stringContaining('8192'),
    });
  });

  const TOO_LONG = invalid('prompt is too long: 9100 tokens > 8192 maximum');

  it("a task's first request that is too long stops the command, also after a call for a title", async () => {
    const error = await run(['A title', TOO_LONG], async ({ ask }) => {
      await ask();
      await ask([user(prose(9000))], { tools: [agent.tool] });
    });
    expect(error).toMatchObject({
      exitCode: 5,
      message: expect.stringContaining("A task's first request does not fit"),
    });
  });

  it('a trial keeps the limit that it met, so that a server with another is noticed', async () => {
    const { served, heard } = await run(['Hello.', TOO_LONG], growing);
    const server = new SameServer(served, [], heard);
    const error = await command(['Hello.', { text: 'Fits.', usage: usage(9100) }], { server }).trial(growing);
    expect(error.message).toContain('has changed');
  });

  it('another model behind the same name stops the command', async () => {
    const { trial } = command(['Hello.', { text: 'Hello.', model: 'b-model' }], { server: new SameServer([]) });
    expect([(await trial()).replies, (await trial(swallowing)).exitCode]).toEqual([1, 5]);
  });

  it.each([
    ({ allowance }) =>
      `This model's maximum context length is 8192 tokens. However, you requested ${allowance + 30} tokens (30 in the messages, ${allowance} in the completion).`,
    () => 'max_tokens must be between 1 and 8192',
  ])('an allowance that the server refuses is lowered: %#', async (words) => {
    const answer = (seen) => (seen.allowance > 8192 ? invalid(words(seen)) : 'Hello.');
    const trial = await run([answer], ({ ask }) => ask(undefined, { [agent.limitField]: 16_000 }));
    expect([trial.done.text, trial.notes]).toEqual(['Hello.', []]);
  });

  it('a reply that uses all of what the server allowed, and less than was asked for, stops the command', async () => {
    const answers = [
      invalid('max_tokens must be between 1 and 8192'),
      { text: 'Hel', stopReason: 'max_tokens', usage: usage(10, 8192) },
    ];
    const error = await run(answers, ({ ask }) => ask(undefined, { [agent.limitField]: 16_000 }));
    expect(error).toMatchObject({ exitCode: 5, message: expect.stringContaining('too little room') });
  });

  it('a server that cuts a prompt to 4,096 tokens stops the command', async () => {
    const error = await run([{ text: 'Hello.', usage: usage(4096) }], ({ ask }) => ask([user(prose(6000))]));
    expect(error).toMatchObject({ exitCode: 5, message: expect.stringContaining('cuts prompts') });
  });

  it("an honest count of 4,096 passes, and the second request is not the trial's", async () => {
    const size = ({ tokens }) => tokens - api.requests[0].tokens + 4096;
    const { trial, live } = command([(seen) => ({ text: 'Hello.', usage: usage(size(seen)) })]);
    const { usage: used, record } = await trial(({ ask }) => ask([user(prose(4096))]));
    expect([used.inputTokens, readRecord(record).length, api.billed.length]).toEqual([4096, 1, 2]);
    expect(live.spent.inputTokens).toBeGreaterThan(8192);
  });

  it.each([
    ['a content filter', chatFailure(400, 'content_filter', 'The prompt was filtered.'), 'refusal'],
    ['a temperature', invalid('temperature is not supported with this model'), 'invalid_request'],
    [
      'its stop sequences',
      invalid("Unsupported parameter: 'stop' is not supported with this model."),
      'invalid_request',
    ],
    ['a beta header', invalid('Unexpected value(s) `x` for the `anthropic-beta` header.'), 'invalid_request'],
  ])('a refusal for %s goes back as it was sent, and the trial shows why', async (_, failure, stopReason) => {
    const { done, notes, transcript } = await run([failure], async ({ post }) => {
      const answer = await post();
      return { status: answer.status, body: await answer.json() };
    });
    const { message } = failure.body.error;
    expect([done, api.requests.length]).toEqual([failure, 1]);
    expect([notes, transcript]).toMatchObject([[expect.stringContaining(message)], [{ stopReason, reply: message }]]);
  });

  it("a result that answers no call is the harness's own invalid request", async () => {
    const trial = await run(['Hello.'], ({ ask }) =>
      ask([user('Go.'), agent.result('x', 'A')]).catch((error) => error),
    );
    expect([trial.done.status, api.requests.length]).toEqual([400, 1]);
  });

  describe('a model that the server lacks', () => {
    const answer = ({ body }) => (body.model === 'small' ? chatFailure(404, 'model_not_found', 'No.') : 'Hello.');
    const asksBoth =
      (fields) =>
      async ({ ask, post }) => [(await post({ model: 'small', ...fields })).status, (await ask()).text];

    it('fails a side call alone', async () => {
      expect(await run([answer], asksBoth())).toMatchObject({
        done: [404, 'Hello.'],
        notes: ['A side call failed, because no server has the model small.'],
      });
    });

    it('stops the command when it was to use tools, or was the only one asked', async () => {
      const remedy = { exitCode: 5, message: expect.stringContaining('a model named small') };
      expect(await run([answer], asksBoth({ tools: [agent.tool] }))).toMatchObject(remedy);
      expect(await run([answer], ({ post }) => post({ model: 'small' }), { model: undefined })).toMatchObject(remedy);
    });
  });

  it('an agent that gives up while a failed call waits for its next try is not blamed', async () => {
    const left = new AbortController();
    const busy = { ...chatFailure(503, null, 'Down.'), headers: { 'retry-after': '30' } };
    const { trial, voids } = command([busy, 'Hello.'], { onRetry: () => left.abort() });
    const { done } = await trial(({ ask }) =>
      ask(undefined, {}, voids[0] ? {} : { signal: left.signal }).catch(() => 'Gave up.'),
    );
    expect([done.text, voids.length]).toEqual(['Hello.', 1]);
  });
});

it('a side call to a provider that has no key fails alone', async () => {
  const { done } = await chat.run(['Hello.'], async ({ ask, fetch }) => {
    const side = await fetch('/v1/messages', {
      method: 'POST',
      body: JSON.stringify(messages.bodyOf([user('Title?')])),
    });
    return [side.status, (await ask()).text];
  });
  expect(done).toEqual([404, 'Hello.']);
});

it('an overflow inside a Responses stream goes back inside it', async () => {
  const error = { code: 'context_length_exceeded', message: 'Your input exceeds the context window of this model.' };
  const trial = await responses.run(['Hello.', { error }], growing);
  expect([trial.done.message, trial.transcript[1].stopReason]).toEqual([error.message, 'request_too_long']);
  expect(responses.api.requests).toHaveLength(2);
});

it('a chat with text, usage and [DONE] but no finish reason has its cause named', async () => {
  const stream = chunks({ content: 'Hi' }, { choices: [], usage: chat.usage(10) }) + DONE;
  expect((await chat.run([rawStream(stream)], swallowing)).message).toContain('it has no finish reason');
});

it('a chat is sent again without stream_options, or with the newer name for its limit', async () => {
  const picky = ({ body }) =>
    body.stream_options ? { status: 422, body: { detail: 'Extra: stream_options' } } : 'Hello.';
  expect((await chat.run([picky])).done.text).toBe('Hello.');
  expect((await chat.run(['Hello.'], ({ ask }) => ask(undefined, { model: 'o3' }))).done.text).toBe('Hello.');
  expect(chat.api.billed[0].body.max_completion_tokens).toBe(32_000);
});

it('a limit that the proxy added is never blamed on the harness', async () => {
  const vague = ({ allowance }) => (allowance > 5000 ? invalid('Invalid value.', { param: 'max_tokens' }) : 'Hello.');
  expect((await chat.run([vague])).done.text).toBe('Hello.');
});

it('an empty reasoning_content goes back to the provider', async () => {
  const tool_calls = [{ id: 'a', type: 'function', function: { name: 'read', arguments: '{}' } }];
  const turns = [user('Go.'), { role: 'assistant', reasoning_content: '', tool_calls }, chat.result('a', 'A')];
  expect((await chat.run(['Done.'], ({ ask }) => ask(turns, { model: 'deepseek-chat' }))).done.text).toBe('Done.');
});

it("a call's arguments that come again whole reach the agent once", async () => {
  const piece = (text, more) => ({
    tool_calls: [{ index: 0, type: 'function', ...more, function: { ...more?.function, arguments: text } }],
  });
  const named = { id: 'a', function: { name: 'read' } };
  const deltas = [{ role: 'assistant' }, piece('{"path"', named), piece(':"a"}'), piece('{"path":"a"}', named)];
  const viaChat = await chat.run([rawStream(chunks(...deltas, { finish_reason: 'tool_calls' }) + DONE)]);

  const delta = (partial_json) => ({
    type: 'content_block_delta',
    index: 0,
    delta: { type: 'input_json_delta', partial_json },
  });
  const events = [
    { type: 'message_start', message: { role: 'assistant', content: [], usage: messages.usage(10, 1) } },
    { type: 'content_block_start', index: 0, content_block: { type: 'tool_use', id: 'a', name: 'read', input: {} } },
    ...['{"path"', ':"a"}', '{"path":"a"}'].map(delta),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 9 } },
    { type: 'message_stop' },
  ];
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  const viaMessages = await messages.run([rawStream(stream)]);
  for (const { done } of [viaChat, viaMessages])
    expect(done.calls).toMatchObject([{ name: 'read', input: { path: 'a' } }]);
  expect(readRecord(viaMessages.record)[0].reply.match(/input_json_delta/g)).toHaveLength(2);
});

describe("a trial's own budget", () => {
  const endless = async ({ ask, signal }) => {
    for (;;) await ask(undefined, {}, { signal });
  };

  it.each([
    [{ calls: 3 }, 'The harness passed its budget of 3 calls to a model.', 3],
    [{ tokens: 50 }, 'The harness passed its budget of 50 tokens.', 2],
  ])("%j ends the command, as the harness's fault", async (budget, why, replies) => {
    expect(await chat.run(['Hello.'], endless, { budget })).toMatchObject({
      fault: { outcome: 'harness-error', why },
      replies,
    });
    expect(chat.api.requests).toHaveLength(replies);
  });

  it('may be used to the full', async () => {
    expect((await chat.run(['Hello.'], undefined, { budget: { calls: 1, tokens: 30 } })).fault).toBeUndefined();
  });

  it('has a limit on time', async () => {
    const { fault } = await chat.run([], ({ signal }) => aborted(signal), { budget: { seconds: 0.01 } });
    expect(fault).toEqual({ outcome: 'timeout', why: 'The harness ran past its limit of 0.01 seconds.' });
  });
});

it('Ctrl-C ends a trial under way, and starts no other', async () => {
  const { trial, live } = chat.command(['Hello.']);
  const reason = new PetriError('interrupted', 'Interrupted.');
  expect(await trial(({ signal }) => Promise.all([aborted(signal), live.halt(reason)]))).toBe(reason);
  expect([await trial(), chat.api.requests]).toEqual([reason, []]);
});

it('a whole reply with an unknown finish is tried again, since the agent has had no byte', async () => {
  const { trial, voids } = chat.command([{ text: 'Hel', stopReason: 'abort' }, 'Hello.']);
  expect([(await trial(({ ask }) => ask(undefined, { stream: false }))).done.text, voids]).toEqual(['Hello.', []]);
});

const sse = (...events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

it('an overflow goes back with the event after its error, which is the one that Codex acts on', async () => {
  const error = { code: 'context_length_exceeded', message: 'Your input exceeds the context window of this model.' };
  const failed = { type: 'response.failed', response: { status: 'failed', error } };
  const pieces = sse({ type: 'response.created', response: {} }, { type: 'error', error }, failed);
  const { record } = await responses.run(['Hello.', { ...rawStream(''), pieces }], growing);
  expect(readRecord(record)[1].reply).toBe(pieces.join(''));
});

it('a Messages stream that lacks only its last event voids the trial, since a client would fail on it', async () => {
  const pieces = sse(
    { type: 'message_start', message: { role: 'assistant', content: [{ type: 'text', text: 'Hi' }], usage: {} } },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 9 } },
  );
  const { trial, voids } = messages.command([rawStream(pieces.join('')), 'Hello.']);
  expect([(await trial(swallowing)).done, voids.length]).toEqual(['Hello.', 1]);
});

it('a chat that breaks off after its finish and its usage has lost nothing', async () => {
  const whole = chunks(
    { role: 'assistant', content: 'Hi', finish_reason: 'stop' },
    { choices: [], usage: chat.usage(9) },
  );
  expect((await chat.run([rawStream(`${whole}data: [DO`)])).done.text).toBe('Hi');
});

it.each([
  [0, 0],
  [6000, 1],
])('an agent that leaves a call which has waited %i ms for its turn voids %i trials', async (waitedMs, voided) => {
  const [slowEnds, arrived] = [Promise.withResolvers(), Promise.withResolvers()];
  const tariffOf = async (model) => void (model === 'openai:other' && setImmediate(arrived.resolve));
  const { trial, live, voids } = chat.command([{ text: 'Slow.', pause: slowEnds.promise }], {
    concurrency: 1,
    tariffOf,
  });
  const slow = trial();
  await vi.waitUntil(() => live.callsUnderWay === 1);
  vi.useFakeTimers({ toFake: ['performance'] });
  await trial(async ({ post }) => {
    if (voids.length > 0) return;
    post({ model: 'other' }).catch(() => {});
    await arrived.promise;
    vi.advanceTimersByTime(waitedMs);
  }).finally(() => vi.useRealTimers());
  slowEnds.resolve();
  await slow;
  expect([voids.length, chat.api.requests.length]).toEqual([voided, 1]);
});
