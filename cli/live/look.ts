// A live look at one or two harnesses, which is neither recorded nor signed.
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { requireProvider } from '../../bench/model/endpoint.ts';
import type { LiveModel } from '../../bench/model/model.ts';
import { distinctSlots, missingReplies, type Plan, Recorder } from '../../bench/model/recorder.ts';
import { progress } from '../print/output.ts';
import { type ModeOptions, noteEstimate, type Spent, spending, spentView } from './spending.ts';

export const MODE_BANNERS = {
  replay: 'This is a replay. Nothing is signed.',
  live: 'This is live and unsigned. Every reply is new, and none is recorded.',
};

/** Stays with the result when the banner, on stderr, does not. */
export const LIVE_LABEL = 'Live and unsigned.';

export const withoutTape = (evaluator: Evaluator): Evaluator => ({ ...evaluator, replies: async () => [] });

async function buyAll(evaluator: Evaluator, live: LiveModel, plans: readonly Plan[]): Promise<Evaluator> {
  requireProvider(evaluator.settings.model);
  const recorder = new Recorder(withoutTape(evaluator), live);
  const slots = await Promise.all(plans.map((plan) => missingReplies(recorder.replay, plan)));
  noteEstimate(
    live,
    evaluator.settings.model,
    distinctSlots(slots.flat()).map(({ call }) => call),
  );
  const show = progress('Calling the model: tasks');
  const total = plans.flatMap((plan) => plan.tasks).length;
  let done = 0;
  for (const plan of plans) await recorder.fill(plan, () => show(++done, total));
  return recorder.replay;
}

/**
 * An evaluator that can run the plans on new replies alone, so that no live number meets a replay number. Plans that send the
 * same request in the same run share its reply, as they would on a tape.
 */
export function liveEvaluator(
  evaluator: Evaluator,
  options: ModeOptions,
  plans: readonly Plan[],
): Promise<{ evaluator: Evaluator; spent?: Spent }> {
  return spending(options, async (live) => ({
    evaluator: await buyAll(evaluator, live, plans),
    spent: spentView(live),
  }));
}
