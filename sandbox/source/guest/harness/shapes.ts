import type { SourceFile } from '../../../../schema/fields.ts';
import type { ModelCall } from '../../../../schema/tape.ts';
import { fieldsOf, listOf, oneOf, onlyFields, optional, type Reader, refuse, text } from './readers.ts';
import type { ModelAsk } from './wire.ts';

const DEFAULT_MAX_TOKENS = 16_000;
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
const ROLES = ['user', 'assistant'] as const;
export const SETTINGS: string[] = ['system', 'maxTokens', 'temperature', 'stopSequences', 'effort', 'label', 'model'];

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

export const filePath: Reader<string> = (value, name) => text(value, name).replace(/^(\.\/)+/, '');

const files: Reader<SourceFile[]> = listOf((value, name) => {
  const field = fieldsOf(value, name);
  return { path: field('path', filePath), contents: field('contents', text) };
});

/** What a request and a chat have in common. */
export function readSettings(value: unknown, name: string): Omit<ModelAsk, 'messages'> {
  const field = fieldsOf(value, name);
  const stops = field('stopSequences', optional(listOf(text)));
  // An empty system text or list of stops asks for the same as none, so it needs no recording of its own.
  const settings = {
    system: field('system', optional(text)) || undefined,
    maxTokens: field('maxTokens', optional(tokens)) ?? DEFAULT_MAX_TOKENS,
    temperatureMilli: field('temperature', optional(thousandths)),
    stopSequences: stops?.length ? stops : undefined,
    effort: field('effort', optional(oneOf(EFFORTS))),
  };
  return { settings, label: field('label', optional(text)), role: field('model', optional(text)) };
}

export function readRequest(request: unknown): ModelAsk {
  const field = fieldsOf(request, 'request');
  onlyFields(request, 'A request', ['messages', ...SETTINGS]);
  const messages = field('messages', listOf(message));
  if (messages.length === 0) refuse('request.messages', 'at least one message', messages);
  return { ...readSettings(request, 'request'), messages };
}

export function readDraft(request: unknown): { files: SourceFile[]; test: string } {
  const field = fieldsOf(request, 'request');
  return { files: field('files', files), test: field('test', text) };
}

export function readSolution(solution: unknown): { files: SourceFile[]; notes?: string } {
  const field = fieldsOf(solution, 'solution');
  return { files: field('files', files), notes: field('notes', optional(text)) };
}
