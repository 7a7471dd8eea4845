// Scores a trial as an engine does: a code task by its tests, and a tree's text task by the engine's own scorers.
import type { Task } from '../../schema/task.ts';
import type { EngineTask } from '../../schema/tree-task.ts';
import { codeOf } from '../evaluate/engines.ts';
import type { Evaluator } from '../evaluate/evaluator.ts';
import { RepliesMissing } from '../runners/wasm.ts';
import type { Scorer } from '../trial.ts';

/** The evaluator's replies are the judge's. It throws `RepliesMissing` where they lack one. */
export function engineScorer(evaluator: Evaluator): Scorer<EngineTask> {
  return {
    async score(task, trial) {
      const score = await codeOf(evaluator.settings).scoreTrial(evaluator, task, trial);
      if (!score) throw new RepliesMissing();
      return score;
    },
  };
}

/** A code task needs no judge. */
export const testScorer = (evaluator: Omit<Evaluator, 'replies'>): Scorer<Task> =>
  engineScorer({ ...evaluator, replies: async () => [] });
