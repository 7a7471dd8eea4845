// What an engine's evaluator.js exports. Petri runs that frozen bundle and never this folder: see sandbox/source/README.md.
export { patchLimits } from '../../../schema/derived.ts';
export type { RunPlan } from './driven-run.ts';
export { seedName, testedPart, viewOf } from './jobs.ts';
export { mergeFiles } from './merge.ts';
export { SCORING } from './scoring.ts';
export { everyRun, outcomeOf, type RunResult, runTask, solveAll, type TaskRuns } from './solve.ts';
export { runTrace, traceOf } from './trace.ts';
export { runTrial, scoreTrial } from './trial.ts';
