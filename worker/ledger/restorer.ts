// Takes in another server's log, a part at a time. Each entry is audited with its objects before it is stored, and
// nothing is served until the batch that stores the last one.

import type { RestoreProgress, RestoreRequest } from '../../schema/backup.ts';
import { PetriError } from '../../schema/errors.ts';
import { auditEntries } from '../../tree/audit/audit.ts';
import { batchedSource, firstObjects } from '../../tree/audit/batched-source.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { commit } from '../db/database.ts';
import {
  clearName,
  insertEntries,
  publishTree,
  readEntry,
  requireNoTree,
  type StoredEntry,
  storedState,
  treeExists,
  treesWithGaps,
} from '../db/entries.ts';
import type { Database, Statement } from '../platform/database.ts';
import type { ObjectStore } from '../platform/object-store.ts';
import type { Platform } from '../platform/platform.ts';
import { effectsOf } from './effects.ts';

/** A part ends once it has read this much, which is seconds of CPU and a small share of an invocation's subrequests. */
const PART_OBJECTS = 2000;
const PART_TAPES = 16;

export class Restorer {
  readonly #db: Database;
  readonly #objects: ObjectStore;
  readonly #tree: string;
  /** Set only while it is known to equal what is stored. */
  #staged: TreeState | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor({ db, objects }: Pick<Platform, 'db' | 'objects'>, tree: string) {
    this.#db = db;
    this.#objects = objects;
    this.#tree = tree;
  }

  /** A request may be sent twice, and requests take turns. */
  restore(request: RestoreRequest): Promise<RestoreProgress> {
    const progress = this.#turn.then(() => this.#restore(request));
    this.#turn = progress.catch(() => {});
    return progress;
  }

  async #restore({ head, after, lines }: RestoreRequest): Promise<RestoreProgress> {
    const db = this.#db;
    const tree = this.#tree;
    const known = this.#staged;
    this.#staged = undefined;
    if (await treeExists(db, tree)) {
      if ((await treesWithGaps(db, tree)).length > 0)
        throw new PetriError(
          'conflict',
          `This server's ${tree} has lost an entry. A restore never changes a tree: use another server or PETRI_STATE.`,
        );
      if ((await readEntry(db, tree, head.seq))?.chain === head.chain) return { ...head, done: true };
      throw new PetriError(
        'conflict',
        `This server already has a tree named ${tree}, and its history does not hold the export's last entry. A restore never changes a tree: use another server or PETRI_STATE.`,
      );
    }

    const afresh = after === 0 && lines.length > 0;
    const before = afresh ? undefined : (known ?? (await storedState(db, tree)));
    const { state, statements } = await this.#audit(before, after === (before?.tip.seq ?? 0) ? lines : []);
    const { seq = 0, chain = '' } = state?.tip ?? {};
    const done = seq === head.seq && chain === head.chain;
    if (done) statements.push(publishTree(db, tree));
    // Whether or not a failed batch was stored, the next request starts from what the database holds.
    if (statements.length > 0)
      await commit(db, [...(afresh ? clearName(db, tree) : [requireNoTree(db, tree)]), ...statements]);
    if (!done) this.#staged = state;
    return { seq, chain, done };
  }

  async #audit(
    from: TreeState | undefined,
    lines: readonly string[],
  ): Promise<{ state: TreeState | undefined; statements: Statement[] }> {
    const rows: (StoredEntry & { line: string })[] = [];
    const effects: Statement[] = [];
    let state = from;
    const read = { objects: 0, tapes: 0 };
    const source = batchedSource(async (ids) => {
      const bodies = await firstObjects(this.#objects.get, ids);
      read.objects += bodies.length;
      return bodies;
    });
    for await (const { entry, facts, problems, ...audited } of auditEntries(from, lines, source)) {
      state = audited.state;
      if (problems[0]) throw new PetriError('integrity', problems[0]);
      if (state.settings.tree !== this.#tree)
        throw new PetriError('refused', `These entries are of tree ${state.settings.tree}, not ${this.#tree}.`);
      rows.push({ entry, line: lines[rows.length] ?? '', facts, charge: 0 });
      // A tree that is not served has no checks under way and no index, so only its predecessor has an effect.
      if (entry.seq === 1) effects.push(...effectsOf(this.#db, state, entry));
      if ('tape' in entry.envelope.body) read.tapes++;
      if (read.objects >= PART_OBJECTS || read.tapes >= PART_TAPES) break;
    }
    return { state, statements: [...insertEntries(this.#db, this.#tree, rows), ...effects] };
  }
}
