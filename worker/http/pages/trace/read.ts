// What a check stored about one task. It has public tasks alone: a look at the sealed ones stores no trace.
import { PetriError } from '../../../../schema/errors.ts';
import { type ObjectSource, readListedTask, readObject } from '../../../../schema/objects.ts';
import { CHUNK_TASKS, Chunk, Evidence, Report, type ReportedRun } from '../../../../schema/report.ts';
import { Bench, type Task } from '../../../../schema/task.ts';
import { oneLine } from '../../../../schema/text.ts';
import { Trace } from '../../../../schema/trace.ts';
import type { TreeView, VersionDetail, VersionView } from '../../../../schema/views.ts';
import { failureIn, flippedRuns, mayHideLoss } from '../../../../tree/views/flips.ts';

export interface TaskRecord {
  task: Task;
  trace: Trace;
  runs: ReportedRun[];
  /** Empty for a root. */
  baselineRuns: ReportedRun[];
  /** Absent when the baseline passes every run. */
  baselineTrace: Trace | undefined;
}

async function traceOf(
  source: ObjectSource,
  version: VersionView | undefined,
  task: string,
): Promise<Trace | undefined> {
  if (!version?.evidence) return undefined;
  const { failures } = await readObject(source, version.evidence, Evidence);
  const failure = failures?.find((failed) => failed.task === task);
  return failure && readObject(source, failure.trace, Trace);
}

export async function readTaskRecord(
  source: ObjectSource,
  { bench }: TreeView,
  [version, baseline]: [VersionView, VersionView | undefined],
  id: string,
): Promise<TaskRecord> {
  const [trace, { tasks }] = await Promise.all([traceOf(source, version, id), readObject(source, bench, Bench)]);
  const place = tasks.findIndex((listed) => listed.id === id);
  const listed = tasks[place];
  if (!trace || !listed || !version.report) {
    const name = JSON.stringify(oneLine(id, 130));
    throw new PetriError('not-found', `${version.number} has no failed task ${name}. Its page lists those it has.`);
  }
  const runsIn = async (side: string[]): Promise<ReportedRun[]> => {
    const chunk = side[Math.floor(place / CHUNK_TASKS)];
    return chunk ? ((await readObject(source, chunk, Chunk)).tasks[place % CHUNK_TASKS]?.runs ?? []) : [];
  };
  const report = await readObject(source, version.report, Report);
  const [task, runs, baselineRuns, baselineTrace] = await Promise.all([
    readListedTask(source, listed),
    runsIn(report.candidate),
    runsIn(report.parent),
    traceOf(source, baseline, id),
  ]);
  if (task.protocol !== 'petri/task/1') throw new PetriError('not-found', 'Only a code task has a page.');
  return { task, trace, runs, baselineRuns, baselineTrace };
}

/** A trace can be a megabyte, so a version that lost more tasks than this names the rest by their runs alone. */
const MOST_TRACES = 16;

/** Why each task fails. For a lost one, that is the failure of a run which the baseline passes. */
export async function readWhys(source: ObjectSource, { tasks, failures }: VersionDetail): Promise<Map<string, string>> {
  const whys = new Map(failures.map(({ task, why }) => [task, why]));
  for (const [i, row] of tasks.filter(mayHideLoss).entries()) {
    const id = i < MOST_TRACES && failures.find(({ task }) => task === row.task)?.trace;
    const trace = id ? await readObject(source, id, Trace) : undefined;
    whys.set(row.task, failureIn(trace, flippedRuns(row, 'lost')[0])?.output ?? '');
  }
  return whys;
}
