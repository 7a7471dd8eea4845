// The scorers that need no model. `compare` calls this as it is, and a tree's engine runs a copy in its sandbox.
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import type { ScorerName, TextTask } from '../../schema/text-task.ts';
import { expectedAmount, expectedJson, expectedPattern } from '../files/expected.ts';
import type { Score } from '../trial.ts';
import { scoreJson } from './json.ts';
import { scoreNumber } from './number.ts';
import { allOrNothing, comparable, quoted } from './score.ts';

export type MatchedTask = Pick<TextTask, 'id' | 'prompt' | 'expected'> & { scorer: Exclude<ScorerName, 'judge'> };

/** A pattern may backtrack for ever, so the caller bounds the work. */
export function matchAnswer({ id, prompt, scorer, expected }: MatchedTask, answer: string): Score {
  const where = `Task ${id}`;
  if (!expected) throw new PetriError('bad-input', `${where} has no expected value. Give it one.`);
  switch (scorer) {
    case 'exact':
      return allOrNothing(
        comparable(answer) === comparable(expected),
        () => `Expected ${quoted(expected)}, and got ${quoted(answer)}.`,
      );
    case 'contains':
      return allOrNothing(
        comparable(answer).includes(comparable(expected)),
        () => `${quoted(answer)} does not contain ${quoted(expected)}.`,
      );
    case 'regex': {
      const pattern = expectedPattern(expected, where);
      return allOrNothing(
        pattern.test(answer.trim()),
        () => `${quoted(answer)} does not match ${oneLine(String(pattern), 80)}.`,
      );
    }
    case 'number':
      return scoreNumber(expectedAmount(expected, where), answer, prompt);
    case 'json':
      return scoreJson(expectedJson(expected, where), answer);
  }
}
