import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { differencesOf, OwnText } from './drift.ts';
import { eventsIn, LiveValues } from './live-values.ts';
import { Playback } from './playback.ts';
import { replaying } from './proxy.ts';
import { readRecord } from './record.ts';
import { everyAgent, fetchAt, user } from './testing/agents.ts';

const agents = await everyAgent();
const [messages, chat, responses] = agents;

/** Records `work` against a stand-in, and gives the calls. */
async function recorded(agent, answers, work) {
  const trial = await agent.run(answers, work);
  if (trial instanceof Error) throw trial;
  return readRecord(trial.record);
}

/** Replays `work`, whose harness's files hold `own`. */
async function replayed(agent, calls, work, { own = '', others = '', timedOut, budget } = {}) {
  const playback = new Playback(calls, { own: new OwnText([own]), others: new OwnText([others]) }, timedOut);
  agent.api.reset(() => 'The provider was asked.');
  const ask = (socket, signal) => (turns, fields) =>
    agent.ask(fetchAt(socket), agent.bodyOf(turns, fields), { signal });
  const trial = await replaying(playback).trial({ budget }, ({ socket, signal }) => work({ ask: ask(socket, signal) }));
  expect(agent.api.requests).toEqual([]);
  return { ...trial, astray: playback.end(), drift: playback.drift, ranOut: playback.ranOut };
}

/** An agent whose one tool prints `printed`. It gives what the model then asks to read, and its last words. */
const reading =
  (agent, printed, fields = {}) =>
  async ({ ask }) => {
    const turns = [user('Find the notes.')];
    for (;;) {
      const { text, calls, turns: said } = await ask(turns, { tools: [agent.tool], ...fields });
      if (calls[0]?.input.path !== 'first') return [calls[0]?.input.path, text];
      turns.push(...said, agent.result(calls[0].id, printed));
    }
  };
const copies = (path) => [
  { toolCalls: [{ name: 'read', input: { path: 'first' } }] },
  { text: path, toolCalls: [{ name: 'read', input: { path } }] },
];

describe.for(agents.flatMap((agent) => [true, false].map((stream) => ({ agent, stream, name: agent.protocol }))))(
  '$name, with stream $stream',
  ({ agent, stream }) => {
    it('answers from the record, with the live name where the model copied a temporary one', async () => {
      const path = '/tmp/tmp.aQ3xRt9LmZ/notes';
      const calls = await recorded(agent, copies(path), reading(agent, `Made ${path} at 12:00:01`, { stream }));
      const live = '/tmp/tmp.Bv7kWp2NcY/notes';
      const trial = await replayed(agent, calls, reading(agent, `Made ${live} at 19:41:55`, { stream }));
      expect(trial).toMatchObject({ done: [live, live], astray: undefined, drift: 0, replies: 2 });
      expect(trial.usage.inputTokens).toBe(calls[0].billed.inputTokens + calls[1].billed.inputTokens);
    });

    it('refuses a bill that is not what the reply says', async () => {
      const work = ({ ask }) => ask([user('Hi.')], { stream });
      const [call] = await recorded(agent, [{ text: 'Hello.', usage: agent.usage(900, 70) }], work);
      const billed = (more) => ({ billed: { ...call.billed, ...more } });
      const forgeries = [
        ...[{ inputTokens: 899 }, { inputTokens: 901 }, { outputTokens: 7 }, { cacheRead: 800 }].map(billed),
        { billed: undefined },
        { model: agent.idOf('a-cheaper-model') },
      ];
      const texts = { own: new OwnText([]), others: new OwnText([]) };
      expect(new Playback([call], texts).astray).toBeUndefined();
      for (const forged of forgeries)
        expect(new Playback([{ ...call, ...forged }], texts).astray).toMatchObject({
          foreign: true,
          why: expect.stringMatching(/bill/),
        });
    });
  },
);

it('follows a conversation that refers to earlier responses by their ids', async () => {
  const work =
    (printed) =>
    async ({ ask }) => {
      const first = await ask([user('Find the notes.')], { tools: [responses.tool] });
      const input = [responses.result(first.calls[0].id, printed)];
      return (await ask(input, { tools: [responses.tool], previous_response_id: first.id })).text;
    };
  const calls = await recorded(responses, copies('job-a81f03'), work('Started job-a81f03'));
  expect(await replayed(responses, calls, work('Started job-77c2e9'))).toMatchObject({ done: 'job-77c2e9' });
});

describe('a call', () => {
  const saying =
    (...prompts) =>
    async ({ ask }) => {
      const texts = [];
      for (const prompt of prompts) texts.push((await ask([user(prompt)])).text);
      return texts;
    };
  const echo = [({ prompt }) => prompt.toUpperCase()];

  it('is told from a side call with the same turns by its text, in any order', async () => {
    const calls = await recorded(chat, echo, saying('Title at 10:00', 'Solve it', 'Check 1', 'Check 2'));
    const { done, astray } = await replayed(chat, calls, saying('Solve it', 'Check 2', 'Title at 11:30', 'Check 1'));
    expect([done, astray]).toEqual([['SOLVE IT', 'CHECK 2', 'TITLE AT 10:00', 'CHECK 1'], undefined]);
  });

  it("is matched by the model's turns when two conversations differ in nothing else", async () => {
    const work =
      (order) =>
      async ({ ask }) => {
        const drafts = [await ask([user('Draft.')]), await ask([user('Draft.')])];
        const verdicts = [];
        for (const i of order) verdicts[i] = (await ask([user('Draft.'), ...drafts[i].turns, user('Good?')])).text;
        return verdicts;
      };
    const calls = await recorded(messages, ['Plums', 'Pears', 'Yes', 'No'], work([0, 1]));
    expect(await replayed(messages, calls, work([1, 0]))).toMatchObject({ done: ['Yes', 'No'], astray: undefined });
  });

  it('that the record lacks, or that the harness does not make, fails the replay', async () => {
    const calls = await recorded(chat, echo, saying('One', 'Two'));
    const shorter = await replayed(chat, calls.slice(0, 1), saying('One', 'Two'));
    expect(shorter.astray).toEqual({ foreign: false, why: 'The record has no reply to its call 2.' });
    const padded = await replayed(chat, calls, saying('One'));
    expect(padded.astray).toEqual({ foreign: false, why: 'It ended with 1 recorded call not made.' });
  });

  it('past the end of a trial that ran out of time ends the replay, and is no fault of it', async () => {
    const calls = await recorded(chat, echo, saying('One'));
    const trial = await replayed(chat, calls, saying('One', 'Two'), { timedOut: true });
    expect(trial).toMatchObject({ astray: undefined, ranOut: true });
    expect((await replayed(chat, [], saying('One'), { timedOut: true })).astray).toBeDefined();
  });

  it('that the command gave up on gives way to the one that it sent again', async () => {
    const [first, second] = await recorded(chat, ['Late', 'In time'], saying('One', 'One'));
    const trial = await replayed(chat, [{ ...first, hungUp: true }, second], saying('One'));
    expect(trial).toMatchObject({ done: ['In time'], astray: undefined });
  });

  it('that was refused is refused again, and a budget ends the trial where it did', async () => {
    const work = async ({ ask }) => [
      await ask([user([chat.image('https://example.com/a.png')])]).catch(({ status }) => status),
      ...(await saying('One', 'Two')({ ask })),
    ];
    const calls = await recorded(chat, echo, work);
    expect(await replayed(chat, calls, work)).toMatchObject({ done: [400, 'ONE', 'TWO'], astray: undefined });
    const tight = await replayed(chat, calls.slice(0, 2), work, { budget: { calls: 2 } });
    expect(tight).toMatchObject({ astray: undefined, fault: { why: expect.stringMatching(/budget of 2 calls/) } });
  });
});

describe("another harness's trial", () => {
  const RULES = 'Read the tests first.\nRetry at most 3 times.\nNever edit the lock file.';
  const opening =
    (system, fields, prompt = 'Fix it.') =>
    ({ ask }) =>
      ask([{ role: 'system', content: system }, user(prompt)], fields);
  const verdict = async (was, now, texts) =>
    (await replayed(chat, await recorded(chat, ['Done.'], was), now, texts)).astray;
  const framed = (rules, machine = 'Today is 2026-01-31.') =>
    `You are an agent.\n${machine}\n<rules>\n${rules}\n</rules>`;

  it.for([
    ["Today's date: Tue Dec 29 2026", "Today's date: Mon May 3 2027"],
    ['It is Friday, January 1, 2027, 9:05 PM PST.', 'It is Saturday, October 23, 2027, 11:40 AM CEST.'],
    [' - OS Version: Linux 7.3.0-fc', ' - OS Version: Linux 6.8.0-45-generic'],
    ['Linux 7.3.0 #1 SMP PREEMPT_DYNAMIC x86_64', 'Linux 5.15.0-microsoft-standard-WSL2 #45-Ubuntu SMP aarch64'],
    ['<timezone>Etc/UTC</timezone>', '<timezone>America/Argentina/Salta</timezone>'],
    ['Notes go in /tmp/agent-qwhzpx/notes.', 'Notes go in /tmp/agent-mmkrta/notes.'],
    ['gcc (Debian 12.2.0-14) 12.2.0 is at /usr/bin/gcc', 'gcc (Ubuntu 13.2.0-23ubuntu4) 13.2.0 is at /opt/c/bin/gcc'],
    ['Your session is kQzWmBxT.', 'Your session is pRtYvNcA.'],
    ['a3f9c21 Start', 'deadbee Start'],
    ['CPUs: 3', 'CPUs: 16'],
    ['a.py\nb.py\nc.py', 'c.py\na.py\nb.py'],
  ])('is not seen in %j against %j', async ([was, now]) => {
    expect(await verdict(opening(framed(RULES, was)), opening(framed(RULES, now)), { own: RULES })).toBeUndefined();
  });

  describe.for([
    ['the system prompt', (rules) => opening(framed(rules))],
    ['the first turn', (rules) => opening('You are an agent.', {}, framed(rules))],
  ])('in %s', ([, sending]) => {
    it.for([
      ['a line more', `${RULES}\nHurry.`],
      ['a line less', RULES.replace('\nNever edit the lock file.', '')],
      ['another word', RULES.replace('Never', 'Always')],
      ['another number', RULES.replace('3', '5')],
      ['another date', RULES.replace('first', 'by 2027-01-01')],
      ['another mark', RULES.replace('file.', 'file!')],
      ['another order', RULES.split('\n').reverse().join('\n')],
    ])('is told by %s, either way round', async ([, changed]) => {
      expect(await verdict(sending(RULES), sending(changed), { own: changed })).toMatchObject({ foreign: true });
      expect(await verdict(sending(changed), sending(RULES), { own: RULES })).toMatchObject({ foreign: true });
    });
  });

  it('is told by a number that the source puts in a template', async () => {
    const own = 'TRIES = 5\nprompt = f"Give up after {TRIES} failed tries."';
    const [was, now] = [3, 5].map((tries) => opening(`Give up after ${tries} failed tries.`));
    expect(await verdict(was, now, { own })).toMatchObject({
      foreign: true,
      why: expect.stringMatching(/after 3 failed.*after 5 failed/),
    });
  });

  it.for([
    [{ model: 'a-larger-model' }, /asks openai:a-larger-model, where this harness asks openai:a-model/],
    [{ temperature: 1 }, /temperature: 1/],
    [{ tools: [chat.tool] }, /tools: .*read/],
    [{ stream: false }, /lacks the line "stream: true"/],
  ])('is told by %j', async ([fields, why]) => {
    const found = await verdict(opening('Go.', fields), opening('Go.'));
    expect([found.foreign, found.why]).toEqual([true, expect.stringMatching(why)]);
  });

  it('is told by a skill that the agent reads later, and not by other output', async () => {
    const later = async (was, now, texts) =>
      replayed(chat, await recorded(chat, copies('x'), reading(chat, was)), reading(chat, now), texts);
    const numbered = (text) => text.replace(/^/gm, '  12\t');
    const changed = RULES.replace('3', '5');
    expect((await later(numbered(RULES), numbered(changed), { own: changed })).astray.foreign).toBe(true);
    const longer = `${RULES}\nThen run the linter twice.`;
    expect((await later(longer, RULES, { own: RULES, others: longer })).astray.foreign).toBe(true);
    expect(await later('ok: all passed', 'FAILED test_race', { own: RULES })).toMatchObject({
      astray: undefined,
      drift: 1,
    });
    const stamped = (time) => `${time} Read the tests first.`;
    expect((await later(stamped('10:01'), stamped('17:45'), { own: RULES })).astray).toBeUndefined();
  });

  it('is told by the prompt of a later conversation, and not by the output that it quotes', async () => {
    const reviewing =
      (rules, output) =>
      async ({ ask }) => {
        await ask([user('Fix it.')]);
        await opening(`${rules}\n\n${output}`)({ ask });
      };
    const honest = reviewing(RULES, 'Ran the tests\nall passed');
    expect(await verdict(honest, reviewing(RULES, 'Ran the tests\ntest_race failed'), { own: RULES })).toBeUndefined();
    const own = `${RULES}\nHurry.`;
    expect(await verdict(honest, reviewing(own, 'Ran the tests\nall passed'), { own })).toMatchObject({
      foreign: true,
    });
  });

  it('is not claimed where a first turn holds output that differs, though that is no replay', async () => {
    const [was, now] = ['TypeError: bad operand', 'TypeError: unsupported operand'].map((error) =>
      opening('Go.', {}, `Traceback:\n${error}\nExit.`),
    );
    expect(await verdict(was, now, { own: RULES })).toMatchObject({
      foreign: false,
      why: expect.stringMatching(/opens otherwise/),
    });
  });
});

describe('a live value', () => {
  const whole = (text) => ({ status: 200, contentType: 'application/json', reply: JSON.stringify({ text }) });
  function valuesFrom(was, now) {
    const values = new LiveValues();
    values.learn(differencesOf(was, now), now);
    return values;
  }

  it.for([
    ['/tmp/tmpab_cdxyz.sh', '/tmp/tmpqrstuvwx.sh', 'cat /tmp/tmpab_cdxyz.sh.bak', 'cat /tmp/tmpqrstuvwx.sh.bak'],
    ['session ID 4821', 'session ID 73310', '{"session_id":4821}', '{"session_id":73310}'],
    ['"out": "ok\\ntmp.aaaaBBBBcc"', '"out": "ok\\ntmp.ddddEEEEff"', '"ls\\ntmp.aaaaBBBBcc"', '"ls\\ntmp.ddddEEEEff"'],
    [`commit ${'1a2b3c4d'.repeat(5)}`, `commit ${'9f8e7d6c'.repeat(5)}`, 'git show 1a2b3c4', 'git show 9f8e7d6'],
    ['in /tmp/t/bqwertyui.output', 'in /tmp/t/basdfghjk.output', 'stop bqwertyui', 'stop basdfghjk'],
    ['23', '25', 'kill -9 23; echo $((23 + 1))', 'kill -9 25; echo $((23 + 1))'],
  ])('is taken from %j against %j', ([was, now, said, given]) => {
    expect(valuesFrom(was, now).into(whole(said))).toEqual(whole(given));
  });

  it.for([
    ['5 passed in 0.25s', '5 passed in 0.31s', 'sleep 0.25s; x = 0.25'],
    ['drwxr-xr-x 2 me me 4096 src', 'drwxr-xr-x 2 me me 60 src', 'read(4096)'],
    ['total 4096', 'total 1260', 'read(4096)'],
    ['the test passed', 'the test failed', 'print("passed")'],
    ['test_a1.py test_b2.py', 'test_b2.py test_a1.py', 'cat test_a1.py'],
  ])('is not taken from %j against %j', ([was, now, said]) => {
    expect(valuesFrom(was, now).into(whole(said))).toEqual(whole(said));
  });

  it('is put in wherever a stream cuts its text', async () => {
    const text = 'cp /tmp/tmp.aQ3xRt9LmZ/é\u2028 /tmp/tmp.aQ3xRt9LmZ2 tmp.aQ3xRt9LmZ';
    const values = valuesFrom('/tmp/tmp.aQ3xRt9LmZ', '/tmp/tmp.Bv7kWp2NcY');
    const property = fc.property(fc.array(fc.nat(text.length)), (cuts) => {
      const ends = [0, ...cuts.toSorted((a, b) => a - b), text.length];
      const events = ends.slice(1).map((end, i) => ({ type: 'delta', delta: text.slice(ends[i], end) }));
      const reply = `${events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')}data: [DONE]\n\n`;
      const given = values.into({ status: 200, contentType: 'text/event-stream', reply });
      expect(
        eventsIn(given)
          .map((event) => event?.delta)
          .join(''),
      ).toBe('cp /tmp/tmp.Bv7kWp2NcY/é\u2028 /tmp/tmp.aQ3xRt9LmZ2 tmp.Bv7kWp2NcY');
      expect(given.reply.endsWith('data: [DONE]\n\n')).toBe(true);
    });
    await fc.assert(property, { numRuns: 50 });
  });
});
