// A tree's state as of one entry, kept in its ledger's storage. It is only a cache: without it the log is folded afresh.
import type { TreeState } from '../../../tree/rules/state.ts';
import type { LedgerStorage } from '../../db/ledger-storage.ts';
import { logError } from '../../platform/log.ts';
import type { Usage } from '../usage.ts';
import { lookupsOf } from './lookups.ts';
import { type Summary, stateOf, summarize } from './summary.ts';
import { fromRow, lazyVersions, toRow, type VersionRow } from './versions.ts';

/** Raise it when a log would fold to another state, so that a deployment drops the snapshots of the one before. */
export const LAYOUT = 1;

const ALL = 'snapshot/';
const PREFIX = `${ALL}${LAYOUT}/`;
const SUMMARY = `${PREFIX}summary`;

/** Amid many writes it is saved that much less often. */
const CROWDED_FACTOR = 32;

const rowName = (index: number): string => `${PREFIX}version/${index}`;

export interface Folded {
  state: TreeState;
  usage: Usage;
}

export class Snapshot {
  readonly #storage: LedgerStorage;
  /** The entry that it was last loaded or saved at. */
  #seq = 0;
  readonly #lag: number;

  /** It is saved when it is `lag` entries behind. A wake folds those entries again. */
  constructor(storage: LedgerStorage, lag = 32) {
    this.#lag = lag;
    this.#storage = storage;
  }

  load(): Folded | undefined {
    const storage = this.#storage;
    const saved = storage.getJson<{ summary: Summary; usage: Usage }>(SUMMARY);
    if (!saved) return undefined;
    const versions = lazyVersions(saved.summary.versions, (index) => {
      const row = storage.getJson<VersionRow>(rowName(index));
      if (!row) throw new Error(`The snapshot has lost version ${index}.`);
      return fromRow(row, state);
    });
    const state: TreeState = stateOf(saved.summary, versions);
    for (const lookup of lookupsOf(storage, PREFIX, state)) lookup.attach();
    this.#seq = state.tip.seq;
    return { state, usage: saved.usage };
  }

  /** `state` is one that `load` gave, or that was folded from the first entry after `clear`. All of it is committed. */
  keepUp(folded: Folded, isCrowded: boolean): void {
    if (folded.state.tip.seq - this.#seq < this.#lag * (isCrowded ? CROWDED_FACTOR : 1)) return;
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
      for (const version of state.changed) storage.putJson(rowName(version.index), toRow(version));
      for (const lookup of lookups) lookup.write();
      storage.putJson(SUMMARY, { summary: summarize(state), usage });
    });
    state.changed.clear();
    for (const lookup of lookups) lookup.attach();
    this.#seq = state.tip.seq;
  }

  clear(): void {
    this.#storage.clear(ALL);
    this.#seq = 0;
  }
}
