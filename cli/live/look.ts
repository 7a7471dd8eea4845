// A live look at one or two harnesses, which is neither recorded nor signed.
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { requireProvider } from '../../bench/model/endpoint.ts';
import type { Plan } from '../../bench/model/recorder.ts';
import { buyReplies } from './buy.ts';
import { type ModeOptions, type Spent, spending, spentView } from './spending.ts';

export const MODE_BANNERS = {
  replay: 'This is a replay. Nothing is signed.',
  live: 'This is live and unsigned. Every reply is new, and none is recorded.',
};

/** Stays with the result when the banner, on stderr, does not. */
export const LIVE_LABEL = 'Live and unsigned.';

export const withoutTape = (evaluator: Evaluator): Evaluator => ({ ...evaluator, replies: async () => [] });

/**
 * An evaluator that can run the plans on new replies alone, so that no live number meets a replay number. Plans that send the
 * same request in the same run share its reply, as they would on a tape.
 */
export function liveEvaluator(
  evaluator: Evaluator,
  options: ModeOptions,
  plans: readonly Plan[],
): Promise<{ evaluator: Evaluator; spent?: Spent }> {
  return spending(options, evaluator.settings, async (live) => {
    requireProvider(evaluator.settings.model);
    const { replay } = await buyReplies(live, { evaluator: withoutTape(evaluator), plans, label: 'Calling the model' });
    return { evaluator: replay, spent: spentView(live) };
  });
}
