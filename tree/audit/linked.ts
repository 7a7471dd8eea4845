// The part of an audit that needs no rules: a log's bytes, links and signatures.

import { z } from 'zod';
import { canonical } from '../../schema/canonical.ts';
import { type Entry, entryFields, envelopeFields, isAuthentic } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import { NEWEST_FORMAT } from '../../schema/formats.ts';
import { parseJson, parseShape } from '../../schema/parse.ts';
import { brokenLink, emptyTip, type Tip } from '../rules/chain.ts';

/** Why the record is at fault. An error that says nothing about the record, such as a lost connection, is thrown on. */
export function faultOf(error: unknown): string {
  if (!(error instanceof PetriError) || error.exitCode > 4 || ['rate-limited', 'unauthorized'].includes(error.code))
    throw error;
  return error.message;
}

export const atEntry = (seq: number, fault: string): string => `Entry ${seq}: ${fault}`;
export const brokenAt = (seq: number, fault: string): PetriError => new PetriError('integrity', atEntry(seq, fault));

const AnyEntry = z.strictObject({
  envelope: z.strictObject({ body: z.looseObject({ tree: z.string() }), ...envelopeFields }),
  ...entryFields,
});

/** A newer format adds fields and kinds of message, and raises `format`. A known field with a wrong value is no such thing. */
function looksNewer({ issues }: z.ZodError, { format }: Record<string, unknown>): boolean {
  if (typeof format === 'number' && format > NEWEST_FORMAT) return true;
  return issues.every(({ code }) => code === 'unrecognized_keys' || code === 'invalid_union');
}

/** An entry that this build cannot read is no fault of its host's if its link and its signature hold. */
async function isNewer(schema: z.ZodType, line: string, tip: Tip | undefined): Promise<boolean> {
  const { entries } = await readEntries(AnyEntry, [line], tip);
  const { error } = schema.safeParse(entries[0]);
  return entries[0] !== undefined && error !== undefined && looksNewer(error, entries[0].envelope.body);
}

async function readEntries<T extends Entry<{ tree: string }>>(
  schema: z.ZodType<T>,
  lines: readonly string[],
  tip: Tip | undefined,
): Promise<{ entries: T[]; broken?: PetriError }> {
  const entries: T[] = [];
  let fault: string | undefined;
  try {
    for (const line of lines) {
      const entry = parseShape(schema, parseJson(line, 'it'), 'it');
      const last = entries.at(-1) ?? tip ?? emptyTip(entry.envelope.body.tree);
      const link = canonical(entry) === line ? brokenLink(last, entry) : 'it is not canonical JSON';
      if (link) throw new PetriError('integrity', `${link}.`);
      entries.push(entry);
    }
  } catch (error) {
    fault = faultOf(error);
  }
  const forged = (await Promise.all(entries.map((entry) => isAuthentic(entry.envelope)))).indexOf(false);
  if (forged >= 0) {
    entries.length = forged;
    fault = 'its signature is not valid.';
  }
  return { entries, broken: fault === undefined ? undefined : brokenAt((tip?.seq ?? 0) + entries.length + 1, fault) };
}

/** The entries that follow `tip` by their bytes, links and signatures, and what is wrong with the first that does not. */
export async function readLinked<T extends Entry<{ tree: string }>>(
  schema: z.ZodType<T>,
  lines: readonly string[],
  tip: Tip | undefined,
): Promise<{ entries: T[]; broken?: PetriError }> {
  const { entries, broken } = await readEntries(schema, lines, tip);
  const last = entries.at(-1) ?? tip;
  if (!broken || !(await isNewer(schema, lines[entries.length] ?? '', last))) return { entries, broken };
  const fault =
    'it is signed and in its place, but has a field or a type that this build does not know. Upgrade Petri.';
  return { entries, broken: new PetriError('unknown-format', atEntry((last?.seq ?? 0) + 1, fault)) };
}
