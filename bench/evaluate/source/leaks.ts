// The guards against a version that holds a public task's answer. They catch a plain table, and one that is hidden well
// gets past them. Sealed tasks are what makes a table useless.
import type { SourceFile } from '../../../schema/fields.ts';
import { isPrompt } from '../../../schema/patch.ts';
import type { EngineTask } from '../../../schema/tree-task.ts';
import type { Evaluator } from '../evaluator.ts';
import type { Candidate } from '../scoring.ts';
import { answerIn } from '../text-task.ts';
import type { RunPlan } from './driven-run.ts';
import { everyRun, outcomeOf, type RunResult, runTask, type TaskRuns } from './solve.ts';

/** In characters. No text holds so long an input by chance. A shorter one counts only with its answer near it. */
const TELLING_INPUT = 40;
const NEAR = 80;

/** In characters. `contains` and `regex` would also pass one long answer that lists those of all the tasks. */
const LONGEST_FALLBACK = 40;

/** Words and numbers with one space around each, so that quotes, escapes, a table's bars and line breaks hide nothing. */
const wordsOf = (text: string): string =>
  ` ${text.replace(/\\[nrt]/g, ' ')} `
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .replace(/[A-Z]+/g, (word) => word.toLowerCase());

const known = new WeakMap<SourceFile[], string>();

function quotes(harness: SourceFile[], task: EngineTask): boolean {
  const text = known.get(harness) ?? wordsOf(harness.map(({ contents }) => contents).join('\n'));
  known.set(harness, text);
  const input = wordsOf(task.prompt);
  if (input.trim().length >= TELLING_INPUT) return text.includes(input);
  const expected = wordsOf((task.format === 'text' && task.expected) || '');
  if (input.trim() === '' || expected.trim() === '') return false;
  for (let at = text.indexOf(input); at >= 0; at = text.indexOf(input, at + 1)) {
    const end = at + input.length - 1;
    if (text.slice(end, end + NEAR + expected.length).includes(expected)) return true;
  }
  return false;
}

/** Whether a version adds a task's input to its text. A model reads a table there, so no empty reply would show it. */
export function addsQuote({ harness, parent }: Candidate, task: EngineTask): boolean {
  if (!parent || !(task.format === 'text' || isPrompt(harness))) return false;
  return quotes(harness, task) && !quotes(parent, task);
}

/** Runs in which every reply is empty. A prompt has no code that could then answer. */
export const probesOf = (evaluator: Evaluator, { harness, parent }: Candidate): RunPlan[] =>
  parent && !isPrompt(harness) ? everyRun(evaluator).map((plan) => ({ ...plan, empty: true })) : [];

const passedEmpty = ({ attempts }: TaskRuns): RunResult[] =>
  attempts.filter((ran) => ran.empty && outcomeOf(ran) === 'pass');

/** Whether a version passed a probe that its parent fails, with an answer that it has for this very task. */
export async function knowsAnswer(
  evaluator: Evaluator,
  candidate: Candidate,
  task: EngineTask,
  taskRuns: TaskRuns,
): Promise<boolean> {
  const { harness, parent } = candidate;
  const probe = async (files: SourceFile[], posed: EngineTask): Promise<boolean> =>
    passedEmpty(await runTask(evaluator, files, posed, probesOf(evaluator, candidate))).length > 0;
  const passed = passedEmpty(taskRuns);
  if (!parent || passed.length === 0 || (await probe(parent, task))) return false;
  if (task.format !== 'text') return true;

  const isLong = passed.some(({ solve }) => solve.end === 'solved' && answerIn(solve.files).length > LONGEST_FALLBACK);
  if (isLong && (task.scorer === 'contains' || task.scorer === 'regex')) return true;
  // An answer that it also gives when it is shown no task is a fallback, such as the commonest label.
  return !(await probe(harness, { ...task, id: '', prompt: '' }));
}
