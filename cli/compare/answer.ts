// A finished comparison in words, for a terminal and for a pull request, and as data.

import { tokensOf } from '../../model/cap.ts';
import { changesBetween } from '../../schema/patch.ts';
import { OWN_MODEL } from '../../schema/settings.ts';
import { oneLine } from '../../schema/text.ts';
import { counted, formatP, grouped, intervalText, percent, percentChange, pointsBetween } from '../../schema/words.ts';
import { fewestTasks } from '../../stats/estimates.ts';
import { compareRule, fixedRule } from '../../stats/rule.ts';
import { sum } from '../../stats/statistics.ts';
import { dollars } from '../../tree/views/costs.ts';
import { block, span } from '../print/markdown.ts';
import { indent, table } from '../print/output.ts';
import type { CompareResult, SideResult } from './api.ts';
import type { Outcome } from './outcomes.ts';
import type { Finished, JobTask, Quote } from './run.ts';
import { type AnyTask, askedOf } from './sides.ts';

export type SideName = 'a' | 'b';
export const SIDES: SideName[] = ['a', 'b'];

const plain: Quote = (text) => oneLine(text, 160);

export interface Row extends Record<SideName, Outcome[]> {
  task: AnyTask | JobTask;
  aBp: number;
  bBp: number;
}

const meanOf = (outcomes: readonly Outcome[], measure: (outcome: Outcome) => number): number =>
  sum(outcomes.map(measure)) / Math.max(1, outcomes.length);

const outcomesOf = ({ results }: Finished, side: SideName): Outcome[] => results.flatMap((result) => result[side]);

/** Every task, those that moved most first. Among those that did not move, the lowest scores come first. */
export function rowsOf({ plan, results }: Finished): Row[] {
  const rows = plan.tasks.map((task, i): Row => {
    const { a = [], b = [] } = results[i] ?? {};
    return { task, a, b, aBp: meanOf(a, ({ scoreBp }) => scoreBp), bBp: meanOf(b, ({ scoreBp }) => scoreBp) };
  });
  const moved = ({ aBp, bBp }: Row): number => Math.abs(bBp - aBp);
  return rows.sort((one, other) => moved(other) - moved(one) || one.bBp - other.bBp);
}

export const hasMoved = ({ aBp, bBp }: Row): boolean => aBp !== bBp;

/** The models that answered a side. A command is free to call others than the one that it is given. */
function modelsCalled(finished: Finished, side: SideName): string[] {
  const { kind, settings } = finished.plan[side];
  if (kind !== 'command') return [settings.model];
  return [...new Set(outcomesOf(finished, side).flatMap(({ models = [] }) => models))].sort();
}

const modelOf = (finished: Finished, side: SideName): string =>
  modelsCalled(finished, side).join(' and ') || 'no model';

/** A label names the model too when that is what differs. */
export function labelOf(finished: Finished, side: SideName): string {
  const { label } = finished.plan[side];
  return modelOf(finished, 'a') === modelOf(finished, 'b') ? label : `${label} on ${modelOf(finished, side)}`;
}

/** What a task costs on a side. Like the score it is a mean over tasks, so the two sides' give the rule's change. */
export function costText({ results: all, jobs, cost }: Finished, side: SideName): string | undefined {
  const results = jobs?.metered ?? all;
  if (results.length === 0) return undefined;
  const measure = cost.basis === 'money' ? (outcome: Outcome) => outcome.cost ?? 0 : tokensOf;
  const mean = sum(results.map((result) => meanOf(result[side], measure))) / results.length;
  return cost.basis === 'money' ? dollars(mean) : counted(Number(mean.toFixed(mean < 100 ? 1 : 0)), 'token');
}

const hasCommand = ({ plan }: Finished): boolean => SIDES.some((side) => plan[side].kind === 'command');

const sameRequests = (finished: Finished): boolean =>
  !hasCommand(finished) && finished.results.every(({ a, b }) => a.every(({ asked }, run) => asked === b[run]?.asked));

export const VERDICTS: Record<Finished['verdict'], string> = {
  better: 'B is better than A',
  worse: 'B is worse than A',
  same: 'B is the same as A, to within 5 points',
  undecided: 'Undecided',
};

/** What follows the verdict. The change is taken from the scores as they are shown, so that the numbers add up. */
export function findings(finished: Finished, quote: Quote = plain): string {
  const { aBp, bBp, intervalBp, pBp, cost } = finished;
  const isOneLabel = labelOf(finished, 'a') === labelOf(finished, 'b');
  const [a, b] = SIDES.map((side) => (isOneLabel ? side.toUpperCase() : quote(labelOf(finished, side))));
  const interval = `95% interval ${intervalText(intervalBp)}`;
  const chance = cost.verdict === 'undecided' && cost.changeBp !== 0 ? ', which may be chance' : '';
  const scores = `${b} scores ${percent(bBp)} against ${percent(aBp)} for ${a}, a change of ${pointsBetween(aBp, bBp)} (${interval}, ${formatP(pBp)})`;
  const [costA, costB] = SIDES.map((side) => costText(finished, side));
  if (!costA) return `${scores}.`;
  return `${scores}, and a task costs ${costB} against ${costA} (${percentChange(cost.changeBp)}${chance}).`;
}

function whatWouldDecide({ verdict, tasksNeeded, plan, jobs }: Finished): string[] {
  if (verdict !== 'undecided') return [];
  const { length } = plan.tasks;
  const fewest = fewestTasks((jobs ? fixedRule : compareRule)(plan.runs));
  const needed = tasksNeeded && Math.max(length + 1, Number(tasksNeeded.toPrecision(2)));
  return [
    needed
      ? `About ${grouped(needed)} tasks like these would decide it, and there ${length === 1 ? 'is' : 'are'} ${grouped(length)}.`
      : 'No likely number of tasks would decide it.',
    ...(length < fewest ? [`With fewer than ${fewest}, no result can be better or worse, and no gate can fail.`] : []),
  ];
}

function faultsOf(finished: Finished, side: SideName, quote: Quote): string[] {
  const outcomes = outcomesOf(finished, side);
  // A command's fault is one line and then its output, whose last line says most.
  const faults = outcomes.flatMap(({ fault }) => fault?.replace(/\n(.*\n)*/, ' ') ?? []);
  const [commonest] = [...Map.groupBy(faults, (fault) => fault).values()].sort(
    (one, other) => other.length - one.length,
  );
  if (!commonest?.[0]) return [];
  const lead = commonest.length === faults.length ? 'The cause' : 'The commonest cause';
  return [
    `${grouped(faults.length)} of ${side.toUpperCase()}'s ${counted(outcomes.length, 'trial')} scored 0 for want of an answer. ${lead}: ${quote(commonest[0])}`,
  ];
}

function likeness(finished: Finished): string[] {
  const { a, b, fresh } = finished.plan;
  if (a.kind === 'job' || b.kind === 'job') return [];
  const isOneHarness =
    changesBetween(a.files, b.files).length === 0 &&
    askedOf(a) === askedOf(b) &&
    a.command?.filesId === b.command?.filesId;
  if (!isOneHarness && !sameRequests(finished)) return [];
  const alike = isOneHarness
    ? `A and B are the same ${a.kind === 'prompt' ? 'prompt' : 'harness'}`
    : 'A and B sent the same requests';
  if (!fresh)
    return [
      `${alike}, so they shared their ${a.command ? 'trials' : 'replies'}. To see the model's noise, add --fresh.`,
    ];
  return [isOneHarness ? `${alike}, so any change is noise.` : `${alike}, and each got replies of its own.`];
}

function modelIgnored(finished: Finished, side: SideName, quote: Quote): string[] {
  const { model } = finished.plan[side].settings;
  if (model === OWN_MODEL || modelsCalled(finished, side).includes(model)) return [];
  return [
    `${side.toUpperCase()} never called ${quote(model)}, and ran on ${quote(modelOf(finished, side))}. A command is told its model in $PETRI_MODEL.`,
  ];
}

/** Two zeros are more often a scorer that does not fit the answers than two bad harnesses. */
function nothingScored({ aBp, bBp, plan, results }: Finished, quote: Quote): string[] {
  const [task] = plan.tasks;
  const [first] = results[0]?.b ?? [];
  if (aBp + bBp > 0 || !task || !first?.why || first.fault) return [];
  const isStrict = task.format === 'text' && task.scorer === 'exact';
  const advice = isStrict
    ? ' If answers are right but wordy, try --scorer contains or number. It buys nothing again.'
    : '';
  return [`Neither side scored on any task.${advice} Task ${quote(task.id)}: ${quote(first.why)}`];
}

/** What bears on the answer, a sentence or two each. */
export const remarks = (finished: Finished, quote: Quote = plain): string[] => [
  ...SIDES.flatMap((side) => faultsOf(finished, side, quote)),
  ...SIDES.flatMap((side) => modelIgnored(finished, side, quote)),
  ...likeness(finished),
  ...nothingScored(finished, quote),
  ...(finished.jobs?.remarks(quote) ?? []),
  ...whatWouldDecide(finished),
];

/** What the answer rests on. */
export function basis(finished: Finished, quote: Quote = plain): string {
  const { plan, calls, served, replayed } = finished;
  const trials = sum(SIDES.map((side) => outcomesOf(finished, side).length));
  const models = [...new Set(SIDES.flatMap((side) => modelsCalled(finished, side)))];
  const others = served.filter((name) => !models.some((model) => model === name || model === `openai:${name}`));
  const parts = [
    `${counted(plan.tasks.length, 'task')} and ${counted(trials, 'trial')} on ${models.map(quote).join(' and ') || 'no model'}`,
    ...(others.length > 0 ? [`served as ${others.slice(0, 4).map(quote).join(' and ')}`] : []),
    ...(plan.judge ? [`judged by ${quote(plan.judge.model)}`] : []),
  ];
  if (finished.jobs) return `${parts.join(', ')}, which Harbor ran.`;
  const free = models.length > 0 ? 'Every reply was kept, so this paid for nothing.' : 'This paid for nothing.';
  const paid = calls > 0 ? `This paid for ${counted(calls, 'call')}.` : free;
  return `${parts.join(', ')}. ${replayed ? `The ${plan.a.kind === 'command' ? 'trials and their scores are as recorded in' : 'replies are from the tape of'} ${quote(replayed)}, so this paid for nothing.` : paid}`;
}

export const tally = ({ gained, lost, plan }: Finished): string =>
  `B scored higher on ${counted(gained, 'task')}, lower on ${grouped(lost)} and the same on ${grouped(plan.tasks.length - gained - lost)}.`;

const summaryOf = (finished: Finished): string =>
  [`${VERDICTS[finished.verdict]}: ${findings(finished)}`, ...remarks(finished)].join('\n');

/** The largest gains and the largest losses, so that many of one kind do not hide the other. */
function movedMost(finished: Finished, most: number): Row[] {
  const moved = rowsOf(finished).filter(hasMoved);
  const isGain = ({ aBp, bBp }: Row): boolean => bBp > aBp;
  const gains = moved.filter(isGain);
  const losses = moved.filter((row) => !isGain(row));
  const take = (rows: Row[], others: Row[]): Row[] => rows.slice(0, Math.max(most / 2, most - others.length));
  return [...take(gains, losses), ...take(losses, gains)];
}

const TASKS_IN_TEXT = 6;

/** A prompt without the lines that open every task's, which would fill the column and tell no task apart. */
export function ownPart(prompt: string, tasks: readonly { prompt: string }[]): string {
  const lines = prompt.split('\n');
  const isShared = (count: number): boolean => {
    const opening = `${lines.slice(0, count).join('\n')}\n`;
    return tasks.every((task) => task.prompt.startsWith(opening));
  };
  let shared = 0;
  while (tasks.length > 1 && shared < lines.length && isShared(shared + 1)) shared++;
  return lines.slice(shared).join('\n').trim() || prompt;
}

export function answerText(finished: Finished): string {
  const rows = movedMost(finished, TASKS_IN_TEXT).map(({ task, aBp, bBp }) => [
    oneLine(task.id, 32),
    percent(aBp),
    percent(bBp),
    oneLine(ownPart(task.prompt, finished.plan.tasks), 60),
  ]);
  const moved = `${tally(finished)} These moved most:\n${indent(table([['Task', 'A', 'B', finished.jobs ? '' : 'Input'], ...rows]))}`;
  return [summaryOf(finished), ...(rows.length > 0 ? [moved] : []), basis(finished)].join('\n\n');
}

/** With the limits of a span and a block, this keeps a comment within GitHub's 65,536 characters. */
const TASKS_IN_COMMENT = 20;

export function answerMarkdown(finished: Finished, diff: string): string {
  const items = movedMost(finished, TASKS_IN_COMMENT).map(({ task, aBp, bBp, b }) => {
    const why = bBp < aBp ? b.find((outcome) => outcome.why && outcome.scoreBp <= bBp)?.why : undefined;
    return `- Task ${span(task.id)} went from ${percent(aBp)} to ${percent(bBp)}${task.prompt && `: ${span(task.prompt)}`}${why ? `, with ${span(why)}` : ''}`;
  });
  return [
    `**${VERDICTS[finished.verdict]}:** ${findings(finished, span)}`,
    ...remarks(finished, span),
    ...(items.length > 0 ? [`${tally(finished)} These moved most:`, items.join('\n')] : []),
    ...(diff ? ['What B changes:', block(diff, 'diff')] : []),
    basis(finished, span),
  ].join('\n\n');
}

const share = (bp: number): number => bp / 10_000;

function sideResult(finished: Finished, side: SideName): SideResult {
  const { label } = finished.plan[side];
  const outcomes = outcomesOf(finished, side);
  const isPriced = outcomes.every(({ cost }) => cost !== undefined);
  return {
    label,
    model: modelOf(finished, side),
    score: share(finished[`${side}Bp`]),
    tokens: sum(outcomes.map(tokensOf)),
    ...(isPriced && { costUsd: sum(outcomes.map(({ cost = 0 }) => cost)) / 1e9 }),
    faults: outcomes.filter(({ fault }) => fault !== undefined).length,
  };
}

export function resultOf(finished: Finished): CompareResult {
  const { verdict, changeBp, intervalBp, p, tasksNeeded, cost, plan, calls, results } = finished;
  const scores = (outcomes: readonly Outcome[] = []): number[] => outcomes.map(({ scoreBp }) => share(scoreBp));
  return {
    verdict,
    summary: summaryOf(finished),
    a: sideResult(finished, 'a'),
    b: sideResult(finished, 'b'),
    change: share(changeBp),
    interval: [share(intervalBp[0]), share(intervalBp[1])],
    p,
    ...(tasksNeeded !== undefined && { tasksNeeded }),
    cost: { verdict: cost.verdict, basis: cost.basis, change: share(cost.changeBp) },
    sameRequests: !finished.jobs && sameRequests(finished),
    tasks: plan.tasks.length,
    trials: sum(results.map(({ a, b }) => a.length + b.length)),
    calls,
    results: plan.tasks.map(({ id }, i) => ({ taskId: id, a: scores(results[i]?.a), b: scores(results[i]?.b) })),
  };
}
