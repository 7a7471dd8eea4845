import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { requestId, slotKey } from '../schema/slots.ts';
import { tooLongAnswer } from './answer.ts';
import { Journal } from './journal.ts';
import { LiveModel } from './model.ts';
import { Replies } from './replies.ts';

const root = mkdtempSync(join(tmpdir(), 'petri-journal-'));
afterAll(() => rmSync(root, { recursive: true }));
const newFolder = () => mkdtempSync(join(root, 'j'));

const callOf = (content) => ({ messages: [{ role: 'user', content }], maxTokens: 100 });
const slotOf = (content, run = 0) => ({
  request: requestId('m', callOf(content)),
  run,
  repeat: 0,
  call: callOf(content),
});
const saying = (text) => ({ text, stopReason: 'end_turn', inputTokens: 9, outputTokens: 2, cacheRead: 4 });

/** A provider whose every reply differs. */
function provider(answerTo = (_, count) => saying(`Reply ${count}`)) {
  const sent = [];
  const send = async (_, { messages: [{ content }] }) => {
    const count = sent.push(content);
    await setImmediate();
    const answer = await answerTo(content, count);
    return { answer, billed: answer };
  };
  const over = (journal, options) => new Replies(new LiveModel(send), { models: { model: 'm' }, journal, ...options });
  return { sent, over };
}

test('a reply comes from the tape, else from the journal, and only else is bought', async () => {
  const { sent, over } = provider();
  const folder = newFolder();
  await over(new Journal(folder)).source([slotOf('a'), slotOf('b')]);
  const tape = async () => [{ ...slotOf('a'), ...saying('Taped') }];
  const replies = await over(new Journal(folder), { tape }).source(['a', 'b', 'c', 'c'].map((text) => slotOf(text)));
  expect(replies).toMatchObject([{ text: 'Taped' }, { text: 'Reply 2', cacheRead: 4 }, { text: 'Reply 3' }]);
  expect(sent).toEqual(['a', 'b', 'c']);
});

test('callers that share a folder at the same time pay once for a slot, and all get that reply', async () => {
  const wishes = fc.array(fc.array(fc.constantFrom('a', 'b', 'c', 'd'), { minLength: 1 }), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(wishes, async (lists) => {
      const { sent, over } = provider();
      const folder = newFolder();
      const journals = lists.map(() => new Journal(folder));
      const got = await Promise.all(lists.map((list, i) => over(journals[i]).source(list.map((text) => slotOf(text)))));
      for (const journal of journals) journal.close();
      expect(sent.toSorted()).toEqual([...new Set(lists.flat())].sort());
      expect(new Set(got.flat().map((reply) => slotKey(reply) + reply.text)).size).toBe(sent.length);
    }),
    { numRuns: 10, seed: 1 },
  );
});

test('a kill loses no reply that had arrived, and holds up no slot that was being bought', async () => {
  const folder = newFolder();
  const program = `import { Journal } from ${JSON.stringify(new URL('./journal.ts', import.meta.url).href)};
    const [folder, arrived, pending] = process.argv.slice(1).map(JSON.parse);
    const journal = new Journal(folder);
    journal.save({ model: 'm', reply: arrived });
    await journal.inTurn(pending, new AbortController().signal, async () => process.kill(process.pid, 'SIGKILL'));`;
  const { call: _, ...slot } = slotOf('a');
  const args = [folder, { ...slot, ...saying('Arrived') }, slotOf('b')].map((value) => JSON.stringify(value));
  expect(spawnSync(process.execPath, ['--input-type=module', '-e', program, ...args]).signal).toBe('SIGKILL');
  for (const name of readdirSync(folder))
    if (name.endsWith('.reply')) appendFileSync(join(folder, name), '\n={"at":1,');
  const replies = await provider()
    .over(new Journal(folder))
    .source([slotOf('a'), slotOf('b')]);
  expect(replies.map(({ text }) => text)).toEqual(['Arrived', 'Reply 1']);
  expect(new Journal(folder).all()).toHaveLength(2);
});

test("shards' folders are joined by copying", async () => {
  const { sent, over } = provider();
  const [joined, ...shards] = [newFolder(), newFolder(), newFolder()];
  for (const [run, shard] of shards.entries()) {
    await over(new Journal(shard)).ask(callOf('a'), { run });
    cpSync(shard, joined, { recursive: true });
  }
  expect(await over(new Journal(joined)).source([slotOf('a', 0), slotOf('a', 1)])).toHaveLength(2);
  expect(sent).toHaveLength(2);
});

test('a refusal stands within one command, and the next asks again', async () => {
  const { sent, over } = provider((_, count) => (count === 1 ? tooLongAnswer('Too long.') : saying('Fits')));
  const journal = new Journal(newFolder());
  const first = over(journal);
  for (let asks = 0; asks < 2; asks++) expect((await first.ask(callOf('a'))).tooLong).toBe('Too long.');
  expect([(await over(journal).ask(callOf('a'))).text, sent.length]).toEqual(['Fits', 2]);
});

test('a call that fails leaves its slot to the next caller, and the replies under way are kept', async () => {
  const { sent, over } = provider((content, count) =>
    count === 1 ? Promise.reject(new Error('No.')) : saying(content),
  );
  const journal = new Journal(newFolder());
  await expect(over(journal).source([slotOf('a'), slotOf('b')])).rejects.toThrow('No.');
  await over(journal).source([slotOf('a'), slotOf('b')]);
  expect(sent).toEqual(['a', 'b', 'a']);
});

test("a journal with a secret shows neither a reply nor a request's id, and opens only with that secret", async () => {
  const folder = newFolder();
  await provider(() => saying('Hidden'))
    .over(new Journal(folder, 'secret'))
    .ask(callOf('a'));
  const names = readdirSync(folder).filter((name) => name.endsWith('.reply'));
  const onDisk = names.map((name) => name + readFileSync(join(folder, name), 'latin1')).join();
  expect([names.length, onDisk.includes('Hidden'), onDisk.includes(slotOf('a').request)]).toEqual([1, false, false]);
  expect(new Journal(folder, 'secret').get(slotOf('a'))).toMatchObject([{ reply: { text: 'Hidden' } }]);
  expect(new Journal(folder, 'another').all()).toEqual([]);
});
