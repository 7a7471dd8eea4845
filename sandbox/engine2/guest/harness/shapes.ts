import type { SourceFile } from '../../../../schema/fields.ts';
import type { ModelCall } from '../../../../schema/tape.ts';
import { inspect } from '../world/inspect.ts';
import { isObject } from '../world/kinds.ts';

const DEFAULT_MAX_TOKENS = 16_000;
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
const ROLES = ['user', 'assistant'] as const;
const REQUEST_FIELDS = ['messages', 'system', 'maxTokens', 'temperature', 'stopSequences', 'effort', 'label'];

type Reader<T> = (value: unknown, name: string) => T;

function refuse(name: string, rule: string, value: unknown): never {
  throw new TypeError(`${name} must be ${rule}, but it is ${inspect(value).slice(0, 100)}.`);
}

const text: Reader<string> = (value, name) =>
  typeof value === 'string' ? value.toWellFormed() : refuse(name, 'a string', value);

const oneOf =
  <T>(choices: readonly T[]): Reader<T> =>
  (value, name) =>
    choices.find((choice) => choice === value) ?? refuse(name, `one of ${choices.join(', ')}`, value);

const optional =
  <T>(read: Reader<T>): Reader<T | undefined> =>
  (value, name) =>
    value === undefined ? undefined : read(value, name);

/** Builds a new plain array, so that nothing of the harness's, such as a `toJSON`, is in what the host gets. */
const listOf =
  <T>(read: Reader<T>): Reader<T[]> =>
  (value, name) =>
    Array.isArray(value)
      ? Array.from(value, (item, i) => read(item, `${name}[${i}]`))
      : refuse(name, 'an array', value);

function fieldsOf(value: unknown, name: string): <T>(field: string, read: Reader<T>) => T {
  if (!isObject(value)) refuse(name, 'an object', value);
  return (field, read) => read(Reflect.get(value, field), `${name}.${field}`);
}

const tokens: Reader<number> = (value, name) =>
  typeof value === 'number' && Number.isSafeInteger(value) && value >= 1
    ? value
    : refuse(name, 'a whole number from 1 up', value);

const thousandths: Reader<number> = (value, name) =>
  typeof value === 'number' && value >= 0 && value <= 1
    ? Math.round(value * 1000)
    : refuse(name, 'a number from 0 to 1', value);

const message: Reader<ModelCall['messages'][number]> = (value, name) => {
  const field = fieldsOf(value, name);
  return { role: field('role', oneOf(ROLES)), content: field('content', text) };
};

const files: Reader<SourceFile[]> = listOf((value, name) => {
  const field = fieldsOf(value, name);
  return { path: field('path', text).replace(/^(\.\/)+/, ''), contents: field('contents', text) };
});

export function readRequest(request: unknown): { call: ModelCall; label?: string } {
  const field = fieldsOf(request, 'request');
  const unknown = Object.keys(Object(request)).find((key) => !REQUEST_FIELDS.includes(key));
  if (unknown !== undefined)
    throw new TypeError(`A request has no field ${inspect(unknown)}. It takes ${REQUEST_FIELDS.join(', ')}.`);
  const messages = field('messages', listOf(message));
  if (messages.length === 0) refuse('request.messages', 'at least one message', messages);
  const stops = field('stopSequences', optional(listOf(text)));
  // An empty system text or list of stops asks for the same as none, so it needs no recording of its own.
  const call = {
    messages,
    system: field('system', optional(text)) || undefined,
    maxTokens: field('maxTokens', optional(tokens)) ?? DEFAULT_MAX_TOKENS,
    temperatureMilli: field('temperature', optional(thousandths)),
    stopSequences: stops?.length ? stops : undefined,
    effort: field('effort', optional(oneOf(EFFORTS))),
  };
  return { call, label: field('label', optional(text)) };
}

export function readDraft(request: unknown): { files: SourceFile[]; test: string } {
  const field = fieldsOf(request, 'request');
  return { files: field('files', files), test: field('test', text) };
}

export function readSolution(solution: unknown): { files: SourceFile[]; notes?: string } {
  const field = fieldsOf(solution, 'solution');
  return { files: field('files', files), notes: field('notes', optional(text)) };
}
