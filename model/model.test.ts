import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { tokensOf, worstCase } from './cap.ts';
import { ProviderError } from './failure.ts';
import { LiveModel } from './model.ts';

const callOf = (maxTokens) => ({ messages: [{ role: 'user', content: 'Hi' }], maxTokens });
function answerOf(outputTokens) {
  const billed = { inputTokens: 5, outputTokens };
  return { answer: { text: '', stopReason: 'end_turn', ...billed }, billed };
}
const failure = (status, retryAfterMs) =>
  new ProviderError({ server: 's', model: 'm', variables: {}, reason: 'No', status, meaning: status, retryAfterMs });

test('in whatever order calls end, they never pass the cap, and only a call that cannot fit is refused', async () => {
  const calls = fc.array(fc.integer({ min: 1, max: 500 }), { maxLength: 20 });
  await fc.assert(
    fc.asyncProperty(
      fc.scheduler(),
      calls,
      fc.integer({ min: 1, max: 4000 }),
      fc.integer({ min: 1, max: 5 }),
      async (order, sizes, tokens, concurrency) => {
        const send = (_, { maxTokens }) => {
          expect(live.callsUnderWay).toBeLessThanOrEqual(concurrency);
          return order.schedule(Promise.resolve(answerOf(maxTokens)));
        };
        const live = new LiveModel(send, { cap: { tokens }, concurrency });
        const ends = await order.waitFor(Promise.allSettled(sizes.map((size) => live.ask('m', callOf(size)))));
        expect(tokensOf(live.spent)).toBeLessThanOrEqual(tokens);
        for (const [i, { status, reason }] of ends.entries()) {
          if (status === 'fulfilled') continue;
          expect(reason.code).toBe('cap-reached');
          expect(tokensOf(live.spent) + tokensOf(worstCase(callOf(sizes[i])))).toBeGreaterThan(tokens);
        }
      },
    ),
  );
});

test('once a call fails for good, the rest of its group are not sent, and other calls are', async () => {
  const sent = [];
  const send = async (_, { maxTokens }) => (sent.push(maxTokens) === 1 ? Promise.reject(failure(401)) : answerOf(1));
  const live = new LiveModel(send, { concurrency: 1 });
  const group = new AbortController();
  await Promise.allSettled([
    live.ask('m', callOf(1), { group }),
    live.ask('m', callOf(2), { group }),
    live.ask('m', callOf(3)),
  ]);
  expect(sent).toEqual([1, 3]);
});

test('a call outlasts any number of 429s while other calls get through', async () => {
  let turnedAway = 0;
  const send = async (_, { maxTokens }) => {
    if (maxTokens === 2 || turnedAway++ === 20) return answerOf(1);
    await live.ask('m', callOf(2));
    throw failure(429, 0);
  };
  const live = new LiveModel(send);
  await live.ask('m', callOf(1));
  expect(live.replies).toBe(21);
});

test('halting ends the pause before a retry', async () => {
  const pauses = [];
  const onRetry = (_, ms) => pauses.push(ms) && live.halt(new Error('Halted.'));
  const live = new LiveModel(() => Promise.reject(failure(429, 3_600_000)), { onRetry });
  await expect(live.ask('m', callOf(1))).rejects.toThrow('Halted.');
  expect(pauses).toEqual([60_000]);
});
