import { send } from '../host.ts';
import { describeError } from '../world/errors.ts';
import { inspect } from '../world/inspect.ts';
import { isObject } from '../world/kinds.ts';
import { noticeUnsupported } from './unsupported.ts';

interface Details {
  message?: string;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
}

export class AssertionError extends Error {
  readonly code = 'ERR_ASSERTION';
  readonly actual: unknown;
  readonly expected: unknown;
  readonly operator: string | undefined;
  generatedMessage: boolean;

  constructor({ message, actual, expected, operator }: Details) {
    super(message ?? `${inspect(actual)} ${operator} ${inspect(expected)}`);
    this.name = 'AssertionError';
    this.actual = actual;
    this.expected = expected;
    this.operator = operator;
    this.generatedMessage = message === undefined;
  }
}

/** Stands for the expected value of an assertion that has none, such as `toBeTruthy`. */
export const NOT_SHOWN = Symbol();

let asserted = false;

export function countAssertion(): void {
  if (!asserted) send('asserted');
  asserted = true;
}

/** Throws the test's own message or error if it gave one, and otherwise `summary`. */
export function reject(message: unknown, summary: string, details: Details): never {
  if (message instanceof Error) throw message;
  const generatedMessage = message === undefined || message === null;
  const error = new AssertionError({ ...details, message: generatedMessage ? summary : String(message) });
  throw Object.assign(error, { generatedMessage });
}

/** Where two values first differ, for values too long to compare by eye. */
function firstDifference(actual: unknown, expected: unknown, path: string): string | undefined {
  if (typeof actual === 'string' && typeof expected === 'string' && actual !== expected && expected.length > 80) {
    let at = 0;
    while (actual[at] === expected[at]) at++;
    return firstDifference(actual.slice(at, at + 40), expected.slice(at, at + 40), `${path}.slice(${at})`);
  }
  if (!isObject(actual) || !isObject(expected)) {
    return Object.is(actual, expected) || !path
      ? undefined
      : `first difference: actual${path} is ${inspect(actual)}, not ${inspect(expected)}`;
  }
  if (path.length > 60) return undefined;
  for (const key of [...Object.keys(expected), ...Object.keys(actual)].slice(0, 2000)) {
    const step = Array.isArray(expected) ? `[${key}]` : `.${key}`;
    const found = visits-- > 0 && firstDifference(Reflect.get(actual, key), Reflect.get(expected, key), path + step);
    if (found) return found;
  }
  return undefined;
}

let visits = 0;

function comparison(error: Error): string[] {
  if (!(error instanceof AssertionError) || error.operator === 'fail') return [];
  if (error.expected === NOT_SHOWN) return [`actual:   ${inspect(error.actual)}`];
  const negated = /^(not|doesNot|!=)/.test(error.operator ?? '');
  const expected = inspect(error.expected);
  const actual = inspect(error.actual);
  visits = 2000;
  const difference = !negated && expected.length > 80 && firstDifference(error.actual, error.expected, '');
  return [`expected: ${negated ? 'not ' : ''}${expected}`, `actual:   ${actual}`, ...(difference ? [difference] : [])];
}

export function describeFailure(error: unknown): string {
  try {
    noticeUnsupported(error);
  } catch {
    // An error that throws when it is read is still a failure, and is described as one.
  }
  return describeError(error, comparison);
}
