import type { FC } from 'hono/jsx';
import type { Outcome } from '../../../../schema/fields.ts';
import { percent } from '../../../../schema/words.ts';
import { flipOf, type Paired } from '../../../../tree/views/flips.ts';

const SIGNS: Record<Outcome, string> = { pass: '✓', fail: '✕', timeout: 'T', crash: 'C', 'harness-error': 'E' };

/** One mark for each run, which for a partial score is its percent. Given the other side's runs, it rings those that differ. */
export const Runs: FC<Pick<Paired, 'outcomes'> & Partial<Paired>> = ({ parentOutcomes = [], ...row }) => {
  const marks = row.outcomes.map((outcome, run) => {
    const flipped = flipOf({ ...row, parentOutcomes }, run) ? ' flipped' : '';
    const scoreBp = outcome === 'fail' && row.scoresBp?.[run];
    return scoreBp
      ? { kind: `part${flipped}`, name: percent(scoreBp) + flipped, sign: Math.max(1, Math.floor(scoreBp / 100)) }
      : { kind: outcome + flipped, name: outcome + flipped, sign: SIGNS[outcome] };
  });
  return (
    <span class="runs" role="img" aria-label={marks.map(({ name }) => name).join(', ')}>
      {marks.map(({ kind, sign }) => (
        <i class={kind}>{sign}</i>
      ))}
    </span>
  );
};
