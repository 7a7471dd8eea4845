// A tree's state as of one entry, kept in its ledger's storage. It is only a cache: without it the log is folded afresh.
import type { TapeEntry, TreeState } from '../../../tree/rules/state.ts';
import type { LedgerStorage } from '../../db/ledger-storage.ts';
import { logError } from '../../platform/log.ts';
import type { Usage } from '../usage.ts';
import { lazyObjects } from './lazy.ts';
import { lookupsOf } from './lookups.ts';
import { type Summary, stateOf, summarize } from './summary.ts';
import { fromRow, toRow } from './versions.ts';

/** Raise it when a log would fold to another state, so that a deployment drops the snapshots of the one before. */
export const LAYOUT = 1;

const ALL = 'snapshot/';
const PREFIX = `${ALL}${LAYOUT}/`;
const SUMMARY = `${PREFIX}summary`;

/** Amid many writes it is saved that much less often. */
const CROWDED_FACTOR = 32;

const NOTHING = { seq: 0, tapes: 0 };

type Kind = 'version' | 'tape';

const rowName = (kind: Kind, index: number): string => `${PREFIX}${kind}/${index}`;

export interface Folded {
  state: TreeState;
  usage: Usage;
}

export class Snapshot {
  readonly #storage: LedgerStorage;
  /** How much of the log it held when it was last loaded or saved. */
  #saved = NOTHING;
  readonly #lag: number;

  /** It is saved when it is `lag` entries behind. A wake folds those entries again. */
  constructor(storage: LedgerStorage, lag = 32) {
    this.#lag = lag;
    this.#storage = storage;
  }

  #row<Row>(kind: Kind, index: number): Row {
    const row = this.#storage.getJson<Row>(rowName(kind, index));
    if (!row) throw new Error(`The snapshot has lost ${kind} ${index}.`);
    return row;
  }

  load(): Folded | undefined {
    const storage = this.#storage;
    const saved = storage.getJson<{ summary: Summary; usage: Usage }>(SUMMARY);
    if (!saved) return undefined;
    const versions = lazyObjects(saved.summary.versions, (index) => fromRow(this.#row('version', index), state));
    const tapes = lazyObjects<TapeEntry>(saved.summary.tapes, (index) => this.#row('tape', index));
    const state: TreeState = stateOf(saved.summary, versions, tapes);
    for (const lookup of lookupsOf(storage, PREFIX, state)) lookup.attach();
    this.#saved = { seq: state.tip.seq, tapes: state.tapes.length };
    return { state, usage: saved.usage };
  }

  /** `state` is one that `load` gave, or that was folded from the first entry after `clear`. All of it is committed. */
  keepUp(folded: Folded, isCrowded: boolean): void {
    if (folded.state.tip.seq - this.#saved.seq < this.#lag * (isCrowded ? CROWDED_FACTOR : 1)) return;
    try {
      this.#save(folded);
    } catch (error) {
      // It only spares the next wake some work, so no request fails with it.
      logError('snapshot-failed', error, { tree: folded.state.settings.tree });
    }
  }

  #save({ state, usage }: Folded): void {
    const storage = this.#storage;
    const lookups = lookupsOf(storage, PREFIX, state);
    storage.transaction(() => {
      for (const version of state.changed) storage.putJson(rowName('version', version.index), toRow(version));
      for (const tape of state.tapes.slice(this.#saved.tapes)) storage.putJson(rowName('tape', tape.index), tape);
      for (const lookup of lookups) lookup.write();
      storage.putJson(SUMMARY, { summary: summarize(state), usage });
    });
    state.changed.clear();
    for (const lookup of lookups) lookup.attach();
    this.#saved = { seq: state.tip.seq, tapes: state.tapes.length };
  }

  clear(): void {
    this.#storage.clear(ALL);
    this.#saved = NOTHING;
  }
}
