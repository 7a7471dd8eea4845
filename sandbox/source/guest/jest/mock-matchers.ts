import { equals } from './equals.ts';
import { alone, count, type Matcher, type MatcherResult, misuse } from './matchers.ts';
import { type Recorded, recordOf } from './mock-function.ts';

const recorded = (mock: unknown): Recorded => recordOf(mock) ?? misuse('a mock function', mock);
const callsOf = (mock: unknown): unknown[][] => recorded(mock).calls;
const returnsOf = (mock: unknown): Recorded['results'] =>
  recorded(mock).results.filter(({ type }) => type === 'return');

const counted = (actual: number, expected: unknown): MatcherResult => ({
  pass: actual === count(expected),
  actual,
  expected,
});
const called = (actual: unknown, expected: unknown[]): MatcherResult => ({
  pass: equals(actual, expected),
  actual,
  expected,
});

function returned(result: Recorded['results'][number] | undefined, expected: unknown): MatcherResult {
  return { pass: result?.type === 'return' && equals(result.value, expected), actual: result?.value, expected };
}

export const mockMatchers: Record<string, Matcher> = {
  toHaveBeenCalled: alone((mock) => ({ pass: callsOf(mock).length > 0, actual: callsOf(mock) })),
  toHaveBeenCalledOnce: (mock) => counted(callsOf(mock).length, 1),
  toHaveBeenCalledTimes: (mock, times) => counted(callsOf(mock).length, times),
  toHaveBeenCalledWith(mock, ...expected) {
    const calls = callsOf(mock);
    return {
      pass: calls.some((call) => equals(call, expected)),
      actual: calls.length === 1 ? calls[0] : calls,
      expected,
    };
  },
  toHaveBeenCalledExactlyOnceWith: (mock, ...expected) => called(callsOf(mock), [expected]),
  toHaveBeenLastCalledWith: (mock, ...expected) => called(callsOf(mock).at(-1), expected),
  toHaveBeenNthCalledWith: (mock, nth, ...expected) => called(callsOf(mock)[count(nth, 1) - 1], expected),
  toHaveReturned: alone((mock) => ({ pass: returnsOf(mock).length > 0, actual: recorded(mock).results })),
  toHaveReturnedTimes: (mock, times) => counted(returnsOf(mock).length, times),
  toHaveReturnedWith(mock, expected) {
    const actual = returnsOf(mock).map(({ value }) => value);
    return { pass: actual.some((value) => equals(value, expected)), actual };
  },
  toHaveLastReturnedWith: (mock, expected) => returned(recorded(mock).results.at(-1), expected),
  toHaveNthReturnedWith: (mock, nth, expected) => returned(recorded(mock).results[count(nth, 1) - 1], expected),
};

// Jest 29's shorter names: `toBeCalled`, `toReturnWith`, `lastCalledWith`, `nthReturnedWith` and so on.
for (const [name, matcher] of Object.entries(mockMatchers)) {
  const alias = name
    .replace(/^toHave(?:Been)?(Last|Nth)/, (_, which: string) => which.toLowerCase())
    .replace('toHaveBeen', 'toBe')
    .replace('toHaveReturned', 'toReturn');
  mockMatchers[alias] = matcher;
}
