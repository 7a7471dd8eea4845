import { z } from 'zod';
import { isOneLine } from './text.ts';

export const AREAS = [
  'prompt',
  'retrieval',
  'recovery',
  'loop',
  'decoding',
  'budget',
  'verification',
  'decomposition',
  'memory',
  'other',
] as const;

export const BLOCKED_CLASSES = [
  'patch-out-of-bounds',
  'patch-too-large',
  'sandbox-violation',
  'contract-violation',
  'typecheck-failed',
  'answer-leak',
  'too-costly',
] as const;

export const Text = z.string().refine((text) => text.isWellFormed(), 'must not hold a lone surrogate');

export function line(min: number, max: number): z.ZodString {
  const rule = `must be one line of ${min} to ${max} characters`;
  return Text.min(min, rule).max(max, rule).refine(isOneLine, `${rule}, with no control characters`);
}

/** An array that can hold a great many values. Its first bad element ends a parse, however little is wrong with it. */
export function list<T extends z.ZodType>(element: T): z.ZodArray<T> {
  return z.array(
    element.check(({ issues }) => {
      for (const issue of issues) Object.assign(issue, { continue: false });
    }),
  );
}

export const Id = z.string().regex(/^[0-9a-f]{64}$/, 'must be 64 lowercase hex digits');
export const Key = z.string().regex(/^[0-9a-f]{64}$/, 'must be a public key: 64 lowercase hex digits');
export const Signature = z.string().regex(/^[0-9a-f]{128}$/, 'must be a signature: 128 lowercase hex digits');
export const ParentId = z.string().regex(/^(root|[0-9a-f]{64})$/, 'must be a full version id');
export const Count = z.int().min(0);
export const Bp = z.int().min(0).max(10_000);
export const DeltaBp = z.int().min(-10_000).max(10_000);

export const TreeName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, 'must be up to 64 lowercase letters, digits, hyphens or underscores');
export const Motif = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,47}$/, 'must be a slug of up to 48 lowercase letters, digits or hyphens');
export const ModelId = z.string().regex(/^[\w@][\w.:/@+-]{0,127}$/, 'must be a model id such as claude-sonnet-5');
export const Hypothesis = line(12, 600);
export const TaskId = line(1, 128);

export const Area = z.enum(AREAS);
export const BlockedClass = z.enum(BLOCKED_CLASSES);
export const Metric = z.enum(['score', 'tokens']);
export const Outcome = z.enum(['pass', 'fail', 'timeout', 'crash', 'harness-error']);
export const SourceFile = z.strictObject({ path: line(1, 200), contents: Text });

export type Area = z.infer<typeof Area>;
export type BlockedClass = z.infer<typeof BlockedClass>;
export type Metric = z.infer<typeof Metric>;
export type Outcome = z.infer<typeof Outcome>;
export type SourceFile = z.infer<typeof SourceFile>;
