import { Timer } from './timers.ts';

const ERRORS = [Error, AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/**
 * A frozen prototype would forbid `this.name = …` and `counts.constructor = 1` on the objects that inherit from it.
 * An accessor lets such a write make an own property, as it does when nothing is frozen.
 */
function allowOverride(prototype: object, keys: PropertyKey[] = Reflect.ownKeys(prototype)): unknown[] {
  return keys.map((key) => {
    const { value, writable } = Object.getOwnPropertyDescriptor(prototype, key) ?? {};
    if (!writable) return undefined;
    Object.defineProperty(prototype, key, {
      get: () => value,
      set(this: unknown, own: unknown) {
        Reflect.defineProperty(Object(this), key, { value: own, writable: true, enumerable: true, configurable: true });
      },
    });
    return value;
  });
}

/** Objects that no global leads to, but that syntax or a method hands out. */
function hiddenIntrinsics(): unknown[] {
  const nothing = (): undefined => undefined;
  const helpers = ['concat', 'zip', 'zipKeyed'].map((name) =>
    Reflect.get(Reflect.get(globalThis, 'Iterator'), name)([]),
  );
  const samples = [
    function* () {},
    async () => {},
    async function* () {},
    [].values(),
    ''[Symbol.iterator](),
    ''.matchAll(/./g),
    new Map().values(),
    new Set().values(),
    Reflect.get([].values(), 'map').call([].values(), nothing),
    Reflect.get(globalThis, 'Iterator').from({ next: nothing }),
    ...helpers,
  ];
  return [...samples.map((sample) => Object.getPrototypeOf(sample)), Timer];
}

function lockProperties(target: object): void {
  for (const key of Reflect.ownKeys(target)) {
    const isData = 'value' in (Object.getOwnPropertyDescriptor(target, key) ?? {});
    Object.defineProperty(target, key, isData ? { configurable: false, writable: false } : { configurable: false });
  }
}

/** Freezes all that can be reached from the roots. What is in `open` keeps its members, but may still gain some. */
function harden(roots: unknown[], open: object[], later: object[]): void {
  const reached = new Set(roots);
  for (const value of reached) {
    if (Object(value) !== value) continue;
    const target: object = Object(value);
    if (open.includes(target)) lockProperties(target);
    else if (!later.includes(target)) Object.freeze(target);
    reached.add(Object.getPrototypeOf(target));
    for (const key of Reflect.ownKeys(target)) {
      const { value: member, get, set } = Object.getOwnPropertyDescriptor(target, key) ?? {};
      reached.add(member).add(get).add(set);
    }
  }
}

/**
 * Makes everything that two parties in one VM share unchangeable. The global object can still take new names. The
 * caller must freeze what is in `later` before any other code runs.
 */
export function lockIntrinsics(roots: unknown[], open: object[] = [], later: object[] = []): void {
  // An accessor is slower than a value, so hot members such as `push` and `call` stay plain.
  const behindAccessors = [
    ...allowOverride(Object.prototype),
    ...ERRORS.flatMap(({ prototype }) => allowOverride(prototype)),
    ...allowOverride(Function.prototype, ['constructor', 'toString', 'bind']),
    ...[Array, Date, Map, Set].flatMap(({ prototype }) => allowOverride(prototype, ['toString', 'toJSON'])),
  ];
  harden([globalThis, ...hiddenIntrinsics(), ...behindAccessors, ...roots], [globalThis, ...open], later);
}
