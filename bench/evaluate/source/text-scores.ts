// Scores answers to a text task: with its scorer in the sandbox, or from a judge's replies.
import type { TestJob, TestResult } from '../../../sandbox/api.ts';
import { JUDGE_TRIES } from '../../../schema/derived.ts';
import { LIMITS } from '../../../schema/limits.ts';
import { slotKey } from '../../../schema/slots.ts';
import type { MissingReply, Reply } from '../../../schema/tape.ts';
import type { TextTask } from '../../../schema/text-task.ts';
import { questionFor } from '../../scorers/judge.ts';
import { FULL_BP } from '../../scorers/score.ts';
import type { Score } from '../../trial.ts';
import type { Evaluator } from '../evaluator.ts';
import { scorerModule } from './guests.ts';

/** How a solution did. `scoreBp` is a partial score, which only a text task can give. */
export type Tested = Pick<TestResult, 'outcome' | 'output' | 'fuel'> & { scoreBp?: number };

/** A recorder stops after each `JUDGE_TRIES`, so a judge that is out of order is noticed before it gives any zero. */
const MOST_TRIES = 3 * JUDGE_TRIES;

/** The score comes back as the test's output, which holds 4 KB. */
const SCORING_TEST = `import assert from 'node:assert';
import answer from './answer.mjs';
import { matchAnswer } from './scorer.mjs';
import task from './task.mjs';
const { scoreBp, why } = matchAnswer(task, answer);
console.log(JSON.stringify({ scoreBp, why: why?.slice(0, 600).toWellFormed() }));
assert.ok(true);
`;

const asModule = (value: unknown): string => `export default ${JSON.stringify(value)};`;

function testedAs({ scoreBp, why = '' }: Score, fuel: number): Tested {
  const isPartial = scoreBp > 0 && scoreBp < FULL_BP;
  return { outcome: scoreBp === FULL_BP ? 'pass' : 'fail', output: why, fuel, ...(isPartial && { scoreBp }) };
}

/** Scores each answer with no model. Once they have used more than `fuelLeft`, the rest get no result. */
export async function matchAnswers(
  { sandbox, settings }: Omit<Evaluator, 'replies'>,
  { id, prompt, scorer, expected }: TextTask,
  answers: readonly string[],
  fuelLeft?: number,
): Promise<Tested[]> {
  const starter = [scorerModule(), { path: 'task.mjs', contents: asModule({ id, prompt, scorer, expected }) }];
  // Only a pattern can go on for ever. The other scorers get enough for the longest answer.
  const fuel = scorer === 'regex' ? LIMITS.testFuel : LIMITS.maxTestFuel;
  const job: TestJob = {
    engine: settings.engine,
    task: { format: 'module', entry: 'answer.mjs', exports: [], starter, test: SCORING_TEST, fuel },
    solutions: answers.map((answer) => ({ files: [{ path: 'answer.mjs', contents: asModule(answer) }], seed: '' })),
    fuelLeft,
  };
  const [results = []] = await sandbox.test([job]);
  return results.map(({ outcome, output, fuel }) => {
    if (outcome === 'pass') return testedAs(JSON.parse(output), fuel);
    const unfinished = `The ${scorer} scorer ran out of ${outcome === 'timeout' ? 'fuel' : 'memory'} on this answer.`;
    return { outcome, output: outcome === 'fail' ? output : unfinished, fuel };
  });
}

interface Graded {
  /** For each answer: its result, or the slot that the judge has still to fill. */
  grades: (Tested | MissingReply)[];
  /** The judge's replies that were read. */
  replies: Reply[];
}

/** The judge's replies come from the same source as a harness's, and never enter the sandbox. */
export async function judgeAnswers(
  { settings, replies: source }: Omit<Evaluator, 'sandbox'>,
  task: TextTask,
  answers: readonly { run: number; answer: string }[],
): Promise<Graded> {
  const { judge } = settings;
  const zero = (why: string): Tested => testedAs({ scoreBp: 0, why }, 0);
  if (judge === undefined) return { grades: answers.map(() => zero('The tree names no judge.')), replies: [] };

  const graded: Graded = { grades: [], replies: [] };
  let open = answers.map(({ run, answer }, place) => ({ place, question: questionFor(judge, task, answer, run) }));
  for (let tried = 0; open.length > 0; tried++) {
    const asked = open.map((one) => ({ ...one, slot: one.question.slot(tried) }));
    const found = Map.groupBy(await source(asked.map(({ slot }) => slot)), slotKey);
    open = [];
    for (const { place, question, slot } of asked) {
      const [reply] = found.get(slotKey(slot)) ?? [];
      if (reply) graded.replies.push(reply);
      const grade = reply && question.read(reply);
      if (grade === undefined) graded.grades[place] = slot;
      else if (typeof grade !== 'string') graded.grades[place] = testedAs(grade, 0);
      else if (reply?.tooLong !== undefined) graded.grades[place] = zero('The answer is too long for the judge.');
      else if (tried + 1 < MOST_TRIES) open.push({ place, question });
      else graded.grades[place] = zero(`The judge gave no grade in ${MOST_TRIES} tries. Its last reply ${grade}.`);
    }
  }
  return graded;
}

/** One answer's score, as a look at sealed tasks takes it. Gives nothing if the judge's reply is missing. */
export async function scoreAnswer(
  evaluator: Evaluator,
  task: TextTask,
  answer: string,
  run: number,
): Promise<Score | undefined> {
  const [result] =
    task.scorer === 'judge'
      ? (await judgeAnswers(evaluator, task, [{ run, answer }])).grades
      : await matchAnswers(evaluator, task, [answer]);
  if (!result) throw new Error('The sandbox left out a result.');
  if ('request' in result) return undefined;
  return { scoreBp: result.outcome === 'pass' ? FULL_BP : (result.scoreBp ?? 0), why: result.output || undefined };
}
