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

/** `partial` is strict, but the actual value may have more than the expected one. */
export type Mode = 'loose' | 'strict' | 'partial';

const { toString: tagOf } = Object.prototype;
const sameValue = Object.is;

/** Node's deep equality. */
export function deepEqual(actual: unknown, expected: unknown, mode: Mode): boolean {
  return isObject(actual) && isObject(expected)
    ? new Comparison(mode).equal(actual, expected)
    : samePrimitive(actual, expected, mode);
}

export function looselyEqual(a: unknown, b: unknown): boolean {
  // biome-ignore lint/suspicious/noDoubleEquals: loose equality is what is being asked for
  return a == b || sameValue(a, b);
}

function samePrimitive(a: unknown, b: unknown, mode: Mode): boolean {
  return mode === 'loose' ? !isObject(a) && !isObject(b) && looselyEqual(a, b) : sameValue(a, b);
}

/** Whether each wanted item has a match of its own among the candidates. */
export function matchEach<T>(candidates: T[], wanted: T[], matches: (candidate: T, item: T) => boolean): boolean {
  return wanted.every((item) => {
    const at = candidates.findIndex((candidate) => matches(candidate, item));
    return at >= 0 && candidates.splice(at, 1).length > 0;
  });
}

const isIndex = (key: PropertyKey): boolean => typeof key === 'string' && String(Number(key) >>> 0) === key;

class Comparison {
  readonly #mode: Mode;
  /** The pairs that are being compared, outermost first. */
  readonly #lefts: object[] = [];
  readonly #rights: object[] = [];

  constructor(mode: Mode) {
    this.#mode = mode;
  }

  equal(a: unknown, b: unknown): boolean {
    const mode = this.#mode;
    const lefts = this.#lefts;
    const rights = this.#rights;
    if (!isObject(a) || !isObject(b)) return samePrimitive(a, b, mode);
    if (a === b) return true;
    if (mode === 'strict' && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    const kind = kindOf(a);
    if (kind !== kindOf(b) || tagOf.call(a) !== tagOf.call(b)) return false;

    // A cycle matches only another cycle.
    const leftSeen = lefts.includes(a);
    const rightSeen = rights.includes(b);
    if (leftSeen || rightSeen) return leftSeen && rightSeen;
    lefts.push(a);
    rights.push(b);
    const same = this.#sameState(a, b, kind) && this.#sameProperties(a, b, kind);
    lefts.pop();
    rights.pop();
    return same;
  }

  #sameSize(actual: number, expected: number): boolean {
    return this.#mode === 'partial' ? actual >= expected : actual === expected;
  }

  #sameState(a: object, b: object, kind: Kind): boolean {
    if (Array.isArray(a) && Array.isArray(b)) return this.#sameElements(a, b);
    if (kind === 'Object')
      return a instanceof Error || b instanceof Error ? this.#sameError(a, b) : hiddenTextOf(a) === hiddenTextOf(b);
    if (kind === 'Error') return this.#sameError(a, b);
    if (kind === 'Date') return sameValue(timeOf(a), timeOf(b));
    if (kind === 'Boxed') return sameValue(unbox(a), unbox(b));
    if (kind === 'Set')
      return this.#sameEntries(
        membersOf(a).map((it) => [it, true]),
        membersOf(b).map((it) => [it, true]),
      );
    if (kind === 'Map') return this.#sameEntries(entriesOf(a), entriesOf(b));
    if (is(a, kind, 'RegExp') && is(b, kind, 'RegExp'))
      return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
    if (is(a, kind, 'ArrayBuffer') && is(b, kind, 'ArrayBuffer')) return this.#sameElements(bytesOf(a), bytesOf(b));
    if (!ArrayBuffer.isView(a) || !ArrayBuffer.isView(b)) return false;
    if (a instanceof DataView) return this.#sameElements(bytesOf(a), bytesOf(b));
    const [left = [], right = []] = [a, b].map((view) => [...Uint8Array.prototype.values.call(view)]);
    // Loosely, the elements of a float array are compared with `===`, under which NaN equals nothing.
    return !(this.#mode === 'loose' && left.includes(Number.NaN)) && this.#sameElements(left, right);
  }

  #sameElements(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
    const { length } = b;
    if (!this.#sameSize(a.length, length)) return false;
    if (this.#mode === 'partial') {
      let at = 0;
      for (let i = 0; i < length; i++) {
        if (!(i in b)) continue;
        while (at < a.length && !(at in a && this.equal(a[at], b[i]))) at++;
        if (at++ >= a.length) return false;
      }
      return true;
    }
    for (let i = 0; i < length; i++) {
      const left = a[i];
      const right = b[i];
      if (left === right && left) continue;
      if (!this.equal(left, right) || i in a !== i in b) return false;
    }
    return true;
  }

  #sameError(a: object, b: object): boolean {
    if (a instanceof Error !== b instanceof Error) return false;
    const partial = this.#mode === 'partial';
    const sameField = (key: string): boolean => {
      const wanted = Reflect.get(b, key);
      return (
        (partial && (wanted === undefined || (key === 'message' && wanted === ''))) ||
        this.equal(Reflect.get(a, key), wanted)
      );
    };
    const hasCause = Object.hasOwn(a, 'cause');
    const wantsCause = Object.hasOwn(b, 'cause');
    return (
      ['message', 'name', 'cause', 'errors'].every(sameField) && (hasCause === wantsCause || (partial && hasCause))
    );
  }

  #sameEntries(actual: [unknown, unknown][], expected: [unknown, unknown][]): boolean {
    if (!this.#sameSize(actual.length, expected.length)) return false;
    const spare = new Map(actual);
    const unmatched = expected.filter(
      ([key, value]) => !(spare.has(key) && this.equal(spare.get(key), value) && spare.delete(key)),
    );
    return matchEach([...spare], unmatched, (a, b) => this.equal(a[0], b[0]) && this.equal(a[1], b[1]));
  }

  #sameProperties(a: object, b: object, kind: Kind): boolean {
    const keysOf = (value: object): PropertyKey[] => {
      const keys = this.#mode === 'loose' ? Object.keys(value) : ownKeys(value);
      // Indexes come first, and have been compared already.
      return kind === 'Array' || kind === 'View' ? keys.slice(keys.findLastIndex(isIndex) + 1) : keys;
    };
    const wanted = keysOf(b);
    if (!this.#sameSize(keysOf(a).length, wanted.length)) return false;
    for (const key of wanted) {
      if (!isEnumerable(a, key) || !this.equal(Reflect.get(a, key), Reflect.get(b, key))) return false;
    }
    return true;
  }
}
