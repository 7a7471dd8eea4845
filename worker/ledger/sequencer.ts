// Gives entries their places in one tree's chain. A Durable Object's input gate does not hold across a D1 call, so
// writes take turns here, and all that wait share one batch.
import { canonical } from '../../schema/canonical.ts';
import type { Entry, Envelope } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Packed } from '../../schema/objects.ts';
import { admit } from '../../tree/admit.ts';
import { emptyTip, nextEntry } from '../../tree/chain.ts';
import { reduce } from '../../tree/reducer.ts';
import type { Facts, TreeState } from '../../tree/state.ts';
import { commit, type Database, type Statement } from '../db/database.ts';
import { insertEntries, type StoredEntry, storedEntries } from '../db/entries.ts';
import { insertObjects } from '../db/objects.ts';
import { indexTape } from '../db/replies.ts';
import { finishWork } from '../db/work.ts';
import { logError } from '../log.ts';
import { addUsage, NO_USAGE, type Usage } from './quota.ts';

export interface Write {
  envelope: Envelope;
  facts: Facts;
  objects: Packed[];
  charge: number;
  /** This server's own rules, which may throw. They run at the moment that the entry gets its place. */
  door(state: TreeState, usage: Usage): void;
}

/** `chain` is absent when the envelope was already in the ledger. */
export interface Place {
  seq: number;
  chain?: string;
}

interface Waiting {
  write: Write;
  tries: number;
  resolve(place: Place): void;
  reject(error: unknown): void;
}

const MAX_TRIES = 3;
const BATCH_WRITES = 100;
const BATCH_CHARS = 4_000_000;

const unavailable = (): PetriError =>
  new PetriError(
    'unavailable',
    'The database is not answering. Send the same request again: an entry is never recorded twice.',
  );

/** The other tables' changes that must commit together with an entry. */
export function effectsOf(db: Database, state: TreeState, { envelope: { body } }: Entry): Statement[] {
  if (body.type === 'TapeRecorded') return [indexTape(db, body.tree, body.tape, state.tapes.length)];
  if (body.type === 'NodeChecked') return finishWork(db, body, body.outcome === 'ok');
  if (body.type === 'StatusChanged') return finishWork(db, { ...body, tapes: state.tapes.length }, false);
  return [];
}

export class Sequencer {
  readonly #db: Database;
  readonly #tree: string;
  readonly #onChange: (state: TreeState) => void;
  #state: TreeState | undefined;
  #usage: Usage = NO_USAGE;
  #loaded = false;
  #busy = false;
  #writes: Waiting[] = [];
  #reads: { run(): void; reject(error: unknown): void }[] = [];

  /** `onChange` is called whenever the state has been loaded or has grown, and is equal to what is stored. */
  constructor(db: Database, tree: string, onChange: (state: TreeState) => void) {
    this.#db = db;
    this.#tree = tree;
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

  /** The state without waiting for a commit. Good enough to screen a write, which is checked again in its turn. */
  async peek(): Promise<TreeState | undefined> {
    return this.#loaded ? this.#state : this.read((state) => state);
  }

  /** Resolves only once the entry is committed. */
  write(write: Write): Promise<Place> {
    return new Promise((resolve, reject) => {
      this.#writes.push({ write, tries: 0, resolve, reject });
      void this.#drain();
    });
  }

  /** Makes the next read or write start from what is stored. */
  forget(): void {
    this.#loaded = false;
  }

  async #drain(): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    while (this.#reads.length > 0 || this.#writes.length > 0) {
      if (!this.#loaded && !(await this.#load())) continue;
      for (const { run } of this.#reads.splice(0)) run();
      if (this.#writes.length > 0) await this.#commit(this.#nextBatch());
    }
    this.#busy = false;
  }

  async #load(): Promise<boolean> {
    this.#state = undefined;
    this.#usage = NO_USAGE;
    try {
      for await (const page of storedEntries(this.#db, this.#tree)) for (const stored of page) this.#fold(stored);
    } catch (error) {
      logError('ledger-load-failed', error, { tree: this.#tree });
      for (const { reject } of [...this.#reads.splice(0), ...this.#writes.splice(0)]) reject(unavailable());
      return false;
    }
    this.#loaded = true;
    if (this.#state) this.#onChange(this.#state);
    return true;
  }

  #fold({ entry, facts, charge }: StoredEntry): TreeState {
    this.#usage = addUsage(this.#usage, entry, charge);
    this.#state = reduce(this.#state, entry, facts);
    return this.#state;
  }

  #nextBatch(): Waiting[] {
    let chars = 0;
    const end = this.#writes.findIndex(({ write }, i) => {
      for (const { body } of write.objects) chars += body.length;
      return i > 0 && (i === BATCH_WRITES || chars > BATCH_CHARS);
    });
    return this.#writes.splice(0, end < 0 ? this.#writes.length : end);
  }

  async #commit(batch: Waiting[]): Promise<void> {
    const rows: (StoredEntry & { line: string })[] = [];
    const objects: Packed[] = [];
    const effects: Statement[] = [];
    const answers = batch.map(({ write, resolve, reject }) => {
      const { envelope, facts, charge } = write;
      const first = this.#state?.receipts.get(envelope.sig);
      if (first !== undefined) return () => resolve({ seq: first });
      try {
        admit(this.#tree, this.#state, envelope);
        if (this.#state) write.door(this.#state, this.#usage);
      } catch (error) {
        return () => reject(error);
      }
      const entry = nextEntry(this.#state?.tip ?? emptyTip(this.#tree), envelope, Date.now());
      rows.push({ entry, line: canonical(entry), facts, charge });
      objects.push(...write.objects);
      effects.push(...effectsOf(this.#db, this.#fold({ entry, facts, charge }), entry));
      return () => resolve({ seq: entry.seq, chain: entry.chain });
    });

    try {
      // A crash before this batch loses only entries that nobody was told of. A crash after it leaves them stored and
      // unacknowledged, and sending one again gets its first receipt.
      await commit(this.#db, [
        ...insertObjects(this.#db, objects),
        ...insertEntries(this.#db, this.#tree, rows),
        ...effects,
      ]);
    } catch (error) {
      // The batch may have committed all the same, so only the database knows the head now.
      logError('ledger-commit-failed', error, { tree: this.#tree, entries: rows.length });
      this.#loaded = false;
      for (const waiting of batch) if (++waiting.tries === MAX_TRIES) waiting.reject(unavailable());
      this.#writes.unshift(...batch.filter((waiting) => waiting.tries < MAX_TRIES));
      return;
    }
    if (this.#state && rows.length > 0) this.#onChange(this.#state);
    for (const answer of answers) answer();
  }
}
