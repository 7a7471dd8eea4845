// A text task: a prompt, and how an answer to it is scored.
import { z } from 'zod';
import { TaskId, Text } from './fields.ts';

export const ScorerName = z.enum(['exact', 'contains', 'regex', 'number', 'json', 'judge']);

/** Everything about a text task that can change a score, but for the judge's model. A harness sees only `id` and `prompt`. */
export const TextTask = z.strictObject({
  protocol: z.literal('petri/text-task/1'),
  format: z.literal('text'),
  id: TaskId,
  prompt: Text,
  scorer: ScorerName,
  // Canonical JSON has no null, no fractions and no snake_case keys, so an expected number or object travels as text.
  expected: Text.optional().describe('Absent only when a judge has a rubric to go by'),
  rubric: Text.optional().describe("The judge's instructions"),
});

export type ScorerName = z.infer<typeof ScorerName>;
export type TextTask = z.infer<typeof TextTask>;
