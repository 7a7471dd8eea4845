// What the pages need from a whole tree. It is made inside the ledger, and its size does not grow with the tree's.

import type { Area, Metric } from '../../../schema/fields.ts';
import type { Confirmation, FrontierView, VersionView } from '../../../schema/views.ts';
import { PLACEHOLDERS } from '../../rules/placeholders.ts';
import type { TreeState } from '../../rules/state.ts';
import { headOf, isSaturated, resolveVersion } from '../../rules/survey.ts';
import { spentBy } from '../../rules/tally.ts';
import { numberOf, scoreOf, type Version } from '../../rules/version.ts';
import { frontierView, tiesText, tradesOf } from '../frontier.ts';
import { confirmationOf, looksText } from '../sealed.ts';
import { versionView } from '../views.ts';
import { type Branch, foldTree, type Window } from './fold.ts';
import { type Plot, plotOf, thin } from './plot.ts';

/** The idea that a fork starts as, and what the host would ask of it. */
export interface Fork {
  area: Area;
  saturated: boolean;
}

export interface Overview {
  branch: Branch<VersionView> | undefined;
  /** For a fork of the version that `branch` starts at. */
  forks: Record<Metric, Fork>;
  plot: Plot;
  /** The versions that merge the one that `branch` starts at, the newest first. */
  mergedInto: VersionView[];
  /** What the head costs beside the root: its steps' changes, multiplied. */
  costChangeBp: number | undefined;
  /** Trades of score for cost, evenly spread from the best score to the lowest cost. `trades` counts them all. */
  frontier: { shown: (VersionView & { ties: string })[]; trades: number; merges: FrontierView['merges'] };
  /** The newest first. */
  latest: VersionView[];
  /** The latest looks at the sealed tasks, the newest first. */
  looks: (Confirmation & { number: string })[];
  looksNote: string | undefined;
}

const LATEST = 10;
const SHOWN_FRONTIER = 6;

function forksOf(state: TreeState, parent: Version | undefined): Overview['forks'] {
  const fork = (area: Area): Fork => ({ area, saturated: isSaturated(state, { area, motif: PLACEHOLDERS.motif }) });
  const own = parent?.parent && parent.metric === 'score' ? parent.about?.area : undefined;
  return { score: fork(own ?? 'loop'), tokens: fork('budget') };
}

/** Formats 1 and 2 give a cost as a median and its change over all runs, so the ratio of two costs would be a second figure. */
function costChangeOf(state: TreeState): number | undefined {
  let factor = 1;
  for (let step = headOf(state); step?.baseline; step = step.baseline) {
    if (spentBy(step.baseline) === 0) return undefined;
    factor *= 1 + (scoreOf(step)?.tokenDeltaBp ?? 0) / 10_000;
  }
  return Math.round(10_000 * (factor - 1));
}

export function overviewOf(state: TreeState, { from, skip = 0 }: Window): Overview {
  const start = from === undefined ? undefined : resolveVersion(state, from);
  const show = (version: Version): VersionView => ({ ...versionView(state, version), verifications: [] });
  const trades = tradesOf(state);
  return {
    branch: foldTree(state, start, skip, show),
    forks: forksOf(state, start),
    plot: plotOf(state),
    mergedInto: state.versions
      .filter(({ merges }) => start && merges === start)
      .slice(-LATEST)
      .reverse()
      .map(show),
    costChangeBp: costChangeOf(state),
    frontier: {
      shown: thin(trades, SHOWN_FRONTIER).map(({ version, ties }) => ({ ...show(version), ties: tiesText(ties) })),
      trades: trades.length,
      merges: frontierView(state, 0).merges,
    },
    latest: state.versions.slice(-LATEST).reverse().map(show),
    looks: (state.sealed?.looks ?? [])
      .slice(-LATEST)
      .reverse()
      .map((look) => ({ ...confirmationOf(look), number: numberOf(look.version) })),
    looksNote: state.sealed && looksText(state, state.sealed),
  };
}
