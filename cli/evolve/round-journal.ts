// A round's prompt and the proposer's paid replies, kept on disk until the round is submitted or given up.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Answer } from '../../model/answer.ts';
import { Journal } from '../../model/journal.ts';
import { tryLock } from '../../model/lock.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { Id, Metric, ModelId } from '../../schema/fields.ts';
import { ModelCall, type Slot } from '../../schema/tape.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import { journalsFolder } from '../live/journals.ts';

/** The prompt is kept too, because the digest in it may have changed by the time that the round goes on. */
const SavedRound = z.object({
  proposer: ModelId,
  metric: Metric,
  move: z.object({ parent: Id, merges: Id.optional() }),
  call: ModelCall.optional(),
  /** Where 0.2 kept the replies. */
  answers: z.array(Answer).optional(),
});
type SavedRound = z.infer<typeof SavedRound>;

/** `origin` is a tree's first chain value, which no other tree shares. */
function folderOf(origin: string): string {
  const folder = join(journalsFolder(), `${origin}-proposals`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** A tool may answer otherwise when the round goes on, so a reply is kept by its turn and not by its request. */
export const slotOfTurn = (turn: number): Slot => ({ request: sha256Hex(`turn ${turn}`), run: 0, repeat: 0 });

/** A round is locked while a command works on it, so two commands never both go on with it. */
export class RoundJournal {
  readonly saved: SavedRound;
  readonly replies: Journal;
  readonly #path: string;
  readonly #unlock: (() => void) | undefined;

  constructor(path: string, saved: SavedRound, unlock: (() => void) | undefined) {
    this.saved = saved;
    this.#path = path;
    this.#unlock = unlock;
    this.replies = new Journal(`${path}.replies`);
    for (const [turn, answer] of saved.answers?.entries() ?? [])
      this.replies.save({ model: saved.proposer, reply: { ...slotOfTurn(turn), ...answer } });
  }

  static start(
    origin: string,
    { proposer, metric }: Pick<SavedRound, 'proposer' | 'metric'>,
    move: SavedRound['move'],
  ): RoundJournal {
    const path = join(folderOf(origin), `${Date.now()}-${randomUUID()}.json`);
    return new RoundJournal(path, { proposer, metric, move }, tryLock(`${path}.lock`));
  }

  /** At most `count` of the rounds that earlier commands with this aim left, the oldest first. */
  static resume(origin: string, aim: Pick<SavedRound, 'proposer' | 'metric'>, count: number): RoundJournal[] {
    const folder = folderOf(origin);
    const rounds: RoundJournal[] = [];
    for (const name of readdirSync(folder).sort()) {
      const path = join(folder, name);
      const unlock = rounds.length < count && name.endsWith('.json') && tryLock(`${path}.lock`);
      if (!unlock) continue;
      const saved = readPrivate(path, SavedRound);
      if (saved?.proposer === aim.proposer && saved.metric === aim.metric)
        rounds.push(new RoundJournal(path, saved, unlock));
      else unlock();
    }
    return rounds;
  }

  get hasReplies(): boolean {
    return this.replies.get(slotOfTurn(0)).length > 0;
  }

  /** The round's prompt, which is made only the first time. */
  prompt(make: () => ModelCall): ModelCall {
    this.saved.call ??= make();
    writePrivate(this.#path, { ...this.saved, answers: undefined });
    return this.saved.call;
  }

  /** The round needs its replies no more. */
  end(): void {
    rmSync(this.#path, { force: true });
    this.replies.keepOnly([]);
  }

  close(): void {
    this.replies.close();
    const left = this.hasReplies ? [] : [this.#path, this.replies.folder, `${this.#path}.lock`];
    this.#unlock?.();
    for (const path of left) rmSync(path, { force: true, recursive: true });
  }
}
