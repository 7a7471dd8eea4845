// The package's `petri/harness`: runs a checked-out harness from a Node program, in the engine that scored it.

import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { Evaluator, PosedTask } from '../../bench/evaluate/evaluator.ts';
import { solveAll } from '../../bench/evaluate/solve.ts';
import { connect } from '../../bench/model/anthropic.ts';
import { totalOf } from '../../bench/model/cap.ts';
import { parseEndpoint, requireProvider } from '../../bench/model/endpoint.ts';
import { LiveModel } from '../../bench/model/model.ts';
import { Recorder } from '../../bench/model/recorder.ts';
import type { Solution, TaskView } from '../../harness/contract.ts';
import { directSandbox } from '../../sandbox/direct.ts';
import { NEWEST_ENGINE } from '../../sandbox/engines.ts';
import { PetriError } from '../../schema/errors.ts';
import { ModelId } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { DEFAULT_BUDGET, DEFAULT_MODEL, defaultPolicy } from '../../schema/settings.ts';
import { Task } from '../../schema/task.ts';
import { readHarness } from '../files/folders.ts';
import { packagePath } from '../files/package.ts';

export interface HarnessOptions {
  /** Default `claude-sonnet-5`. Pass the model of the tree that the harness came from. */
  model?: string;
  /** Default `ANTHROPIC_API_KEY`. */
  apiKey?: string;
  /** Default `ANTHROPIC_BASE_URL`, or else Anthropic's API. */
  baseUrl?: string;
}

/** By default the solution is an ES module named `solution.mjs`, with no starter files and no constraints. */
export type HarnessTask = Pick<TaskView, 'prompt' | 'exportedSymbols'> & Partial<TaskView>;

export interface HarnessResult extends Solution {
  readonly calls: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
}

export interface Harness {
  /** Rejects when the model cannot be reached, or when the harness throws or passes a limit. */
  solve(task: HarnessTask): Promise<HarnessResult>;
}

const Posed = z
  .object({
    taskId: Task.shape.id.default('task'),
    prompt: Task.shape.prompt,
    exportedSymbols: Task.shape.exports,
    entryFile: Task.shape.entry.optional(),
    starterFiles: Task.shape.starter.default([]),
    constraints: Task.shape.constraints.default([]),
    format: Task.shape.format.default('module'),
  })
  .transform(
    ({ taskId, exportedSymbols, entryFile, starterFiles, ...rest }): PosedTask => ({
      ...rest,
      id: taskId,
      exports: exportedSymbols,
      entry: entryFile ?? (rest.format === 'module' ? 'solution.mjs' : 'solution.js'),
      starter: starterFiles,
    }),
  );

const sandbox = directSandbox((name) => readFile(packagePath(`dist/${name}`)));

/** `folder` is what `petri checkout` wrote, or the `harness/` folder inside it. */
export async function loadHarness(folder: string, options: HarnessOptions = {}): Promise<Harness> {
  const { apiKey = process.env.ANTHROPIC_API_KEY, baseUrl = process.env.ANTHROPIC_BASE_URL } = options;
  const model = parseShape(ModelId, options.model ?? DEFAULT_MODEL, 'The model');
  requireProvider(model);
  const files = await readHarness(folder);
  const live = new LiveModel(await connect(parseEndpoint({ apiKey, baseUrl })));
  const policy = defaultPolicy(1, 1);
  const settings = { tree: 'live', model, engine: NEWEST_ENGINE, runs: 1, budget: DEFAULT_BUDGET, policy };
  const evaluator: Evaluator = { sandbox, settings, replies: async () => [] };

  return {
    async solve(task) {
      const posed = parseShape(Posed, task, 'The task');
      const { source } = new Recorder(evaluator, live);
      const { attempts, replies } = await solveAll(
        { ...evaluator, replies: source },
        files,
        posed,
        [{ run: 0 }],
        policy.fuel,
      );
      const result = attempts[0]?.solve;
      if (result?.end !== 'solved') {
        const why = result?.end === 'failed' ? result.error : 'It ran out of fuel.';
        throw new PetriError('refused', `The harness gave no solution. ${why}`);
      }
      return { files: result.files, notes: result.notes, calls: replies.length, ...totalOf(replies) };
    },
  };
}
