// Where a version and its baseline part ways on a task. Both ran with the same seeds, so their runs pair up.
import type { Trace } from '../../schema/trace.ts';
import type { TaskRow } from '../../schema/views.ts';

type Paired = Pick<TaskRow, 'outcomes' | 'parentOutcomes'>;

/** `lost` is a run that the baseline passes and the version does not, and `gained` the reverse. */
export function flipOf({ outcomes, parentOutcomes }: Paired, run: number): 'lost' | 'gained' | undefined {
  const [ours, theirs] = [outcomes[run], parentOutcomes[run]];
  if (!theirs || (ours === 'pass') === (theirs === 'pass')) return undefined;
  return ours === 'pass' ? 'gained' : 'lost';
}

export const flippedRuns = (row: Paired, flip: 'lost' | 'gained'): number[] =>
  [...row.outcomes.keys()].filter((run) => flipOf(row, run) === flip);

/** A check's evidence gives a task's commonest failure, which may be of a run that the baseline fails too. */
export const mayHideLoss = (row: TaskRow): boolean =>
  row.change === 'lost' && row.outcomes.some((outcome, run) => outcome !== 'pass' && !flipOf(row, run));

export const failureIn = (trace: Trace | undefined, run: number | undefined): Trace['failures'][number] | undefined =>
  trace?.failures.find(({ runs }) => run !== undefined && runs.includes(run));

const AND = new Intl.ListFormat('en-GB');

/** People count runs from 1. */
export const runsText = (runs: readonly number[]): string =>
  `${runs.length === 1 ? 'run' : 'runs'} ${AND.format(runs.map((run) => String(run + 1)))}`;
