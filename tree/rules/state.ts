import type { Format } from '../../schema/formats.ts';
import type { Network, Served, TreeCreated } from '../../schema/messages.ts';
import type { TreeKeys } from '../../schema/settings.ts';
import type { TapeSource } from '../../schema/tape.ts';
import type { Tip } from './chain.ts';
import type { Tally } from './tally.ts';
import type { Version } from './version.ts';

export interface TapeEntry {
  id: string;
  key: string;
  source: TapeSource;
  count: number;
  served: Served[] | undefined;
}

export interface TreeState {
  settings: TreeCreated;
  format: Format;
  /** What its messages carry as `genesis`. Format 1 has none. */
  genesis: string | undefined;
  owner: string;
  createdNanos: string;
  tasks: number;
  keys: TreeKeys;
  revision: number;
  /** Every key that has been the host. None of them ever votes. */
  hosts: Set<string>;
  tip: Tip;
  tapes: TapeEntry[];
  topic: { network: Network; topic: string } | undefined;
  root: Version | undefined;
  versions: Version[];
  byId: Map<string, Version>;
  /** The first version to run each harness. */
  byHarness: Map<string, Version>;
  /** Versions that the host may still have to check. */
  unscored: Set<Version>;
  tally: Tally;
  /** The seq of each envelope, by its signature. */
  receipts: Map<string, number>;
}

export function recordersOf({ keys, owner }: Pick<TreeState, 'keys' | 'owner'>): string[] {
  return [...new Set([owner, ...keys.recorders])];
}
