import { byteLength } from '../../schema/bytes.ts';
import { canonical } from '../../schema/canonical.ts';
import { LIMITS } from '../../schema/limits.ts';
import { cutText } from '../../schema/text.ts';
import type { RunTrace, Trace, TraceEvent } from '../../schema/trace.ts';
import { outcomeOf, type Played } from './solve.ts';

export function runTrace(played: Played): RunTrace {
  const { solve, test } = played;
  const solution = solve.end === 'solved' ? { files: solve.files, notes: solve.notes } : { files: [] };
  const output = solve.end === 'failed' ? solve.error : (test?.output ?? '');
  return { outcome: outcomeOf(played) ?? 'harness-error', output, ...solution, events: solve.events };
}

function cutEvent(event: TraceEvent, max: number): TraceEvent {
  const cut = (text: string): string => cutText(text, max);
  if (event.type === 'check') return { ...event, output: cut(event.output) };
  if (event.type === 'log') return { ...event, kind: cut(event.kind), data: event.data && cut(event.data) };
  return { ...event, label: event.label && cut(event.label), request: cut(event.request), reply: cut(event.reply) };
}

/** Cuts the longest texts first, and only then drops events, so that a trace keeps its shape. */
export function fitTrace(trace: RunTrace): RunTrace {
  let fitted = trace;
  for (let max = LIMITS.traceBytes; byteLength(canonical(fitted)) > LIMITS.traceBytes; max >>= 1) {
    const [chars, items] = [Math.max(max, 256), max >= 256 ? Number.POSITIVE_INFINITY : max >> 2];
    const dropped = trace.events.length - items;
    const note: TraceEvent[] = dropped > 0 ? [{ type: 'log', kind: `[${dropped} more events cut]` }] : [];
    fitted = {
      outcome: trace.outcome,
      output: cutText(trace.output, Math.max(max, 1024)),
      files: trace.files.slice(0, items).map(({ path, contents }) => ({ path, contents: cutText(contents, chars) })),
      notes: trace.notes && cutText(trace.notes, chars),
      events: [...trace.events.slice(0, items).map((event) => cutEvent(event, chars)), ...note],
    };
  }
  return fitted;
}

/** The runs of a task that did not pass, or nothing when all did. */
export function failureTrace(task: string, runs: readonly Played[]): Trace | undefined {
  const failures = new Map<string, Trace['failures'][number]>();
  for (const played of runs) {
    if (outcomeOf(played) === 'pass') continue;
    const trace = fitTrace(runTrace(played));
    const key = canonical(trace);
    failures.set(key, { ...trace, runs: [...(failures.get(key)?.runs ?? []), played.run] });
  }
  return failures.size > 0 ? { protocol: 'petri/trace/1', task, failures: [...failures.values()] } : undefined;
}
