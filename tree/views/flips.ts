// Where two versions part ways on a task. Both ran with the same seeds, so their runs pair up.
import type { TaskRow } from '../../schema/views.ts';

export type Paired = Omit<TaskRow, 'task' | 'change'>;

/** Each run's score, on the version's side or on its baseline's. */
export function scoresIn(row: Paired, side: 'ours' | 'theirs'): number[] {
  const [outcomes, scores] = side === 'ours' ? [row.outcomes, row.scoresBp] : [row.parentOutcomes, row.parentScoresBp];
  return scores ?? outcomes.map((outcome) => (outcome === 'pass' ? 10_000 : 0));
}

/** `lost` is a run in which the version scores lower than its baseline, and `gained` the reverse. */
export function flipOf(row: Paired, run: number): 'lost' | 'gained' | undefined {
  const [ours, theirs] = [scoresIn(row, 'ours')[run], scoresIn(row, 'theirs')[run]];
  if (ours === undefined || theirs === undefined || ours === theirs) return undefined;
  return ours > theirs ? 'gained' : 'lost';
}

export const flippedRuns = (row: Paired, flip: 'lost' | 'gained'): number[] =>
  [...row.outcomes.keys()].filter((run) => flipOf(row, run) === flip);

/** The run to read first: the one that did most to move the task, or else the first with the lowest score. */
export function tellingRun(row: Paired): number {
  const [ours, theirs] = [scoresIn(row, 'ours'), scoresIn(row, 'theirs')];
  const moves = ours.map((score, run) => score - (theirs[run] ?? score));
  const direction = Math.sign(moves.reduce((total, move) => total + move, 0)) || -1;
  const most = Math.max(...moves.map((move) => move * direction));
  return most > 0 ? moves.indexOf(most * direction) : ours.indexOf(Math.min(...ours));
}

/** A check's evidence gives a task's commonest failure, which may be of a run that the baseline fails too. */
export const mayHideLoss = (row: TaskRow): boolean =>
  row.change === 'lost' && row.outcomes.some((outcome, run) => outcome !== 'pass' && flipOf(row, run) !== 'lost');

const AND = new Intl.ListFormat('en-GB');

/** People count runs from 1. */
export const runsText = (runs: readonly number[]): string =>
  `${runs.length === 1 ? 'run' : 'runs'} ${AND.format(runs.map((run) => String(run + 1)))}`;
