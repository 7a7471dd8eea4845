import { byteLength } from '../../../schema/bytes.ts';
import { unifiedDiff } from '../../../schema/diff.ts';
import { LIMITS } from '../../../schema/limits.ts';
import { cutText } from '../../../schema/text.ts';
import type { RunTrace, Trace, TraceEvent } from '../../../schema/trace.ts';
import type { EvaluatorSettings, PosedTask } from '../evaluator.ts';
import { outcomeOf, type RunResult } from './solve.ts';

/** How a run ended says most about why it failed, so its last events keep more of their text. */
const LAST_EVENTS = 3;
const LEAST_TEXT = 128;

export function runTrace(ran: RunResult, { starter }: Pick<PosedTask, 'starter'>): RunTrace {
  const { solve, test } = ran;
  const solution = solve.end === 'solved' ? { files: solve.files, notes: solve.notes } : { files: [] };
  const output = solve.end === 'failed' ? solve.error : (test?.output ?? '');
  const diff = solve.workspace && { diff: unifiedDiff(starter, solve.workspace) };
  return { outcome: outcomeOf(ran) ?? 'harness-error', output, ...solution, events: solve.events, ...diff };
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

/** Cuts the longest texts first, and only then drops events from the middle, so that a trace keeps its shape. */
export function fitTrace(trace: RunTrace, maxBytes: number): RunTrace {
  let fitted = trace;
  let max = maxBytes;
  let items = Math.max(trace.events.length, trace.files.length);
  while (isOver(fitted, maxBytes)) {
    if (max > LEAST_TEXT) max = Math.max(LEAST_TEXT, Math.floor(max * 0.6));
    else items = Math.floor(items * 0.75);
    const wide = 4 * max;
    fitted = {
      outcome: trace.outcome,
      output: cutText(trace.output, Math.max(wide, 1024)),
      files: trace.files.slice(0, items).map(({ path, contents }) => ({ path, contents: cutText(contents, wide) })),
      notes: trace.notes && cutText(trace.notes, max),
      diff: trace.diff && cutText(trace.diff, wide),
      events: ends(trace.events, items).map((event, i, all) =>
        cutEvent(event, i < all.length - LAST_EVENTS ? max : wide),
      ),
    };
  }
  return fitted;
}

/** A longer loop gets a longer trace, as long as those of all a task's runs fit one object. */
function traceBytes({ budget, runs }: EvaluatorSettings): number {
  return Math.min(Math.max(LIMITS.traceBytes, 2048 * budget.calls), Math.floor((LIMITS.objectBytes - 8192) / runs));
}

/** The runs of a task that did not pass, or nothing when all did. */
export function failureTrace(
  task: PosedTask,
  runs: readonly RunResult[],
  settings: EvaluatorSettings,
): Trace | undefined {
  const failures = new Map<string, Trace['failures'][number]>();
  for (const ran of runs) {
    if (outcomeOf(ran) === 'pass') continue;
    const trace = fitTrace(runTrace(ran, task), traceBytes(settings));
    const key = JSON.stringify(trace);
    failures.set(key, { ...trace, runs: [...(failures.get(key)?.runs ?? []), ran.run] });
  }
  return failures.size > 0 ? { protocol: 'petri/trace/1', task: task.id, failures: [...failures.values()] } : undefined;
}
