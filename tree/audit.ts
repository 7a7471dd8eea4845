// Replays a log with no trust in whoever served it.
import type { z } from 'zod';
import { canonical } from '../schema/canonical.ts';
import { Entry, isAuthentic } from '../schema/envelope.ts';
import { PetriError } from '../schema/errors.ts';
import { namedByMessage, namedByObject, type ObjectSource, PetriObject, readObject } from '../schema/objects.ts';
import { parseJson, parseShape } from '../schema/parse.ts';
import type { Totals } from '../schema/views.ts';
import { admit } from './admit.ts';
import { brokenLink, emptyTip, type Tip } from './chain.ts';
import { inspect } from './inspect.ts';
import { LegacyEntry, legacyVersions } from './legacy.ts';
import { reduce } from './reducer.ts';
import type { Facts, TreeState } from './state.ts';
import { totalsOf } from './survey.ts';

/** A log's lines, however the file was saved. */
export function logLines(text: string): string[] {
  return text
    .replace(/^\ufeff/, '')
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '');
}

/** Runs a check of one entry, and makes any refusal an integrity error that names the entry. */
async function atEntry<T>(seq: number, check: () => Promise<T>): Promise<T> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof PetriError) || error.exitCode > 4 || ['rate-limited', 'unauthorized'].includes(error.code))
      throw error;
    throw new PetriError('integrity', `Entry ${seq}: ${error.message}`);
  }
}

async function readLinked<T extends Entry<{ tree: string }>>(
  schema: z.ZodType<T>,
  line: string,
  tip: Tip | undefined,
): Promise<T> {
  const entry = parseShape(schema, parseJson(line, 'it'), 'it');
  const broken =
    canonical(entry) === line
      ? brokenLink(tip ?? emptyTip(entry.envelope.body.tree), entry)
      : 'it is not canonical JSON';
  if (broken) throw new PetriError('integrity', `${broken}.`);
  if (!(await isAuthentic(entry.envelope))) throw new PetriError('integrity', 'its signature is not valid.');
  return entry;
}

/** Checks that `line` may follow `state`: its bytes, link, signature and the tree's rules. It changes nothing. */
export function auditLine(state: TreeState | undefined, line: string): Promise<Entry> {
  return atEntry((state?.tip.seq ?? 0) + 1, async () => {
    const entry = await readLinked(Entry, line, state?.tip);
    admit(state?.settings.tree ?? entry.envelope.body.tree, state, entry.envelope);
    return entry;
  });
}

export interface AuditResult {
  ok: boolean;
  entries: number;
  /** The chain hash of the last sound entry. */
  head: string;
  totals: Totals;
  problems: string[];
  /** Absent for a plain petri/v1 log. */
  state?: TreeState;
}

function problemOf(error: unknown): string {
  if (error instanceof PetriError && error.code === 'integrity') return error.message;
  throw error;
}

async function auditLegacy(lines: readonly string[]): Promise<AuditResult> {
  const entries: z.infer<typeof LegacyEntry>[] = [];
  const problems: string[] = [];
  try {
    for (const line of lines)
      entries.push(await atEntry(entries.length + 1, () => readLinked(LegacyEntry, line, entries.at(-1))));
  } catch (error) {
    problems.push(problemOf(error));
  }
  const tree = entries[0]?.envelope.body.tree;
  const stray = entries.find((entry) => entry.envelope.body.tree !== tree);
  if (stray) problems.push(`Entry ${stray.seq}: it is signed for another tree.`);
  const totals = totalsOf(legacyVersions(entries));
  return { ok: problems.length === 0, entries: entries.length, head: entries.at(-1)?.chain ?? '', totals, problems };
}

/** Reads each object that an entry names, and those that they name, unless it is in `seen`. */
async function objectProblems(entry: Entry, source: ObjectSource, seen: Set<string>): Promise<string[]> {
  const problems: string[] = [];
  const waiting = namedByMessage(entry.envelope.body);
  for (const id of waiting) {
    if (seen.has(id)) continue;
    seen.add(id);
    try {
      waiting.push(...namedByObject(await atEntry(entry.seq, () => readObject(source, id, PetriObject))));
    } catch (error) {
      problems.push(problemOf(error));
    }
  }
  return problems;
}

/**
 * Audits a whole log, and with `source` every object and number too. Nothing after a broken entry can be trusted, so
 * the audit ends there. It goes on past a bad object.
 */
export async function auditLog(
  lines: readonly string[],
  source?: ObjectSource,
  progress?: (seq: number) => void,
): Promise<AuditResult> {
  if (lines[0]?.includes('"type":"NodeSubmitted"') && !source) return auditLegacy(lines);
  const problems = lines.length === 0 ? ['The log is empty.'] : [];
  const seen = new Set<string>();
  let state: TreeState | undefined;
  for (const line of lines) {
    const entry = await auditLine(state, line).catch((error: unknown) => void problems.push(problemOf(error)));
    if (!entry) break;
    let facts: Facts | undefined;
    if (source) {
      const found = await objectProblems(entry, source, seen);
      try {
        facts = await atEntry(entry.seq, () => inspect(state, entry.envelope, source));
      } catch (error) {
        const problem = problemOf(error);
        if (found.length === 0) found.push(problem);
      }
      problems.push(...found);
    }
    state = reduce(state, entry, facts);
    progress?.(entry.seq);
  }
  const { seq = 0, chain = '' } = state?.tip ?? {};
  return {
    ok: problems.length === 0,
    entries: seq,
    head: chain,
    totals: totalsOf(state?.versions ?? []),
    problems,
    state,
  };
}
