import { z } from 'zod';
import { TaskId } from '../../schema/fields.ts';

/** Some benchmarks number their tasks. */
export const WrittenId = z.preprocess((id) => (typeof id === 'number' ? String(id) : id), TaskId);

/** A field that may be left out. Tools that write tables put `null` in its place. */
export function optional<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

/** A name that a test can refer to. */
export const Identifier = z.string().regex(/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u, 'must be a JavaScript name');
