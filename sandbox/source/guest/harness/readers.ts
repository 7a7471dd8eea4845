import { inspect } from '../world/inspect.ts';
import { isObject } from '../world/kinds.ts';

export type Reader<T> = (value: unknown, name: string) => T;

export function refuse(name: string, rule: string, value: unknown): never {
  throw new TypeError(`${name} must be ${rule}, but it is ${inspect(value).slice(0, 100)}.`);
}

export const text: Reader<string> = (value, name) =>
  typeof value === 'string' ? value.toWellFormed() : refuse(name, 'a string', value);

export const oneOf =
  <T>(choices: readonly T[]): Reader<T> =>
  (value, name) =>
    choices.find((choice) => choice === value) ?? refuse(name, `one of ${choices.join(', ')}`, value);

export const optional =
  <T>(read: Reader<T>): Reader<T | undefined> =>
  (value, name) =>
    value === undefined ? undefined : read(value, name);

/** Builds a new plain array, so that nothing of the harness's, such as a `toJSON`, is in what the host gets. */
export const listOf =
  <T>(read: Reader<T>): Reader<T[]> =>
  (value, name) =>
    Array.isArray(value)
      ? Array.from(value, (item, i) => read(item, `${name}[${i}]`))
      : refuse(name, 'an array', value);

export function fieldsOf(value: unknown, name: string): <T>(field: string, read: Reader<T>) => T {
  if (!isObject(value)) refuse(name, 'an object', value);
  return (field, read) => read(Reflect.get(value, field), `${name}.${field}`);
}

/** A misspelt setting would otherwise be dropped without a word. */
export function onlyFields(value: unknown, what: string, fields: readonly string[]): void {
  const unknown = Object.keys(Object(value)).find((key) => !fields.includes(key));
  if (unknown !== undefined)
    throw new TypeError(`${what} has no field ${inspect(unknown)}. It takes ${fields.join(', ')}.`);
}
