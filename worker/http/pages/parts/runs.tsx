import type { FC } from 'hono/jsx';
import type { Outcome } from '../../../../schema/fields.ts';
import { flipOf } from '../../../../tree/views/flips.ts';

const SIGNS: Record<Outcome, string> = { pass: '✓', fail: '✕', timeout: 'T', crash: 'C', 'harness-error': 'E' };

/** One mark for each run. Given the baseline's outcomes, it rings the runs that flipped. */
export const Runs: FC<{ outcomes: Outcome[]; parentOutcomes?: Outcome[] }> = ({ outcomes, parentOutcomes = [] }) => {
  const names = outcomes.map((outcome, run) =>
    flipOf({ outcomes, parentOutcomes }, run) ? `${outcome} flipped` : outcome,
  );
  return (
    <span class="runs" role="img" aria-label={names.join(', ')}>
      {outcomes.map((outcome, run) => (
        <i class={names[run]}>{SIGNS[outcome]}</i>
      ))}
    </span>
  );
};
