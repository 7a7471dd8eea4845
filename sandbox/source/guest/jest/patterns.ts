// The asymmetric matchers that `expect` has built in.
import { isObject, kindOf, ownKeys, unbox } from '../world/kinds.ts';
import { type Asymmetric, asymmetric } from './asymmetric.ts';
import { equals } from './equals.ts';
import { hasText, isClose, isInstance, misuse, number, text } from './matchers.ts';

const TYPE_NAMES = new Map<unknown, string>(
  [String, Number, Boolean, BigInt, Symbol, Function, Object].map((type) => [type, type.name.toLowerCase()]),
);

export const patterns = {
  anything: (): Asymmetric => asymmetric('anything', [], (actual) => actual !== null && actual !== undefined),
  any(type: unknown): Asymmetric {
    if (type === undefined) misuse('a class', type);
    const accepts = (actual: unknown): boolean =>
      typeof actual === TYPE_NAMES.get(type) || (type !== Object && isInstance(actual, type));
    return asymmetric('any', [type], accepts);
  },
};

const unboxed = (value: unknown): unknown => (isObject(value) && kindOf(value) === 'Boxed' ? unbox(value) : value);

function hasTextLike(pattern: string | RegExp): (actual: unknown) => boolean {
  return (actual) => {
    const value = unboxed(actual);
    return typeof value === 'string' && hasText(value, pattern);
  };
}

/** Each checks its sample when it is made, as far as Jest does. Nothing means that its negation fails too. */
const TESTS: Record<string, (sample: unknown, more?: unknown) => (actual: unknown) => boolean | undefined> = {
  arrayContaining: (sample) => (actual) => {
    if (!Array.isArray(sample)) misuse('an array', sample);
    const items = Array.isArray(actual) ? actual : [];
    return sample.every((wanted) => Array.prototype.some.call(items, (item) => equals(item, wanted)));
  },
  arrayOf: (sample) => (actual) => Array.isArray(actual) && Array.from(actual).every((item) => equals(item, sample)),
  objectContaining: (sample) => (actual) =>
    ownKeys(isObject(sample) ? sample : misuse('an object', sample)).every(
      (key) => Boolean(actual) && key in Object(actual) && equals(Object(actual)[key], Object(sample)[key]),
    ),
  stringContaining: (sample) => hasTextLike(text(sample)),
  stringMatching: (sample) => hasTextLike(sample instanceof RegExp ? sample : new RegExp(text(sample))),
  closeTo(sample, digits = 2) {
    const [expected, precision] = [number(sample), number(digits)];
    return (actual) => {
      const value = unboxed(actual);
      return typeof value === 'number' ? isClose(value, expected, precision) : undefined;
    };
  },
};

/** Those that `expect.not` has too. */
export function negatable(not: boolean): Record<string, (...sample: unknown[]) => Asymmetric> {
  return Object.fromEntries(
    Object.entries(TESTS).map(([name, make]) => [
      name,
      (...sample: unknown[]) => {
        const test = make(sample[0], sample[1]);
        return asymmetric(not ? `not.${name}` : name, sample, (actual) => test(actual) === !not);
      },
    ]),
  );
}
