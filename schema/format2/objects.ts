// Format 2's objects. It is released, so what these schemas accept must never change.
import { z } from 'zod';
import { Count, Id, line, list, Text } from '../fields.ts';
import * as v1 from '../format1/objects.ts';
import { LIMITS } from '../limits.ts';
import { Lessons } from '../succession.ts';
import { Bench, Task } from '../task.ts';
import { Base64 } from './messages.ts';

export const ToolCall = z.strictObject({
  id: Text,
  name: Text,
  arguments: Text.describe('JSON, unless it is malformed'),
});

/** What an assistant's turn holds beside its text. */
export const answered = {
  toolCalls: list(ToolCall).min(1).optional(),
  payload: Text.optional().describe("The provider's own form of the turn, as JSON, to send back untouched"),
};

export const Reply = v1.Reply.extend({
  ...answered,
  served: line(1, 128).optional().describe("The model's name, as the server gave it"),
  tooLong: line(1, 600)
    .optional()
    .describe("The provider's reason for refusing the request as too long. The call rejects."),
});

export const Tape = v1.Tape.extend({ replies: list(Reply) });

export const ReportedRun = v1.ReportedRun.extend({
  cost: Count.optional().describe("In billionths of a dollar at the tree's prices, if it has any"),
});

export const TaskResults = v1.TaskResults.extend({ runs: z.array(ReportedRun).min(1).max(LIMITS.runs) });
export const Chunk = v1.Chunk.extend({ tasks: z.array(TaskResults).min(1).max(v1.CHUNK_TASKS) });

export const Evidence = v1.Evidence.extend({
  refusedCalls: Count.optional().describe('Calls that the provider refused as too long, over all tasks and runs'),
});

export const Manifest = v1.Manifest.extend({ merges: Id.optional() });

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

/** A piece of an age file. */
export const SealedPart = z.strictObject({ protocol: z.literal('petri/sealed/1'), data: Base64 });

// What the sealed key opens. Neither is ever an object.
export const SealedBench = z.strictObject({ protocol: z.literal('petri/sealed-bench/1'), salt: Id, tasks: list(Task) });
export const SealedTape = z.strictObject({ protocol: z.literal('petri/sealed-tape/1'), replies: list(Reply) });

export const PetriObject = z.discriminatedUnion('protocol', [
  v1.Harness,
  v1.Proposal,
  Manifest,
  Task,
  Bench,
  Tape,
  Chunk,
  v1.Report,
  Evidence,
  Trace,
  SealedPart,
  Lessons,
]);
