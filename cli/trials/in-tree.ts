// A command tree's tasks and versions in the form that the runner takes, and its trials in the form that a tree shows.

import { LRUCache } from 'lru-cache';
import type { AnyTask, CommandTrial } from '../../bench/runners/command.ts';
import type { Score, Trial } from '../../bench/trial.ts';
import { bulkObjects } from '../../client/backups.ts';
import type { Heard } from '../../model/served.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId, harnessId } from '../../schema/ids.ts';
import { type ObjectSource, readObject } from '../../schema/objects.ts';
import { type RecordedRun, type Recording, StoredTrial } from '../../schema/recording.ts';
import { outcomeOfScore, type ReportedRun, scoreOfRun } from '../../schema/report.ts';
import { OWN_MODEL } from '../../schema/settings.ts';
import { type RunTrace, Trace } from '../../schema/trace.ts';
import type { TreeTask } from '../../schema/tree-task.ts';
import { readRecordings, recordingsOf } from '../../tree/rules/commands.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { commandHarnessOf } from '../files/command-harness.ts';
import { taskFrom, trialFrom } from '../files/command-objects.ts';
import { changeText } from '../print/change.ts';
import type { CommandEntrant } from './workshop.ts';

const KEPT_CHARS = 2 ** 28;

/** Every score reads its task's repository, so that is fetched in batches, and once. */
export function keptObjects({ client }: Pick<AuditedTree, 'client'>): ObjectSource {
  const source = bulkObjects(client.connection);
  const kept = new LRUCache<string, string>({
    maxSize: KEPT_CHARS,
    sizeCalculation: (body) => body.length,
    ignoreFetchAbort: true,
    fetchMethod: (id) => source(id),
  });
  return (id) => kept.fetch(id);
}

/** Tasks in their bench's order, each with the id of its object, by which a trial names it. */
export type TaskIds = ReadonlyMap<AnyTask, string>;

export const tasksFrom = (source: ObjectSource, stored: readonly TreeTask[]): TaskIds =>
  new Map(stored.map((task) => [taskFrom(source, task), contentId(task)]));

export const publicTasks = async (tree: AuditedTree): Promise<TaskIds> =>
  tasksFrom(keptObjects(tree), await tree.tasks());

/** A version on its tree's model, which takes the place of any that its harness.json names. */
export function entrantIn({ model }: { model: string }, files: readonly SourceFile[], label: string): CommandEntrant {
  const harness = commandHarnessOf(files, label);
  // Another release of Petri has other defaults, and could not replay it.
  if ('agent' in harness.manifest && !harness.manifest.version)
    throw new PetriError(
      'bad-input',
      `${label} names no "version" of ${harness.manifest.agent}, which a tree needs. \`petri submit\` adds it.`,
    );
  return { harness, model: model === OWN_MODEL ? undefined : model };
}

/** How a report gives a scored trial, but for what it spent. */
export function reportedAs(
  { output, files, change, fault }: Trial,
  { scoreBp }: Score,
): Pick<ReportedRun, 'outcome' | 'scoreBp' | 'solution'> {
  const solution = contentId({ protocol: 'petri/solution/1', files, output: output.toWellFormed(), change });
  return { ...(fault ? { outcome: fault.outcome } : outcomeOfScore(scoreBp)), solution };
}

/** A trial for a person to read: its turns, with their commands and outputs, and what it left. */
export async function runTraceOf(task: AnyTask, trial: CommandTrial, score: Score): Promise<RunTrace> {
  const { solution: _, ...result } = reportedAs(trial, score);
  const diff = task.format === 'command' ? changeText(await task.starter.read(), trial.change) : '';
  // A fault's reason already ends with what was printed.
  const isUnexplained = result.outcome === 'fail' && task.format !== 'text';
  const notes = [...trial.notes, ...(isUnexplained ? [trial.printed] : [])].join('\n').trim();
  return {
    ...result,
    output: (score.why ?? '').toWellFormed(),
    files: trial.files,
    events: trial.transcript,
    ...(task.format === 'text' && { answer: trial.output.toWellFormed() }),
    ...(notes && { notes: notes.toWellFormed() }),
    ...(diff && { diff }),
  };
}

/** A harness's trials on a tree's public tasks, as they were recorded. Reading them runs nothing. */
export class RecordedTrials {
  readonly harness: string;
  readonly source: ObjectSource;
  readonly #recordings: Recording[];
  readonly #runs = new Map<string, RecordedRun>();

  private constructor(harness: string, source: ObjectSource, recordings: Recording[]) {
    this.harness = harness;
    this.source = source;
    this.#recordings = recordings;
    // The first word on a run stands.
    for (const listed of recordings.flatMap(({ trials }) => trials).reverse())
      this.#runs.set(`${listed.run} ${listed.task}`, listed);
  }

  static async of(tree: AuditedTree, files: readonly SourceFile[]): Promise<RecordedTrials> {
    const [harness, source] = [harnessId(files), bulkObjects(tree.client.connection)];
    return new RecordedTrials(harness, source, await readRecordings(source, recordingsOf(tree.state, harness)));
  }

  get count(): number {
    return this.#runs.size;
  }

  get all(): RecordedRun[] {
    return [...this.#runs.values()];
  }

  listed(task: string, run: number): RecordedRun | undefined {
    return this.#runs.get(`${run} ${task}`);
  }

  /** The scorer's reason is in the task's trace. */
  async open(listed: RecordedRun): Promise<{ trial: CommandTrial; score: Score }> {
    const trial = await trialFrom(this.source, await readObject(this.source, listed.trial, StoredTrial));
    trial.usage.cost = listed.cost;
    const row = this.#recordings.flatMap(({ failures = [] }) => failures).find(({ task }) => task === listed.task);
    const trace = row && (await readObject(this.source, row.trace, Trace));
    const why = trace?.failures.find(({ runs }) => runs.includes(listed.run))?.output;
    return { trial, score: { scoreBp: scoreOfRun(listed), ...(why && { why }) } };
  }
}

const TRIALS_AT_ONCE = 16;

/**
 * What these trials show of their server's context. A later version must not win by meeting a larger one, and only a
 * trial that fell short can have been held back by it.
 */
export async function heardIn(source: ObjectSource, listed: readonly RecordedRun[]): Promise<Heard[]> {
  const short = listed.filter(({ outcome }) => outcome !== 'pass');
  const open = async ({ trial }: RecordedRun) =>
    (await trialFrom(source, await readObject(source, trial, StoredTrial))).heard;
  return (await mapConcurrently(short, TRIALS_AT_ONCE, open)).flat();
}
