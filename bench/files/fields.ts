import { z } from 'zod';
import { PetriError } from '../../schema/errors.ts';
import { TaskId } from '../../schema/fields.ts';
import { isRecord } from '../../schema/parse.ts';

export { isRecord };

export const refuse = (message: string): PetriError => new PetriError('bad-input', message);

/** Some benchmarks number their tasks. Space around an id is no part of it. */
export const WrittenId = z.preprocess(
  (id) => (typeof id === 'number' || typeof id === 'string' ? String(id).trim() : id),
  TaskId,
);

/** A field that may be left out. Tools that write tables put `null` in its place. */
export function optional<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

/** A name that a test can refer to. */
export const Identifier = z
  .string()
  .regex(/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u, 'must be a JavaScript name or a Python name');

/** One of a few words, in any letter case and with any space around it. */
export function word<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), schema);
}

const NUMERAL = /^\s*-?(\d+|\d{1,3}([,_]\d{3})+)(\.\d+)?(e[+-]?\d+)?\s*$/i;

/** A number, which may be written as text: `"2e8"` or `"200,000,000"`. */
export function numeric<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess(
    (value) => (typeof value === 'string' && NUMERAL.test(value) ? Number(value.replace(/[,_]/g, '')) : value),
    schema,
  );
}

/** A list of texts. One text stands for a list of one, and a blank one for an empty list. */
export function oneOrMore<T>(element: z.ZodType<T>): z.ZodType<T[]> {
  const asList = (text: string): string[] => (text.trim() ? [text] : []);
  return z.preprocess((value) => (typeof value === 'string' ? asList(value) : value), z.array(element));
}

/** A name without its letter case and its spacing. */
export const folded = (key: string): string =>
  key
    .toLowerCase()
    .normalize()
    .replace(/[\s_-]/g, '');

/** Renames keys such as `Fuel` and `taskId` to the fields that they spell. A field that is spelled exactly wins. */
export function withFieldNames(value: unknown, fields: readonly string[]): unknown {
  if (!isRecord(value)) return value;
  const others = Object.keys(value).filter((key) => !fields.includes(key));
  const renamed = others.flatMap((key) => {
    const field = fields.find((name) => folded(name) === folded(key));
    return field === undefined || Object.hasOwn(value, field) ? [] : [[field, value[key]]];
  });
  return renamed.length === 0 ? value : { ...value, ...Object.fromEntries(renamed) };
}

/** An object whose keys may be in any letter case. */
export function fieldsInAnyCase<T extends z.ZodObject>(schema: T): z.ZodType<z.output<T>> {
  const fields = Object.keys(schema.shape);
  return z.preprocess((value) => withFieldNames(value, fields), schema);
}

/** Whether a field says anything. */
export const isFilled = (value: unknown): boolean =>
  typeof value === 'string' ? value.trim() !== '' : typeof value === 'object' && Object.keys(value ?? {}).length > 0;

/** The fields of a `task.json` that decide a score, by the kind of task that reads them. */
const SCORING_FIELDS = {
  code: 'testFile moreTests runSkipped',
  text: 'scorer expected rubric',
  command: 'test tests command testCommand run setup install image dependencies requirements',
};

const ADVICE: Record<string, string> = {
  code: 'For tests that run in the sandbox, set "format" to "module", "script", "jest" or "python"',
  text: 'For an answer that a scorer checks, set "format": "text"',
  command: 'To install and run real tools, set "format": "command", with "setup" and "test"',
};

/** Refuses a field that would change the score in another kind of task, since passing over it would give a wrong one. */
export function requireOwnFields(written: unknown, kind: keyof typeof SCORING_FIELDS, name: string): void {
  for (const [key, value] of Object.entries(isRecord(written) ? written : {})) {
    const [owner = kind] =
      Object.entries(SCORING_FIELDS).find(([, fields]) => fields.split(' ').map(folded).includes(folded(key))) ?? [];
    if (owner === kind || !(isFilled(value) || value === true || (owner === 'text' && typeof value === 'number')))
      continue;
    throw refuse(`${name} has "${key}", which a ${kind} task does not use. ${ADVICE[owner]}. Or remove the field.`);
  }
}
