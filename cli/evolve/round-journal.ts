// A round's prompt and the proposer's paid replies, kept on disk until the round is submitted or given up.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Answer } from '../../model/answer.ts';
import { Id, Metric, ModelId } from '../../schema/fields.ts';
import { ModelCall } from '../../schema/tape.ts';
import { homeFolder } from '../files/home.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import { tryLock } from '../local/lock.ts';

/** The prompt is kept too, because the digest in it may have changed by the time that the round goes on. */
const SavedRound = z.object({
  proposer: ModelId,
  metric: Metric,
  move: z.object({ parent: Id, merges: Id.optional() }),
  call: ModelCall.optional(),
  answers: z.array(Answer),
});
type SavedRound = z.infer<typeof SavedRound>;

/** `origin` is a tree's first chain value, which no other tree shares. */
function folderOf(origin: string): string {
  const folder = join(homeFolder(), 'journals', `${origin}-proposals`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** A round is locked while a command works on it, so two commands never both go on with it. */
export class RoundJournal {
  readonly saved: SavedRound;
  readonly #path: string;
  readonly #unlock: (() => void) | undefined;
  #isEnded = false;

  constructor(path: string, saved: SavedRound, unlock: (() => void) | undefined) {
    this.saved = saved;
    this.#path = path;
    this.#unlock = unlock;
  }

  static start(
    origin: string,
    { proposer, metric }: Pick<SavedRound, 'proposer' | 'metric'>,
    move: SavedRound['move'],
  ): RoundJournal {
    const path = join(folderOf(origin), `${Date.now()}-${randomUUID()}.json`);
    return new RoundJournal(path, { proposer, metric, move, answers: [] }, tryLock(`${path}.lock`));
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

  /** On disk when this returns. */
  save(answer: Answer): void {
    this.saved.answers.push(answer);
    writePrivate(this.#path, this.saved);
  }

  /** The round needs its replies no more. */
  end(): void {
    this.#isEnded = true;
    rmSync(this.#path, { force: true });
  }

  close(): void {
    this.#unlock?.();
    if (this.#isEnded || this.saved.answers.length === 0) rmSync(`${this.#path}.lock`, { force: true });
  }
}
