// Scores an answer to a text task, with the scorer that the task names.
import { PetriError } from '../../schema/errors.ts';
import type { TextTask } from '../../schema/text-task.ts';
import { expectedPattern } from '../files/expected.ts';
import type { Score, Scorer } from '../trial.ts';
import { askJudge, type Judge } from './judge.ts';
import { matchAnswer } from './match.ts';
import { quoted } from './score.ts';

/** Runs work, and gives undefined if it had to be stopped after that many milliseconds. */
export type TimeLimit = <T>(work: () => T, milliseconds: number) => T | undefined;

const PATTERN_MS = 2000;
const UNNEST = 'Rewrite it with no repeat inside a repeat, such as (a+)+.';

/** `judge` is needed only for tasks that name that scorer. */
export function textScorer(timeLimit: TimeLimit, judge?: Judge): Scorer<TextTask> {
  return {
    async score(task, { output: answer, fault, run }) {
      if (fault) return { scoreBp: 0, why: fault.why };
      const { id, scorer, expected = '' } = task;
      if (scorer === 'judge') {
        if (judge) return askJudge(judge, task, answer, run);
        throw new PetriError('bad-input', `Task ${id} is scored by a judge. Name the judge's model with --judge.`);
      }
      const match = (): Score => matchAnswer({ ...task, scorer }, answer);
      const score = scorer === 'regex' ? timeLimit(match, PATTERN_MS) : match();
      if (score) return score;
      throw new PetriError(
        'bad-input',
        `Task ${id} has the pattern ${quoted(expected)}, which did not finish on an answer. ${UNNEST}`,
      );
    },
  };
}

export interface TextProblem {
  taskId: string;
  code: 'empty-passes' | 'slow-pattern';
  why: string;
}

/** Answers on which a pattern that backtracks usually shows it: long runs that fail to match at their very end. */
const NEAR_MISSES = ['a', 'A', '1', 'ab ', 'a,', 'a.'].map((unit) => `${unit.repeat(64)}\0!`);

/** The tasks that cannot tell a right answer from a wrong one. Reading them has checked all but their patterns. */
export function validateTextTasks(tasks: readonly TextTask[], timeLimit: TimeLimit): TextProblem[] {
  const found = new Map<string, Omit<TextProblem, 'taskId'> | undefined>();
  function problemOf(expected: string, where: string): Omit<TextProblem, 'taskId'> | undefined {
    const pattern = expectedPattern(expected, where);
    if (timeLimit(() => ['', ...NEAR_MISSES].filter((text) => pattern.test(text)).length > 0, PATTERN_MS) === undefined)
      return { code: 'slow-pattern', why: `Its pattern does not finish on some answers. ${UNNEST}` };
    return pattern.test('') ? { code: 'empty-passes', why: 'Its pattern matches an empty answer.' } : undefined;
  }
  return tasks.flatMap(({ id: taskId, scorer, expected = '' }) => {
    if (scorer !== 'regex') return [];
    if (!found.has(expected)) found.set(expected, problemOf(expected, `Task ${taskId}`));
    const problem = found.get(expected);
    return problem ? [{ taskId, ...problem }] : [];
  });
}
