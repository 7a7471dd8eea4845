// What a sandbox is asked to do. The types follow from these schemas, so a job that crosses HTTP loses no field.
import { z } from 'zod';
import { Count } from '../schema/fields.ts';
import { Budget, RoleModel } from '../schema/settings.ts';
import { Reply } from '../schema/tape.ts';
import { Task, TaskFormat } from '../schema/task.ts';

const Files = z.array(z.object({ path: z.string(), contents: z.string() }));

const engine = z.int().min(1);

/** Paths look like `harness/prompt.ts`. */
export const TypecheckJob = z.object({ engine, harness: Files });

export const TestResult = z.object({
  outcome: z.enum(['pass', 'fail', 'timeout', 'crash']),
  output: z.string().describe('Failures first, then what was logged. Cut to a few KB.'),
  fuel: Count.describe('The same whether the run was made or shared with an identical one'),
  tests: Count.describe('How many tests were registered'),
  skipped: Count.optional().describe('How many of them were skipped, if any were'),
  unsupported: z
    .string()
    .optional()
    .describe('A module or an API that the test used and the engine lacks. It then fails.'),
});

/** All that a harness sees of a task. Engine 1 has only the first seven fields. */
export const PosedView = z.object({
  taskId: z.string(),
  prompt: z.string(),
  entryFile: z.string(),
  exportedSymbols: Task.shape.exports,
  starterFiles: Files,
  constraints: z.array(z.string()),
  format: TaskFormat,
  language: z.enum(['javascript', 'typescript', 'python']).optional(),
  solutionFiles: z.array(z.string()).optional(),
  feedback: Count.optional(),
});

export const Attempt = z.object({
  run: Count,
  seed: z.string(),
  empty: z.boolean().optional().describe('Every reply is the empty text, and costs no tokens'),
  resume: z.string().optional().describe('Goes on from where this run stopped. It then needs only what is new.'),
  tested: z.array(TestResult).optional().describe('The results of the tests that the harness asked for, in order'),
});

export const SolveJob = z.object({
  engine,
  harness: Files,
  task: PosedView,
  model: z.string(),
  models: z.array(RoleModel).optional(),
  budget: Budget,
  replies: z.array(Reply).describe('The replies that the caller has so far, for any run'),
  attempts: z.array(Attempt),
  fuelLeft: z.number().describe('Once the attempts have used more than this, the rest are not run and get no result'),
});

/** The part of a task that decides whether a solution passes. */
export const TestedTask = Task.omit({
  protocol: true,
  id: true,
  title: true,
  prompt: true,
  constraints: true,
  solutionFiles: true,
  feedback: true,
}).strip();

export const TestJob = z.object({
  engine,
  task: TestedTask,
  solutions: z.array(z.object({ files: Files, seed: z.string() })).describe('Each is laid over the starter files'),
  fuelLeft: z.number().optional().describe('Once the solutions have used more than this, the rest are not run'),
});
