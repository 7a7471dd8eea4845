// Format 2's objects. It is released, so what these schemas accept must never change.
import { z } from 'zod';
import { Count, line, list, Text } from '../fields.ts';
import * as v1 from '../format1/objects.ts';
import { LIMITS } from '../limits.ts';
import { Lessons } from '../succession.ts';
import { Bench, Task } from '../task.ts';
import { Trace } from '../trace.ts';
import { Harness, Manifest, Proposal } from '../version.ts';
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

/** A piece of an age file. */
export const SealedPart = z.strictObject({ protocol: z.literal('petri/sealed/1'), data: Base64 });

export const PetriObject = z.discriminatedUnion('protocol', [
  Harness,
  Proposal,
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
