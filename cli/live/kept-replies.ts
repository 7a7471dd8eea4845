// The replies that comparisons have paid for. They lie under PETRI_STATE, filed by what was asked, of which server, and
// for which task, so that a later comparison or a tree's recorder can find them.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { gapsIn, type Plan } from '../../bench/evaluate/recorder.ts';
import { endpointFor } from '../../model/endpoint.ts';
import { Journal } from '../../model/journal.ts';
import { unanswered } from '../../model/replies.ts';
import type { SameServer } from '../../model/served.ts';
import type { Bought, ReplySource } from '../../model/tape.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { type Models, modelFor } from '../../schema/settings.ts';
import type { MissingReply, Slot } from '../../schema/tape.ts';
import { stateFolder } from '../local/state-folder.ts';

export const hashOf = (...parts: unknown[]): string => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

export const keptRepliesFolder = (): string => join(stateFolder(), 'compare', 'replies');

/** The newest reply to a slot stands, so that a command after `--fresh` shows what that one found. */
export class NewestFirst extends Journal {
  /** Hears of every reply that was paid for, even one that is then not used. */
  onSave: ((bought: Bought) => void) | undefined;

  override save(bought: Bought): void {
    super.save(bought);
    this.onSave?.(bought);
  }

  override get(slot: Slot): Bought[] {
    return super.get(slot).reverse();
  }
}

type Asked = Slot & Pick<MissingReply, 'role'>;

/** Gives the slot in which a task's reply from these models is kept. */
export type Filing<Task> = <T extends Asked>(models: Models, task: Task, slot: T) => T;

/**
 * A task is named by its prompt, and by how many before it have the same. Each has replies of its own, even to a
 * request that another makes too: the rule takes tasks for independent, so one lucky reply must not count for many.
 */
export function filingOf<Task extends { prompt: string }>(tasks: readonly Task[]): Filing<Task> {
  const seen = new Map<string, number>();
  const names = new Map(
    tasks.map((task) => {
      const prompt = hashOf(task.prompt);
      const before = seen.get(prompt) ?? 0;
      seen.set(prompt, before + 1);
      return [task, `${prompt}/${before}`];
    }),
  );
  return (models, task, slot) => {
    const { url } = endpointFor(modelFor(models, slot.role), slot.role, process.env);
    return { ...slot, request: hashOf(url, names.get(task), slot.request) };
  };
}

const TASKS_AT_ONCE = 4;

/**
 * Copies into a recorder's journal the kept replies that a harness reads, and gives their number. The evaluator's
 * replies are those that the recorder already holds.
 */
export async function takeKeptReplies(
  evaluator: Evaluator,
  plan: Plan,
  journal: Journal,
  server: SameServer | undefined,
): Promise<number> {
  if (!existsSync(keptRepliesFolder())) return 0;
  const kept = new NewestFirst(keptRepliesFolder());
  const filed = filingOf(plan.tasks);
  let taken = 0;
  await mapConcurrently(plan.tasks, TASKS_AT_ONCE, (task) => {
    const replies: ReplySource = async (slots) => {
      const held = await evaluator.replies(slots);
      const found = unanswered(slots, held).flatMap((slot) => {
        const bought = kept.get(filed(evaluator.settings, task, slot)).find((one) => server?.admits(one) ?? true);
        return bought ? { ...bought, reply: { ...bought.reply, request: slot.request } } : [];
      });
      for (const bought of found) journal.save(bought);
      taken += found.length;
      return [...held, ...found.map(({ reply }) => reply)];
    };
    return gapsIn({ ...evaluator, replies }, { ...plan, tasks: [task] });
  });
  return taken;
}
