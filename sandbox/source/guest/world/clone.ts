import { bytesOf, entriesOf, is, isObject, type Kind, kindOf, membersOf, timeOf, unbox } from './kinds.ts';

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

type Copy = (value: unknown) => unknown;

/** A new object of the same kind, with everything but its members. */
function shell(value: object, kind: Kind, copy: Copy): object {
  if (Array.isArray(value)) return new Array(value.length);
  if (kind === 'Date') return new Date(timeOf(value));
  if (kind === 'Boxed') return Object(unbox(value));
  if (kind === 'Map') return new Map();
  if (kind === 'Set') return new Set();
  if (is(value, kind, 'RegExp')) return new RegExp(value.source, value.flags);
  if (is(value, kind, 'ArrayBuffer')) return bytesOf(value).slice().buffer;
  if (is(value, kind, 'Error')) {
    const error = new (ERRORS.find(({ name }) => name === value.name) ?? Error)(value.message);
    return Object.defineProperty(error, 'stack', { value: value.stack, writable: true, configurable: true });
  }
  if (!ArrayBuffer.isView(value)) return {};
  const View = Reflect.get(globalThis, Reflect.get(value, Symbol.toStringTag));
  return new View(copy(value.buffer), value.byteOffset, value.byteLength / (View.BYTES_PER_ELEMENT ?? 1));
}

export function structuredClone(root: unknown): unknown {
  const copies = new Map<object, object>();
  const copy: Copy = (value) => {
    const kind = isObject(value) ? kindOf(value) : undefined;
    if (typeof value === 'function' || typeof value === 'symbol' || kind === 'Opaque') {
      throw new DOMException(
        `${typeof value === 'object' ? 'An object' : `A ${typeof value}`} could not be cloned.`,
        'DataCloneError',
      );
    }
    if (!isObject(value) || !kind) return value;
    const known = copies.get(value);
    if (known) return known;

    const twin = shell(value, kind, copy);
    copies.set(value, twin);
    const carry = (key: string, enumerable: boolean): void => {
      Object.defineProperty(twin, key, {
        value: copy(Reflect.get(value, key)),
        enumerable,
        writable: true,
        configurable: true,
      });
    };
    if (twin instanceof Map) for (const [key, member] of entriesOf(value)) twin.set(copy(key), copy(member));
    if (twin instanceof Set) for (const member of membersOf(value)) twin.add(copy(member));
    if (kind === 'Error' && Object.hasOwn(value, 'cause')) carry('cause', false);
    if (kind === 'Array' || kind === 'Object') for (const key of Object.keys(value)) carry(key, true);
    return twin;
  };
  return copy(root);
}
