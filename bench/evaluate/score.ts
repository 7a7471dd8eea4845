import type { Sandbox, TestResult } from '../../sandbox/api.ts';
import { NEWEST_ENGINE } from '../../sandbox/engines.ts';
import type { Task } from '../../schema/task.ts';
import { sum } from '../../stats/statistics.ts';
import { programOf, type Sample } from '../files/samples.ts';
import { testedPart } from './solve.ts';

export interface SampleResult {
  taskId: string;
  outcome: TestResult['outcome'];
}

export interface PassAtK {
  k: number;
  bp: number;
}

/** A batch is one call to the sandbox. These keep it well inside a request body, and memory flat. */
const BATCH_SAMPLES = 128;
const BATCH_CHARACTERS = 500_000;

const USUAL_K = [1, 5, 10, 20, 50, 100];

/** Each task's samples travel together, so that its test is sent and compiled once. */
function* batches(samples: readonly Sample[]): Generator<Map<Task, Sample[]>> {
  let batch: Sample[] = [];
  let characters = 0;
  for (const [task, group] of Map.groupBy(samples, (sample) => sample.task)) {
    const taskSize = JSON.stringify(testedPart(task)).length;
    for (const sample of group) {
      if (batch.at(-1)?.task !== task) characters += taskSize;
      characters += task.prompt.length + sample.text.length;
      batch.push(sample);
      if (batch.length < BATCH_SAMPLES && characters < BATCH_CHARACTERS) continue;
      yield Map.groupBy(batch, (member) => member.task);
      batch = [];
      characters = 0;
    }
  }
  if (batch.length > 0) yield Map.groupBy(batch, (member) => member.task);
}

/** Tests every sample, and gives their outcomes in the same order. Each sandbox takes the next batch when it is free. */
export async function scoreSamples(
  sandboxes: readonly Sandbox[],
  samples: readonly Sample[],
  onProgress?: (done: number) => void,
  onFailure?: (sample: Sample, result: TestResult) => void,
): Promise<SampleResult[]> {
  const outcomes = new Map<Sample, TestResult['outcome'] | undefined>();
  async function testBatch(sandbox: Sandbox, batch: Map<Task, Sample[]>): Promise<void> {
    const jobs = [...batch].map(([task, group]) => ({
      engine: NEWEST_ENGINE,
      task: testedPart(task),
      // The seed is the task's, so that a sample's outcome does not depend on where it stands in the file.
      solutions: group.map((sample) => ({ files: [{ path: task.entry, contents: programOf(sample) }], seed: task.id })),
    }));
    const results = await sandbox.test(jobs);
    for (const [job, group] of [...batch.values()].entries()) {
      for (const [i, sample] of group.entries()) {
        const result = results[job]?.[i];
        outcomes.set(sample, result?.outcome);
        if (result && result.outcome !== 'pass') onFailure?.(sample, result);
      }
    }
    onProgress?.(outcomes.size);
  }
  const queue = batches(samples);
  await Promise.all(
    sandboxes.map(async (sandbox) => {
      for (const batch of queue) await testBatch(sandbox, batch);
    }),
  );
  return samples.map((sample) => {
    const outcome = outcomes.get(sample);
    if (!outcome) throw new Error('The sandbox left out a result.');
    return { taskId: sample.task.id, outcome };
  });
}

/** The chance that at least one of `k` samples passes, when they are drawn from `total` without replacement. */
function chanceOfPass(total: number, passed: number, k: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, total - passed - drawn) / (total - drawn);
  return 1 - allFail;
}

/** pass@k, averaged over the tasks, for each usual k that every task has enough samples for. */
export function passAtK(results: readonly SampleResult[]): PassAtK[] {
  const tasks = [...Map.groupBy(results, (result) => result.taskId).values()].map((group) => ({
    total: group.length,
    passed: group.filter((result) => result.outcome === 'pass').length,
  }));
  return USUAL_K.filter((k) => tasks.every(({ total }) => total >= k)).map((k) => ({
    k,
    bp: Math.round((10_000 * sum(tasks.map(({ total, passed }) => chanceOfPass(total, passed, k)))) / tasks.length),
  }));
}
