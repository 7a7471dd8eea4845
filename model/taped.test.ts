import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { tooLongAnswer } from './answer.ts';
import { contradicts, cutAt, faultOf, limitOf } from './taped.ts';
import { withLimit } from './too-long.ts';

const reply = (fields) => ({ text: '', stopReason: 'end_turn', inputTokens: 10, outputTokens: 5, ...fields });
const refusedAt = (tokens, stated = true) => tooLongAnswer(withLimit({ tokens, stated }, 'Too long.'));

test('a taped limit is read back, whatever numbers the words after it hold', async () => {
  const limits = fc.record({ tokens: fc.integer({ min: 1, max: 1e7 }), stated: fc.boolean() });
  const words = fc.oneof(fc.string(), fc.constant('maximum context length is 7 tokens'));
  await fc.assert(
    fc.property(limits, words, (limit, reason) => {
      const taped = tooLongAnswer(withLimit(limit, reason));
      expect([limitOf(taped), faultOf(taped)]).toEqual([limit, undefined]);
    }),
  );
});

test.each([
  [reply({ stopReason: 'network_error' }), /"network_error"/],
  [reply({ stopReason: 'pause_turn' }), /"pause_turn"/],
  [tooLongAnswer('prompt is too long'), /no limit/],
  [tooLongAnswer('maximum context length of 8192 tokens: 30 tokens from the input and 16000 for'), /may have fitted/],
])('%j would not be taped today', (taped, why) => {
  expect(faultOf(taped)).toMatch(why);
});

test("an overflow that 0.2 taped with its numbers stands, unless it met a task's first request", () => {
  const full = reply({ stopReason: 'model_context_window_exceeded', inputTokens: 199_000, outputTokens: 1000 });
  for (const taped of [tooLongAnswer('prompt is too long: 210000 tokens > 200000 maximum'), full]) {
    expect([limitOf(taped), faultOf(taped)]).toEqual([{ tokens: 200_000, stated: true }, undefined]);
    expect(faultOf(taped, true)).toMatch(/first request/);
  }
  for (const stopReason of ['end_turn', 'eos', 'max_tokens', 'refusal'])
    expect(faultOf(reply({ stopReason }), true)).toBeUndefined();
});

test('a limit has changed when a longer prompt is answered, or another limit is named', () => {
  const fresh = [reply({ inputTokens: 9000 }), refusedAt(32_768), refusedAt(4096)];
  const same = [reply({ inputTokens: 8000 }), refusedAt(8186), refusedAt(50_000, false)];
  const limit = limitOf(refusedAt(8192));
  expect([...fresh, ...same].map((one) => contradicts(one, limit))).toEqual([true, true, true, false, false, false]);
});

test('prompts were cut where several requests share a round count that none passes', () => {
  const counting = (...counts) => counts.map((inputTokens, i) => reply({ request: `r${i}`, inputTokens }));
  expect(cutAt(counting(300, 4096, 4096, 4096))).toBe(4096);
  for (const honest of [counting(300, 4096), counting(4096, 4096, 4096, 5555), counting(777, 777, 777), []])
    expect(cutAt(honest)).toBeUndefined();
});
