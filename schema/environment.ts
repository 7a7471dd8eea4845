// Settings that come from the environment.
import { z } from 'zod';
import { PetriError } from './errors.ts';

/** A blank value means unset, as it does in a `.dev.vars` file or a shell. */
export function setting<T>(schema: z.ZodType<T, string>): z.ZodType<T | undefined> {
  const text = (value: unknown): string | undefined =>
    value === undefined ? undefined : String(value).trim() || undefined;
  return z.preprocess(text, schema.optional());
}

/** A setting that lists several values, with commas or spaces between them. */
export const Listed = z.string().transform((list) => list.split(/[\s,]+/).filter(Boolean));

/** An error names the setting and never quotes its value, which may be a secret. */
export function parseSettings<T>(schema: z.ZodType<T>, env: object, whose = "The server's"): T {
  const parsed = schema.safeParse(env);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`);
  throw new PetriError('environment', `${whose} settings are not valid: ${faults.join('; ')}.`);
}

/** Whether a URL names this machine, by a name that no DNS record can point elsewhere. */
export const isLoopback = (url: string): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/.test(URL.parse(url)?.hostname ?? '');
