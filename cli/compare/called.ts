// `compare` for callers that are no command line: a program that imports the package, and an MCP client.
import { InvalidArgumentError } from 'commander';
import { z } from 'zod';
import type { McpTool } from '../../client/mcp/tools.ts';
import { DEFAULT_CONCURRENCY } from '../../model/model.ts';
import { PetriError } from '../../schema/errors.ts';
import { ModelId } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { ScorerName } from '../../schema/text-task.ts';
import { sum } from '../../stats/statistics.ts';
import { addModelFlag } from '../init/models.ts';
import type { Allowance } from '../live/allowance.ts';
import { parsePrice } from '../live/prices.ts';
import { finishingCalls } from '../live/signals.ts';
import { liveModel } from '../live/spending.ts';
import { note, warn } from '../print/output.ts';
import { Session } from '../session/session.ts';
import { resultOf } from './answer.ts';
import type { CompareOptions, CompareResult } from './api.ts';
import { compareJobs } from './harbor-jobs.ts';
import { MOST_RUNS, planOf, type Request } from './plan.ts';
import { type Finished, runComparison } from './run.ts';

const Side = z.string().min(1);
export const Repeatable = z.union([z.string(), z.array(z.string())]);

export const TableOptions = z.object({
  input: z.string().optional().describe("A table's column of inputs. Default: input"),
  expected: z.string().optional().describe('Its column of expected values. Default: expected'),
  scorer: ScorerName.optional(),
  judge: ModelId.optional().describe("The judge's model"),
  rubric: z.string().optional().describe("The path of the judge's instructions"),
});

export const CapOptions = z.object({
  maxTokens: z.int().min(1).optional(),
  maxUsd: z.number().positive().optional(),
  price: Repeatable.optional(),
  concurrency: z.int().min(1).max(64).default(DEFAULT_CONCURRENCY),
  allowServed: z.array(z.string()).optional(),
});

const Asked = z.strictObject({
  tasks: z
    .string()
    .optional()
    .describe("A CSV, TSV, JSON Lines, JSON or Parquet file, or a folder. Default: the tree's"),
  model: Repeatable.optional().describe("With the prefix openai: for OpenAI's protocol. Default: the tree's"),
  modelB: Repeatable.optional().describe('Another model for B alone'),
  runs: z.int().min(1).max(MOST_RUNS).optional().describe('The most runs of a task. Default 8'),
  ...TableOptions.shape,
  fresh: z.boolean().optional().describe('Uses no kept reply, and shares none between the sides'),
  maxTokens: z.int().min(1).optional().describe('A cap for this call'),
});

const Options = Asked.extend({
  ...CapOptions.shape,
  report: z.string().optional(),
  trajectories: z.string().optional(),
  tree: z.string().optional(),
  url: z.string().optional(),
});

/** Reads an option's values with the parser that its flag has. */
export function asFlags<T>(name: string, given: string | string[] = [], add: (text: string, before: T[]) => T[]): T[] {
  try {
    return [given].flat().reduce((before: T[], text) => add(text, before), []);
  } catch (error) {
    throw error instanceof InvalidArgumentError ? new PetriError('bad-input', `${name}: ${error.message}`) : error;
  }
}

const requestOf = ({ model, modelB, ...rest }: z.infer<typeof Asked>): Request => ({
  ...rest,
  model: asFlags('model', model, addModelFlag),
  modelB: asFlags('modelB', modelB, addModelFlag),
});

export async function compareForProgram(a: string, b: string, given: CompareOptions): Promise<CompareResult> {
  const { onNote: note = () => {}, onProgress, ...data } = given;
  const options = parseShape(Options, data, "compare's options");
  const sides: [string, string] = [parseShape(Side, a, 'Side A'), parseShape(Side, b, 'Side B')];
  const price = asFlags('price', options.price, parsePrice);
  const answer = async (finished: Finished): Promise<CompareResult> => {
    if (options.report !== undefined) await (await import('./report.tsx')).writeReport(options.report, finished);
    return resultOf(finished);
  };
  const ofJobs = compareJobs(sides, requestOf(options));
  if (ofJobs) return answer(ofJobs);
  const session = new Session(options);
  try {
    const plan = await planOf(session, sides, { ...requestOf(options), atOnce: given.concurrency }, note);
    const live = await liveModel({ ...options, price, anyModel: plan.workshop !== undefined }, plan.models);
    return await answer(await runComparison(plan, live, { note, onProgress }));
  } finally {
    await session.close();
  }
}

/** A row for each of thousands of tasks would fill a model's context. */
const MOST_RESULTS = 100;

function shortened(result: CompareResult): CompareResult {
  if (result.results.length <= MOST_RESULTS) return result;
  const moved = ({ a, b }: CompareResult['results'][number]): number => Math.abs(sum(b) - sum(a)) / a.length;
  return {
    ...result,
    results: result.results.toSorted((one, other) => moved(other) - moved(one)).slice(0, MOST_RESULTS),
  };
}

const SIDE_HELP = 'A prompt file, a harness folder, REF:PATH in git, a version of the tree, or a Harbor job';
const ToolInput = z.strictObject({ a: Side.describe(SIDE_HELP), b: Side.describe(SIDE_HELP), ...Asked.shape });

export function compareTool(session: Session, allowance: Allowance): McpTool {
  async function run({ a, b, ...asked }: z.infer<typeof ToolInput>): Promise<CompareResult> {
    const ofJobs = compareJobs([a, b], requestOf(asked));
    if (ofJobs) return shortened(resultOf(ofJobs));
    const plan = await planOf(session, [a, b], requestOf(asked), warn);
    return allowance.spend(plan.models, asked.maxTokens, async (live) =>
      shortened(resultOf(await finishingCalls(live, () => runComparison(plan, live, { note })))),
    );
  }

  return {
    name: 'compare',
    description: `Says whether B is better than A on the tasks, with the change in score, its interval and the cost. It calls a model, within this server's cap, and pays for no reply twice. \`results\` holds at most the ${MOST_RESULTS} tasks that moved most.`,
    input: ToolInput,
    writes: true,
    call: async (input) => run(ToolInput.parse(input)),
  };
}
