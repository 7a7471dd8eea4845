// How every view words a change. Formats 1 and 2 measure it run against run, and not from the two scores.

import type { Measurement } from '../../schema/messages.ts';
import type { TreeView, VersionView } from '../../schema/views.ts';
import { percent, plural, pointsBetween, signedPoints } from '../../schema/words.ts';
import { signTestBp, sum } from '../../stats/statistics.ts';
import { inRounds, type Terms } from '../rules/terms.ts';

/** How a tree's scores and costs are taken over its runs. */
export const averageOf = (settings: Pick<Terms, 'tree' | 'format'>): 'mean' | 'median' =>
  inRounds(settings) ? 'mean' : 'median';

export const CHANGE_RULE =
  'A change is the median of the differences run by run, so it need not equal the gap between two scores.';

type Compared = Pick<VersionView, 'scoreBp' | 'parentScoreBp' | 'deltaBp'>;

/** The line that must stand beside a change which is not the gap between its two scores. */
export function changeCaveat({ scoreBp, parentScoreBp, deltaBp }: Compared): string | undefined {
  if (scoreBp === undefined || parentScoreBp === undefined || deltaBp === undefined) return undefined;
  const gap = scoreBp - parentScoreBp;
  if (gap === deltaBp) return undefined;
  return `The scores differ by ${signedPoints(gap)}, but a change is the median of the differences run by run.`;
}

/** A version's change in score, as every view gives it. A change of means is the gap between the two scores shown. */
export const changeText = ({
  scoreBp,
  deltaBp = 0,
  average,
}: Pick<VersionView, 'scoreBp' | 'deltaBp' | 'average'>): string =>
  average === 'mean' && scoreBp !== undefined ? pointsBetween(scoreBp - deltaBp, scoreBp) : signedPoints(deltaBp);

/** The same from a check's or a report's numbers. */
export const measuredChange = ({ candMedianBp, deltaMedianBp, finding }: Measurement): string =>
  changeText({ scoreBp: candMedianBp, deltaBp: deltaMedianBp, average: finding ? 'mean' : 'median' });

/** What a score is made of. Partial scores put it above the share of tasks that pass. */
export function runsBehind(
  { average, passed = [], scoreBp = 0 }: Pick<VersionView, 'average' | 'passed' | 'scoreBp'>,
  tasks: number,
): string {
  const hasParts = average === 'mean' && scoreBp > Math.round((10_000 * sum(passed)) / (passed.length * tasks));
  return `${average} of runs that pass ${passed.join(', ')} of ${plural(tasks, 'task')}${hasParts ? ', with partial scores on others' : ''}`;
}

/** How far the head has come from the root. */
export const liftText = ({ head, liftBp = 0 }: Pick<TreeView, 'head' | 'liftBp'>): string =>
  changeText({ scoreBp: head?.scoreBp, deltaBp: liftBp, average: 'mean' });

/** The other scores that a view gives are on the public tasks, and it is this one that decides. */
export function sealedScoreText({ sealed }: Pick<TreeView, 'sealed'>): string[] {
  if (sealed?.scoreBp === undefined) return [];
  return [
    `On the sealed tasks the head scores ${percent(sealed.scoreBp)}, a lift of ${signedPoints(sealed.liftBp ?? 0)}.`,
  ];
}

/** How a version compares with its baseline, in the fields of a view. */
export function changeView(
  numbers: Measurement,
): Pick<
  VersionView,
  'results' | 'parentScoreBp' | 'deltaBp' | 'gained' | 'lost' | 'pBp' | 'tasksNeeded' | 'tokenDeltaBp'
> {
  const {
    parentMedianBp: parentScoreBp,
    deltaMedianBp: deltaBp,
    gained,
    lost,
    tokenDeltaBp,
    results,
    finding,
  } = numbers;
  const pBp = finding?.pBp ?? (deltaBp < 0 ? signTestBp(lost, gained) : signTestBp(gained, lost));
  return { results, parentScoreBp, deltaBp, gained, lost, pBp, tasksNeeded: finding?.tasksNeeded, tokenDeltaBp };
}
