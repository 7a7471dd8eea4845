// What checks stored about one task, for one version or for two.
import { PetriError } from '../../../../schema/errors.ts';
import { type ObjectSource, readListedTask, readObject } from '../../../../schema/objects.ts';
import { CHUNK_TASKS, Chunk, type Failure, type ReportedRun } from '../../../../schema/report.ts';
import { Bench } from '../../../../schema/task.ts';
import { Trace } from '../../../../schema/trace.ts';
import type { TaskRow, TreeView, VersionView } from '../../../../schema/views.ts';
import { chunksOfPair } from '../../../../tree/views/comparison.ts';
import { mayHideLoss, tellingRun } from '../../../../tree/views/flips.ts';
import { closeTasks, noSuchTask, readTrace, runIn, unscored } from '../../../../tree/views/traces.ts';
import { Misdirected } from '../error.tsx';
import { traceLink } from '../links.ts';
import type { ShownTask } from './task.tsx';

/** One version's runs of the task. */
export interface Played {
  version: VersionView;
  runs: ReportedRun[];
  trace: Trace | undefined;
}

export interface TaskRecord {
  task: ShownTask;
  /** Absent for a root, unless another version is asked for. */
  a: Played | undefined;
  b: Played;
}

export async function readTaskRecord(
  source: ObjectSource,
  { tree, bench }: TreeView,
  [a, b]: [VersionView | undefined, VersionView],
  id: string | undefined,
): Promise<TaskRecord> {
  for (const version of [b, a]) if (version && !version.report) throw unscored(version);
  if (!id) throw new PetriError('bad-input', `This address names no task. Choose one on the page of ${b.number}.`);
  const { tasks } = await readObject(source, bench, Bench);
  const place = tasks.findIndex((listed) => listed.id === id);
  const listed = tasks[place];
  if (!listed) {
    const ids = tasks.map((one) => one.id);
    throw new Misdirected(
      noSuchTask(tree, ids, id),
      closeTasks(ids, id).map((close) => [`Open ${close}`, traceLink(tree, b, close, { against: a })]),
    );
  }
  const playedBy = async (version: VersionView, chunks: string[]): Promise<Played> => {
    const chunk = chunks[Math.floor(place / CHUNK_TASKS)];
    const [results, trace] = await Promise.all([
      chunk === undefined ? undefined : readObject(source, chunk, Chunk),
      readTrace(source, version, id),
    ]);
    return { version, runs: results?.tasks[place % CHUNK_TASKS]?.runs ?? [], trace };
  };
  const chunks = await chunksOfPair(source, a, b);
  const [task, ofA, ofB] = await Promise.all([
    readListedTask(source, listed),
    a && playedBy(a, chunks[0]),
    playedBy(b, chunks[1]),
  ]);
  return { task, a: ofA, b: ofB };
}

/** A trace can be a megabyte, so a version that lost more tasks than this names the rest by their runs alone. */
const MOST_TRACES = 16;

/** Why each task fails. For a lost one, that is the failure of the run which lost it. */
export async function readWhys(
  source: ObjectSource,
  { tasks, failures }: { tasks: TaskRow[]; failures: Failure[] },
): Promise<Map<string, string>> {
  const whys = new Map(failures.map(({ task, why }) => [task, why]));
  for (const [i, row] of tasks.filter(mayHideLoss).entries()) {
    const id = i < MOST_TRACES && failures.find(({ task }) => task === row.task)?.trace;
    const trace = id ? await readObject(source, id, Trace) : undefined;
    whys.set(row.task, runIn(trace, tellingRun(row))?.output ?? '');
  }
  return whys;
}
