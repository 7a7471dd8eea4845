// A command tree's tasks and versions in the form that the runner takes, and its trials in the form that a tree shows.
import { LRUCache } from 'lru-cache';
import type { AnyTask, CommandTrial } from '../../bench/runners/command.ts';
import type { Score, Trial } from '../../bench/trial.ts';
import { bulkObjects } from '../../client/backups.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId } from '../../schema/ids.ts';
import type { ObjectSource } from '../../schema/objects.ts';
import { outcomeOfScore, type ReportedRun } from '../../schema/report.ts';
import { OWN_MODEL } from '../../schema/settings.ts';
import type { RunTrace } from '../../schema/trace.ts';
import type { TreeTask } from '../../schema/tree-task.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { commandHarnessOf } from '../files/command-harness.ts';
import { taskFrom } from '../files/command-objects.ts';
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
export const entrantIn = (
  { model }: { model: string },
  files: readonly SourceFile[],
  label: string,
): CommandEntrant => ({
  harness: commandHarnessOf(files, label),
  model: model === OWN_MODEL ? undefined : model,
});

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
  const notes = [...trial.notes, ...(trial.fault || task.format === 'text' ? [] : [trial.printed])].join('\n').trim();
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
