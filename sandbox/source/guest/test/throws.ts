import { isObject } from '../world/kinds.ts';
import { deepEqual } from './equal.ts';
import { countAssertion, reject } from './failure.ts';
import { noticeUnsupported } from './unsupported.ts';

/** What a function threw, boxed because anything can be thrown. */
type Thrown = { error: unknown } | undefined;

function attempt(action: unknown): Thrown {
  countAssertion();
  if (typeof action !== 'function') throw new TypeError('The first argument must be a function.');
  try {
    action();
    return undefined;
  } catch (error) {
    noticeUnsupported(error);
    return { error };
  }
}

async function attemptAsync(action: unknown): Promise<Thrown> {
  countAssertion();
  const promise = typeof action === 'function' ? action() : action;
  if (typeof promise?.then !== 'function' || typeof promise.catch !== 'function') {
    throw new TypeError('The first argument must be a promise, or a function that returns one.');
  }
  try {
    await promise;
    return undefined;
  } catch (error) {
    noticeUnsupported(error);
    return { error };
  }
}

function hasField(error: object, expected: object, key: string): boolean {
  const actual = Reflect.get(error, key);
  const wanted = Reflect.get(expected, key);
  if (typeof actual === 'string' && wanted instanceof RegExp && wanted.test(actual)) return true;
  return key in error && deepEqual(actual, wanted, 'strict');
}

function matches(error: unknown, expected: unknown): boolean {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === 'function') {
    if (expected.prototype !== undefined && error instanceof expected) return true;
    return expected !== Error && !(expected.prototype instanceof Error) && expected.call({}, error) === true;
  }
  if (!isObject(expected))
    throw new TypeError('The expected error must be a class, a function, a RegExp or an object.');
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])];
  if (keys.length === 0) throw new TypeError('The expected error may not be an empty object.');
  return isObject(error) && keys.every((key) => hasField(error, expected, key));
}

function demand(operator: string, thrown: Thrown, expected: unknown, message: unknown): void {
  if (typeof expected === 'string') {
    if (thrown && (thrown.error === expected || Object(thrown.error).message === expected)) {
      throw new TypeError(
        'The second argument is a message, but it equals the error. Use a RegExp to match the error.',
      );
    }
    demand(operator, thrown, undefined, expected);
  } else if (!thrown) {
    const what = operator === 'throws' ? 'exception' : 'rejection';
    reject(message, `Missing expected ${what}.`, { expected: expected ?? Error, operator });
  } else if (expected !== undefined && expected !== null && !matches(thrown.error, expected)) {
    reject(message, 'The error is not the expected one.', { actual: thrown.error, expected, operator });
  }
}

function forbid(operator: string, thrown: Thrown, expected: unknown, message: unknown): void {
  if (!thrown) return;
  const isMessage = typeof expected === 'string';
  if (expected && !isMessage && !matches(thrown.error, expected)) throw thrown.error;
  const what = operator === 'doesNotThrow' ? 'exception' : 'rejection';
  reject(isMessage ? expected : message, `Got unwanted ${what}.`, { actual: thrown.error, expected: Error, operator });
}

export const errorAssertions = {
  throws: (action: unknown, expected?: unknown, message?: unknown): void =>
    demand('throws', attempt(action), expected, message),
  doesNotThrow: (action: unknown, expected?: unknown, message?: unknown): void =>
    forbid('doesNotThrow', attempt(action), expected, message),
  rejects: async (action: unknown, expected?: unknown, message?: unknown): Promise<void> =>
    demand('rejects', await attemptAsync(action), expected, message),
  doesNotReject: async (action: unknown, expected?: unknown, message?: unknown): Promise<void> =>
    forbid('doesNotReject', await attemptAsync(action), expected, message),
};
