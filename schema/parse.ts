import type { z } from 'zod';
import { messageOf, PetriError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { oneLine } from './text.ts';

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Refuses, before any of it is built, JSON that nests too deep or holds too many values. */
function requireModest(json: string, what: string, maxValues: number): void {
  let depth = 0;
  let values = 0;
  let quoted = false;
  for (let i = 0; i < json.length; i++) {
    const char = json[i];
    if (quoted) {
      if (char === '\\') i++;
      else if (char === '"') quoted = false;
    } else if (char === '"') quoted = true;
    else if (char === ',') values++;
    else if (char === ']' || char === '}') depth--;
    else if (char === '[' || char === '{') {
      values++;
      if (++depth > LIMITS.jsonDepth)
        throw new PetriError('too-deep', `${what} nests deeper than the limit of ${LIMITS.jsonDepth} levels.`);
    }
  }
  if (values > maxValues)
    throw new PetriError('too-large', `${what} is over the limit of ${maxValues} JSON values. Send less at a time.`);
}

/** Parses JSON from outside. `what` names it in an error, such as "tasks.jsonl line 3". */
export function parseJson(text: string, what: string, maxValues = Number.POSITIVE_INFINITY): unknown {
  requireModest(text, what, maxValues);
  try {
    return JSON.parse(text.replace(/^\ufeff/, ''));
  } catch (error) {
    throw new PetriError('bad-input', `${what} is not valid JSON: ${oneLine(messageOf(error), 200)}`);
  }
}

/** The first few things wrong with a value, each with the field that it is in. */
export function shapeError(error: z.core.$ZodError, what: string): PetriError {
  const issues = error.issues
    .slice(0, 3)
    .map(({ path, message }) => oneLine(path.length ? `${path.map(String).join('.')}: ${message}` : message, 300));
  return new PetriError('bad-input', `${what} is not valid: ${issues.join('; ')}.`);
}

/** Listing every fault of a large value can take gigabytes, so only a small one gets more than its first. */
const FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };
const FEW_VALUES = 500;

function isSmall(value: unknown): boolean {
  const values = [value];
  for (const next of values) {
    const members = typeof next === 'object' && next !== null ? Object.values(next) : [];
    if (values.length + members.length > FEW_VALUES) return false;
    values.push(...members);
  }
  return true;
}

export function parseShape<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value, FIRST_FAULT);
  if (result.success) return result.data;
  throw shapeError((isSmall(value) && schema.safeParse(value).error) || result.error, what);
}
