import { z } from 'zod';
import { Count, list, Text } from './fields.ts';
import * as v1 from './format1/objects.ts';

const [CallEvent, DraftEvent, LogEvent] = v1.TraceEvent.options;

/** One step of a solve, in the order that it happened. A chat's call holds only its new turn. */
export const TraceEvent = z.discriminatedUnion('type', [
  CallEvent.extend({
    chat: Count.optional().describe("Which of the run's chats it belongs to, from 1"),
    role: Text.optional().describe('The role of the model that it went to, unless that is the default one'),
    results: list(z.strictObject({ id: Text, content: Text, isError: z.literal(true).optional() })).optional(),
    toolCalls: list(z.strictObject({ id: Text, name: Text, arguments: Text })).optional(),
  }),
  DraftEvent.extend({ workspace: z.literal(true).optional().describe("It ran the task's own tests on the workspace") }),
  LogEvent,
]);

/** How one task went in one run. */
export const RunTrace = v1.RunTrace.extend({
  events: list(TraceEvent),
  diff: Text.optional().describe('From the starter files to the workspace at the end, if the harness changed it'),
});

/** A task's failed runs. Runs that went the same way share an element. */
export const Trace = v1.Trace.extend({ failures: list(RunTrace.extend({ runs: list(Count) })) });

export type TraceEvent = z.infer<typeof TraceEvent>;
export type RunTrace = z.infer<typeof RunTrace>;
export type Trace = z.infer<typeof Trace>;
