// A live look at one or two harnesses, which is neither recorded nor signed.
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import type { Plan } from '../../bench/evaluate/recorder.ts';
import { requireProvider } from '../../model/endpoint.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { plural } from '../../schema/words.ts';
import { note, waitingFor } from '../print/output.ts';
import { buyReplies } from './buy.ts';
import { Journal } from './journal.ts';
import { type ModeOptions, type Spent, spending, spentView } from './spending.ts';

export const MODE_BANNERS = {
  replay: 'This is a replay. Nothing is signed.',
  live: 'This is live and unsigned. Every reply is new, and none is recorded.',
};

/** Stays with the result when the banner, on stderr, does not. */
export const LIVE_LABEL = 'Live and unsigned.';

export const withoutTape = (evaluator: Evaluator): Evaluator => ({ ...evaluator, replies: async () => [] });

/** The same look has the same name under any cap and prices, so that it can go on under a higher cap. */
function nameOf({ settings: { tree, engine, model, models, budget } }: Evaluator, plans: readonly Plan[]): string {
  return `look-${sha256Hex(JSON.stringify([tree, engine, model, models, budget, plans]))}`;
}

/**
 * Gives `work` an evaluator that can run the plans on new replies alone, so that no live number meets a replay number.
 * Plans that send the same request in the same run share its reply, as they would on a tape. The replies are kept until
 * `work` ends: an interrupted look goes on from them, and a finished one leaves none for the next.
 */
export function liveLook<Result extends object>(
  evaluator: Evaluator,
  options: ModeOptions,
  plans: readonly Plan[],
  work: (evaluator: Evaluator) => Promise<Result>,
): Promise<Result & { spent: Spent }> {
  const { settings } = evaluator;
  return spending(options, settings, async (live) => {
    requireProvider(settings.model);
    const journal = await waitingFor(
      'another run of this look',
      Journal.open(nameOf(evaluator, plans), settings.model),
    );
    try {
      const purchase = { evaluator: withoutTape(evaluator), plans, label: 'Calling the model', journal };
      const result = await work((await buyReplies(live, purchase)).replay);
      journal.keepOnly([]);
      return { ...result, spent: spentView(live) };
    } finally {
      const kept = journal.read().length;
      if (kept > 0)
        note(`${journal.path} keeps ${plural(kept, 'reply', 'replies')}. Run this again to go on with them.`);
      journal.close();
    }
  });
}
