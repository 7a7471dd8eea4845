import { z } from 'zod';
import { byteLength, compareUtf8 } from './bytes.ts';
import { Area, DeltaBp, Hypothesis, Id, Key, line, Metric, Motif, ParentId, SourceFile, TreeName } from './fields.ts';
import { LIMITS } from './limits.ts';

function isSorted(files: SourceFile[]): boolean {
  return files.every((file, i) => i === 0 || compareUtf8(files[i - 1]?.path ?? '', file.path) < 0);
}

export const HarnessFiles = z
  .array(SourceFile)
  .max(LIMITS.harnessFiles, `a harness holds at most ${LIMITS.harnessFiles} files`)
  .refine(
    (files) => files.reduce((sum, file) => sum + byteLength(file.contents), 0) <= LIMITS.harnessBytes,
    `a harness holds at most ${LIMITS.harnessBytes / 1024} KB`,
  );

/** Sorted, so that one harness id has one form. */
export const Harness = z.strictObject({
  protocol: z.literal('petri/harness/1'),
  files: HarnessFiles.refine(isSorted, 'must be in byte order of their paths, with no path twice'),
});

export const Proposal = z.strictObject({
  protocol: z.literal('petri/proposal/1'),
  area: Area,
  motif: Motif,
  metric: Metric,
  falsifiedIf: line(1, 600).optional(),
  predictedDeltaBp: DeltaBp.optional(),
  whyNotUntested: line(1, 600).optional(),
  contradicts: line(1, 600).optional(),
  /** A person's name or a model's id. */
  proposer: line(1, 128).optional(),
});

/** What the experiment is, and never how it went. Its content id is the version's id. */
export const Manifest = z.strictObject({
  protocol: z.literal('petri/node/1'),
  tree: TreeName,
  parent: ParentId,
  author: Key,
  harness: Id,
  bench: Id,
  detail: Id,
  hypothesis: Hypothesis,
  nonce: line(0, 64),
});

/** A proposal as its author writes it. */
export const Idea = Proposal.omit({ protocol: true }).extend({
  metric: Metric.optional(),
  hypothesis: Hypothesis,
  nonce: Manifest.shape.nonce.optional(),
});

/** An idea with its patch. `files` are laid over the parent's, after those in `remove` are taken out. */
export const Submission = Idea.extend({
  author: Key,
  parent: Id,
  files: HarnessFiles.refine(
    (files) => new Set(files.map((file) => file.path)).size === files.length,
    'must not name a path twice',
  ),
  remove: z.array(SourceFile.shape.path).max(LIMITS.harnessFiles).optional(),
});

export type Harness = z.infer<typeof Harness>;
export type Proposal = z.infer<typeof Proposal>;
export type Manifest = z.infer<typeof Manifest>;
export type Idea = z.infer<typeof Idea>;
export type Submission = z.infer<typeof Submission>;
