import type { Candidate } from '../bench/evaluate/scoring.ts';
import type { MergeSides } from '../schema/merge.ts';
import { type ObjectSource, readVersionFiles } from '../schema/objects.ts';
import { type MergeIds, mergeIds } from '../tree/rules/ancestry.ts';
import type { Version } from '../tree/rules/version.ts';

/** The versions whose files a version's evaluation reads. */
export interface CandidateIds {
  node: string;
  parent: string | undefined;
  merge: MergeIds | undefined;
}

export const candidateIds = ({ id, parent, merges }: Version): CandidateIds => ({
  node: id,
  parent: parent?.id,
  merge: mergeIds(parent, merges),
});

export async function readMergeSides(source: ObjectSource, ids: MergeIds): Promise<MergeSides> {
  return { base: await readVersionFiles(source, ids.base), other: await readVersionFiles(source, ids.other) };
}

export async function readCandidate(source: ObjectSource, ids: CandidateIds): Promise<Candidate> {
  const [harness, parent, merge] = await Promise.all([
    readVersionFiles(source, ids.node),
    ids.parent === undefined ? undefined : readVersionFiles(source, ids.parent),
    ids.merge && readMergeSides(source, ids.merge),
  ]);
  return { harness, parent, merge };
}
