// After a new tape, each version that is not scored is searched once for a missing reply that is now recorded.

import type { TreeState } from '../../../tree/rules/state.ts';
import type { Version } from '../../../tree/rules/version.ts';
import type { LedgerStorage } from '../../db/ledger-storage.ts';
import { Stored } from './stored.ts';

interface Marks {
  /** The count of tapes that the latest search is for. */
  tapes: number;
  /** The index of the first version that it has not reached. Absent once it is over. */
  next?: number;
  /** Versions whose check was under way when a tape came, so that the search passed them by. */
  late: string[];
}

export interface SearchBatch {
  versions: Version[];
  tapes: number;
  next: number | undefined;
  late: string[];
}

/** Keeps one tick within hosted D1's 1,000 queries. */
const BATCH_VERSIONS = 200;

export const missedTapes = (state: TreeState, version: Version): boolean =>
  state.unscored.has(version) && version.check !== undefined && version.check.tapes < state.tapes.length;

/** Whether a command's trials have been recorded since its last check. */
export const missedTrials = (state: TreeState, version: Version): boolean =>
  missedTapes(state, version) &&
  state.tapes.slice(version.check?.tapes).some(({ harness }) => harness && harness === version.about?.harness);

export class TapeSearch {
  readonly #marks: Stored<Marks>;

  constructor(storage: LedgerStorage) {
    this.#marks = new Stored<Marks>(storage, 'checks/search', { tapes: 0, late: [] });
  }

  #from(state: TreeState): number | undefined {
    const { tapes, next } = this.#marks.value;
    return tapes === state.tapes.length ? next : 0;
  }

  isDue(state: TreeState): boolean {
    if (state.unscored.size === state.unchecked.size) return false;
    return this.#from(state) !== undefined || this.#marks.value.late.length > 0;
  }

  awaits(state: TreeState, version: Version): boolean {
    if (!missedTapes(state, version)) return false;
    return (
      version.index >= (this.#from(state) ?? Number.POSITIVE_INFINITY) || this.#marks.value.late.includes(version.id)
    );
  }

  addLate(id: string): void {
    this.#marks.update({ late: [...this.#marks.value.late, id] });
  }

  nextBatch(state: TreeState): SearchBatch {
    const from = this.#from(state);
    const left = from === undefined ? [] : [...state.unscored].filter(({ index }) => index >= from);
    left.sort((a, b) => a.index - b.index);
    const late = this.#marks.value.late.slice(0, BATCH_VERSIONS);
    const versions = new Set([...left.slice(0, BATCH_VERSIONS), ...late.flatMap((id) => state.byId.get(id) ?? [])]);
    return {
      versions: [...versions].filter((version) => missedTapes(state, version)),
      tapes: state.tapes.length,
      next: left[BATCH_VERSIONS]?.index,
      late,
    };
  }

  finish({ tapes, next, late }: SearchBatch): void {
    this.#marks.update({ tapes, next, late: this.#marks.value.late.slice(late.length) });
  }
}
