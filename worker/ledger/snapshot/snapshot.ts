// A tree's state as of one entry, kept in its ledger's storage. It is only a cache: without it the log is folded afresh.
import type { TapeEntry, TreeState } from '../../../tree/rules/state.ts';
import type { LedgerStorage, Row } from '../../db/ledger-storage.ts';
import { logError } from '../../platform/log.ts';
import type { Usage } from '../usage.ts';
import { lookupsOf, type StoredLookup } from './lookups.ts';
import { type Summary, stateOf, summarize } from './summary.ts';
import { fromRow, toRow } from './versions.ts';

/** Raise it when a log would fold to another state, so that a deployment drops the snapshots of the one before. */
export const LAYOUT = 2;

const ALL = 'snapshot/';
const PREFIX = `${ALL}${LAYOUT}/`;
const SUMMARY = `${PREFIX}summary`;

/** Amid many writes it is saved that much less often, since many of them then change the same rows. */
const CROWDED_FACTOR = 128;

const NOTHING = { seq: 0, tapes: 0 };

type Kind = 'version' | 'tape';

const rowName = (kind: Kind, index: number): string => `${PREFIX}${kind}/${index}`;

export interface Folded {
  state: TreeState;
  usage: Usage;
}

/** Objects that load when any field but `index` is used. The rules cannot tell them from any others. */
function lazyObjects<T extends { index: number; id: string }>(count: number, load: (index: number) => T): T[] {
  const whole = (stub: T): T => (Object.hasOwn(stub, 'id') ? stub : Object.assign(stub, load(stub.index)));
  const handler: ProxyHandler<T> = {
    get: (stub, field) => (field === 'index' ? stub.index : Reflect.get(whole(stub), field)),
    set: (stub, field, value) => Reflect.set(whole(stub), field, value),
    has: (stub, field) => Reflect.has(whole(stub), field),
    ownKeys: (stub) => Reflect.ownKeys(whole(stub)),
    getOwnPropertyDescriptor: (stub, field) => Reflect.getOwnPropertyDescriptor(whole(stub), field),
  };
  const objects: T[] = [];
  // The handler fills in the other fields before any of them is seen.
  for (let index = 0; index < count; index++) objects.push(new Proxy({ index } as T, handler));
  return objects;
}

export class Snapshot {
  readonly #storage: LedgerStorage;
  /** How much of the log it held when it was last loaded or saved. */
  #saved = NOTHING;
  #lookups: StoredLookup[] | undefined;
  readonly #lag: number;

  /** It is saved when it is `lag` entries behind. A wake folds those entries again. */
  constructor(storage: LedgerStorage, lag = 32) {
    this.#lag = lag;
    this.#storage = storage;
  }

  #row<Value>(kind: Kind, index: number): Value {
    const row = this.#storage.getJson<Value>(rowName(kind, index));
    if (row) return row;
    this.#storage.delete(SUMMARY);
    throw new Error(`The snapshot has lost ${kind} ${index}, so the next wake folds the log.`);
  }

  /** One that cannot be read is as good as none. */
  load(): Folded | undefined {
    try {
      return this.#load();
    } catch (error) {
      logError('snapshot-unreadable', error);
      return undefined;
    }
  }

  #load(): Folded | undefined {
    const saved = this.#storage.getJson<{ summary: Summary; usage: Usage }>(SUMMARY);
    if (!saved) return undefined;
    const versions = lazyObjects(saved.summary.versions, (index) => fromRow(this.#row('version', index), state));
    const tapes = lazyObjects<TapeEntry>(saved.summary.tapes, (index) => this.#row('tape', index));
    const state: TreeState = stateOf(saved.summary, versions, tapes);
    this.#lookups = lookupsOf(this.#storage, PREFIX, state);
    this.#saved = { seq: state.tip.seq, tapes: state.tapes.length };
    return { state, usage: saved.usage };
  }

  /**
   * `state` is one that `load` gave, or that was folded from the first entry after `clear`. All of it is committed,
   * and it must not change until this resolves.
   */
  async keepUp(folded: Folded, isCrowded: boolean): Promise<void> {
    if (folded.state.tip.seq - this.#saved.seq < this.#lag * (isCrowded ? CROWDED_FACTOR : 1)) return;
    try {
      await this.#save(folded);
    } catch (error) {
      // It only spares the next wake some work, so no request fails with it.
      logError('snapshot-failed', error, { tree: folded.state.settings.tree });
    }
  }

  *#unsaved(state: TreeState, lookups: readonly StoredLookup[]): Generator<Row> {
    for (const version of state.changed) yield [rowName('version', version.index), toRow(version)];
    for (const tape of state.tapes.slice(this.#saved.tapes)) yield [rowName('tape', tape.index), tape];
    for (const lookup of lookups) yield* lookup.unsaved();
  }

  async #save({ state, usage }: Folded): Promise<void> {
    this.#lookups ??= lookupsOf(this.#storage, PREFIX, state);
    await this.#storage.putInParts(this.#unsaved(state, this.#lookups), [
      SUMMARY,
      { summary: summarize(state), usage },
    ]);
    state.changed.clear();
    for (const lookup of this.#lookups) lookup.saved();
    this.#saved = { seq: state.tip.seq, tapes: state.tapes.length };
  }

  clear(): void {
    this.#storage.clear(ALL);
    this.#saved = NOTHING;
    this.#lookups = undefined;
  }
}
