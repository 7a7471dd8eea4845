// Gives entries their places in one tree's chain. A Durable Object's input gate does not hold across a D1 call, so
// writes take turns here, and all that wait share one batch.

import { pause } from '../../schema/concurrent.ts';
import type { Envelope } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import { admit } from '../../tree/rules/admit.ts';
import { emptyTip, nextLine } from '../../tree/rules/chain.ts';
import { reduce } from '../../tree/rules/reducer.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import type { Facts } from '../../tree/rules/version.ts';
import { commit } from '../db/database.ts';
import {
  clearName,
  insertEntries,
  publishTree,
  readEntry,
  type StoredEntry,
  storedEntries,
  treeExists,
  treesWithGaps,
} from '../db/entries.ts';
import type { Database, Statement } from '../platform/database.ts';
import { lastingFault } from '../platform/faults.ts';
import { logError } from '../platform/log.ts';
import { effectsOf } from './effects.ts';
import type { Snapshot } from './snapshot/snapshot.ts';
import { addUsage, noUsage, type Usage } from './usage.ts';

/** An entry whose objects are stored. */
export interface Write {
  envelope: Envelope;
  facts: Facts;
  charge: number;
  /** This server's own rules, which may throw. They run at the moment that the entry gets its place. */
  admit(state: TreeState, usage: Usage): void;
}

/** `chain` is absent when the envelope was already in the ledger. */
export interface Position {
  seq: number;
  chain?: string;
}

interface Waiting {
  write: Write;
  tries: number;
  resolve(place: Position): void;
  reject(error: unknown): void;
}

const MAX_TRIES = 3;

/** Up to twice this after a first failure, and four times as long after each next one. */
const PAUSE_MS = 20;

const BATCH_WRITES = 100;
const GATHER_TURNS = 5;
const GATHER_WRITES = 32;

/** A crowd is not over just because one of its writes came alone. */
const CROWD_MS = 1000;

const unavailable = (): PetriError =>
  new PetriError(
    'unavailable',
    'The database is not answering. Send the same request again: an entry is never recorded twice.',
  );

export class Sequencer {
  readonly #db: Database;
  readonly #tree: string;
  readonly #snapshot: Snapshot;
  readonly #onChange: (state: TreeState) => void;
  #state: TreeState | undefined;
  #usage: Usage = noUsage();
  #loaded = false;
  /** Whether the state came from a snapshot, and the entries behind that have not been counted. */
  #uncounted = false;
  #busy = false;
  #crowded = false;
  #crowdedAt = 0;
  #writes: Waiting[] = [];
  #reads: { run(): void; reject(error: unknown): void }[] = [];

  /** `onChange` is called whenever the state has been loaded or has grown, and is equal to what is stored. */
  constructor(db: Database, tree: string, snapshot: Snapshot, onChange: (state: TreeState) => void) {
    this.#db = db;
    this.#tree = tree;
    this.#snapshot = snapshot;
    this.#onChange = onChange;
  }

  /** Runs `query` at a moment when the state holds only committed entries. */
  read<T>(query: (state: TreeState | undefined) => T): Promise<T> {
    return new Promise((resolve, reject) => {
      const run = (): void => {
        try {
          resolve(query(this.#state));
        } catch (error) {
          reject(error);
        }
      };
      this.#reads.push({ run, reject });
      void this.#drain();
    });
  }

  /**
   * The state without waiting for a commit, so it may hold entries that will never be stored. That is good enough to
   * screen a write, which is checked again in its turn.
   */
  async peek(): Promise<TreeState | undefined> {
    return this.#loaded ? this.#state : this.read((state) => state);
  }

  /** Throws if this server's own rules would refuse the write as things stand. They run again in its turn. */
  screen(write: Write): void {
    if (this.#state && !this.#state.receipts.has(write.envelope.sig)) write.admit(this.#state, this.#usage);
  }

  /** Resolves only once the entry is committed. */
  write(write: Write): Promise<Position> {
    return new Promise((resolve, reject) => {
      this.#writes.push({ write, tries: 0, resolve, reject });
      void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    while (this.#reads.length > 0 || this.#writes.length > 0) {
      if (!this.#loaded && !(await this.#load())) continue;
      for (const { run } of this.#reads.splice(0)) run();
      if (this.#crowded) await this.#gather();
      if (this.#writes.length > 0) await this.#commit(this.#nextBatch());
      const inCrowd = Date.now() - this.#crowdedAt < CROWD_MS;
      if (this.#loaded && this.#state) await this.#snapshot.keepUp({ state: this.#state, usage: this.#usage }, inCrowd);
      // That a tree is absent is never remembered, because a restore may bring it.
      if (!this.#state) this.#loaded = false;
    }
    this.#busy = false;
  }

  async #load(): Promise<boolean> {
    this.#state = undefined;
    this.#usage = noUsage();
    try {
      if (await treeExists(this.#db, this.#tree)) await this.#catchUp();
      else this.#snapshot.clear();
      if (this.#state) this.#onChange(this.#state);
    } catch (error) {
      logError('ledger-load-failed', error, { tree: this.#tree });
      const refusal = error instanceof PetriError ? error : (lastingFault(error) ?? unavailable());
      for (const { reject } of [...this.#reads.splice(0), ...this.#writes.splice(0)]) reject(refusal);
      return false;
    }
    this.#loaded = true;
    return true;
  }

  /** Goes on from the snapshot, unless the database has been put back to before it. */
  async #catchUp(): Promise<void> {
    const saved = this.#snapshot.load();
    const { seq = 0, chain } = saved?.state.tip ?? {};
    const isCurrent = saved && (await readEntry(this.#db, this.#tree, seq))?.chain === chain;
    this.#uncounted = Boolean(isCurrent);
    if (isCurrent) {
      this.#state = saved.state;
      this.#usage = saved.usage;
    } else this.#snapshot.clear();
    for await (const page of storedEntries(this.#db, this.#tree, isCurrent ? seq : 0))
      for (const stored of page) this.#fold(stored);
  }

  #fold({ entry, facts, charge }: StoredEntry): TreeState {
    this.#state = reduce(this.#state, entry, facts);
    this.#usage = addUsage(this.#usage, this.#state, entry, charge);
    return this.#state;
  }

  /** A batch costs as much as several entries, so amid many writes it is worth a few milliseconds to let more arrive. */
  async #gather(): Promise<void> {
    let seen = 0;
    for (let turn = 0; turn < GATHER_TURNS && this.#writes.length > seen; turn++) {
      seen = this.#writes.length;
      if (seen < GATHER_WRITES) await pause(1);
    }
  }

  #nextBatch(): Waiting[] {
    this.#crowded = this.#writes.length > 1;
    if (this.#crowded) this.#crowdedAt = Date.now();
    return this.#writes.splice(0, BATCH_WRITES);
  }

  /** Folds in the writes that may go in. The state is then ahead of the database until the statements commit. */
  #place(batch: readonly Waiting[]): { statements: Statement[]; answers: (() => void)[] } {
    const db = this.#db;
    const tree = this.#tree;
    const rows: (StoredEntry & { line: string })[] = [];
    const effects: Statement[] = [];
    const answers = batch.map(({ write, resolve, reject }) => {
      const { envelope, facts, charge } = write;
      const first = this.#state?.receipts.get(envelope.sig);
      if (first !== undefined) return () => resolve({ seq: first });
      try {
        admit(tree, this.#state, envelope);
        if (this.#state) write.admit(this.#state, this.#usage);
      } catch (error) {
        return () => reject(error);
      }
      const { entry, line } = nextLine(this.#state?.tip ?? emptyTip(tree), envelope, Date.now());
      rows.push({ entry, line, facts, charge });
      effects.push(...effectsOf(db, this.#fold({ entry, facts, charge }), entry));
      return () => resolve({ seq: entry.seq, chain: entry.chain });
    });
    const created = rows[0]?.entry.seq === 1 ? [...clearName(db, tree), publishTree(db, tree)] : [];
    const statements = [...created, ...insertEntries(db, tree, rows), ...effects];
    return { statements, answers };
  }

  /**
   * Keeps a write from building on a log that nobody could audit. Only a wake's first write pays for the count. Without
   * the snapshot, the next load folds the log and names the entry that is lost.
   */
  async #countEntries(): Promise<void> {
    if ((await treesWithGaps(this.#db, this.#tree)).length > 0) {
      this.#snapshot.clear();
      throw new Error('The database has lost an entry.');
    }
    this.#uncounted = false;
  }

  async #commit(batch: Waiting[]): Promise<void> {
    try {
      if (this.#uncounted) await this.#countEntries();
      const { statements, answers } = this.#place(batch);
      // A crash before this batch loses only entries that nobody was told of. A crash after it leaves them stored and
      // unacknowledged, and sending one again gets its first receipt.
      await commit(this.#db, statements);
      if (this.#state && statements.length > 0) this.#onChange(this.#state);
      for (const answer of answers) answer();
    } catch (error) {
      // The batch may have committed all the same, so only the database knows the head now.
      logError('ledger-commit-failed', error, { tree: this.#tree, writes: batch.length });
      this.#loaded = false;
      const refusal = lastingFault(error);
      const again = batch.filter((waiting) => !refusal && ++waiting.tries < MAX_TRIES);
      for (const waiting of batch) if (!again.includes(waiting)) waiting.reject(refusal ?? unavailable());
      this.#writes.unshift(...again);
      if (again[0]) await pause(PAUSE_MS * 4 ** (again[0].tries - 1) * (1 + Math.random()));
    }
  }
}
