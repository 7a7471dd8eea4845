import type { PetriClient } from '../../client/client.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { applyPatch } from '../../schema/patch.ts';
import type { MergeRequest } from '../../schema/requests.ts';
import type { MergeView, VersionDetail } from '../../schema/views.ts';
import type { ProposalFile } from '../files/proposal.ts';

export interface MergeDraft extends Pick<MergeView, 'base' | 'conflicts'> {
  sides: [parent: VersionDetail, other: VersionDetail];
  /** With a marker around each conflict. */
  harness: SourceFile[];
  /** What the proposal says unless its author says otherwise. */
  fields: Pick<ProposalFile, 'tree' | 'parent' | 'merges' | 'area' | 'motif' | 'whyNotUntested'>;
}

export async function draftMerge(client: PetriClient, tree: string, request: MergeRequest): Promise<MergeDraft> {
  const [ours, theirs] = await Promise.all([
    client.version(tree, request.parent),
    client.version(tree, request.merges),
  ]);
  const { parent, merges, base, files, remove, conflicts } = await client.merge(tree, {
    parent: ours.id,
    merges: theirs.id,
  });
  return {
    sides: [ours, theirs],
    base,
    conflicts,
    harness: applyPatch(await client.files(tree, parent), files, remove),
    fields: {
      tree,
      parent,
      merges,
      area: theirs.area ?? 'other',
      motif: `merge-${ours.number}-${theirs.number}`,
      whyNotUntested: `It joins ${ours.number} and ${theirs.number}, which have both been measured.`,
    },
  };
}
