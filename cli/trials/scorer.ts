// Scores a change to a command task once, so that no trial's score is drawn again.
import { z } from 'zod';
import type { Scorer } from '../../bench/trial.ts';
import manifest from '../../package.json' with { type: 'json' };
import { type CommandTask, commandTaskId } from '../../schema/command-task.ts';
import type { KeptFiles } from './kept-trials.ts';
import type { Workshop } from './workshop.ts';

/** Lets a few pieces of work run at once, in the order that they came. After one fails, those that wait fail with it. */
function inTurns(atOnce: number): <T>(work: () => Promise<T>) => Promise<T> {
  const waiting: (() => void)[] = [];
  let free = atOnce;
  let failure: { error: unknown } | undefined;
  return async (work) => {
    if (free-- <= 0) await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      if (failure) throw failure.error;
      return await work();
    } catch (error) {
      failure ??= { error };
      throw error;
    } finally {
      free++;
      waiting.shift()?.();
    }
  };
}

const KeptScore = z.object({ scoreBp: z.int(), why: z.string().optional() });

/** Scores a change to a task once. A changed test makes another task of it, whose kept trials are then scored again. */
export function keptScorer(
  { sandbox, scorer, atOnce }: Workshop,
  files: KeptFiles,
  fresh = false,
): Scorer<CommandTask> {
  const turn = inTurns(atOnce);
  return {
    async score(task, trial) {
      const scored = [manifest.version, commandTaskId(task), await sandbox.tools(task.image), trial.change];
      const name = JSON.stringify(scored);
      return turn(async () => {
        const kept = fresh ? undefined : files.get(name, (bytes) => KeptScore.parse(JSON.parse(String(bytes))));
        const score = kept ?? (await scorer.score(task, trial));
        if (!kept) files.set(name, Buffer.from(JSON.stringify(score)));
        return score;
      });
    },
  };
}
