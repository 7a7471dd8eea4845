// A task that a program gives to a checked-out harness.
import { z } from 'zod';
import type { PosedCode } from '../../../bench/evaluate/evaluator.ts';
import { asCode } from '../../../bench/evaluate/text-task.ts';
import { PetriError } from '../../../schema/errors.ts';
import { Count } from '../../../schema/fields.ts';
import { isRecord, parseShape } from '../../../schema/parse.ts';
import { type Language, languageOf, Task, type TaskFormat } from '../../../schema/task.ts';
import { HarnessSettings } from '../../files/checkout.ts';

const { shape } = Task;

const Given = z.object({
  taskId: shape.id.default('task'),
  prompt: shape.prompt,
  exportedSymbols: shape.exports,
  entryFile: shape.entry.optional(),
  starterFiles: shape.starter.default([]),
  constraints: shape.constraints.default([]),
  format: shape.format.optional(),
  language: HarnessSettings.shape.language,
  solutionFiles: shape.solutionFiles,
  test: shape.test.optional(),
  testFile: shape.testFile,
  moreTests: shape.moreTests,
  support: shape.support,
  runSkipped: shape.runSkipped,
  fuel: shape.fuel.optional(),
  feedback: Count.optional(),
});

const GivenText = z.strictObject({ taskId: Given.shape.taskId, prompt: shape.prompt, run: z.unknown().optional() });

function entryFor(format: TaskFormat, language: Language | undefined): string {
  if (format === 'python') return 'solution.py';
  if (language === 'typescript') return 'solution.ts';
  return format === 'module' ? 'solution.mjs' : 'solution.js';
}

/** What the task leaves out is as it was in the tree. */
export function poseTask(task: unknown, tree: HarnessSettings): PosedCode {
  if (tree.text && isRecord(task) && task.exportedSymbols === undefined) {
    const { taskId: id, prompt } = parseShape(GivenText, task, 'The text task');
    return asCode({ format: 'text', id, prompt });
  }
  const given = parseShape(Given, task, 'The task');
  const { taskId, exportedSymbols, entryFile, starterFiles, language, feedback: asked, ...rest } = given;
  const named = entryFile ?? given.solutionFiles?.[0];
  const isPython = language ? language === 'python' : named ? named.endsWith('.py') : tree.language === 'python';
  const format = given.format ?? (isPython ? 'python' : tree.format === 'jest' ? 'jest' : 'module');
  const entry = named ?? entryFor(format, language ?? (format === tree.format ? tree.language : undefined));
  const refuse = (problem: string): never => {
    throw new PetriError('bad-input', `The task is not valid: ${problem}.`);
  };
  if (language && language !== languageOf({ format, entry }))
    refuse(`its language is ${language}, but ${entry} in the format ${format} is ${languageOf({ format, entry })}`);
  if (tree.engine === 1 && (format === 'jest' || format === 'python'))
    refuse(`a harness from a format 1 tree cannot take the format ${format}`);
  if (asked && given.test === undefined) refuse('`feedback` needs a `test` for workspace.test() to run');
  const feedback = given.test === undefined ? undefined : (asked ?? tree.feedback);
  return { ...rest, id: taskId, exports: exportedSymbols, starter: starterFiles, format, entry, feedback };
}
