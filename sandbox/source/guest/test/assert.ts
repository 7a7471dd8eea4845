import { deepEqual, looselyEqual, type Mode } from './equal.ts';
import { AssertionError, countAssertion, reject } from './failure.ts';
import { errorAssertions } from './throws.ts';
import { lacking } from './unsupported.ts';

type Relation = (actual: unknown, expected: unknown) => boolean;
type Assertion = (...args: unknown[]) => void;

function comparing(operator: string, summary: string, relation: Relation, wanted: boolean): Assertion {
  return (...args) => {
    countAssertion();
    if (args.length < 2) throw new TypeError('An actual and an expected value must both be given.');
    const actual = args[0];
    const expected = args[1];
    if (relation(actual, expected) !== wanted) reject(args[2], summary, { actual, expected, operator });
  };
}

function matching(operator: string, summary: string, wanted: boolean): Assertion {
  return (actual, expected, message) => {
    countAssertion();
    if (!(expected instanceof RegExp)) throw new TypeError('The second argument must be a RegExp.');
    if (typeof actual !== 'string' || expected.test(actual) !== wanted)
      reject(message, summary, { actual, expected, operator });
  };
}

const deeply =
  (mode: Mode): Relation =>
  (actual, expected) =>
    deepEqual(actual, expected, mode);

function ok(actual: unknown, message?: unknown): void {
  countAssertion();
  if (!actual) reject(message, 'Expected a truthy value.', { actual, expected: true, operator: '==' });
}

export const assertions = {
  ok,
  equal: comparing('==', 'Expected values to be loosely equal.', looselyEqual, true),
  notEqual: comparing('!=', 'Expected values not to be loosely equal.', looselyEqual, false),
  strictEqual: comparing('strictEqual', 'Expected values to be strictly equal.', Object.is, true),
  notStrictEqual: comparing('notStrictEqual', 'Expected values not to be strictly equal.', Object.is, false),
  deepEqual: comparing('deepEqual', 'Expected values to be loosely deep-equal.', deeply('loose'), true),
  notDeepEqual: comparing('notDeepEqual', 'Expected values not to be loosely deep-equal.', deeply('loose'), false),
  deepStrictEqual: comparing('deepStrictEqual', 'Expected values to be strictly deep-equal.', deeply('strict'), true),
  notDeepStrictEqual: comparing(
    'notDeepStrictEqual',
    'Expected values not to be strictly deep-equal.',
    deeply('strict'),
    false,
  ),
  partialDeepStrictEqual: comparing(
    'partialDeepStrictEqual',
    'Expected the value to include the other.',
    deeply('partial'),
    true,
  ),
  match: matching('match', 'Expected a string that matches.', true),
  doesNotMatch: matching('doesNotMatch', 'Expected a string that does not match.', false),
  ...errorAssertions,
  ifError(actual: unknown): void {
    countAssertion();
    if (actual !== undefined && actual !== null)
      reject(undefined, 'Expected no error.', { actual, expected: null, operator: 'ifError' });
  },
  fail(message?: unknown): never {
    countAssertion();
    reject(message, 'Failed', { operator: 'fail' });
  },
};

const common = { ...assertions, AssertionError, ...lacking('assert', ['Assert', 'CallTracker']) };

export const strict = Object.assign(ok.bind(undefined), common, {
  equal: assertions.strictEqual,
  notEqual: assertions.notStrictEqual,
  deepEqual: assertions.deepStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
});
Object.assign(strict, { strict });

export const assert = Object.assign(ok.bind(undefined), common, { strict });
