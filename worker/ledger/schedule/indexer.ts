// Keeps the index of replies up with a tree's log. The index follows from the tapes alone, so the same few steps
// serve a new tape, a restored tree and a database that a release wrote. No check starts while it is behind.
import type { TreeState } from '../../../tree/rules/state.ts';
import { indexedTapes, indexTape, replicationKey } from '../../db/replies.ts';
import type { Platform } from '../../platform/platform.ts';

/** Runs a query on committed entries, if the tree exists and this server is the one that checks it. */
export type ReadHosted = <T>(query: (state: TreeState) => T) => Promise<T | undefined>;

/** For each list of tapes, how many are indexed. */
export type Indexed = ReadonlyMap<string, number>;

interface TapeList {
  name: string;
  length: number;
  idAt(index: number): string | undefined;
}

/** A tape takes some queries and a fiftieth of a second, and the ledger answers nobody meanwhile. */
const STEP_TAPES = 16;

/** The lists that a check may read. That of a command reads no reply. */
const listsOf = ({ settings: { tree, commands }, tapes, uncheckedReplications }: TreeState): TapeList[] =>
  commands
    ? []
    : [
        { name: tree, length: tapes.length, idAt: (index) => tapes[index]?.id },
        ...[...uncheckedReplications].map(({ id, tapes: ids }) => ({
          name: replicationKey(tree, id),
          length: ids.length,
          idAt: (index: number) => ids[index],
        })),
      ];

export const isIndexed = (state: TreeState, indexed: Indexed): boolean =>
  listsOf(state).every(({ name, length }) => (indexed.get(name) ?? 0) >= length);

export class Indexer {
  readonly #platform: Pick<Platform, 'db' | 'objects'>;
  readonly #read: ReadHosted;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(platform: Pick<Platform, 'db' | 'objects'>, read: ReadHosted) {
    this.#platform = platform;
    this.#read = read;
  }

  /** Indexes the next few tapes. Callers take turns. */
  step(): Promise<Indexed> {
    const indexed = this.#turn.then(() => this.#step());
    this.#turn = indexed.catch(() => {});
    return indexed;
  }

  async #step(): Promise<Indexed> {
    const { db, objects } = this.#platform;
    const lists = (await this.#read(listsOf))?.filter(({ length }) => length > 0) ?? [];
    const indexed = await indexedTapes(
      db,
      lists.map(({ name }) => name),
    );
    let left = STEP_TAPES;
    for (const { name, length, idAt } of lists) {
      for (let done = indexed.get(name) ?? 0; done < length && left > 0; left--) {
        await indexTape(db, objects.get, { list: name, id: idAt(done) ?? '', place: ++done });
        indexed.set(name, done);
      }
    }
    return indexed;
  }
}
