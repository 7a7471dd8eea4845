// What the pages need from a whole tree. It is made inside the ledger, and its size does not grow with the tree's.

import type { Area, Metric } from '../../../schema/fields.ts';
import type { Confirmation, FrontierView, VersionView } from '../../../schema/views.ts';
import { PLACEHOLDERS } from '../../rules/placeholders.ts';
import type { TreeState } from '../../rules/state.ts';
import { isSaturated, resolveVersion } from '../../rules/survey.ts';
import { numberOf, type Version } from '../../rules/version.ts';
import { frontierView } from '../frontier.ts';
import { confirmationOf } from '../sealed.ts';
import { versionView } from '../views.ts';
import { type Branch, foldTree, type Window } from './fold.ts';
import { type Plot, plotOf } from './plot.ts';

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
  /** With one version more than a page shows, if there are more. */
  frontier: FrontierView;
  /** The newest first. */
  latest: VersionView[];
  /** The latest looks at the sealed tasks, the newest first. */
  looks: (Confirmation & { number: string })[];
}

const LATEST = 10;
export const SHOWN_FRONTIER = 6;

function forksOf(state: TreeState, parent: Version | undefined): Overview['forks'] {
  const fork = (area: Area): Fork => ({ area, saturated: isSaturated(state, { area, motif: PLACEHOLDERS.motif }) });
  const own = parent?.parent && parent.metric === 'score' ? parent.about?.area : undefined;
  return { score: fork(own ?? 'loop'), tokens: fork('budget') };
}

export function overviewOf(state: TreeState, { from, skip = 0 }: Window): Overview {
  const start = from === undefined ? undefined : resolveVersion(state, from);
  const show = (version: Version): VersionView => ({ ...versionView(state, version), verifications: [] });
  return {
    branch: foldTree(state, start, skip, show),
    forks: forksOf(state, start),
    plot: plotOf(state),
    frontier: { ...frontierView(state, 0), versions: state.standouts.frontier.slice(0, SHOWN_FRONTIER + 1).map(show) },
    latest: state.versions.slice(-LATEST).reverse().map(show),
    looks: (state.sealed?.looks ?? [])
      .slice(-LATEST)
      .reverse()
      .map((look) => ({ ...confirmationOf(look), number: numberOf(look.version) })),
  };
}
