import { z } from 'zod';
import { Count, list, Outcome, SourceFile, TaskId, Text } from './fields.ts';

/** One step of a solve, in the order that it happened. */
export const TraceEvent = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('call'),
    label: Text.optional(),
    /** The system text and the messages, laid out for reading. */
    request: Text,
    reply: Text,
    stopReason: Text,
    inputTokens: Count,
    outputTokens: Count,
  }),
  z.strictObject({ type: z.literal('check'), outcome: Outcome, output: Text }),
  /** From `ctx.log.event` or `console`. `data` is one JSON string. */
  z.strictObject({ type: z.literal('log'), kind: Text, data: Text.optional() }),
]);

/** How one task went in one run. */
export const RunTrace = z.strictObject({
  outcome: Outcome,
  /** What the tests printed, or the harness's error. */
  output: Text,
  files: list(SourceFile),
  notes: Text.optional(),
  events: list(TraceEvent),
});

/** A task's failed runs. Runs that went the same way share an element. */
export const Trace = z.strictObject({
  protocol: z.literal('petri/trace/1'),
  task: TaskId,
  failures: list(RunTrace.extend({ runs: list(Count) })),
});

export type TraceEvent = z.infer<typeof TraceEvent>;
export type RunTrace = z.infer<typeof RunTrace>;
export type Trace = z.infer<typeof Trace>;
