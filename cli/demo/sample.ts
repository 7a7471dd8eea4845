import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import type { Candidate } from '../../bench/evaluate/scoring.ts';
import type { NewTree } from '../../client/owner.ts';
import type { SealedPlan } from '../../client/sealing.ts';
import type { SampleProposal } from '../../fixtures/proposals.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Reply } from '../../schema/tape.ts';

/** By model. */
export type NewReplies = Map<string, Reply[]>;

export interface SealedSample extends SealedPlan {
  /** The replies that a harness lacks on the sealed tasks. */
  record(evaluator: Evaluator, candidate: Candidate): Promise<NewReplies>;
}

export interface SampleTreePlan {
  plan: NewTree;
  root(engine: number): Promise<SourceFile[]>;
  proposals: readonly SampleProposal[];
  /** The replies to put on tape before a version is submitted. */
  record(evaluator: Evaluator, candidate: Candidate): Promise<NewReplies>;
  sealed?: SealedSample;
}
