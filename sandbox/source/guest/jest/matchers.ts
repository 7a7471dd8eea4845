import { noticeUnsupported } from '../test/unsupported.ts';
import { inspect } from '../world/inspect.ts';
import { isObject } from '../world/kinds.ts';
import { Asymmetric } from './asymmetric.ts';
import { equals } from './equals.ts';
import { forgive } from './expectations.ts';

/** A matcher may say what to show, where that is not the received value and its first argument. */
export type MatcherResult = boolean | { pass: boolean; actual?: unknown; expected?: unknown; message?: () => string };
export type Matcher = (actual: unknown, ...args: unknown[]) => MatcherResult;

/** A matcher that is given the wrong kind of value fails, with `.not` too. */
export function misuse(what: string, value: unknown): never {
  throw new TypeError(`Expected ${what}, but got ${inspect(value)}.`);
}

const numeric = (value: unknown): number | bigint =>
  typeof value === 'number' || typeof value === 'bigint' ? value : misuse('a number', value);
export const number = (value: unknown): number => (typeof value === 'number' ? value : misuse('a number', value));
export const text = (value: unknown): string => (typeof value === 'string' ? value : misuse('a string', value));
const object = (value: unknown): object => (isObject(value) ? value : misuse('an object', value));
const present = (value: unknown): object => Object(value ?? misuse('a value', value));

export const count = (value: unknown, least = 0): number =>
  Number.isSafeInteger(value) && Number(value) >= least ? Number(value) : misuse(`a whole number from ${least}`, value);

/** For a matcher that takes no argument. One that is given any is most likely the wrong matcher. */
export const alone =
  (matcher: Matcher): Matcher =>
  (actual, argument) =>
    argument === undefined ? matcher(actual) : misuse('no argument', argument);

/** It ignores a class's own `Symbol.hasInstance`, since the class may be the solution's. */
export function isInstance(value: unknown, type: unknown): boolean {
  if (typeof type !== 'function') misuse('a class', type);
  return Function.prototype[Symbol.hasInstance].call(type, value);
}

export const hasText = (actual: string, pattern: unknown): boolean =>
  pattern instanceof RegExp ? new RegExp(pattern).test(actual) : actual.includes(text(pattern));

export function isClose(actual: number, expected: number, digits: unknown = 2): boolean {
  return actual === expected || Math.abs(actual - expected) < 10 ** -Number(digits) / 2;
}

const itemsOf = (value: unknown): unknown[] => Array.from(Object(present(value)));

/** The keys in `a.b[0]`. A dot with no name before it, or none after it, stands for the empty key. */
function keysIn(path: string): string[] {
  const keys = path.match(/[^.[\]]+|(?=\.(?:\.|$))/g) ?? [];
  return path === '' || path.startsWith('.') ? ['', ...keys] : keys;
}

function toHaveProperty(actual: unknown, path: unknown, ...value: unknown[]): MatcherResult {
  let found: unknown = present(actual);
  if (Array.isArray(path) && path.length === 0) misuse('a path', path);
  for (const key of Array.isArray(path) ? path : keysIn(text(path))) {
    if (found === null || found === undefined || !(key in Object(found))) return false;
    found = Object(found)[key];
  }
  return value.length === 0 || { pass: equals(found, value[0]), actual: found, expected: value[0] };
}

/** The messages of an error and of the errors that caused it. */
function messagesOf(error: unknown): unknown[] {
  const cause = Reflect.get(present(error), 'cause');
  return [Object(error).message, ...(cause instanceof Error ? messagesOf(cause) : [])];
}

/** Whether something that was thrown is what `toThrow` asked for. */
export function thrownMatches(error: unknown, expected: unknown): MatcherResult {
  noticeUnsupported(error);
  forgive(error);
  const given = Object(error).message;
  const shown = { actual: error, expected: expected ?? Error };
  if (expected === undefined) return { pass: true, ...shown };
  if (typeof expected === 'function') return { pass: isInstance(error, expected), ...shown };
  if (Asymmetric.is(expected)) return { pass: expected.asymmetricMatch(error), ...shown };
  if (!isObject(expected) || expected instanceof RegExp)
    return { pass: hasText(typeof given === 'string' ? given : String(error), expected), ...shown };
  return { pass: equals(messagesOf(error), messagesOf(expected)) && typeof given === 'string', ...shown };
}

function toThrow(action: unknown, expected?: unknown): MatcherResult {
  if (typeof action !== 'function') misuse('a function', action);
  if (expected !== undefined && typeof expected !== 'function' && !isObject(expected)) text(expected);
  let returned: unknown;
  try {
    returned = action();
  } catch (error) {
    return thrownMatches(error, expected);
  }
  return { pass: false, actual: returned, expected: expected ?? Error, message: () => 'The function did not throw.' };
}

const being = (expected: unknown): Matcher => alone((actual) => ({ pass: Object.is(actual, expected), expected }));

export const matchers: Record<string, Matcher> = {
  toBe: Object.is,
  toEqual: (actual, expected) => equals(actual, expected),
  toStrictEqual: (actual, expected) => equals(actual, expected, 'strict'),
  toMatchObject: (actual, expected) => equals(object(actual), object(expected), 'subset'),
  toBeUndefined: being(undefined),
  toBeNull: being(null),
  toBeNaN: being(Number.NaN),
  toBeDefined: alone((actual) => actual !== undefined),
  toBeTruthy: alone((actual) => Boolean(actual)),
  toBeFalsy: alone((actual) => !actual),
  toBeGreaterThan: (actual, expected) => numeric(actual) > numeric(expected),
  toBeGreaterThanOrEqual: (actual, expected) => numeric(actual) >= numeric(expected),
  toBeLessThan: (actual, expected) => numeric(actual) < numeric(expected),
  toBeLessThanOrEqual: (actual, expected) => numeric(actual) <= numeric(expected),
  toBeCloseTo: (actual, expected, digits) => isClose(number(actual), number(expected), digits),
  toBeInstanceOf: isInstance,
  toBeTypeOf: (actual, expected) => typeof actual === expected,
  toBeOneOf: (actual, options) => itemsOf(options).some((option) => equals(actual, option)),
  toSatisfy: (actual, check) => Boolean(typeof check === 'function' ? check(actual) : misuse('a function', check)),
  toMatch: (actual, pattern) => hasText(text(actual), pattern),
  toContain: (actual, item) =>
    typeof actual === 'string' ? actual.includes(text(item)) : itemsOf(actual).some((it) => it === item),
  toContainEqual: (actual, item) => itemsOf(actual).some((it) => equals(it, item)),
  toHaveLength(actual, expected) {
    const length = Reflect.get(present(actual), 'length');
    return (typeof length === 'number' ? length : misuse('a value with a length', actual)) === count(expected);
  },
  toHaveProperty,
  toThrow,
  toThrowError: toThrow,
};
