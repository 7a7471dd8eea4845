import { classIdOf } from '../host.ts';

/** The built-in classes that hold state outside their properties. */
interface Kinds {
  ArrayBuffer: ArrayBuffer;
  Boxed: { valueOf(): unknown };
  Date: Date;
  Error: Error;
  Map: Map<unknown, unknown>;
  /** Its contents cannot be read. */
  Opaque: object;
  RegExp: RegExp;
  Set: Set<unknown>;
}

export type Kind = keyof Kinds | 'Array' | 'View' | 'Object';

const BOXED: object[] = [Object(0), Object(''), Object(true), Object(0n), Object(Symbol.iterator)];
const SAMPLES: Record<keyof Kinds, object[]> = {
  ArrayBuffer: [new ArrayBuffer(0), new SharedArrayBuffer(0)],
  Boxed: BOXED,
  Date: [new Date(0)],
  Error: [new Error()],
  Map: [new Map()],
  Opaque: [new WeakMap(), new WeakSet(), Promise.resolve()],
  RegExp: [/./],
  Set: [new Set()],
};

const kinds = new Map<number, Kind>();
for (const kind of Object.keys(SAMPLES) as (keyof Kinds)[]) {
  for (const sample of SAMPLES[kind]) kinds.set(classIdOf(sample), kind);
}
const unboxers = new Map(BOXED.map((sample) => [classIdOf(sample), sample.valueOf]));

export const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

export function kindOf(value: object): Kind {
  if (Array.isArray(value)) return 'Array';
  return ArrayBuffer.isView(value) ? 'View' : (kinds.get(classIdOf(value)) ?? 'Object');
}

/** Narrows a value by the kind that `kindOf` gave for it. */
export const is = <K extends keyof Kinds>(_value: object, kind: Kind, wanted: K): _value is Kinds[K] => kind === wanted;

// These read an object's real state, whatever methods it has been given.
export const unbox = (value: object): unknown => unboxers.get(classIdOf(value))?.call(value);
export const timeOf = (date: object): number => Date.prototype.getTime.call(date);
export const membersOf = (set: object): unknown[] => [...Set.prototype.values.call(set)];
export const entriesOf = (map: object): [unknown, unknown][] => [...Map.prototype.entries.call(map)];

export function bytesOf(value: ArrayBufferLike | ArrayBufferView): Uint8Array {
  if (!ArrayBuffer.isView(value)) return new Uint8Array(value);
  const real: ArrayBufferView = value instanceof DataView ? DataView.prototype : Uint8Array.prototype;
  const read = <K extends keyof ArrayBufferView>(name: K): ArrayBufferView[K] => Reflect.get(real, name, value);
  return new Uint8Array(read('buffer'), read('byteOffset'), read('byteLength'));
}

const ownEnumerable = Object.prototype.propertyIsEnumerable;
export const isEnumerable = (value: object, key: PropertyKey): boolean => ownEnumerable.call(value, key);

/** Own enumerable keys, symbols included. */
export function ownKeys(value: object): (string | symbol)[] {
  const symbols = Object.getOwnPropertySymbols(value);
  const keys = Object.keys(value);
  return symbols.length === 0 ? keys : [...keys, ...symbols.filter((symbol) => isEnumerable(value, symbol))];
}

const PROMISE = classIdOf(Promise.resolve());
export const isPromise = (value: unknown): value is Promise<unknown> => isObject(value) && classIdOf(value) === PROMISE;

/** Readers for the objects whose whole state is one text that no property shows, such as a `URL`. */
export const hiddenTexts = new WeakMap<object, () => string>();
export const hiddenTextOf = (value: object): string | undefined => hiddenTexts.get(value)?.();
