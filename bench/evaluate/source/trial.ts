// One run of a harness alone, as a look at sealed tasks and `petri compare` make it.
import type { SourceFile } from '../../../schema/fields.ts';
import type { Slot } from '../../../schema/tape.ts';
import type { Trial } from '../../trial.ts';
import type { Evaluator, PosedTask } from '../evaluator.ts';
import { answerIn, asCode } from '../text-task.ts';
import type { solveAll } from './solve.ts';
import { Transcript } from './transcript.ts';

/** For one run, with the tests that the harness asks for. About two and a half minutes. */
const RUN_FUEL = 1.5e10;

/** `solve` is the driver of the evaluator's engine. Gives nothing if the run needs a reply that is missing. */
export async function runTrial(
  solve: typeof solveAll,
  evaluator: Evaluator,
  harness: SourceFile[],
  task: PosedTask,
  run: number,
): Promise<Trial | undefined> {
  const transcript = new Transcript();
  const asked: Slot[] = [];
  const replies: Evaluator['replies'] = (missing) => {
    asked.push(...missing.map((slot) => transcript.asked(slot)));
    return evaluator.replies(missing);
  };
  const ran = await solve({ ...evaluator, replies }, harness, asCode(task), [{ run }], RUN_FUEL);
  for (const reply of ran.replies) transcript.add(reply);
  const solved = ran.attempts[0]?.solve;
  const usage = transcript.usage(solved?.used ?? asked, evaluator.settings);
  const trial = { run, output: '', files: [], transcript: solved?.events ?? [], usage };
  if (!solved || ran.fuel > RUN_FUEL) {
    const why = 'The harness and the tests that it ran used up their fuel.';
    return { ...trial, fault: { outcome: 'timeout', why } };
  }
  if (solved.end === 'missing') return undefined;
  if (solved.end === 'failed') return { ...trial, fault: { outcome: solved.outcome, why: solved.error } };
  return task.format === 'text' ? { ...trial, output: answerIn(solved.files) } : { ...trial, files: solved.files };
}
