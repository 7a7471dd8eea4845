import { z } from 'zod';
import { list, SourceFile } from './fields.ts';
import * as v1 from './format1/objects.ts';
import { LIMITS } from './limits.ts';

export { type Language, languageOf } from './derived.ts';

export const { Bench } = v1;

export const TaskFormat = z.enum(['module', 'script', 'jest', 'python']);

/** The engine counts fuel in 32 bits. An exercise's tests are many, and some of Exercism's need over 1e9 in all. */
const MAX_SUITE_FUEL = 2e9;

/** The formats of the first release keep its limit. */
export function mostFuel(format: z.infer<typeof TaskFormat>): number {
  return format === 'jest' || format === 'python' ? MAX_SUITE_FUEL : LIMITS.maxTestFuel;
}

const Path = SourceFile.shape.path;

/** Everything about a task that can change a score. A task that uses nothing of format 2 keeps its format 1 id. */
export const Task = v1.Task.extend({
  format: TaskFormat,
  exports: list(v1.Task.shape.exports.element),
  fuel: z.int().min(1).max(MAX_SUITE_FUEL),
  solutionFiles: list(Path)
    .optional()
    .describe('The files that a solution may write, when there are more than `entry`'),
  testFile: Path.optional().describe("The path of `test`, when it is not the format's usual one"),
  moreTests: list(SourceFile).optional().describe('Further test files. Every one of them runs.'),
  support: list(SourceFile).optional().describe('Files that only the tests may import'),
  runSkipped: z
    .literal(true)
    .optional()
    .describe(
      "Tests that are switched off run all the same: a file's `xtest`, `xit` and `xdescribe`, or else its plain skips",
    ),
  feedback: z.int().min(1).max(LIMITS.calls).optional().describe('How often a harness may run the tests'),
});

export type TaskFormat = z.infer<typeof TaskFormat>;
export type Task = z.infer<typeof Task>;
export type Bench = z.infer<typeof Bench>;
