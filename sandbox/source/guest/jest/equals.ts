import { matchEach } from '../test/equal.ts';
import {
  bytesOf,
  entriesOf,
  hiddenTextOf,
  is,
  isEnumerable,
  isObject,
  type Kind,
  kindOf,
  membersOf,
  ownKeys,
  timeOf,
  unbox,
} from '../world/kinds.ts';
import { Asymmetric } from './asymmetric.ts';

/** `equal` is `toEqual`, `strict` is `toStrictEqual`, and `subset` is `toMatchObject`. */
export type JestEquality = 'equal' | 'strict' | 'subset';

const { toString: tagOf } = Object.prototype;
const isIterable = (value: object): value is Iterable<unknown> =>
  typeof Reflect.get(value, Symbol.iterator) === 'function';

/** Jest's recursive equality. No method of one value is ever given a part of the other. */
export function equals(actual: unknown, expected: unknown, mode: JestEquality = 'equal'): boolean {
  if (!isObject(expected)) return Object.is(actual, expected);
  return new Comparison(mode).equal(actual, expected);
}

class Comparison {
  readonly #mode: JestEquality;
  /** The pairs that are being compared, outermost first. */
  readonly #lefts: object[] = [];
  readonly #rights: object[] = [];

  constructor(mode: JestEquality) {
    this.#mode = mode;
  }

  equal(a: unknown, b: unknown): boolean {
    if (!isObject(b)) return Object.is(a, b);
    if (Asymmetric.is(b)) return b.asymmetricMatch(a);
    if (!isObject(a)) return false;
    if (a === b) return true;
    const depth = this.#lefts.indexOf(a);
    if (depth >= 0 && (this.#mode !== 'subset' || this.#rights[depth] === b)) return this.#rights[depth] === b;
    this.#lefts.push(a);
    this.#rights.push(b);
    const same = this.#sameObject(a, b);
    this.#lefts.pop();
    this.#rights.pop();
    return same;
  }

  #sameObject(a: object, b: object): boolean {
    const kind = kindOf(b);
    if (this.#mode === 'subset' && kind === 'Object' && !isIterable(b))
      return ownKeys(b).every((key) => key in a && this.equal(Reflect.get(a, key), Reflect.get(b, key)));
    if (a instanceof Error && b instanceof Error)
      return a.message === b.message && (this.#mode !== 'strict' || a.constructor === b.constructor);
    if (kind !== kindOf(a) || tagOf.call(a) !== tagOf.call(b)) return false;
    if (this.#mode === 'strict' && kind !== 'Array' && a.constructor !== b.constructor) return false;
    return this.#sameState(a, b, kind) ?? this.#sameProperties(a, b);
  }

  /** Undefined leaves it to the properties. */
  #sameState(a: object, b: object, kind: Kind): boolean | undefined {
    if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && undefined;
    if (kind === 'Date') return timeOf(a) === timeOf(b);
    if (kind === 'Boxed') return Object.is(unbox(a), unbox(b));
    if (is(a, kind, 'RegExp') && is(b, kind, 'RegExp')) return a.source === b.source && a.flags === b.flags;
    if (is(a, kind, 'ArrayBuffer') && is(b, kind, 'ArrayBuffer')) return this.equal([...bytesOf(a)], [...bytesOf(b)]);
    if (a instanceof DataView && b instanceof DataView) return this.equal([...bytesOf(a)], [...bytesOf(b)]);
    if (hiddenTextOf(b) !== undefined) return hiddenTextOf(a) === hiddenTextOf(b);
    if (!isIterable(b)) return kind === 'Set' || kind === 'Map' ? false : undefined;
    if (!isIterable(a) || a.constructor !== b.constructor) return false;
    if (kind === 'Set') return this.#sameMembers(membersOf(a), membersOf(b));
    if (kind === 'Map') return this.#sameMembers(entriesOf(a), entriesOf(b));
    return this.equal([...a], [...b]) && (kind === 'View' || undefined);
  }

  #sameMembers(actual: unknown[], expected: unknown[]): boolean {
    if (actual.length !== expected.length) return false;
    const spare = new Set(actual);
    const unmatched = expected.filter((member) => !spare.delete(member));
    return matchEach([...spare], unmatched, (a, b) => this.equal(a, b));
  }

  #sameProperties(a: object, b: object): boolean {
    const strict = this.#mode === 'strict';
    for (const key of ownKeys(b)) {
      const wanted = Reflect.get(b, key);
      const mayLack = !strict && (wanted === undefined || Asymmetric.is(wanted));
      if (!(mayLack || isEnumerable(a, key)) || !this.equal(Reflect.get(a, key), wanted)) return false;
    }
    const isUnset = (key: string | symbol): boolean =>
      !strict && Reflect.get(a, key) === undefined && Reflect.get(b, key) === undefined;
    return ownKeys(a).every((key) => isEnumerable(b, key) || isUnset(key));
  }
}
