// Each engine's own code outside the sandbox. It is part of the engine's artifact, and has its types from the sources.
import type { Sandbox, SolveJob, TestJob, TypecheckJob } from '../../sandbox/api.ts';
import * as engine1 from '../../sandbox/engine1/evaluator.js';
import * as engine2 from '../../sandbox/engine2/evaluator.js';
import * as engine3 from '../../sandbox/engine3/evaluator.js';
import { type Evaluator, type EvaluatorSettings, requireEngine } from './evaluator.ts';
import type * as source from './source/index.ts';

export type { RunPlan, RunResult, TaskRuns } from './source/index.ts';

/** What every engine does in its own way. */
export type EngineCode = Pick<
  typeof source,
  'SCORING' | 'solveAll' | 'runTask' | 'runTrace' | 'mergeFiles' | 'runTrial' | 'scoreTrial'
>;

/** All that the newest engine exports. A tree's results must come from `codeOf`, which outlives the next engine. */
export const NEWEST: typeof source = engine3;

/** No tree of engine 1 or 2 has trials. For `petri compare`, engine 3 makes them with the older one's driver and sandbox. */
const ENGINE_2: EngineCode = { ...engine2, runTrial: engine3.runTrial, scoreTrial: engine3.scoreTrial };

/** The sandbox as engine 1's code knows it: its jobs name no engine. */
function unnumbered(sandbox: Sandbox): object {
  return {
    check: (job: TypecheckJob) => sandbox.typecheck({ ...job, engine: 1 }),
    solve: (job: SolveJob) => sandbox.solve({ ...job, engine: 1 }),
    test: (jobs: TestJob[]) => sandbox.test(jobs.map((job) => ({ ...job, engine: 1 }))),
  };
}

/** Shows a harness only what engine 1's check shows it of a task. */
function withView1(evaluator: Evaluator): Evaluator {
  const solve: Sandbox['solve'] = ({ task: { language: _, solutionFiles: __, feedback: ___, ...task }, ...job }) =>
    evaluator.sandbox.solve({ ...job, task });
  return { ...evaluator, sandbox: { ...evaluator.sandbox, solve } };
}

/** Its artifact exports only the check. Engine 2's driver, which is as frozen, sends it the jobs that the check does. */
const ENGINE_1: EngineCode = {
  ...ENGINE_2,
  solveAll: (evaluator, ...rest) => ENGINE_2.solveAll(withView1(evaluator), ...rest),
  runTask: (evaluator, ...rest) => ENGINE_2.runTask(withView1(evaluator), ...rest),
  SCORING: {
    screen: ({ sandbox }, candidate) => engine1.screen(unnumbered(sandbox), candidate),
    evaluateTask: (evaluator, ...rest) =>
      engine1.evaluateTask({ ...evaluator, sandbox: unnumbered(evaluator.sandbox) }, ...rest),
    faultSoFar: (evaluator, summaries) => engine1.faultSoFar(evaluator, summaries),
    conclude: (evaluator, summaries) => engine1.conclude(evaluator, summaries),
  },
};

const CODE = new Map<number, EngineCode>([
  [1, ENGINE_1],
  [2, ENGINE_2],
  [3, engine3],
]);

/** The code of the engine that a tree names. */
export function codeOf(settings: Pick<EvaluatorSettings, 'tree' | 'engine'>): EngineCode {
  requireEngine(settings);
  const code = CODE.get(settings.engine);
  if (!code) throw new Error(`Engine ${settings.engine} has no rules of evaluation.`);
  return code;
}
