// The part of a tree's state that a wake reads whole. It names versions by their index.
import { formatOf } from '../../../schema/formats.ts';
import { Lookup } from '../../../tree/rules/lookup.ts';
import { type Specialist, Standouts } from '../../../tree/rules/standouts.ts';
import type { SealedState, TapeEntry, TreeState } from '../../../tree/rules/state.ts';
import type { Look, Replication, Version } from '../../../tree/rules/version.ts';
import { loadTally, type SavedTally, saveTally } from './tally.ts';
import { atIn, indexOf } from './versions.ts';

type With<Base, Changes> = Omit<Base, keyof Changes> & Changes;

type SavedSealed = With<
  SealedState,
  { grants: [string, string][]; looks: With<Look, { version: number; against: number }>[]; head: number | undefined }
>;

export type Summary = With<
  Omit<TreeState, 'format' | 'byId' | 'byHarness' | 'receipts' | 'changed'>,
  {
    hosts: string[];
    root: number | undefined;
    versions: number;
    tapes: number;
    unscored: number[];
    unchecked: number[];
    sealed: SavedSealed | undefined;
    replications: With<Replication, { version: number }>[];
    uncheckedReplications: string[];
    tally: SavedTally;
    standouts: { frontier: number[]; specialists: With<Specialist, { version: number }>[] };
    merged: string[];
  }
>;

export function summarize(state: TreeState): Summary {
  const { format: _format, byId: _ids, byHarness: _harnesses, receipts: _receipts, changed: _changed, ...kept } = state;
  const { sealed, standouts } = state;
  return {
    ...kept,
    hosts: [...state.hosts],
    root: state.root?.index,
    versions: state.versions.length,
    tapes: state.tapes.length,
    unscored: [...state.unscored].map(indexOf),
    unchecked: [...state.unchecked].map(indexOf),
    sealed: sealed && {
      ...sealed,
      grants: [...sealed.grants],
      looks: sealed.looks.map((look) => ({ ...look, version: look.version.index, against: look.against.index })),
      head: sealed.head?.index,
    },
    replications: [...state.replications.values()].map((each) => ({ ...each, version: each.version.index })),
    uncheckedReplications: [...state.uncheckedReplications].map(({ id }) => id),
    tally: saveTally(state.tally),
    standouts: {
      frontier: standouts.frontier.map(indexOf),
      specialists: standouts.specialists.map((each) => ({ ...each, version: each.version.index })),
    },
    merged: [...state.merged],
  };
}

/** Its lookups are empty. */
export function stateOf(summary: Summary, versions: Version[], tapes: TapeEntry[]): TreeState {
  const at = atIn(versions);
  const { sealed, standouts } = summary;
  const replications = new Map(summary.replications.map((each) => [each.id, { ...each, version: at(each.version) }]));
  return {
    ...summary,
    format: formatOf(summary.settings),
    hosts: new Set(summary.hosts),
    root: versions[summary.root ?? -1],
    versions,
    tapes,
    byId: new Lookup(),
    byHarness: new Lookup(),
    receipts: new Lookup(),
    changed: new Set(),
    unscored: new Set(summary.unscored.map(at)),
    unchecked: new Set(summary.unchecked.map(at)),
    sealed: sealed && {
      ...sealed,
      grants: new Map(sealed.grants),
      looks: sealed.looks.map((look) => ({ ...look, version: at(look.version), against: at(look.against) })),
      head: versions[sealed.head ?? -1],
    },
    replications,
    uncheckedReplications: new Set(summary.uncheckedReplications.flatMap((id) => replications.get(id) ?? [])),
    tally: loadTally(summary.tally, at),
    standouts: Object.assign(new Standouts(), {
      frontier: standouts.frontier.map(at),
      specialists: standouts.specialists.map((each) => ({ ...each, version: at(each.version) })),
    }),
    merged: new Set(summary.merged),
  };
}
