// Format 1's objects. It is released, so what these schemas accept must never change.
import { z } from 'zod';
import { byteLength, compareUtf8 } from '../bytes.ts';
import {
  Area,
  Count,
  DeltaBp,
  Hypothesis,
  Id,
  Key,
  line,
  list,
  Metric,
  ModelId,
  Motif,
  Outcome,
  ParentId,
  SourceFile,
  TaskId,
  Text,
  TreeName,
} from '../fields.ts';
import { LIMITS } from '../limits.ts';

export function isSorted(files: readonly { path: string }[]): boolean {
  return files.every((file, i) => i === 0 || compareUtf8(files[i - 1]?.path ?? '', file.path) < 0);
}

export const HarnessFiles = z
  .array(SourceFile)
  .max(LIMITS.harnessFiles, `a harness holds at most ${LIMITS.harnessFiles} files`)
  .refine(
    (files) => files.reduce((sum, file) => sum + byteLength(file.contents), 0) <= LIMITS.harnessBytes,
    `a harness holds at most ${LIMITS.harnessBytes / 1024} KB`,
  );

/** Sorted, so that one harness id has one form. */
export const Harness = z.strictObject({
  protocol: z.literal('petri/harness/1'),
  files: HarnessFiles.refine(isSorted, 'must be in byte order of their paths, with no path twice'),
});

export const Proposal = z.strictObject({
  protocol: z.literal('petri/proposal/1'),
  area: Area,
  motif: Motif,
  metric: Metric,
  falsifiedIf: line(1, 600).optional(),
  predictedDeltaBp: DeltaBp.optional(),
  whyNotUntested: line(1, 600).optional(),
  contradicts: line(1, 600).optional(),
  /** A person's name or a model's id. */
  proposer: line(1, 128).optional(),
});

/** What the experiment is, and never how it went. Its content id is the version's id. */
export const Manifest = z.strictObject({
  protocol: z.literal('petri/node/1'),
  tree: TreeName,
  parent: ParentId,
  author: Key,
  harness: Id,
  bench: Id,
  detail: Id,
  hypothesis: Hypothesis,
  nonce: line(0, 64),
});

const TaskFormat = z.enum(['module', 'script']);

/** Everything about a task that can change a score. Its reference solution is never stored. */
export const Task = z.strictObject({
  protocol: z.literal('petri/task/1'),
  id: TaskId,
  title: line(1, 200),
  prompt: Text,
  format: TaskFormat,
  entry: line(1, 200),
  exports: list(z.strictObject({ name: line(1, 200), signature: Text })).min(1),
  constraints: list(Text),
  starter: list(SourceFile),
  test: Text,
  fuel: z.int().min(1).max(LIMITS.maxTestFuel),
});

export const Bench = z.strictObject({
  protocol: z.literal('petri/bench/1'),
  tasks: z
    .array(z.strictObject({ id: TaskId, object: Id }))
    .min(1, 'a bench needs at least one task')
    .max(LIMITS.benchTasks, `a bench holds at most ${LIMITS.benchTasks} tasks`)
    .refine((tasks) => new Set(tasks.map((task) => task.id)).size === tasks.length, 'task ids must differ'),
});

/** Where a reply is filed. `repeat` counts the identical requests made earlier in that task and run. */
export const Slot = z.strictObject({ request: Id, run: Count, repeat: Count });

const Tokens = Count.max(1e8);

export const Reply = Slot.extend({
  text: Text,
  stopReason: line(1, 64),
  inputTokens: Tokens,
  outputTokens: Tokens,
  /** Set when the token counts were worked out from the text's length. */
  estimated: z.literal(true).optional(),
});

export const Tape = z.strictObject({
  protocol: z.literal('petri/tape/1'),
  model: ModelId,
  replies: list(Reply),
  /** Tells a version's author why the provider would not answer its requests. */
  refused: z.strictObject({ node: Id, reason: line(1, 600) }).optional(),
});

/** Tasks in a chunk. Fixed, so that equal results always give equal chunks. */
export const CHUNK_TASKS = 100;

/** No time and no fuel: nothing here may differ between two honest machines. */
export const ReportedRun = z.strictObject({ outcome: Outcome, solution: Id, tokens: Count.max(1e10) });

export const TaskResults = z.strictObject({ task: TaskId, runs: z.array(ReportedRun).min(1).max(LIMITS.runs) });

export const Chunk = z.strictObject({
  protocol: z.literal('petri/chunk/1'),
  tasks: z.array(TaskResults).min(1).max(CHUNK_TASKS),
});

const Side = z.array(Id).max(LIMITS.benchTasks / CHUNK_TASKS);

/** The chunks of both sides. A root's parent side is empty. */
export const Report = z.strictObject({
  protocol: z.literal('petri/report/1'),
  tree: TreeName,
  node: Id,
  candidate: Side,
  parent: Side,
});

export const Failure = z.strictObject({ task: TaskId, failedRuns: Count, outcome: Outcome, why: Text, trace: Id });

/** What the host saw when it checked a version. */
export const Evidence = z.strictObject({
  protocol: z.literal('petri/evidence/1'),
  node: Id,
  /** Why the version is blocked. */
  detail: Text.optional(),
  missing: z.strictObject({ count: Count, slots: z.array(Slot).max(LIMITS.listedMissing) }).optional(),
  failures: z.array(Failure).max(LIMITS.benchTasks).optional(),
  /** The fewest replies on tape for any task's first request in any run, and the most that the version drew. */
  repeats: z.strictObject({ held: Count, used: Count }).optional(),
});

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

export const PetriObject = z.discriminatedUnion('protocol', [
  Harness,
  Proposal,
  Manifest,
  Task,
  Bench,
  Tape,
  Chunk,
  Report,
  Evidence,
  Trace,
]);
