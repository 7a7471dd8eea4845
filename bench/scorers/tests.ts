// Scores a trial as an engine does: a code task by its tests, and a tree's text task by the engine's own scorers.
import type { Task } from '../../schema/task.ts';
import type { EngineTask } from '../../schema/tree-task.ts';
import { NEWEST } from '../evaluate/engines.ts';
import type { Evaluator } from '../evaluate/evaluator.ts';
import { seedName, testedPart } from '../evaluate/solve.ts';
import { RepliesMissing } from '../runners/wasm.ts';
import type { Scorer } from '../trial.ts';

export function testScorer({ sandbox, settings }: Omit<Evaluator, 'replies'>): Scorer<Task> {
  return {
    async score(task, { files, run }) {
      // The seed is the one that the engine gives this run in a tree's check.
      const solutions = [{ files, seed: JSON.stringify([seedName(settings), task.id, run]) }];
      const [[result] = []] = await sandbox.test([{ engine: settings.engine, task: testedPart(task), solutions }]);
      if (!result) throw new Error('The sandbox left out a result.');
      return result.outcome === 'pass' ? { scoreBp: 10_000 } : { scoreBp: 0, why: result.output || result.outcome };
    },
  };
}

/** The evaluator's replies are the judge's. It throws `RepliesMissing` where they lack one. */
export function engineScorer(evaluator: Evaluator): Scorer<EngineTask> {
  return {
    async score(task, trial) {
      if (task.format !== 'text') return testScorer(evaluator).score(task, trial);
      const score = await NEWEST.scoreAnswer(evaluator, task, trial.output, trial.run);
      if (!score) throw new RepliesMissing();
      return score;
    },
  };
}
