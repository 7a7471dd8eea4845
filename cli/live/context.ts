// What all who record for a tree are given.
import type { LiveModel } from '../../model/model.ts';
import type { Signer } from '../../schema/keys.ts';
import type { TapeSource } from '../../schema/tape.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import type { Session } from '../session/session.ts';
import type { Consent } from '../trials/consent.ts';

/** A user at work on one tree, with a model to call. */
export interface RecordingContext {
  session: Session;
  tree: AuditedTree;
  signer: Signer;
  live: LiveModel;
  /** Where a command's trials say that their replies came from. The default is a provider. */
  source?: TapeSource;
}

export interface RecordOptions extends Consent {
  /** The tape then holds this many replies to each task's first request in each run. */
  repeats?: number;
  /** Served names that the user takes for the tree's models. */
  allowServed?: string[];
  /** Takes nothing that a comparison has kept. */
  fresh?: boolean;
}
