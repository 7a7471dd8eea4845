import type { z } from 'zod';
import type { SidePlan } from '../bench/evaluate/evaluate.ts';
import { type Candidate, TaskSummary } from '../bench/evaluate/scoring.ts';

/**
 * What a verifier has finished on one tree, as named lists of text. It is a cache in the verifier's own storage: with
 * all of it or none, the results are the same.
 */
export interface SavedWork {
  /** A list's values in order, up to the first that is missing. */
  read(list: string): AsyncIterable<string> | Iterable<string>;
  write(list: string, from: number, values: readonly string[]): Promise<void>;
  /** Throws if the work has to go on in another invocation. Call it only after a write, so that each makes progress. */
  pauseIfSpent(): void;
  /** Drops every list, and saves nothing more. */
  discard(): Promise<void>;
  /** One task may take half of an invocation's CPU, so a verifier that has a limit runs one at a time. */
  sidesAtOnce: 1 | 2;
}

/** For a process that runs until it is done. */
export const UNSAVED: SavedWork = {
  read: () => [],
  write: async () => {},
  pauseIfSpent: () => {},
  discard: async () => {},
  sidesAtOnce: 2,
};

/** How the names of the lists of task results start: those of one version, or of all. */
export const resultsOf = (version?: string): string => (version ? `results ${version} ` : 'results ');

/** Hears how many trials are done. */
export type Progress = (done: number, total: number) => void;

/** Work in steps that always come in one order. `take` gives the next step's saved result, or else runs and saves it. */
export async function savedSteps<Result>(
  saved: SavedWork,
  list: string,
  schema: z.ZodType<Result>,
): Promise<{ begun: boolean; take(run: () => Promise<Result>): Promise<Result> }> {
  const known: Result[] = [];
  for await (const text of saved.read(list)) known.push(schema.parse(JSON.parse(text)));
  let taken = 0;
  return {
    begun: known.length > 0,
    async take(run) {
      const step = taken++;
      if (known[step]) return known[step];
      const result = await run();
      await saved.write(list, step, [JSON.stringify(result)]);
      saved.pauseIfSpent();
      return result;
    },
  };
}

/** A side of an evaluation that goes on from where an earlier invocation left it. */
export async function savedSide(
  saved: SavedWork,
  list: string,
  candidate: Candidate,
  screens = false,
): Promise<SidePlan> {
  const { begun, take } = await savedSteps(saved, list, TaskSummary);
  return {
    candidate,
    screens: screens && !begun,
    // No report rests on a failure's words, and they may quote a sealed task.
    take: ({ run }) => take(async () => ({ ...(await run()).summary, failure: undefined })),
  };
}
