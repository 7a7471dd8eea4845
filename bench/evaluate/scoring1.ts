// Engine 1's rules of evaluation, which are part of its artifact.
import type { Sandbox, SolveJob, TestJob, TypecheckJob } from '../../sandbox/api.ts';
import * as frozen from '../../sandbox/engine1/evaluator.js';
import type { Evaluator } from './evaluator.ts';
import type { Scoring } from './scoring.ts';

/** The sandbox as that code knows it: its jobs name no engine. */
function onEngine1(sandbox: Sandbox): object {
  return {
    check: (job: TypecheckJob) => sandbox.typecheck({ ...job, engine: 1 }),
    solve: (job: SolveJob) => sandbox.solve({ ...job, engine: 1 }),
    test: (jobs: TestJob[]) => sandbox.test(jobs.map((job) => ({ ...job, engine: 1 }))),
  };
}

const adapted = (evaluator: Evaluator): object => ({ ...evaluator, sandbox: onEngine1(evaluator.sandbox) });

export const SCORING_1: Scoring = {
  screen: ({ sandbox }, candidate) => frozen.screen(onEngine1(sandbox), candidate),
  evaluateTask: (evaluator, ...rest) => frozen.evaluateTask(adapted(evaluator), ...rest),
  faultSoFar: (evaluator, summaries) => frozen.faultSoFar(evaluator, summaries),
  conclude: (evaluator, summaries) => frozen.conclude(evaluator, summaries),
};
