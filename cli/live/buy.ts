// Buys the replies that harnesses lack. What becomes of them, a tape or nothing, is the caller's to decide.
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { distinctSlots, gapsIn, type Plan, Recorder, repeatSlots } from '../../bench/evaluate/recorder.ts';
import { type Cost, totalOf } from '../../model/cap.ts';
import type { LiveModel } from '../../model/model.ts';
import type { ServedNames } from '../../model/served.ts';
import { plural } from '../../schema/words.ts';
import { note, progress, waitingFor, warn } from '../print/output.ts';
import { Estimate } from './estimate.ts';
import type { Journal } from './journal.ts';
import { finishingCalls } from './signals.ts';

export interface Purchase {
  /** Its replies are those that need not be bought. */
  evaluator: Evaluator;
  plans: readonly Plan[];
  /** Shown beside the progress, such as "Recording n003". */
  label: string;
  /** Keeps each reply as it arrives, and holds those of a command that was stopped. */
  journal?: Journal;
  /** Stops the purchase at a reply from another model. */
  names?: ServedNames;
  /** Also holds this many replies to each task's first request in each run. */
  repeats?: number;
  /** What one run of one task took for the harness's parent. */
  parentsRun?: Cost;
}

/** Gives an evaluator that can run the plans to their end, and says whether `evaluator` lacked anything. */
export async function buyReplies(live: LiveModel, purchase: Purchase): Promise<{ replay: Evaluator; lacked: boolean }> {
  const { evaluator, plans, label, journal, names, repeats = 0, parentsRun } = purchase;
  const earlier = (journal?.read() ?? []).filter((bought) => names?.admits(bought) ?? true).map(({ reply }) => reply);
  if (earlier.length > 0) note(`Resuming with ${plural(earlier.length, 'reply', 'replies')} already paid for.`);
  const show = progress(`${label}: replies`);
  let saved = 0;
  let tooLong = 0;
  const recorder = new Recorder(evaluator, live, earlier, (bought) => {
    // A reply that is refused was still paid for, and the user may yet allow its name.
    journal?.save(bought);
    names?.require(bought);
    if (bought.reply.tooLong !== undefined && ++tooLong === 1)
      warn(`The server for ${bought.model} refused a request as too long, so that call rejects inside the harness.`);
    show(++saved, Math.max(recorder.asked, wanted.length));
  });
  const { replay } = recorder;
  const repeated = repeats > 0 ? await Promise.all(plans.map((plan) => repeatSlots(evaluator, plan, repeats))) : [];
  const spares = await recorder.lacking(repeated.flat());
  const gaps = await waitingFor('a replay to find what is missing', gapsIn(replay, plans));
  const wanted = distinctSlots([...gaps.slots, ...spares]);
  if (wanted.length === 0) return { replay, lacked: earlier.length > 0 };

  const estimate = new Estimate(live);
  estimate.ofCalls(evaluator.settings, wanted);
  if (parentsRun) estimate.revise(totalOf([parentsRun], gaps.runs), "its parent's use");
  async function buy(): Promise<void> {
    for (const plan of gaps.runs > 0 ? plans : [])
      await recorder.fill(plan, (cost) => estimate.afterTask(cost, gaps.tasks));
    await recorder.source(spares);
  }
  await (journal ? finishingCalls(live, buy) : buy());
  return { replay, lacked: true };
}
