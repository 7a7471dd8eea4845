// Any two versions of a tree, compared on its public tasks.
import { z } from 'zod';
import { Count, TreeName } from '../fields.ts';
import { TaskRow, VersionView } from './version.ts';

export const ComparedVersion = VersionView.pick({
  id: true,
  number: true,
  status: true,
  code: true,
  scoreBp: true,
  tokensPerTask: true,
  costPerTask: true,
});

/** The figures are about `b`, and are absent unless both versions have a score. */
export const ComparisonView = VersionView.pick({
  average: true,
  deltaBp: true,
  intervalBp: true,
  pBp: true,
  gained: true,
  lost: true,
  tokenDeltaBp: true,
})
  .partial()
  .extend({
    verdict: z.enum(['better', 'worse', 'same', 'undecided']).optional().describe("Of b's score, by the tree's rule"),
    summary: z.string().describe('The answer, in a sentence'),
    signed: z.boolean().describe("Whether b was measured against a, and b's verdict rests on these signed figures"),
    standing: z.string().describe('What the figures rest on, in words'),
    tree: TreeName,
    a: ComparedVersion,
    b: ComparedVersion,
    tasksNeeded: Count.optional().describe('About how many tasks would decide it, if these could not'),
    diff: z.string().describe("From a's harness to b's"),
    tasks: z.array(TaskRow).describe("The fields named parent… are a's"),
    trust: z.array(z.string()),
  });

export type ComparedVersion = z.infer<typeof ComparedVersion>;
export type ComparisonView = z.infer<typeof ComparisonView>;
