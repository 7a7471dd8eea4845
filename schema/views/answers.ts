// What the other routes answer.
import { z } from 'zod';
import { Count, Id, Key, SourceFile, TreeName } from '../fields.ts';
import { LookResult } from '../sealed.ts';
import { Anchor } from './status.ts';
import { TreeListing } from './tree.ts';
import { VersionView } from './version.ts';

export const MergeView = z.object({
  parent: Id,
  merges: Id.optional().describe('Absent in format 1, which cannot record a merge'),
  base: Id.describe('Their latest common ancestor'),
  files: z.array(SourceFile).describe("Those that differ from the parent's, whole"),
  remove: z.array(z.string()),
  conflicts: z.array(z.string()).describe('The files with conflict markers, which the author must settle'),
});

export const Receipt = z.object({ seq: Count, chain: Id, id: Id.optional().describe("A new version's id") });
export const HostView = z.object({
  key: Key,
  engine: Count.describe('The engine of a format 1 tree'),
  engines: z.array(Count),
  formats: z.array(Count),
  version: z.string(),
  readOnly: z.boolean(),
  private: z.boolean(),
});
export const FilesView = z.object({ id: Id, harness: Id, files: z.array(SourceFile) });
export const VersionPage = z.object({ versions: z.array(VersionView), next: Count.optional() });
export const TreePage = z.object({ trees: z.array(TreeListing), next: TreeName.optional() });
export const AnchorPage = z.object({ checkpoints: z.array(Anchor), next: Count.optional() });

export const VerifierRun = z.object({
  key: Key,
  verified: z.array(
    VersionView.pick({ tree: true, id: true, number: true, status: true, code: true }).extend({
      results: Id.describe("The hash of this verifier's own results"),
      matches: z.boolean().describe("Whether they are the host's too"),
      signed: z.boolean().describe('False when this key had already reported them'),
      look: LookResult.strip().optional().describe("This verifier's result on the sealed tasks, if it ran a look"),
    }),
  ),
  problems: z.array(z.object({ tree: TreeName, id: Id.optional(), code: z.string(), detail: z.string() })),
  busy: z.array(TreeName).describe('Trees that another run is working on'),
});

export type MergeView = z.infer<typeof MergeView>;
export type Receipt = z.infer<typeof Receipt>;
export type HostView = z.infer<typeof HostView>;
export type FilesView = z.infer<typeof FilesView>;
export type VersionPage = z.infer<typeof VersionPage>;
export type TreePage = z.infer<typeof TreePage>;
export type AnchorPage = z.infer<typeof AnchorPage>;
export type VerifierRun = z.infer<typeof VerifierRun>;
