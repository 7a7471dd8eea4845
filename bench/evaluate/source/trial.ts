// One run of a harness alone, as a look at sealed tasks and `petri compare` make it and score it.
import type { SourceFile } from '../../../schema/fields.ts';
import type { Slot } from '../../../schema/tape.ts';
import type { EngineTask } from '../../../schema/tree-task.ts';
import type { Score, Trial } from '../../trial.ts';
import type { Evaluator, PosedTask } from '../evaluator.ts';
import { answerIn, asCode } from '../text-task.ts';
import { seedOf, testedPart } from './jobs.ts';
import type { solveAll } from './solve.ts';
import { scoreAnswer } from './text-scores.ts';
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

/** The evaluator's replies are the judge's. Gives nothing if one of those is missing. */
export async function scoreTrial(
  evaluator: Evaluator,
  task: EngineTask,
  { output, files, run }: Pick<Trial, 'output' | 'files' | 'run'>,
): Promise<Score | undefined> {
  if (task.format === 'text') return scoreAnswer(evaluator, task, output, run);
  const { sandbox, settings } = evaluator;
  const solutions = [{ files, seed: seedOf(settings, task.id, run) }];
  const [[result] = []] = await sandbox.test([{ engine: settings.engine, task: testedPart(task), solutions }]);
  if (!result) throw new Error('The sandbox left out a result.');
  return result.outcome === 'pass' ? { scoreBp: 10_000 } : { scoreBp: 0, why: result.output || result.outcome };
}
