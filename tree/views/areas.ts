import type { AreaView } from '../../schema/views.ts';
import { sum } from '../../stats/statistics.ts';
import type { TreeState } from '../rules/state.ts';
import { deltaOf, SATURATED_AFTER, scoreBpOf } from '../rules/tally.ts';
import { numberOf } from '../rules/version.ts';
import { averageOf } from './change.ts';

export function areaViews(state: TreeState): AreaView[] {
  return [...state.tally.areas].map(([area, tally]) => {
    const { totals, wins } = tally;
    const best = tally.verified.at(0);
    const open = tally.isSpent(SATURATED_AFTER) ? 'SATURATED' : 'OPEN';
    const before = state.earlier.flatMap(({ areas }) => areas.filter((row) => row.area === area));
    const earlier = { tried: sum(before.map((row) => row.tried)), wins: sum(before.map((row) => row.wins)) };
    return {
      area,
      ...totals,
      verdict: wins > 0 ? 'PRODUCTIVE' : totals.versions + earlier.tried === 0 ? 'NEVER TRIED' : open,
      wins,
      undecided: totals.rejected - tally.rejected || undefined,
      ...(earlier.tried > 0 && { earlier }),
      best: best && {
        id: best.id,
        number: numberOf(best),
        deltaBp: deltaOf(best),
        scoreBp: scoreBpOf(best),
        average: averageOf(state.settings),
      },
    };
  });
}
