import { placeSamples } from '../../bench/evaluate/place.ts';
import type { BenchTask } from '../../bench/files/tasks.ts';
import { sampleReply } from '../../fixtures/model.ts';
import { PROPOSALS } from '../../fixtures/proposals.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import { baselineHarness } from '../workspace/contract.ts';
import { type SampleTreePlan, taping } from './sample.ts';

export const SAMPLE_TREE = 'petri-main';

export function baselineSample(bench: BenchTask[]): SampleTreePlan {
  return {
    plan: { tree: SAMPLE_TREE, title: 'Baseline harness', tasks: bench.map(({ task }) => task), model: SAMPLE_MODEL },
    root: baselineHarness,
    proposals: PROPOSALS,
    // The root's tape holds as many repeats as a task has calls, so any version that only draws again can be scored.
    record: taping(async (evaluator, { harness, parent }) => {
      if (parent) return new Map();
      const { runs, budget } = evaluator.settings;
      const repliesTo = (task: BenchTask): string[] =>
        Array.from({ length: runs * budget.calls }, (_, s) => sampleReply(task, s % runs, Math.floor(s / runs)));
      const samples = new Map(bench.map((loaded) => [loaded.task, repliesTo(loaded)]));
      return new Map([[SAMPLE_MODEL, (await placeSamples(evaluator, harness, samples)).replies]]);
    }),
  };
}
