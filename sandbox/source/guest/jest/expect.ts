import { AssertionError, countAssertion, NOT_SHOWN } from '../test/failure.ts';
import { lacking, noticeUnsupported, unsupported } from '../test/unsupported.ts';
import { inspect } from '../world/inspect.ts';
import { asymmetric } from './asymmetric.ts';
import { equals } from './equals.ts';
import { expectations, forgive } from './expectations.ts';
import { type Matcher, type MatcherResult, matchers, misuse, thrownMatches } from './matchers.ts';
import { mockMatchers } from './mock-matchers.ts';
import { negatable, patterns } from './patterns.ts';

type Settling = 'resolves' | 'rejects';

interface Subject {
  actual: unknown;
  note: unknown;
  not: boolean;
  settling?: Settling;
}

/** For a custom matcher's `this.isNot`. */
let negating = false;
let subjectOf: (expectation: Matchers) => Subject;

/** The built-in matchers are put on this prototype, and those of `expect.extend` on its subclass's. */
class Matchers {
  readonly #subject: Subject;

  constructor(subject: Subject) {
    this.#subject = subject;
  }

  static {
    subjectOf = (expectation) => expectation.#subject;
  }

  get not(): Matchers {
    return new Expectation({ ...this.#subject, not: !this.#subject.not });
  }

  get resolves(): Matchers {
    return new Expectation({ ...this.#subject, settling: 'resolves' });
  }

  get rejects(): Matchers {
    return new Expectation({ ...this.#subject, settling: 'rejects' });
  }

  get to(): never {
    return unsupported("Chai's expect(…).to");
  }
}

class Expectation extends Matchers {}

function judge(name: string, verdict: MatcherResult, { actual, note, not, settling }: Subject, args: unknown[]): void {
  if (verdict === !not) return;
  const details = typeof verdict === 'boolean' ? { pass: verdict } : verdict;
  if (details.pass !== not) return;
  const chain = [settling, not && 'not', name].filter(Boolean).join('.');
  const call = `expect(actual).${chain}(${args.length > 0 ? 'expected' : ''})`;
  const message = [note, call, details.message?.()].filter(Boolean).join('\n  ');
  const expected = args.length > 0 ? args[0] : NOT_SHOWN;
  throw new AssertionError({ actual, expected, ...details, message, operator: not ? 'not' : name });
}

/** What a promise settled with, if it settled in the way that was expected. */
async function settled({ actual, settling }: Subject): Promise<unknown> {
  const promise = typeof actual === 'function' && settling === 'rejects' ? actual() : actual;
  if (typeof promise?.then !== 'function') misuse('a promise', promise);
  const [result] = await Promise.allSettled([promise]);
  const value = result.status === 'fulfilled' ? result.value : result.reason;
  if (result.status === 'rejected') noticeUnsupported(value);
  if ((result.status === 'fulfilled') !== (settling === 'resolves')) {
    const message = `expect(actual).${settling}\n  The promise was ${result.status}.`;
    throw new AssertionError({ message, actual: value, expected: NOT_SHOWN });
  }
  forgive(value);
  return value;
}

/** The failure is given the stack of the call, which by then has returned. */
function later(work: Promise<void>): Promise<void> {
  const { stack } = new Error();
  const checked = work.catch((error) => {
    if (error instanceof Error) Reflect.defineProperty(error, 'stack', { value: stack });
    expectations.failed.add(error);
    throw error;
  });
  expectations.pending.push(checked.catch(() => {}));
  return checked;
}

type AnyMatcher = (...args: Parameters<Matcher>) => MatcherResult | Promise<MatcherResult>;

function method(name: string, matcher: AnyMatcher): (this: Matchers, ...args: unknown[]) => unknown {
  const onError = name.startsWith('toThrow');
  function check(subject: Subject, args: unknown[]): Promise<void> | undefined {
    const { actual, not, settling } = subject;
    negating = not;
    // What a promise settled with counts as thrown only if it is an error. A function is called, as ever.
    const isOutcome = onError && settling !== undefined && typeof actual !== 'function';
    const verdict = isOutcome ? actual instanceof Error && thrownMatches(actual, args[0]) : matcher(actual, ...args);
    if (verdict instanceof Promise) return later(verdict.then((it) => judge(name, it, subject, args)));
    return void judge(name, verdict, subject, args);
  }
  return function (...args) {
    const subject = subjectOf(this);
    countAssertion();
    expectations.made++;
    if (subject.settling) return later(settled(subject).then((actual) => check({ ...subject, actual }, args)));
    try {
      return check(subject, args);
    } catch (error) {
      expectations.failed.add(error);
      throw error;
    }
  };
}

const put = (owner: object, name: string, value: unknown): boolean =>
  Reflect.defineProperty(owner, name, { value, configurable: true });

for (const [name, matcher] of Object.entries({ ...matchers, ...mockMatchers }))
  put(Matchers.prototype, name, method(name, matcher));
for (const kind of ['toMatch', 'toMatchInline', 'toMatchFile', 'toThrowErrorMatching', 'toThrowErrorMatchingInline'])
  put(Matchers.prototype, `${kind}Snapshot`, () => unsupported('snapshots'));

const utils = {
  printReceived: inspect,
  printExpected: inspect,
  stringify: inspect,
  matcherHint: String,
  diff: () => '',
};

function extend(custom: Record<string, (...args: unknown[]) => unknown>): void {
  const read = (result: unknown): MatcherResult => ({
    pass: Boolean(Object(result).pass),
    message: Object(result).message,
  });
  for (const [name, own] of Object.entries(custom)) {
    const call = (isNot: boolean, args: unknown[]): unknown =>
      Reflect.apply(own, { isNot, promise: '', utils, equals: (a: unknown, b: unknown) => equals(a, b) }, args);
    const matcher: AnyMatcher = (...args) => {
      const result = call(negating, args);
      return result instanceof Promise ? result.then(read) : read(result);
    };
    const pattern =
      (isNot: boolean) =>
      (...sample: unknown[]) =>
        asymmetric(name, sample, (actual) => Boolean(Object(call(isNot, [actual, ...sample])).pass) !== isNot);
    put(Expectation.prototype, name, method(name, matcher));
    put(expect, name, pattern(false));
    put(expect.not, name, pattern(true));
  }
}

export const expect = Object.assign(
  (actual: unknown, note?: unknown): Matchers => new Expectation({ actual, note, not: false }),
  patterns,
  negatable(false),
  lacking('expect', ['addEqualityTesters', 'addSnapshotSerializer', 'getState', 'poll', 'setState', 'soft']),
  {
    not: negatable(true),
    extend,
    assertions(count: number): void {
      expectations.planned = count;
    },
    hasAssertions(): void {
      expectations.planned = 'some';
    },
  },
);

/** What `expect.extend` adds members to. */
export const EXTENDED: object[] = [expect, expect.not, Expectation.prototype];
