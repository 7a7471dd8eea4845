// The maps that grow with the log. A snapshot keeps a row for each key, and only those used lately stay in memory.
import { LRUCache } from 'lru-cache';
import { Group } from '../../../tree/rules/groups.ts';
import type { Lookup } from '../../../tree/rules/lookup.ts';
import type { TreeState } from '../../../tree/rules/state.ts';
import type { LedgerStorage, Row } from '../../db/ledger-storage.ts';
import { fillGroup, saveGroup } from './tally.ts';
import { atIn, indexOf } from './versions.ts';

const CACHED_KEYS = 4096;

export interface StoredLookup {
  unsaved(): Iterable<Row>;
  /** Call it once those rows are stored. */
  saved(): void;
}

/** Has a state's lookups read from storage what they do not hold in memory. */
export function lookupsOf(storage: LedgerStorage, prefix: string, state: TreeState): StoredLookup[] {
  function attach<Value, Saved>(
    name: string,
    lookup: Lookup<Value>,
    save: (value: Value) => Saved,
    load: (saved: Saved) => Value | undefined,
  ): StoredLookup {
    const start = `${prefix}${name}/`;
    const cache = new LRUCache<string, { value: Value | undefined }>({
      // With `max`, every wake would make room for all of them.
      maxSize: CACHED_KEYS,
      sizeCalculation: () => 1,
      memoMethod(key) {
        const saved = storage.getJson<Saved>(start + key);
        return { value: saved === undefined ? undefined : load(saved) };
      },
    });
    lookup.stored = {
      get: (key) => cache.memo(key).value,
      keysStartingWith: (text) => storage.list(start + text).map(([key]) => key.slice(start.length)),
    };
    return {
      *unsaved() {
        for (const [key, value] of lookup.inMemory) yield [start + key, save(value)];
      },
      saved() {
        for (const key of lookup.inMemory.keys()) cache.delete(key);
        lookup.inMemory.clear();
      },
    };
  }

  const { versions, tally } = state;
  const at = atIn(versions);
  const groups = {
    motif: tally.motifs,
    rejected: tally.rejected,
    undecided: tally.undecided,
    unscorable: tally.unscorable,
  };
  return [
    ...Object.entries(groups).map(([name, { byKey }]) =>
      attach(name, byKey, saveGroup, (saved) => fillGroup(new Group(), saved, at)),
    ),
    attach('receipt', state.receipts, Number, Number),
    // A write may still be screened against a state that a failed batch has left behind, which lacks later versions.
    attach('id', state.byId, indexOf, (index) => versions[index]),
    attach(
      'harness',
      state.byHarness,
      (twins) => twins.map(indexOf),
      (indexes) => indexes.map(at),
    ),
  ];
}
