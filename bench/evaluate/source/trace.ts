// What is kept of a task's runs for people and agents to read.
import { byteLength } from '../../../schema/bytes.ts';
import { ANSWER_FILE } from '../../../schema/derived.ts';
import { unifiedDiff } from '../../../schema/diff.ts';
import { contentId } from '../../../schema/ids.ts';
import { LIMITS } from '../../../schema/limits.ts';
import type { Failure, Passing } from '../../../schema/report.ts';
import { cutText, oneLine } from '../../../schema/text.ts';
import type { RunTrace, Trace, TraceEvent } from '../../../schema/trace.ts';
import { sum } from '../../../stats/statistics.ts';
import type { PosedTask } from '../evaluator.ts';
import { answerIn, asCode } from '../text-task.ts';
import { outcomeOf, type RunResult } from './solve.ts';

/** How a run ended says most about why it failed, so its last events keep more of their text. */
const LAST_EVENTS = 3;
const LEAST_TEXT = 128;

const NO_ANSWER = `The harness gave no ${ANSWER_FILE}, so its answer is empty.`;

export function runTrace(ran: RunResult, task: PosedTask): RunTrace {
  const { solve, test } = ran;
  const diff = solve.workspace && { diff: unifiedDiff(asCode(task).starter, solve.workspace) };
  const trace = { outcome: outcomeOf(ran) ?? 'harness-error', files: [], events: solve.events, ...diff };
  if (solve.end !== 'solved') return { ...trace, output: solve.end === 'failed' ? solve.error : '' };

  const { files, notes } = solve;
  const output = test?.output ?? '';
  if (task.format !== 'text') return { ...trace, output, files, notes };
  const hasAnswer = files.some(({ path }) => path === ANSWER_FILE);
  const why = hasAnswer ? output : `${NO_ANSWER} ${output}`;
  return { ...trace, output: why, notes, answer: answerIn(files), scoreBp: test?.scoreBp };
}

function cutEvent(event: TraceEvent, max: number): TraceEvent {
  const cut = (text: string): string => (text.length * 3 <= max ? text : cutText(text.slice(0, max + 1), max));
  if (event.type === 'check') return { ...event, output: cut(event.output) };
  if (event.type === 'log') return { ...event, kind: cut(event.kind), data: event.data && cut(event.data) };
  const shown = Math.max(4, max >> 5);
  return {
    ...event,
    label: event.label && cut(event.label),
    request: cut(event.request),
    results: event.results?.slice(0, shown).map((result) => ({ ...result, content: cut(result.content) })),
    reply: cut(event.reply),
    toolCalls: event.toolCalls?.slice(0, shown).map((call) => ({ ...call, arguments: cut(call.arguments) })),
  };
}

/** The first event and the last ones, `count` in all, with a note in place of the rest. */
function ends(events: TraceEvent[], count: number): TraceEvent[] {
  if (events.length <= count) return events;
  const first = events.slice(0, count > LAST_EVENTS ? 1 : 0);
  const last = events.slice(events.length - count + first.length);
  return [...first, { type: 'log', kind: `[${events.length - count} events cut]` }, ...last];
}

/** JSON has the size of canonical JSON, and takes far less time to write. */
function isOver(trace: RunTrace, maxBytes: number): boolean {
  const json = JSON.stringify(trace);
  return json.length > maxBytes || byteLength(json) > maxBytes;
}

/** `max` bounds the bytes of each text, and `items` the number of events and of files. */
function cutTrace(trace: RunTrace, max: number, items: number): RunTrace {
  const wide = 4 * max;
  return {
    ...trace,
    output: cutText(trace.output, Math.max(wide, 1024)),
    files: trace.files.slice(0, items).map(({ path, contents }) => ({ path, contents: cutText(contents, wide) })),
    answer: trace.answer && cutText(trace.answer, wide),
    notes: trace.notes && cutText(trace.notes, max),
    diff: trace.diff && cutText(trace.diff, wide),
    events: ends(trace.events, items).map((event, i, all) =>
      cutEvent(event, i < all.length - LAST_EVENTS ? max : wide),
    ),
  };
}

/** Cuts the longest texts first, and only then drops events from the middle, so that a trace keeps its shape. */
function fitTrace(trace: RunTrace, maxBytes: number): RunTrace {
  if (!isOver(trace, maxBytes)) return trace;
  let items = Math.max(trace.events.length, trace.files.length);
  while (items > 0 && isOver(cutTrace(trace, LEAST_TEXT, items), maxBytes)) items = Math.floor(items * 0.75);
  let fits = LEAST_TEXT;
  for (let over = maxBytes; 8 * over > 9 * fits; ) {
    const middle = Math.floor(Math.sqrt(fits * over));
    if (isOver(cutTrace(trace, middle, items), maxBytes)) over = middle;
    else fits = middle;
  }
  return cutTrace(trace, fits, items);
}

/** Room for the start of each of an event's texts, so that a reader can follow a long run turn by turn. */
const EVENT_BYTES = 900;

export interface TaskTrace {
  trace: Trace;
  /** The task's row of the evidence: this if any run failed, and else `passing`. */
  failure?: Failure;
  passing?: Passing;
}

/** Fits a task's runs, failed and passed, into one object. Runs that went the same way share an element. */
export function traceOf(task: string, runs: readonly (RunTrace & { run: number })[]): TaskTrace {
  const share = Math.floor((LIMITS.objectBytes - 8192) / runs.length);
  const ways = [...Map.groupBy(runs, ({ run: _, ...whole }) => JSON.stringify(whole)).values()].flatMap((alike) =>
    alike.slice(0, 1).map(({ run: _, ...whole }) => ({
      ...fitTrace(whole, Math.min(Math.max(LIMITS.traceBytes, EVENT_BYTES * whole.events.length), share)),
      runs: alike.map(({ run }) => run),
    })),
  );
  const { failures = [], passes } = Object.groupBy(ways, ({ outcome }) => (outcome === 'pass' ? 'passes' : 'failures'));
  const trace: Trace = { protocol: 'petri/trace/1', task, failures, ...(passes && { passes }) };
  const row = { task, trace: contentId(trace) };
  const [commonest] = failures.toSorted((a, b) => b.runs.length - a.runs.length);
  if (!commonest) return { trace, passing: row };
  const why = oneLine(cutText(oneLine(commonest.output, 160), 240));
  const failedRuns = sum(failures.map((failure) => failure.runs.length));
  return { trace, failure: { ...row, failedRuns, outcome: commonest.outcome, why } };
}
