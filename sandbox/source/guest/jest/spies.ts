import { unsupported } from '../test/unsupported.ts';
import { timers } from '../world/timers.ts';
import { type Implementation, MOCK_METHODS, mockFunction, recordOf } from './mock-function.ts';

/** The current values of the built-ins that a test may spy on, by their owner. Only `spyOn` can change them. */
const replaceable = new Map<unknown, Record<PropertyKey, unknown>>();

/** Puts getters in front of the built-ins that tests usually replace. Gives what is now hidden behind them. */
export function allowSpies(): unknown[] {
  const console: object = Reflect.get(globalThis, 'console');
  const members: [object, string[]][] = [
    [console, ['log', 'info', 'debug', 'warn', 'error', 'table']],
    [Math, ['random']],
    [Date, ['now']],
    [globalThis, Object.keys(timers)],
  ];
  for (const [owner, names] of members) {
    const values = Object.fromEntries(names.map((name) => [name, Reflect.get(owner, name)]));
    replaceable.set(owner, values);
    for (const name of names) Object.defineProperty(owner, name, { get: () => values[name] });
  }
  return [MOCK_METHODS, ...[...replaceable.values()].flatMap(Object.values)];
}

function descriptorOf(owner: object | null, name: PropertyKey): PropertyDescriptor | undefined {
  if (!owner) return undefined;
  return Object.getOwnPropertyDescriptor(owner, name) ?? descriptorOf(Object.getPrototypeOf(owner), name);
}

export function spyOn(target: object, name: PropertyKey, access?: 'get' | 'set'): unknown {
  const values = replaceable.get(target);
  const owner = values && Object.hasOwn(values, name) ? values : target;
  const found = descriptorOf(owner, name);
  const original: Implementation | undefined = access ? found?.[access] : Reflect.get(owner, name);
  if (typeof original !== 'function') throw new TypeError(`Cannot spy on ${String(name)}, which is not a function.`);
  if (recordOf(original)) return original;

  const own = Object.getOwnPropertyDescriptor(owner, name);
  const spy = mockFunction(original, () =>
    own ? Reflect.defineProperty(owner, name, own) : Reflect.deleteProperty(owner, name),
  );
  const replacement = access ? { ...found, [access]: spy } : { value: spy, writable: true };
  const replaced = Reflect.defineProperty(owner, name, { ...replacement, configurable: true });
  return replaced ? spy : unsupported(`a spy on the frozen member ${String(name)}`);
}
