import type { Format } from '../../schema/formats.ts';
import type { Network, Served, TreeCreated, TreeSucceeded } from '../../schema/messages.ts';
import type { SealedSet } from '../../schema/sealed.ts';
import type { TreeKeys } from '../../schema/settings.ts';
import type { EarlierTree } from '../../schema/succession.ts';
import type { TapeSource } from '../../schema/tape.ts';
import type { Recording } from '../../schema/views.ts';
import type { Tip } from './chain.ts';
import type { Lookup } from './lookup.ts';
import type { Standouts } from './standouts.ts';
import type { Tally } from './tally.ts';
import type { Look, Replication, Version } from './version.ts';

export interface TapeEntry {
  /** Its place among the tree's tapes, from 0. */
  index: number;
  id: string;
  key: string;
  source: TapeSource;
  count: number;
  /** It came from the predecessor, where `key` recorded it. */
  carried: boolean;
  /** Set when `id` is no tape of replies but a recording of this command's trials. */
  harness?: string;
}

export interface SealedState {
  set: SealedSet;
  /** The wrapped key, for every key that has ever been given it. */
  grants: Map<string, string>;
  tapes: { parts: string[]; source: TapeSource }[];
  looks: Look[];
  /** The last version to pass its look. */
  head: Version | undefined;
  /** The sealed key, once it is revealed. */
  identity: string | undefined;
  /** Its key is public or its tree has a successor, so it takes no more looks. */
  closed: boolean;
}

export interface TreeState {
  settings: TreeCreated;
  format: Format;
  /** What its messages carry as `genesis`. Format 1 has none. */
  genesis: string | undefined;
  /** The chain hash of its first entry. */
  origin: string;
  /** What the trees before it learned, the latest first. */
  earlier: EarlierTree[];
  /** A format 1 log cannot hold one, even when the tree has a successor. */
  succeeded: TreeSucceeded | undefined;
  owner: string;
  createdNanos: string;
  tasks: number;
  keys: TreeKeys;
  revision: number;
  /** Every key that has been the host. None of them ever votes. */
  hosts: Set<string>;
  tip: Tip;
  tapes: TapeEntry[];
  /** The count of replies from each key and source. */
  recordings: Recording[];
  /** The names that servers gave for the tree's models, each once. */
  served: Served[];
  topic: { network: Network; topic: string } | undefined;
  root: Version | undefined;
  versions: Version[];
  byId: Lookup<Version>;
  /** The versions that have each harness, in order. */
  byHarness: Lookup<Version[]>;
  /** The versions that are new or have changed, for a host that saves them and then empties this. */
  changed: Set<Version>;
  /** Versions that the host may still have to check. */
  unscored: Set<Version>;
  /** Those of them that have no check yet. The rest lack replies. */
  unchecked: Set<Version>;
  sealed: SealedState | undefined;
  replications: Map<string, Replication>;
  /** Those that are whole, and that the host has still to score. */
  uncheckedReplications: Set<Replication>;
  tally: Tally;
  standouts: Standouts;
  /** The `pairKey` of each two versions that some version merges. */
  merged: Set<string>;
  /** The seq of each envelope, by its signature. */
  receipts: Lookup<number>;
}

export function recordersOf({ keys, owner }: Pick<TreeState, 'keys' | 'owner'>): string[] {
  return [...new Set([owner, ...keys.recorders])];
}

/** What every message that format 1 lacks carries. */
export const tiedTo = ({ settings, genesis = '' }: TreeState): { tree: string; genesis: string } => ({
  tree: settings.tree,
  genesis,
});
