// What a program gives to a checked-out harness, and gets back.
import type { Solution, SourceFile, TaskView } from '../../../harness/contract.ts';

/**
 * Which model a harness calls, and where.
 * @example const local: ModelOptions = { model: 'openai:qwen3', baseUrl: 'http://localhost:11434/v1' };
 */
export interface ModelOptions {
  /** By default the tree's. With the prefix `openai:` it is called through chat completions. */
  model?: string;
  /** Default `ANTHROPIC_API_KEY` or `OPENAI_API_KEY`. */
  apiKey?: string;
  /** Default `ANTHROPIC_BASE_URL` or `OPENAI_BASE_URL`, or else the provider's own API. */
  baseUrl?: string;
}

/**
 * A folder that `petri checkout` did not write has no tree, and gets `claude-sonnet-5-5` and the default budget.
 * @example const options: HarnessOptions = { roles: { cheap: { model: 'openai:qwen3' } }, budget: { calls: 4 } };
 */
export interface HarnessOptions extends ModelOptions {
  /** The same options for each of the tree's roles. */
  roles?: Readonly<Record<string, ModelOptions>>;
  /** A task's limits. By default they are the tree's. */
  budget?: { calls?: number; tokens?: number; sandboxRuns?: number };
}

/**
 * By default the solution is one file in the tree's language, with no starter files and no constraints.
 * @example
 * const task: HarnessTask = {
 *   prompt: 'Write add(a, b).',
 *   exportedSymbols: [{ name: 'add', signature: 'add(a, b)' }],
 * };
 */
export interface HarnessTask
  extends Pick<TaskView, 'prompt' | 'exportedSymbols'>,
    Partial<Omit<TaskView, 'prompt' | 'exportedSymbols'>> {
  /** What `workspace.test()` runs, in the task's format. */
  readonly test?: string;
  /** These are as in a task's `task.json`, and matter only with a `test`. */
  readonly testFile?: string;
  readonly moreTests?: readonly SourceFile[];
  readonly support?: readonly SourceFile[];
  readonly runSkipped?: true;
  readonly fuel?: number;
  /** With `taskId` it seeds the harness's random numbers, as in that run of the tree. It counts from 1, the default. */
  readonly run?: number;
}

/**
 * For a harness from a tree of text tasks.
 * @example const task: HarnessTextTask = { prompt: 'What is the capital of Peru?' };
 */
export type HarnessTextTask = Pick<HarnessTask, 'prompt' | 'taskId' | 'run'>;

/**
 * A solution, and what it took.
 * @example const { answer, calls }: HarnessResult = await harness.solve({ prompt: 'What is the capital of Peru?' });
 */
export interface HarnessResult extends Solution {
  /** A text task's answer. */
  readonly answer?: string;
  readonly calls: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
}

/**
 * A checked-out harness, ready to run.
 * @example
 * const { files } = await harness.solve({
 *   prompt: 'Write add(a, b).',
 *   exportedSymbols: [{ name: 'add', signature: 'add(a, b)' }],
 * });
 */
export interface Harness {
  /** Rejects when the model cannot be reached, or when the harness throws or passes a limit. */
  solve(task: HarnessTask | HarnessTextTask): Promise<HarnessResult>;
}
