// The maps that grow with the log. A snapshot keeps them a row for each key, and they leave memory when it is saved.
import { LRUCache } from 'lru-cache';
import { Group } from '../../../tree/rules/groups.ts';
import type { Lookup } from '../../../tree/rules/lookup.ts';
import type { TreeState } from '../../../tree/rules/state.ts';
import type { LedgerStorage } from '../../db/ledger-storage.ts';
import { fillGroup, saveGroup } from './tally.ts';
import { atIn, indexOf } from './versions.ts';

/** One write asks for the same few keys several times. */
const CACHED_KEYS = 2048;

export interface StoredLookup {
  /** Stores what is only in memory. */
  write(): void;
  /** From now on the lookup reads from storage. */
  attach(): void;
}

interface Codec<Value> {
  encode(value: Value): string;
  decode(text: string): Value | undefined;
}

function storedLookup<Value>(
  storage: LedgerStorage,
  prefix: string,
  lookup: Lookup<Value>,
  codec: Codec<Value>,
): StoredLookup {
  return {
    write: () => storage.putAll([...lookup.inMemory].map(([key, value]) => [prefix + key, codec.encode(value)])),
    attach() {
      const cache = new LRUCache<string, { value: Value | undefined }>({
        max: CACHED_KEYS,
        memoMethod(key) {
          const text = storage.get(prefix + key);
          return { value: text === undefined ? undefined : codec.decode(text) };
        },
      });
      lookup.inMemory.clear();
      lookup.stored = {
        get: (key) => cache.memo(key).value,
        startingWith: (start) =>
          storage.list(prefix + start).flatMap(([key, text]) => {
            const value = codec.decode(text);
            return value === undefined ? [] : [[key.slice(prefix.length), value]];
          }),
      };
    },
  };
}

export function lookupsOf(storage: LedgerStorage, prefix: string, state: TreeState): StoredLookup[] {
  const { versions, tally } = state;
  const groups: Codec<Group> = {
    encode: (group) => JSON.stringify(saveGroup(group)),
    decode: (text) => fillGroup(new Group(), JSON.parse(text), atIn(versions)),
  };
  return [
    storedLookup(storage, `${prefix}motif/`, tally.motifs.byKey, groups),
    storedLookup(storage, `${prefix}rejected/`, tally.rejected.byKey, groups),
    storedLookup(storage, `${prefix}unscorable/`, tally.unscorable.byKey, groups),
    storedLookup(storage, `${prefix}receipt/`, state.receipts, { encode: String, decode: Number }),
    storedLookup(storage, `${prefix}id/`, state.byId, {
      encode: ({ index }) => String(index),
      decode: (text) => versions[Number(text)],
    }),
    storedLookup(storage, `${prefix}harness/`, state.byHarness, {
      encode: (twins) => twins.map(indexOf).join(),
      decode: (text) => text.split(',').flatMap((index) => versions[Number(index)] ?? []),
    }),
  ];
}
