import { canonical } from '../../schema/canonical.ts';
import { PetriError } from '../../schema/errors.ts';
import { contentId } from '../../schema/ids.ts';
import { Measurement } from '../../schema/messages.ts';
import { type ObjectSource, readObject } from '../../schema/objects.ts';
import {
  CHUNK_TASKS,
  Chunk,
  type Report,
  type ReportedRun,
  type Side,
  scoreOfRun,
  type TaskResults,
} from '../../schema/report.ts';
import type { TaskRow } from '../../schema/views.ts';
import { meanIntervalBp, median, sum } from '../../stats/statistics.ts';
import { findingOf, inRounds, type Terms } from './terms.ts';

export interface Score {
  /** Tasks passed in each run. */
  passed: number[];
  scoreBp: number;
  tokensPerTask: number;
  /** In billionths of a dollar. Only a tree with prices has it. */
  costPerTask?: number;
}

export const passes = (task: TaskResults | undefined): number =>
  task?.runs.filter((run) => run.outcome === 'pass').length ?? 0;
/** The sum of a task's scores, over its runs. */
const credit = (task: TaskResults | undefined): number => sum(task?.runs.map(scoreOfRun) ?? []);
/** The sum of each run's scores, over the tasks. */
const creditByRun = (side: Side): number[] =>
  (side[0]?.runs ?? []).map((_, run) => sum(side.flatMap((task) => task.runs[run] ?? []).map(scoreOfRun)));
/** What the runs cost at the tree's prices, or with no prices their tokens. */
const totalSpent = (side: Side): bigint =>
  side.flatMap((task) => task.runs).reduce((total, { cost, tokens }) => total + BigInt(cost ?? tokens), 0n);

/** The relative change in what the runs spent, truncated toward zero. */
export function tokenDeltaBp(candidate: Side, parent: Side): number {
  const before = totalSpent(parent);
  const change = before === 0n ? 0 : Number((10_000n * (totalSpent(candidate) - before)) / before);
  return Math.min(change, Number.MAX_SAFE_INTEGER);
}

export const netPasses = (candidate: Side, parent: Side): number =>
  sum(candidate.map(passes)) - sum(parent.map(passes));

/** Of a side's runs, formats 1 and 2 take the median one. Later formats take the mean of them all. */
export function scoreSide(side: Side, terms: Pick<Terms, 'tree' | 'format'>): Score {
  const runs = (side[0]?.runs ?? []).map((_, run) => side.flatMap((task) => task.runs[run] ?? []));
  const passed = runs.map((run) => run.filter((result) => result.outcome === 'pass').length);
  const typical = (totals: number[], round = Math.floor): number =>
    inRounds(terms)
      ? round(sum(totals) / (totals.length * side.length || 1))
      : median(totals.map((total) => Math.floor(total / side.length)));
  const perTask = (field: 'tokens' | 'cost'): number =>
    typical(runs.map((run) => sum(run.map((result) => result[field] ?? 0))));
  return {
    passed,
    scoreBp: typical(creditByRun(side), Math.round),
    tokensPerTask: perTask('tokens'),
    ...(runs[0]?.[0]?.cost !== undefined && { costPerTask: perTask('cost') }),
  };
}

type Scored = Pick<ReportedRun, 'outcome' | 'scoreBp'>;

/** Both sides' runs of one task, as a view gives them. */
export function runsOfRow(ours: Scored[], theirs: Scored[] = []): Omit<TaskRow, 'task' | 'change'> {
  const isPartial = (runs: Scored[]): boolean => runs.some((run) => run.scoreBp !== undefined);
  return {
    outcomes: ours.map((run) => run.outcome),
    parentOutcomes: theirs.map((run) => run.outcome),
    ...(isPartial(ours) && { scoresBp: ours.map(scoreOfRun) }),
    ...(isPartial(theirs) && { parentScoresBp: theirs.map(scoreOfRun) }),
  };
}

export function taskRows(candidate: Side, parent: Side): TaskRow[] {
  return candidate.map((task, i) => {
    const change = credit(task) - credit(parent[i]);
    return {
      task: task.task,
      ...runsOfRow(task.runs, parent[i]?.runs),
      change: change > 0 ? 'gained' : change < 0 ? 'lost' : 'same',
    };
  });
}

/** Formats 1 and 2 sign no interval, so their views show a t interval for the mean change. */
export function intervalBp(
  candidate: Side,
  parent: Side,
  { finding }: Pick<Measurement, 'finding'> = {},
): [number, number] {
  if (finding) return finding.intervalBp;
  return meanIntervalBp(candidate.map((task, i) => (credit(task) - credit(parent[i])) / task.runs.length));
}

function chunksOf(side: Side): Chunk[] {
  return Array.from({ length: Math.ceil(side.length / CHUNK_TASKS) }, (_, i) => ({
    protocol: 'petri/chunk/1',
    tasks: side.slice(i * CHUNK_TASKS, (i + 1) * CHUNK_TASKS),
  }));
}

export const chunkIds = (side: Side): string[] => chunksOf(side).map(contentId);

export function measure(candidate: Side, parent: Side, terms: Terms): Measurement {
  const ours = scoreSide(candidate, terms);
  const theirs = scoreSide(parent, terms);
  const mean = (total = 0): number => Math.floor(total / candidate.length);
  const before = creditByRun(parent);
  const deltas = creditByRun(candidate).map((total, run) => mean(total) - mean(before[run]));
  const changes = taskRows(candidate, parent).map((row) => row.change);
  return {
    runs: deltas.length,
    candMedianBp: ours.scoreBp,
    parentMedianBp: theirs.scoreBp,
    deltaMedianBp: inRounds(terms) ? ours.scoreBp - theirs.scoreBp : median(deltas),
    spreadBp: Math.max(...deltas) - Math.min(...deltas),
    gained: changes.filter((change) => change === 'gained').length,
    lost: changes.filter((change) => change === 'lost').length,
    tokenDeltaBp: tokenDeltaBp(candidate, parent),
    results: contentId({ protocol: 'petri/results/1', candidate: chunkIds(candidate), parent: chunkIds(parent) }),
    ...(inRounds(terms) && parent.length > 0 && { finding: findingOf(candidate, parent, terms) }),
  };
}

const FIELDS = Measurement.keyof().options;

/** The fields in which two measurements differ. */
export function differences(a: Measurement, b: Measurement): (keyof Measurement)[] {
  return FIELDS.filter((field) => canonical(a[field] ?? '') !== canonical(b[field] ?? ''));
}

export interface Measured {
  measurement: Measurement;
  report: string;
  objects: (Report | Chunk)[];
}

export function buildReport(terms: Terms, node: string, candidate: Side, parent: Side): Measured {
  const report: Report = {
    protocol: 'petri/report/1',
    tree: terms.tree,
    node,
    candidate: chunkIds(candidate),
    parent: chunkIds(parent),
  };
  return {
    measurement: measure(candidate, parent, terms),
    report: contentId(report),
    objects: [report, ...chunksOf(candidate), ...chunksOf(parent)],
  };
}

export async function readSide(source: ObjectSource, ids: readonly string[]): Promise<Side> {
  const chunks = await Promise.all(ids.map((id) => readObject(source, id, Chunk)));
  if (chunks.slice(0, -1).some((chunk) => chunk.tasks.length !== CHUNK_TASKS)) {
    throw new PetriError('integrity', `Every chunk of a report but the last must hold ${CHUNK_TASKS} tasks.`);
  }
  return chunks.flatMap((chunk) => chunk.tasks);
}
