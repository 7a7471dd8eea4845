// The part of an audit that needs no rules: a log's bytes, links and signatures.
import type { z } from 'zod';
import { canonical } from '../../schema/canonical.ts';
import { type Entry, isAuthentic } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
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

/** The entries that follow `tip` by their bytes, links and signatures, and what is wrong with the first that does not. */
export async function readLinked<T extends Entry<{ tree: string }>>(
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
  if (forged >= 0) [entries.length, fault] = [forged, 'its signature is not valid.'];
  return { entries, broken: fault === undefined ? undefined : brokenAt((tip?.seq ?? 0) + entries.length + 1, fault) };
}
