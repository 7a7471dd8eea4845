import { mapConcurrently } from '../schema/concurrent.ts';
import type { ObjectSource } from '../schema/objects.ts';
import { scoreSide } from '../tree/rules/measure.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { headOf } from '../tree/rules/survey.ts';
import { scoreOf } from '../tree/rules/version.ts';
import { reportedSide } from './check-entry.ts';

const FETCHES = 6;

/** Cost settles a tie for the best score, and the log does not hold it. */
export async function weighBest(state: TreeState, objects: ObjectSource): Promise<void> {
  const { root, tally } = state;
  const contenders = [...new Set([...(root ? [root] : []), ...tally.accepted.slice(0, tally.accepted.length)])];
  const best = scoreOf(headOf(state))?.candMedianBp;
  const tied = contenders.filter((version) => scoreOf(version)?.candMedianBp === best);
  if (tied.length < 2) return;
  await mapConcurrently(tied, FETCHES, async (version) => {
    if (version.found) return;
    const { tokensPerTask, costPerTask } = scoreSide(
      await reportedSide(objects, scoreOf(version)?.report),
      state.settings,
    );
    tally.set(version, false);
    version.found = { tokensPerTask, costPerTask };
    tally.set(version, true);
  });
}
