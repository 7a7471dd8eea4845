// Runs a harness folder with an `index.ts`, in an engine's sandbox.
import { markingFirsts } from '../../model/tape.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { TextTask } from '../../schema/text-task.ts';
import type { Evaluator, PosedTask } from '../evaluate/evaluator.ts';
import { solveAll } from '../evaluate/solve.ts';
import { metered } from '../evaluate/usage.ts';
import type { Runner } from '../trial.ts';

/** A harness answers a text task by giving this file as its solution. */
export const ANSWER_FILE = 'answer.txt';

/** For one run, with the tests that the harness asks for. About two and a half minutes. */
const RUN_FUEL = 1.5e10;

/** A run stopped at a request that its source of replies could not answer. */
export class RepliesMissing extends PetriError {
  constructor() {
    super('refused', 'A run needs a reply that the tape lacks.');
  }
}

function posed(task: PosedTask | TextTask): PosedTask {
  if (task.format !== 'text') return task;
  const { id, prompt } = task;
  return { id, prompt, format: 'script', entry: ANSWER_FILE, exports: [], constraints: [], starter: [] };
}

/** The harness must have passed `screen`. */
export function wasmRunner({
  sandbox,
  settings,
}: Omit<Evaluator, 'replies'>): Runner<SourceFile[], PosedTask | TextTask> {
  return {
    async run(harness, task, run, replies) {
      const { evaluator, usageOf } = metered({ sandbox, settings, replies: markingFirsts(replies) });
      const { attempts, fuel } = await solveAll(evaluator, harness, posed(task), [{ run }], RUN_FUEL);
      const solve = attempts[0]?.solve;
      const empty = { run, output: '', files: [], transcript: solve?.events ?? [], usage: usageOf(run) };
      if (!solve || fuel > RUN_FUEL)
        return {
          ...empty,
          fault: { outcome: 'timeout', why: 'The harness and the tests that it ran used up their fuel.' },
        };
      if (solve.end === 'missing') throw new RepliesMissing();
      if (solve.end === 'failed') return { ...empty, fault: { outcome: solve.outcome, why: solve.error } };
      if (task.format !== 'text') return { ...empty, files: solve.files };
      return { ...empty, output: solve.files.find(({ path }) => path === ANSWER_FILE)?.contents ?? '' };
    },
  };
}
