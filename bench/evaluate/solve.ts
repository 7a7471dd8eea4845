// Runs harnesses outside a check: live, in a trial or standalone. It is the code that engine 2's checks run, so the two cannot differ.
import * as frozen from '../../sandbox/engine2/evaluator.js';
import type * as source from './source/index.ts';

export type { RunPlan, RunResult, TaskRuns } from './source/index.ts';

export const everyRun: typeof source.everyRun = frozen.everyRun;
export const outcomeOf: typeof source.outcomeOf = frozen.outcomeOf;
export const runTask: typeof source.runTask = frozen.runTask;
export const runTrace: typeof source.runTrace = frozen.runTrace;
export const seedName: typeof source.seedName = frozen.seedName;
export const solveAll: typeof source.solveAll = frozen.solveAll;
export const testedPart: typeof source.testedPart = frozen.testedPart;
export const viewOf: typeof source.viewOf = frozen.viewOf;
