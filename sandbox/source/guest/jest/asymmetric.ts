import { isObject } from '../world/kinds.ts';

const KEY = Symbol();

/**
 * A value such as `expect.any(Number)`. Jest takes any object with an `asymmetricMatch` method for one, so a solution
 * could return something that equals everything. Here it must have the private field, which only `expect` can give.
 */
export class Asymmetric {
  readonly matcher: string;
  readonly sample: unknown[];
  readonly #accepts: (actual: unknown) => boolean;

  constructor(key: symbol, matcher: string, sample: unknown[], accepts: (actual: unknown) => boolean) {
    if (key !== KEY) throw new TypeError('Only expect makes matchers.');
    this.matcher = matcher;
    this.sample = sample;
    this.#accepts = accepts;
    Object.freeze(this);
  }

  asymmetricMatch(actual: unknown): boolean {
    return this.#accepts(actual);
  }

  static is(value: unknown): value is Asymmetric {
    return isObject(value) && #accepts in value;
  }
}

export const asymmetric = (name: string, sample: unknown[], accepts: (actual: unknown) => boolean): Asymmetric =>
  new Asymmetric(KEY, name, sample, accepts);
