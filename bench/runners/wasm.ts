// Runs a harness folder with an `index.ts`, in an engine's sandbox.
import { markingFirsts } from '../../model/tape.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { TextTask } from '../../schema/text-task.ts';
import { NEWEST } from '../evaluate/engines.ts';
import type { Evaluator, PosedTask } from '../evaluate/evaluator.ts';
import { solveAll } from '../evaluate/solve.ts';
import type { Runner } from '../trial.ts';

/** A harness answers a text task by giving this file as its solution. */
export const ANSWER_FILE = 'answer.txt';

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
      const evaluator = { sandbox, settings, replies: markingFirsts(replies) };
      const trial = await NEWEST.runTrial(solveAll, evaluator, harness, posed(task), run);
      if (!trial) throw new RepliesMissing();
      if (task.format !== 'text') return trial;
      return { ...trial, files: [], output: trial.files.find(({ path }) => path === ANSWER_FILE)?.contents ?? '' };
    },
  };
}
