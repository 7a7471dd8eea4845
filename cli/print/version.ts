import type { Outcome } from '../../schema/fields.ts';
import { shortId } from '../../schema/ids.ts';
import { oneLine } from '../../schema/text.ts';
import type { Anchor, Status, TaskRow, VersionDetail, VersionView } from '../../schema/views.ts';
import { formatP, intervalText, percent, percentChange, signedPoints } from '../../schema/words.ts';
import { carriedText } from '../../tree/views/carried.ts';
import { changeCaveat, changeText, runsBehind } from '../../tree/views/change.ts';
import { dollars, refusedText } from '../../tree/views/costs.ts';
import { flippedRuns, runsText } from '../../tree/views/flips.ts';
import { REPLICATION_CAVEAT, replicationOutcome } from '../../tree/views/replications.ts';
import { restsOnText } from '../../tree/views/reports.ts';
import { indent, paint, type Style, table } from './output.ts';

const STATUS_STYLES: Record<Status, Style> = {
  accepted: 'green',
  rejected: 'red',
  pending: 'yellow',
  contested: 'magenta',
  blocked: 'red',
  withdrawn: 'dim',
};

const MARKS: Record<Outcome, string> = { pass: '+', fail: '-', timeout: 'T', crash: 'C', 'harness-error': 'E' };
const SHOWN_FAILURES = 8;

export const statusText = ({ status, code }: Pick<VersionView, 'status' | 'code'>): string =>
  `${paint(STATUS_STYLES[status], status)} ${code}`;
export const versionLabel = ({ id, number }: Pick<VersionView, 'id' | 'number'>): string => `${number} ${shortId(id)}`;

const optional = (label: string, value: string | false | undefined): string[][] => (value ? [[label, value]] : []);

const marks = (outcomes: readonly Outcome[]): string =>
  outcomes.map((outcome) => paint(outcome === 'pass' ? 'green' : 'red', MARKS[outcome])).join('');

/** Every task in every run, beside the other side's. */
export function taskGrid(rows: readonly TaskRow[], other = 'parent'): string {
  const compared = rows.some((row) => row.parentOutcomes.length > 0);
  const lines = rows.map(({ task, outcomes, parentOutcomes, change }) =>
    compared
      ? [task, marks(parentOutcomes), marks(outcomes), change === 'same' ? '' : change]
      : [task, marks(outcomes)],
  );
  const legend = paint('dim', 'One mark a run: + pass, - fail, T timeout, C crash, E harness error');
  return `${table([compared ? ['task', other, 'this'] : ['task', 'runs'], ...lines])}\n${legend}`;
}

export type Numbers = Pick<
  VersionDetail,
  | 'scoreBp'
  | 'parentScoreBp'
  | 'baselineNumber'
  | 'passed'
  | 'deltaBp'
  | 'pBp'
  | 'intervalBp'
  | 'tokensPerTask'
  | 'average'
  | 'costPerTask'
  | 'tokenDeltaBp'
  | 'refusedCalls'
  | 'tasks'
>;

/** In a tree with prices, the change is in dollars. */
function costRows(
  { tokensPerTask, costPerTask, tokenDeltaBp = 0, refusedCalls, average }: Numbers,
  compared: boolean,
): string[][] {
  const change = compared ? ` (${percentChange(tokenDeltaBp)}${average === 'mean' ? '' : ' over all runs'})` : '';
  const cost =
    costPerTask === undefined
      ? `${tokensPerTask} tokens a task${change}`
      : `${dollars(costPerTask)} a task${change}, for ${tokensPerTask} tokens`;
  return [['Cost', cost], ...(refusedCalls ? [['Refused', refusedText(refusedCalls)]] : [])];
}

/** The score and its cost, and with `compared` how far the change might carry. */
export function numberRows(numbers: Numbers, compared: boolean): string[][] {
  const other = numbers.baselineNumber ?? 'the other side';
  const { scoreBp, parentScoreBp, pBp = 10_000, intervalBp, tasks } = numbers;
  if (scoreBp === undefined) return [];
  const from = compared && parentScoreBp !== undefined ? ` against ${percent(parentScoreBp)} for ${other}` : '';
  const score = ['Score', `${percent(scoreBp)}${from}; the ${runsBehind(numbers, tasks.length)}`];
  if (!compared) return [score, ...costRows(numbers, false)];
  const flipped = (change: TaskRow['change']): string => {
    const names = tasks.filter((row) => row.change === change).map((row) => row.task);
    return names.length === 0 ? '0' : `${names.length}: ${oneLine(names.join(', '), 200)}`;
  };
  const interval = `95% interval over tasks ${intervalText(intervalBp)}`;
  return [
    score,
    [
      'Change',
      numbers.average === 'mean'
        ? `${changeText(numbers)}; ${interval}; ${formatP(pBp)}`
        : `${changeText(numbers)}; sign test ${formatP(pBp)}; ${interval}, for the mean change`,
    ],
    ...optional('Note', changeCaveat(numbers)),
    ['Gained', flipped('gained')],
    ['Lost', flipped('lost')],
    ...costRows(numbers, true),
  ];
}

export function failureList(failures: VersionDetail['failures']): string[] {
  if (failures.length === 0) return [];
  const rows = failures
    .slice(0, SHOWN_FAILURES)
    .map(({ task, outcome, failedRuns, why }) => [task, `${outcome} ×${failedRuns}`, oneLine(why, 100)]);
  const more = failures.length > SHOWN_FAILURES ? `\n… and ${failures.length - SHOWN_FAILURES} more` : '';
  return [`${paint('bold', 'Still failing')}\n${indent(table(rows) + more)}`];
}

/** The runs that moved a task. Its commonest failure may be one that the baseline shares, so these are the ones to read. */
function flipList({ tasks, number, tree, baselineNumber }: VersionDetail, flip: 'gained' | 'lost'): string[] {
  const rows = tasks.flatMap((row) => (row.change === flip ? [[row.task, runsText(flippedRuns(row, flip))]] : []));
  if (rows.length === 0 || !baselineNumber) return [];
  const more = rows.length > SHOWN_FAILURES ? `\n… and ${rows.length - SHOWN_FAILURES} more` : '';
  const how = paint('dim', `To read one: petri trace ${number} TASK --run N --tree ${tree}`);
  const list = `${table(rows.slice(0, SHOWN_FAILURES))}${more}\n${how}`;
  const title = `Runs in which it scores ${flip === 'gained' ? 'higher' : 'lower'} than ${baselineNumber}`;
  return [`${paint('bold', title)}\n${indent(list)}`];
}

export const anchorText = (anchor: Anchor): string =>
  `Hedera #${anchor.topicSequence} ${anchor.url ?? `(${anchor.network} network)`}`;

function keyList({ verifications, mismatched, counted, ignored, average, parent }: VersionDetail): string[] {
  if (verifications.length === 0) return [];
  const rows = verifications.map(({ key, counted, why, mismatch, scoreBp, deltaBp, anchor }) => [
    shortId(key),
    counted ? paint('green', 'counted') : paint(mismatch ? 'red' : 'dim', 'ignored'),
    parent === 'root' ? percent(scoreBp) : `${percent(scoreBp)}, ${changeText({ scoreBp, deltaBp, average })}`,
    anchor ? `${why} ${anchorText(anchor)}` : why,
  ]);
  const alarm = mismatched > 0 ? `, ${paint('red', `${mismatched} MISMATCHED`)}` : '';
  return [`${paint('bold', 'Reports')} (${counted} counted, ${ignored} ignored${alarm})\n${indent(table(rows))}`];
}

function lookList({ confirmation }: VersionDetail): string[] {
  if (!confirmation?.reports.length) return [];
  const rows = confirmation.reports.map(({ key, passed, results, dissents }) => [
    shortId(key),
    passed ? paint('green', 'passed') : paint('red', 'failed'),
    `results ${shortId(results)}${dissents ? `, ${paint('red', 'not those that ended the look')}` : ''}`,
  ]);
  const title = `${paint('bold', `Look ${confirmation.look}`)} (sealed tasks, against ${confirmation.headNumber})`;
  return [`${title}\n${indent(table(rows))}`];
}

function replicationList({ replications, average }: VersionDetail): string[] {
  if (replications.length === 0) return [];
  const rows = replications.map((one) => [shortId(one.key), one.model, replicationOutcome(one, average)]);
  return [`${paint('bold', 'Replications')}\n${indent(`${table(rows)}\n${paint('dim', REPLICATION_CAVEAT)}`)}`];
}

export function versionText(version: VersionDetail): string {
  const isRoot = version.parent === 'root';
  const elsewhere = version.diffArea ? `, though its diff belongs to ${version.diffArea}` : '';
  const facts = table([
    ['Why', version.reason],
    ...optional('Rests on', restsOnText(version)),
    ...optional('Carries', carriedText(version)),
    ...optional(
      version.kind === 'command' ? 'Lacks trials' : 'Lacks replies',
      version.missingTasks && oneLine(version.missingTasks.join(', '), 300),
    ),
    ['Next', version.next],
    ...numberRows(version, !isRoot),
    ...optional(
      'Idea',
      !isRoot &&
        `${version.area} / ${version.motif}${elsewhere}; aims at ${version.metric === 'tokens' ? 'cost' : 'accuracy'}`,
    ),
    ...optional('Wrong if', version.falsifiedIf),
    ...optional('Predicted', version.predictedDeltaBp !== undefined && signedPoints(version.predictedDeltaBp)),
    ...optional('Parent', !isRoot && `${version.parentNumber} ${shortId(version.parent)}`),
    ...optional('Baseline', version.baseline !== version.parent && version.baselineNumber),
    ...optional('Merges', version.merges && `${version.mergesNumber} ${shortId(version.merges)}`),
    ...optional('Repeat of', version.repeatOf && `${version.repeatOfNumber} ${shortId(version.repeatOf)}`),
    ['Author', shortId(version.author) + (version.proposer ? ` (${version.proposer})` : '')],
    ...optional('Anchor', version.anchor && anchorText(version.anchor)),
  ]);
  const evidence = version.blockedBy?.trim().includes('\n')
    ? [`${paint('bold', 'Evidence')}\n${indent(version.blockedBy.trim())}`]
    : [];
  const title = `${paint('bold', versionLabel(version))}  ${statusText(version)}\n> ${version.hypothesis}`;
  return [
    title,
    facts,
    ...evidence,
    ...keyList(version),
    ...lookList(version),
    ...replicationList(version),
    ...flipList(version, 'gained'),
    ...flipList(version, 'lost'),
    ...failureList(version.failures),
  ].join('\n\n');
}
