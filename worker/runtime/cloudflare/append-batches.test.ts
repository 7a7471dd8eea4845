import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { AppendBatches, PATIENCE_MS } from './append-batches.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Sends these appends at once, each to the tree that its first letter names. `shared` stands in for a call of several. */
async function sendAll(appends, shared) {
  const calls = [];
  const batches = new AppendBatches(async (tree, sent) => {
    calls.push(sent.join(' '));
    return shared && sent.length > 1 ? shared() : sent.map((append) => `${tree}:${append}`);
  });
  const answers = appends.map(() => 'none');
  for (const [i, append] of appends.entries()) {
    const answered = batches.append(append[0], append).catch((error) => error.message);
    answered.then((answer) => (answers[i] = answer));
  }
  await vi.advanceTimersByTimeAsync(PATIENCE_MS);
  return { calls, answers };
}

test('appends to one tree that arrive together share a call, and each gets its own answer', async () => {
  expect(await sendAll(['a1', 'a2', 'b1', 'a3', 'b2'])).toEqual({
    calls: ['a1', 'a2 a3', 'b1 b2'],
    answers: ['a:a1', 'a:a2', 'b:b1', 'a:a3', 'b:b2'],
  });
});

test('when a shared call fails, the requests that joined it send their own', async () => {
  const { answers } = await sendAll(['a1', 'a2', 'a3'], () => Promise.reject(new Error('lost')));
  expect(answers).toEqual(['a:a1', 'lost', 'a:a3']);
});

test('when the request that makes a shared call dies, those that joined it send their own', async () => {
  const { answers } = await sendAll(['a1', 'a2', 'a3'], () => new Promise(() => {}));
  expect(answers).toEqual(['a:a1', 'none', 'a:a3']);
});
