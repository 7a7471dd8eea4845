// What a recorder of a command tree stores: each trial, and lists of their scores.
import { z } from 'zod';
import { charge } from './derived.ts';
import { Count, Id, line, list, ModelId, TaskId } from './fields.ts';
import { LIMITS } from './limits.ts';
import { Failure, Passing, ReportedRun } from './report.ts';
import { Price } from './settings.ts';
import { Reply } from './tape.ts';

/** What one call used. */
const Bill = Reply.pick({ inputTokens: true, outputTokens: true, cacheRead: true, cacheWritten: true }).extend({
  model: ModelId,
  served: line(1, 128).optional().describe("The model's name, as the server gave it"),
});

const Run = Count.max(LIMITS.runs - 1);

/** One trial of a command. The host reads its plain fields, and only a verifier opens `data`. */
export const StoredTrial = z.strictObject({
  protocol: z.literal('petri/trial/1'),
  harness: Id,
  task: Id.describe("The task's content id"),
  run: Run,
  model: ModelId.describe('The model that the harness was given'),
  bills: list(Bill),
  prices: z.array(Price).min(1).max(16).optional().describe('For the models of its bills that the tree does not price'),
  data: z.base64().describe('The start of its output, its change and its calls, compressed'),
  more: z
    .array(Id)
    .min(1)
    .max(LIMITS.trialBytes / LIMITS.blobBytes - 1)
    .optional()
    .describe('The blobs in which `data` goes on'),
});

/** A recorder's word on one trial. */
export const RecordedRun = ReportedRun.omit({ replayed: true, foreign: true, flaky: true }).extend({
  task: TaskId,
  run: Run,
  trial: Id,
});

/** Some of a harness's trials. The first recording of a task's run stands, and so does its first trace. */
export const Recording = z.strictObject({
  protocol: z.literal('petri/recording/1'),
  harness: Id,
  trials: z.array(RecordedRun).min(1).max(500),
  failures: z.array(Failure).max(500).optional(),
  passes: z.array(Passing).max(500).optional(),
});

export type StoredTrial = z.infer<typeof StoredTrial>;
export type RecordedRun = z.infer<typeof RecordedRun>;
export type Recording = z.infer<typeof Recording>;

/** What a trial spent, as its run reports it. It has a cost if the tree has prices, and each of its models has one. */
export function spendingOf(
  { bills, prices: own = [] }: Pick<StoredTrial, 'bills' | 'prices'>,
  prices: readonly Price[] | undefined,
): Pick<ReportedRun, 'tokens' | 'outputTokens' | 'cost'> {
  let [tokens, outputTokens, cost] = [0, 0, prices && 0];
  for (const bill of bills) {
    const price = [...(prices ?? []), ...own].find(({ model }) => model === bill.model);
    tokens += bill.inputTokens + bill.outputTokens;
    outputTokens += bill.outputTokens;
    cost = price && cost !== undefined ? Math.min(cost + charge(bill, price), Number.MAX_SAFE_INTEGER) : undefined;
  }
  return { tokens, outputTokens, ...(cost !== undefined && { cost }) };
}

/** What a recording's message says of the names that servers gave: the first 16, in the order that they appear. */
export function servedInTrials(trials: readonly StoredTrial[]): { model: string; name: string }[] | undefined {
  const named = trials.flatMap(({ bills }) =>
    bills.flatMap(({ model, served }) => (served ? { model, name: served } : [])),
  );
  const distinct = [...new Map(named.map((one) => [`${one.model} ${one.name}`, one])).values()];
  return distinct.length > 0 ? distinct.slice(0, 16) : undefined;
}
