// Scores a code task by running its tests on a trial's files, in an engine's sandbox.
import type { Task } from '../../schema/task.ts';
import type { Evaluator } from '../evaluate/evaluator.ts';
import { seedName, testedPart } from '../evaluate/solve.ts';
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
