import { z } from 'zod';
import { byteLength } from './bytes.ts';
import { Hypothesis, Id, Key, Metric, SourceFile } from './fields.ts';
import * as v1 from './format1/objects.ts';
import * as v2 from './format2/objects.ts';
import { LIMITS } from './limits.ts';

export const { Proposal } = v1;
export const { Manifest } = v2;

export const HarnessFiles = z
  .array(SourceFile)
  .max(LIMITS.folderFiles, `a harness holds at most ${LIMITS.folderFiles} files`)
  .refine(
    (files) => files.reduce((sum, file) => sum + byteLength(file.contents), 0) <= LIMITS.folderBytes,
    `a harness holds at most ${LIMITS.folderBytes / 1024} KB`,
  );

/** Sorted, so that one harness id has one form. */
export const Harness = v1.Harness.extend({
  files: HarnessFiles.refine(v1.isSorted, 'must be in byte order of their paths, with no path twice'),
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
  merges: Id.optional().describe(
    'In format 2, a second version whose changes it joins. /merges/prepare gives the files.',
  ),
  files: HarnessFiles.refine(
    (files) => new Set(files.map((file) => file.path)).size === files.length,
    'must not name a path twice',
  ),
  genesis: Id.optional().describe("The tree's `genesis`, in format 2. It keeps the proposal out of any other tree."),
  remove: z.array(SourceFile.shape.path).max(LIMITS.folderFiles).optional(),
});

export type Harness = z.infer<typeof Harness>;
export type Proposal = z.infer<typeof Proposal>;
export type Manifest = z.infer<typeof Manifest>;
export type Idea = z.infer<typeof Idea>;
export type Submission = z.infer<typeof Submission>;
