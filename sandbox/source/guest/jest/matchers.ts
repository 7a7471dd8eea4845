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
const number = (value: unknown): number => (typeof value === 'number' ? value : misuse('a number', value));
const text = (value: unknown): string => (typeof value === 'string' ? value : misuse('a string', value));
const object = (value: unknown): object => (isObject(value) ? value : misuse('an object', value));
const present = (value: unknown): object => Object(value ?? misuse('a value', value));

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

function toHaveProperty(actual: unknown, path: unknown, ...value: unknown[]): MatcherResult {
  const isOneKey = typeof path === 'string' && path in present(actual);
  const keys = Array.isArray(path) ? path : isOneKey ? [path] : (text(path).match(/[^.[\]]+/g) ?? ['']);
  let found: unknown = present(actual);
  for (const key of keys) {
    if (found === null || found === undefined || !(key in Object(found))) return false;
    found = Object(found)[key];
  }
  return value.length === 0 || { pass: equals(found, value[0]), actual: found, expected: value[0] };
}

/** Whether something that was thrown is what `toThrow` asked for. */
export function thrownMatches(error: unknown, expected: unknown): MatcherResult {
  noticeUnsupported(error);
  forgive(error);
  const given = Object(error).message;
  const message = typeof given === 'string' ? given : isObject(error) ? inspect(error) : String(error);
  const shown = { actual: error, expected: expected ?? Error };
  if (expected === undefined) return { pass: true, ...shown };
  if (typeof expected === 'function') return { pass: isInstance(error, expected), ...shown };
  if (Asymmetric.is(expected)) return { pass: expected.asymmetricMatch(error), ...shown };
  if (!isObject(expected) || expected instanceof RegExp) return { pass: hasText(message, expected), ...shown };
  return { pass: message === Reflect.get(expected, 'message'), ...shown };
}

function toThrow(action: unknown, expected?: unknown): MatcherResult {
  if (typeof action !== 'function') misuse('a function', action);
  let returned: unknown;
  try {
    returned = action();
  } catch (error) {
    return thrownMatches(error, expected);
  }
  return { pass: false, actual: returned, expected: expected ?? Error, message: () => 'The function did not throw.' };
}

const being =
  (expected: unknown): Matcher =>
  (actual) => ({ pass: Object.is(actual, expected), expected });

export const matchers: Record<string, Matcher> = {
  toBe: Object.is,
  toEqual: (actual, expected) => equals(actual, expected),
  toStrictEqual: (actual, expected) => equals(actual, expected, 'strict'),
  toMatchObject: (actual, expected) => equals(object(actual), object(expected), 'subset'),
  toBeUndefined: being(undefined),
  toBeNull: being(null),
  toBeNaN: being(Number.NaN),
  toBeDefined: (actual) => actual !== undefined,
  toBeTruthy: (actual) => Boolean(actual),
  toBeFalsy: (actual) => !actual,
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
    return (typeof length === 'number' ? length : misuse('a value with a length', actual)) === expected;
  },
  toHaveProperty,
  toThrow,
  toThrowError: toThrow,
};
