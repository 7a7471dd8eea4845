import type { Sandbox } from '../../sandbox/api.ts';
import { LIMITS } from '../../schema/limits.ts';
import { mostFuel } from '../../schema/task.ts';
import { loadDraft, type TaskDraft } from '../files/import/draft.ts';
import { type TaskProblem, validateTasks } from './validate.ts';

/** A right solution may well do several times the work of the reference. */
const ROOM = 4;

export interface TriedDraft {
  draft: TaskDraft;
  problem: TaskProblem | undefined;
  hasReference: boolean;
}

function withFuel(draft: TaskDraft, used: number): TaskDraft {
  const { format = 'module' } = draft.manifest;
  const usual = LIMITS.testFuel;
  // The first release imported scripts with the usual fuel, and one that passes with it keeps its id.
  if (used * (format === 'script' ? 1 : ROOM) <= usual) return draft;
  const fuel = Math.min(Math.ceil((used * ROOM) / usual) * usual, mostFuel(format));
  return { ...draft, manifest: { ...draft.manifest, fuel } };
}

/** Validates the tasks that are being imported, and gives each the fuel that its reference shows it to need. */
export async function tryDrafts(
  sandbox: Sandbox,
  drafts: readonly TaskDraft[],
  onProgress?: (done: number, total: number) => void,
): Promise<TriedDraft[]> {
  const tasks = drafts
    .map(loadDraft)
    .map((one) => (one.reference ? { ...one, task: { ...one.task, fuel: mostFuel(one.task.format) } } : one));
  const validations = await validateTasks(sandbox, tasks, onProgress);
  return drafts.map((draft, i) => ({
    draft: withFuel(draft, validations[i]?.fuel ?? 0),
    problem: validations[i]?.problem,
    hasReference: tasks[i]?.reference !== undefined,
  }));
}
