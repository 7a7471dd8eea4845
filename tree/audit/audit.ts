// Replays a log with no trust in whoever served it.

import { Entry } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import { formatOf } from '../../schema/formats.ts';
import { type ObjectSource, readVersionFiles } from '../../schema/objects.ts';
import type { Totals } from '../../schema/views.ts';
import { baselineUnder } from '../rules/acceptance.ts';
import { admit } from '../rules/admit.ts';
import { inspect } from '../rules/inspect.ts';
import { reduce } from '../rules/reducer.ts';
import type { TreeState } from '../rules/state.ts';
import { totalsOf } from '../rules/tally.ts';
import { type Facts, scoreOf } from '../rules/version.ts';
import { LegacyEntry, legacyVersions } from './legacy.ts';
import { atEntry, brokenAt, faultOf, readLinked } from './linked.ts';
import { ObjectAudit, type OnObject, type SeenIds } from './object-audit.ts';

function admitEntry(state: TreeState | undefined, { envelope, seq }: Entry): void {
  try {
    admit(state?.settings.tree ?? envelope.body.tree, state, envelope);
  } catch (error) {
    throw brokenAt(seq, faultOf(error));
  }
}

/**
 * A version is inspected against its parent's files and its baseline's report, which may lie far back in a long log.
 * Asked for together, they cost a batched source a few round trips, and not a few for each version.
 */
async function readAhead(state: TreeState, entries: readonly Entry[], source: ObjectSource): Promise<void> {
  const named = entries.flatMap(({ envelope: { body } }) =>
    body.type === 'NodeSubmitted' ? (state.byId.get(body.parent) ?? []) : [],
  );
  const parents = [...new Set(named)];
  const reports = parents.flatMap((parent) => scoreOf(baselineUnder(state, parent))?.report ?? []);
  // An object that is missing or altered is reported when its entry is inspected.
  await Promise.allSettled([
    ...parents.map(({ id }) => readVersionFiles(source, id)),
    ...reports.map((id) => source(id)),
  ]);
}

/** Checks that `line` may follow `state`: its bytes, link, signature and the tree's rules. It changes nothing. */
export async function auditLine(state: TreeState | undefined, line: string): Promise<Entry> {
  const { entries, broken } = await readLinked(Entry, [line], state?.tip);
  if (!entries[0]) throw broken;
  admitEntry(state, entries[0]);
  return entries[0];
}

const WINDOW_ENTRIES = 128;

/** A tape may be a whole megabyte, and one entry's trials or sealed replies eight. */
const WINDOW_TAPES = 8;

/** A log's lines, which need not be in memory. An array is one. */
export interface Log extends Iterable<string> {
  readonly length: number;
  slice(start: number, end: number): string[];
}

/** The line of the entry with this seq. */
export const lineAt = (log: Log, seq: number): string | undefined => (seq > 0 ? log.slice(seq - 1, seq)[0] : undefined);

/** Runs of lines whose objects are fetched together, and fit in memory together. */
function* windowsOf(lines: Iterable<string>): Generator<string[]> {
  let window: string[] = [];
  let tapes = 0;
  for (const line of lines) {
    if (/"type":"(Tape|Replication)Recorded"/.test(line)) tapes++;
    if (/"type":"(SealedTape|Trials)Recorded"/.test(line)) tapes += WINDOW_TAPES;
    if (window.push(line) < WINDOW_ENTRIES && tapes < WINDOW_TAPES) continue;
    yield window;
    window = [];
    tapes = 0;
  }
  if (window.length > 0) yield window;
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
  lines: Iterable<string>,
  source?: ObjectSource,
  onObject?: OnObject,
  seen?: SeenIds,
): AsyncGenerator<Audited> {
  const objects = source && new ObjectAudit(source, onObject, seen);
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

/** Audits a whole log, and with `source` every object and number too. `lines` is started twice. */
export async function auditLog(
  lines: Iterable<string>,
  source?: ObjectSource,
  progress?: (seq: number) => void,
  onObject?: OnObject,
  seen?: SeenIds,
): Promise<AuditResult> {
  const [first] = lines;
  if (first?.includes('"type":"NodeSubmitted"') && !source) return auditLegacy([...lines]);
  const problems = first === undefined ? ['The log is empty.'] : [];
  let state: TreeState | undefined;
  try {
    for await (const audited of auditEntries(undefined, lines, source, onObject, seen)) {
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
