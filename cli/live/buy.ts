// Buys the replies that harnesses lack, with an estimate and progress. The caller decides what becomes of them.

import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { gapsIn, type Plan, repeatSlots, solveSides } from '../../bench/evaluate/recorder.ts';
import { type Cost, totalOf } from '../../model/cap.ts';
import { endpointFor } from '../../model/endpoint.ts';
import type { LiveModel } from '../../model/model.ts';
import { type Replies, unanswered } from '../../model/replies.ts';
import type { ReplySource } from '../../model/tape.ts';
import { JUDGE_ROLE } from '../../schema/derived.ts';
import { slotKey } from '../../schema/slots.ts';
import { sum } from '../../stats/statistics.ts';
import { progress, waitingFor, warn } from '../print/output.ts';
import { Estimate } from './estimate.ts';
import { finishingCalls } from './signals.ts';

/** Sides with the same `replies` share the reply to a request that both send in the same run. */
export interface Side extends Plan {
  replies: Replies;
  /** What it runs on, if not on `replies.source` as it is. */
  source?: ReplySource;
}

export interface Purchase {
  evaluator: Evaluator;
  sides: readonly Side[];
  /** Shown beside the progress, such as "Recording n003". */
  label: string;
  /** Also holds this many replies to each task's first request in each run. */
  repeats?: number;
  /** What one run of one task took for the harness's parent. */
  parentsRun?: Cost;
  /** For a comparison in rounds, which `run` makes. The sides' plans are then its first round. */
  rounds?: { typicalRuns: number; run(): Promise<unknown> };
}

/** Afterwards each side can run to its end on the replies that it holds. */
export async function buyReplies(live: LiveModel, purchase: Purchase): Promise<void> {
  const { evaluator, sides, label, repeats = 0, parentsRun, rounds } = purchase;
  const surveying = sides.map(async (side) => ({
    side,
    spares: repeats > 0 ? await side.replies.lacking(await repeatSlots(evaluator, side, repeats)) : [],
    ...(await gapsIn({ ...evaluator, replies: side.replies.held }, side)),
  }));
  const gaps = await waitingFor('a replay to find what is missing', Promise.all(surveying));
  const sources = Map.groupBy(gaps, ({ side }) => side.replies);
  const wanted = [...sources.values()].flatMap((of) => unanswered(of.flatMap((one) => [...one.slots, ...one.spares])));
  if (wanted.length === 0 && !rounds) return;
  // The judge is asked last, and its missing key must show before the answers are paid for.
  const { judge } = evaluator.settings;
  if (judge !== undefined) endpointFor(judge, JUDGE_ROLE, process.env);

  const show = progress(`${label}: replies`);
  const costs = new Map<string, Cost>();
  let saved = 0;
  let refused = 0;
  for (const replies of sources.keys()) {
    replies.onBought = ({ model, reply }, cost) => {
      costs.set(slotKey(reply), cost);
      if (reply.tooLong !== undefined && ++refused === 1)
        warn(`The server for ${model} refused a request as too long, so that call rejects inside the harness.`);
      show(++saved, Math.max(sum([...sources.keys()].map(({ asked }) => asked)), wanted.length));
    };
  }

  const estimate = new Estimate(live);
  const known = wanted.length > 0 && estimate.ofCalls(evaluator.settings, wanted);
  if (known && rounds)
    estimate.revise(totalOf([known], rounds.typicalRuns), 'the rounds that a change with no effect takes');
  if (parentsRun) estimate.revise(totalOf([parentsRun], sum(gaps.map(({ runs }) => runs))), "its parent's use");
  const unfinished = sum(gaps.map(({ tasks }) => tasks));
  await finishingCalls(live, async () => {
    if (rounds) return rounds.run();
    const lacking = gaps.flatMap(({ side, runs }) =>
      runs > 0 ? { ...side, replies: side.source ?? side.replies.source } : [],
    );
    await solveSides(evaluator, lacking, live.concurrency, ({ replies }) =>
      estimate.afterTask(totalOf(replies.flatMap((reply) => costs.get(slotKey(reply)) ?? [])), unfinished),
    );
    for (const { side, spares } of gaps) await side.replies.source(spares);
  });
}
