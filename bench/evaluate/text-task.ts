// A harness meets a text task as it meets a code task, with one file to write. It is shown nothing of the scoring.
import { ANSWER_FILE } from '../../schema/derived.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { TextTask } from '../../schema/text-task.ts';
import type { PosedCode } from './evaluator.ts';

export function asCode(task: PosedCode | Pick<TextTask, 'format' | 'id' | 'prompt'>): PosedCode {
  if (task.format !== 'text') return task;
  const { id, prompt } = task;
  return { id, prompt, format: 'script', entry: ANSWER_FILE, exports: [], constraints: [], starter: [] };
}

export const answerIn = (files: readonly SourceFile[]): string =>
  files.find(({ path }) => path === ANSWER_FILE)?.contents ?? '';
