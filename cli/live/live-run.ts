// `--mode live`: runs one or two harnesses on new replies, which are neither recorded nor signed.
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { type Plan, repliesFor } from '../../bench/evaluate/recorder.ts';
import { requireProvider } from '../../model/endpoint.ts';
import type { Journal } from '../../model/journal.ts';
import { SameServer } from '../../model/served.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { buyReplies } from './buy.ts';
import { withJournal } from './journals.ts';
import { type ModeOptions, type Spent, spending, spentView } from './spending.ts';

export const LIVE_LABEL = 'Live and unsigned.';

export const withoutTape = (evaluator: Evaluator): Evaluator => ({ ...evaluator, replies: async () => [] });

/**
 * Gives `work` an evaluator for each side, which runs it on new replies alone, so that no live number meets a replayed
 * one. The sides share no reply, so a harness against itself shows the model's noise. The replies are kept until `work`
 * ends: an interrupted run goes on from them, and a finished one leaves none for the next.
 */
export function runLive<Result extends object>(
  evaluator: Evaluator,
  options: ModeOptions,
  plan: Plan,
  other: Plan | undefined,
  work: (ours: Evaluator, theirs?: Evaluator) => Promise<Result>,
): Promise<Result & { spent: Spent }> {
  const { tree, engine, model, models, budget, judge } = evaluator.settings;
  const plans = other ? [plan, other] : [plan];
  // The name leaves out the cap and the prices, so that a run can go on under a higher cap.
  const id = sha256Hex(JSON.stringify([tree, engine, model, models, budget, plans, ...(judge ? [judge] : [])]));
  return spending(options, evaluator.settings, (live) => {
    requireProvider(model);
    async function run(...journals: Journal[]): Promise<Result & { spent: Spent }> {
      const server = other && new SameServer([], options.allowServed);
      const sides = plans.map((side, i) => ({
        ...side,
        replies: repliesFor(withoutTape(evaluator), live, { journal: journals[i], server }),
      }));
      await buyReplies(live, { evaluator, sides, label: 'Calling the model' });
      const [ours = evaluator, theirs] = sides.map(({ replies }) => ({ ...evaluator, replies: replies.held }));
      const result = await work(ours, theirs);
      for (const journal of journals) journal.keepOnly([]);
      return { ...result, spent: spentView(live) };
    }
    const of = 'this live run';
    return withJournal({ name: `live-${id}`, was: `look-${id}`, model, of }, (ours) =>
      other ? withJournal({ name: `live-${id}-against`, of }, (theirs) => run(ours, theirs)) : run(ours),
    );
  });
}
