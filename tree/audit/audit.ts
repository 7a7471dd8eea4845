// Replays a log with no trust in whoever served it.

import { Entry } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import { formatOf } from '../../schema/formats.ts';
import type { ObjectSource } from '../../schema/objects.ts';
import type { Totals } from '../../schema/views.ts';
import { admit } from '../rules/admit.ts';
import { inspect } from '../rules/inspect.ts';
import { reduce } from '../rules/reducer.ts';
import type { TreeState } from '../rules/state.ts';
import { totalsOf } from '../rules/tally.ts';
import type { Facts } from '../rules/version.ts';
import { LegacyEntry, legacyVersions } from './legacy.ts';
import { atEntry, brokenAt, faultOf, readLinked } from './linked.ts';
import { ObjectAudit, type OnObject } from './object-audit.ts';
import { readAhead } from './read-ahead.ts';

function admitEntry(state: TreeState | undefined, { envelope, seq }: Entry): void {
  try {
    admit(state?.settings.tree ?? envelope.body.tree, state, envelope);
  } catch (error) {
    throw brokenAt(seq, faultOf(error));
  }
}

/** Checks that `line` may follow `state`: its bytes, link, signature and the tree's rules. It changes nothing. */
export async function auditLine(state: TreeState | undefined, line: string): Promise<Entry> {
  const { entries, broken } = await readLinked(Entry, [line], state?.tip);
  if (!entries[0]) throw broken;
  admitEntry(state, entries[0]);
  return entries[0];
}

const WINDOW_ENTRIES = 128;

/** A tape may be a whole megabyte. */
const WINDOW_TAPES = 8;

/** Runs of lines whose objects are fetched together, and fit in memory together. */
function* windowsOf(lines: readonly string[]): Generator<string[]> {
  let start = 0;
  let tapes = 0;
  for (const [i, line] of lines.entries()) {
    if (/"type":"(Tape|Replication)Recorded"/.test(line)) tapes++;
    if (line.includes('"type":"SealedTapeRecorded"')) tapes += WINDOW_TAPES;
    if (i + 1 < lines.length && i + 1 - start < WINDOW_ENTRIES && tapes < WINDOW_TAPES) continue;
    yield lines.slice(start, i + 1);
    start = i + 1;
    tapes = 0;
  }
}

export interface Audited {
  entry: Entry;
  facts: Facts;
  /** With this entry folded in. */
  state: TreeState;
  /** What is wrong with its objects and numbers. */
  problems: string[];
}

/**
 * Audits the lines that follow `from`, and folds them into it. With `source` it checks every object and number too.
 * It goes on past a bad object, and throws at a broken entry, since nothing after one can be trusted.
 */
export async function* auditEntries(
  from: TreeState | undefined,
  lines: readonly string[],
  source?: ObjectSource,
  onObject?: OnObject,
): AsyncGenerator<Audited> {
  const objects = source && new ObjectAudit(source, onObject);
  let state = from;
  for (const window of windowsOf(lines)) {
    const { entries, broken } = await readLinked(Entry, window, state?.tip);
    const first = entries[0]?.envelope.body;
    const format = state?.format ?? (first?.type === 'TreeCreated' ? formatOf(first) : undefined);
    const faults = (format && (await objects?.faults(entries, format))) ?? new Map<number, string[]>();
    if (state && source) await readAhead(state, entries, source);
    for (const entry of entries) {
      admitEntry(state, entry);
      const found = faults.get(entry.seq) ?? [];
      let facts: Facts = {};
      try {
        if (source) facts = await inspect(state, entry.envelope, source);
      } catch (error) {
        // One bad object is one problem, however many entries rest on it.
        const fault = faultOf(error);
        if (found.length === 0 && !objects?.hasFaulted(fault)) found.push(fault);
      }
      state = reduce(state, entry, facts);
      yield { entry, facts, state, problems: found.map((fault) => atEntry(entry.seq, fault)) };
    }
    if (broken) throw broken;
  }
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

async function auditLegacy(lines: readonly string[]): Promise<AuditResult> {
  const { entries, broken } = await readLinked(LegacyEntry, lines, undefined);
  const problems = broken ? [broken.message] : [];
  const tree = entries[0]?.envelope.body.tree;
  const stray = entries.find((entry) => entry.envelope.body.tree !== tree);
  if (stray) problems.push(atEntry(stray.seq, 'it is signed for another tree.'));
  const totals = totalsOf(legacyVersions(entries));
  return { ok: problems.length === 0, entries: entries.length, head: entries.at(-1)?.chain ?? '', totals, problems };
}

/** Audits a whole log, and with `source` every object and number too. */
export async function auditLog(
  lines: readonly string[],
  source?: ObjectSource,
  progress?: (seq: number) => void,
  onObject?: OnObject,
): Promise<AuditResult> {
  if (lines[0]?.includes('"type":"NodeSubmitted"') && !source) return auditLegacy(lines);
  const problems = lines.length === 0 ? ['The log is empty.'] : [];
  let state: TreeState | undefined;
  try {
    for await (const audited of auditEntries(undefined, lines, source, onObject)) {
      state = audited.state;
      problems.push(...audited.problems);
      progress?.(audited.entry.seq);
    }
  } catch (error) {
    if (!(error instanceof PetriError && error.code === 'integrity')) throw error;
    problems.push(error.message);
  }
  const { seq = 0, chain = '' } = state?.tip ?? {};
  const totals = totalsOf(state?.versions ?? []);
  return { ok: problems.length === 0, entries: seq, head: chain, totals, problems, state };
}
