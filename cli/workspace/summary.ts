// A trial as Markdown, for a pull request. Other people's text goes only into code spans and fences, where it cannot
// become a link, a mention or HTML, and never into a table, where a `|` would end a span.
import { cutText, oneLine, printable } from '../../schema/text.ts';
import type { TaskRow } from '../../schema/views.ts';
import { flippedRuns, mayHideLoss, runsText } from '../../tree/views/flips.ts';
import { numberRows } from '../print/version.ts';
import { type Gate, passesIn } from './gate.ts';
import type { Trial } from './trial.ts';

export interface Summary extends Trial {
  target: string;
  against?: string;
  /** Absent when nothing was asked of the score. */
  gate?: Gate;
  /** What a reader must know before trusting the numbers. */
  notes: readonly string[];
}

/** These keep a summary within the 65,536 characters of a comment on GitHub. */
const LISTED_TASKS = 25;
const SPAN_LENGTH = 160;
const BLOCK_BYTES = 4000;

/** More backticks than any run of them in the text. */
const ticksAround = (text: string, least: number): string =>
  '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));

function span(text: string): string {
  const line = oneLine(text, SPAN_LENGTH) || ' ';
  const ticks = ticksAround(line, 1);
  const padding = line.includes('`') ? ' ' : '';
  return ticks + padding + line + padding + ticks;
}

function block(text: string): string {
  const body = cutText(printable(text.trim()), BLOCK_BYTES);
  const fence = ticksAround(body, 3);
  return `${fence}text\n${body}\n${fence}`;
}

function taskList(title: string, rows: readonly TaskRow[], { failures }: Trial): string[] {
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

function scoreParts(trial: Trial): string[] {
  const compared = trial.deltaBp !== undefined;
  // The lists below name the tasks.
  const rows = numberRows(trial, compared).filter(([name]) => name !== 'Gained' && name !== 'Lost');
  if (compared) rows.splice(1, 0, ['Other side', `${trial.parentScoreBp}bp`]);
  const table = [['Measure', 'Result'], ['---', '---'], ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
  const list = (title: string, isListed: (row: TaskRow) => boolean): string[] =>
    taskList(title, trial.tasks.filter(isListed), trial);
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
    ...(outcome === 'scored' ? scoreParts(summary) : [block(reason)]),
    block(notes.join('\n')),
  ].join('\n\n');
}
