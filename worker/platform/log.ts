import { messageOf } from '../../schema/errors.ts';

type Fields = Record<string, string | number | boolean | undefined>;

/** One JSON line for each event. Callers pass ids and counts: never a header, a body or a setting. */
export function log(event: string, fields: Fields = {}): void {
  console.log(JSON.stringify({ level: 'info', event, ...fields }));
}

/** Drizzle's message quotes the query's parameters, which can be a tape or the host key. Its cause does not. */
export function causeOf(error: unknown): string {
  const cause =
    error instanceof Error && error.message.startsWith('Failed query') ? (error.cause ?? 'A query failed.') : error;
  return messageOf(cause).slice(0, 500);
}

export function logError(event: string, error: unknown, fields: Fields = {}): void {
  console.error(JSON.stringify({ level: 'error', event, ...fields, error: causeOf(error) }));
}
