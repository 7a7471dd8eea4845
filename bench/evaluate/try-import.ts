import type { Sandbox } from '../../sandbox/api.ts';
import { LIMITS } from '../../schema/limits.ts';
import { loadDraft, type TaskDraft } from '../files/import/draft.ts';
import { type Validation, validateTask } from './validate.ts';

/** A right solution may well do several times the work of the reference. */
const ROOM = 4;

export interface TriedDraft extends Validation {
  draft: TaskDraft;
  hasReference: boolean;
}

const withFuel = (draft: TaskDraft, fuel: number): TaskDraft => ({ ...draft, manifest: { ...draft.manifest, fuel } });

/** Validates a task that is being imported, and gives it the fuel that its reference shows it to need. */
export async function tryDraft(sandbox: Sandbox, draft: TaskDraft): Promise<TriedDraft> {
  const { task, reference } = loadDraft(draft);
  const most = reference ? { ...task, fuel: LIMITS.maxTestFuel } : task;
  const validation = await validateTask(sandbox, { task: most, ...(reference && { reference }) });
  const { fuel: used = 0 } = validation;
  const wanted = Math.min(Math.ceil((used * ROOM) / task.fuel) * task.fuel, LIMITS.maxTestFuel);
  // The first release imported scripts with the default, and one that passes with it keeps its id.
  const enough = task.format === 'script' ? used <= task.fuel : wanted <= task.fuel;
  return { ...validation, draft: enough ? draft : withFuel(draft, wanted), hasReference: reference !== undefined };
}
