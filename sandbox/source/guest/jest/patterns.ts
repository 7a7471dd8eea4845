// The asymmetric matchers that `expect` has built in.
import { ownKeys } from '../world/kinds.ts';
import { type Asymmetric, asymmetric } from './asymmetric.ts';
import { equals } from './equals.ts';
import { hasText, isClose, isInstance, misuse } from './matchers.ts';

const TYPE_NAMES = new Map<unknown, string>(
  [String, Number, Boolean, BigInt, Symbol, Function, Object].map((type) => [type, type.name.toLowerCase()]),
);

export const patterns = {
  anything: (): Asymmetric => asymmetric('anything', [], (actual) => actual !== null && actual !== undefined),
  any: (type: unknown): Asymmetric =>
    asymmetric(
      'any',
      [type],
      (actual) => typeof actual === TYPE_NAMES.get(type) || (type !== Object && isInstance(actual, type)),
    ),
};

const TESTS: Record<string, (actual: unknown, sample: unknown, more?: unknown) => boolean> = {
  arrayContaining(actual, sample) {
    if (!Array.isArray(sample)) misuse('an array', sample);
    const items = Array.isArray(actual) ? Array.from(actual) : [];
    return sample.every((wanted) => items.some((item) => equals(item, wanted)));
  },
  arrayOf: (actual, sample) => Array.isArray(actual) && Array.from(actual).every((item) => equals(item, sample)),
  objectContaining: (actual, sample) =>
    ownKeys(Object(sample)).every(
      (key) => Boolean(actual) && key in Object(actual) && equals(Object(actual)[key], Object(sample)[key]),
    ),
  stringContaining: (actual, sample) => typeof actual === 'string' && hasText(actual, sample),
  stringMatching: (actual, sample) =>
    typeof actual === 'string' && hasText(actual, sample instanceof RegExp ? sample : new RegExp(String(sample))),
  closeTo: (actual, sample, digits) => typeof actual === 'number' && isClose(actual, Number(sample), digits),
};

/** Those that `expect.not` has too. */
export function negatable(not: boolean): Record<string, (...sample: unknown[]) => Asymmetric> {
  return Object.fromEntries(
    Object.entries(TESTS).map(([name, test]) => [
      name,
      (...sample: unknown[]) =>
        asymmetric(not ? `not.${name}` : name, sample, (actual) => test(actual, sample[0], sample[1]) !== not),
    ]),
  );
}
