// What a sample tree is built from.
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import type { Candidate } from '../../bench/evaluate/scoring.ts';
import { type NewTree, postReplies } from '../../client/owner.ts';
import type { SealedPlan } from '../../client/sealing.ts';
import type { SampleProposal } from '../../fixtures/proposals.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Reply } from '../../schema/tape.ts';
import type { RecordingContext } from '../live/context.ts';

/** By model. */
export type NewReplies = Map<string, Reply[]>;

/** Writes the replies that a harness lacks. */
type WriteReplies = (evaluator: Evaluator, candidate: Candidate) => Promise<NewReplies>;

export interface SealedSample extends SealedPlan {
  record: WriteReplies;
}

export interface SampleTreePlan {
  plan: NewTree;
  root(engine: number): Promise<SourceFile[]>;
  proposals: readonly SampleProposal[];
  /** Gives the tree what the host needs to score a version, before it is submitted. */
  record(recorder: Omit<RecordingContext, 'live'>, candidate: Candidate, label: string): Promise<void>;
  sealed?: SealedSample;
}

/** Records a version by putting written replies on the tape. */
export const taping =
  (write: WriteReplies): SampleTreePlan['record'] =>
  async ({ session, tree, signer }, candidate) => {
    for (const [model, replies] of await write(await tree.evaluator(session.sandbox()), candidate))
      await postReplies(tree.client, signer, { ...tree.state.settings, model }, replies, 'sample');
  };
