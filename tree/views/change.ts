// How every view words a change, which is measured run against run and not from the two scores.
import type { VersionView } from '../../schema/views.ts';
import { signedBp } from '../../schema/words.ts';

export const CHANGE_RULE =
  'A change is the median of the differences run by run, so it need not equal the gap between two scores.';

type Compared = Pick<VersionView, 'scoreBp' | 'parentScoreBp' | 'deltaBp'>;

/** The line that must stand beside a change which is not the gap between its two scores. */
export function changeCaveat({ scoreBp, parentScoreBp, deltaBp }: Compared): string | undefined {
  if (scoreBp === undefined || parentScoreBp === undefined || deltaBp === undefined) return undefined;
  const gap = scoreBp - parentScoreBp;
  if (gap === deltaBp) return undefined;
  return `The scores differ by ${signedBp(gap)}, but a change is the median of the differences run by run.`;
}

/** A cost has no unit in common with a score, so it is never given in bp. */
export const costChange = (bp: number): string => `${bp < 0 ? '' : '+'}${bp / 100}%`;
