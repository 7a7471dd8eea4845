import { sha256Hex } from '../../../schema/bytes.ts';
import { type AuditedTree, type Memory, Seen } from '../../../verifier/audited-tree.ts';
import { resultsOf, type SavedWork } from '../../../verifier/saved-work.ts';
import { commit } from '../../db/database.ts';
import { dropLists, insertList, readListPage } from '../../db/lists.ts';
import { readNote, writeNote } from '../../db/notes.ts';
import type { Database } from '../../platform/database.ts';
import { Paused } from './budget.ts';
import type { Verifier } from './upstream.ts';

/** All that a verifier's worker keeps about one tree of its upstream. */
export class TreeNotes implements Memory, SavedWork {
  readonly sidesAtOnce = 1;
  readonly howToForget: string;
  readonly #verifier: Verifier;
  readonly #tree: string;
  readonly #seen: string;
  readonly #idle: string;
  readonly #lists: string;
  #isDiscarded = false;

  constructor(verifier: Verifier, tree: string) {
    const place = `${verifier.upstream.connection.url} ${tree}`;
    this.#verifier = verifier;
    this.#tree = tree;
    this.#seen = `seen ${place}`;
    this.#idle = `idle ${place} ${verifier.signer.pub}`;
    this.#lists = `saved ${place} `;
    this.howToForget = `If you know that it was started afresh, delete the row named '${this.#seen}' from this worker's notes table.`;
  }

  /** The database, for one query. */
  #query(): Database {
    this.#verifier.budget.queries++;
    return this.#verifier.platform.db;
  }

  async load(): Promise<Seen | undefined> {
    const note = await readNote(this.#query(), this.#seen);
    return note === undefined ? undefined : Seen.parse(JSON.parse(note));
  }

  save(seen: Seen): Promise<void> {
    return writeNote(this.#query(), this.#seen, JSON.stringify(seen));
  }

  async *read(list: string): AsyncGenerator<string> {
    for (let from = 0; !this.#isDiscarded; ) {
      const page = await readListPage(this.#query(), this.#lists + list, from);
      if (page.length === 0) return;
      yield* page;
      from += page.length;
    }
  }

  async write(list: string, from: number, values: readonly string[]): Promise<void> {
    if (this.#isDiscarded) return;
    const { platform, budget } = this.#verifier;
    const statements = insertList(platform.db, this.#lists + list, from, values);
    budget.queries += statements.length;
    await commit(platform.db, statements);
  }

  pauseIfSpent(): void {
    if (this.#verifier.budget.isSpent) throw new Paused();
  }

  discard(): Promise<void> {
    this.#isDiscarded = true;
    return dropLists(this.#query(), this.#lists);
  }

  /** Of one version, or of all. */
  dropResults(version?: string): Promise<void> {
    return dropLists(this.#query(), this.#lists + resultsOf(version));
  }

  /** Records that nothing waits at the tree's present head. */
  markIdle({ state, lastLine }: AuditedTree): Promise<void> {
    return writeNote(this.#query(), this.#idle, `${state.tip.seq} ${sha256Hex(`${lastLine}\n`)}`);
  }

  /**
   * Whether the log still ends at that head. Reading the log wakes no ledger on the host. A host that lies here only
   * hides work, as any host can.
   */
  async isIdle(): Promise<boolean> {
    const [seq, hash] = (await readNote(this.#query(), this.#idle))?.split(' ') ?? [];
    if (!seq) return false;
    const path = `/v1/trees/${encodeURIComponent(this.#tree)}/log?after=${Number(seq) - 1}&limit=2`;
    return sha256Hex(await this.#verifier.upstream.connection.text(path)) === hash;
  }
}
