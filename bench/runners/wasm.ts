// Runs a harness folder with an `index.ts`, or a tree's prompt, in an engine's sandbox.
import { markingFirsts } from '../../model/tape.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { codeOf } from '../evaluate/engines.ts';
import type { Evaluator, PosedTask } from '../evaluate/evaluator.ts';
import { solveAll } from '../evaluate/solve.ts';
import type { Runner } from '../trial.ts';

/** A run stopped at a request that its source of replies could not answer. */
export class RepliesMissing extends PetriError {
  constructor() {
    super('refused', 'A run needs a reply that the tape lacks.');
  }
}

/** The harness must have passed `screen`. */
export function wasmRunner({ sandbox, settings }: Omit<Evaluator, 'replies'>): Runner<SourceFile[], PosedTask> {
  return {
    async run(harness, task, run, replies) {
      const evaluator = { sandbox, settings, replies: markingFirsts(replies) };
      const trial = await codeOf(settings).runTrial(solveAll, evaluator, harness, task, run);
      if (!trial) throw new RepliesMissing();
      return trial;
    },
  };
}
