// Runs harnesses outside a check: live, in a trial or standalone. It uses the code that the tree's checks run, so the two cannot differ.
import { codeOf, type EngineCode, NEWEST } from './engines.ts';

export type { RunPlan, RunResult, TaskRuns } from './engines.ts';

export const solveAll: EngineCode['solveAll'] = (evaluator, ...rest) =>
  codeOf(evaluator.settings).solveAll(evaluator, ...rest);

export const runTask: EngineCode['runTask'] = (evaluator, ...rest) =>
  codeOf(evaluator.settings).runTask(evaluator, ...rest);

/** For a command's recorder, whose traces nobody has to reproduce. */
export const traceOf: typeof NEWEST.traceOf = NEWEST.traceOf;

// These only pick fields, and every engine picks the same of those that its trees can have.
export const everyRun: typeof NEWEST.everyRun = NEWEST.everyRun;
export const outcomeOf: typeof NEWEST.outcomeOf = NEWEST.outcomeOf;
export const seedName: typeof NEWEST.seedName = NEWEST.seedName;
export const testedPart: typeof NEWEST.testedPart = NEWEST.testedPart;
export const viewOf: typeof NEWEST.viewOf = NEWEST.viewOf;
