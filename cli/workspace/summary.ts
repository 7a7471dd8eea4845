// A preview as Markdown, for a pull request.

import type { TaskRow } from '../../schema/views.ts';
import { flippedRuns, mayHideLoss, runsText } from '../../tree/views/flips.ts';
import { block, span } from '../print/markdown.ts';
import { numberRows } from '../print/version.ts';
import { type Gate, passesIn } from './gate.ts';
import type { Preview } from './preview.ts';

export interface Summary extends Preview {
  target: string;
  against?: string;
  /** Absent when nothing was asked of the score. */
  gate?: Gate;
  /** The caveats that bear on these numbers. */
  notes: readonly string[];
}

const LISTED_TASKS = 25;

function taskList(title: string, rows: readonly TaskRow[], { failures }: Preview): string[] {
  if (rows.length === 0) return [];
  const items = rows.slice(0, LISTED_TASKS).map((row) => {
    const { task, outcomes, parentOutcomes, change } = row;
    const before = parentOutcomes.length > 0 ? `, from ${passesIn(parentOutcomes)}` : '';
    const why = change === 'gained' && before ? undefined : failures.find((failure) => failure.task === task)?.why;
    const cause = mayHideLoss(row) ? `, lost in ${runsText(flippedRuns(row, 'lost'))}` : why && `: ${span(why)}`;
    return `- Task ${span(task)} passes ${passesIn(outcomes)} of ${outcomes.length}${before}${cause ?? ''}`;
  });
  if (rows.length > LISTED_TASKS) items.push(`- And ${rows.length - LISTED_TASKS} more`);
  return [`**${title} (${rows.length})**`, items.join('\n')];
}

function scoreParts(preview: Preview): string[] {
  const compared = preview.deltaBp !== undefined;
  // The lists below name the tasks.
  const rows = numberRows(preview, compared).filter(([name]) => name !== 'Gained' && name !== 'Lost');
  const table = [['Measure', 'Result'], ['---', '---'], ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
  const list = (title: string, isListed: (row: TaskRow) => boolean): string[] =>
    taskList(title, preview.tasks.filter(isListed), preview);
  if (!compared) return [table, ...list('Failing', ({ outcomes }) => passesIn(outcomes) < outcomes.length)];
  return [
    table,
    ...list('Lost', ({ change }) => change === 'lost'),
    ...list('Gained', ({ change }) => change === 'gained'),
  ];
}

export function summaryMarkdown(summary: Summary): string {
  const { target, against, gate, notes, outcome, reason } = summary;
  return [
    `### Petri: ${span(target)}${against ? ` against ${span(against)}` : ''}`,
    ...(gate ? [`**${gate.passed ? 'Passed' : 'Failed'}.** ${gate.reason}`] : []),
    ...(outcome === 'scored' ? scoreParts({ ...summary, baselineNumber: against }) : [block(reason)]),
    ...(notes.length > 0 ? [block(notes.join('\n'))] : []),
  ].join('\n\n');
}
