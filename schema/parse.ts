import type { z } from 'zod';
import { messageOf, PetriError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { oneLine } from './text.ts';

function nestsTooDeep(json: string): boolean {
  let depth = 0;
  let quoted = false;
  for (let i = 0; i < json.length; i++) {
    const char = json[i];
    if (quoted) {
      if (char === '\\') i++;
      else if (char === '"') quoted = false;
    } else if (char === '"') quoted = true;
    else if (char === ']' || char === '}') depth--;
    else if ((char === '[' || char === '{') && ++depth > LIMITS.jsonDepth) return true;
  }
  return false;
}

/** Parses JSON from outside. `what` names it in an error, such as "tasks.jsonl line 3". */
export function parseJson(text: string, what: string): unknown {
  if (nestsTooDeep(text)) {
    throw new PetriError('too-deep', `${what} nests deeper than the limit of ${LIMITS.jsonDepth} levels.`);
  }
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

export function parseShape<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value);
  if (!result.success) throw shapeError(result.error, what);
  return result.data;
}
