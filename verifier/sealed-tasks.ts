import { LRUCache } from 'lru-cache';
import type { Evaluator } from '../bench/evaluate/evaluator.ts';
import { requireEngine } from '../bench/evaluate/evaluator.ts';
import { sealedKeyOf } from '../client/sealing.ts';
import type { Sandbox } from '../sandbox/api.ts';
import { sha256Hex } from '../schema/bytes.ts';
import { canonical } from '../schema/canonical.ts';
import { mapConcurrently } from '../schema/concurrent.ts';
import { decryptParts } from '../schema/encryption.ts';
import { PetriError } from '../schema/errors.ts';
import { contentId } from '../schema/ids.ts';
import type { Signer } from '../schema/keys.ts';
import { type ObjectSource, readObject } from '../schema/objects.ts';
import type { RecordedRun } from '../schema/recording.ts';
import { SealedBench, SealedPart, SealedTape } from '../schema/sealed.ts';
import type { Reply, Slot } from '../schema/tape.ts';
import { Bench } from '../schema/task.ts';
import { isCode } from '../schema/tree-task.ts';
import { requireSealed } from '../tree/rules/admit-sealed.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { sealedSettings } from './look-result.ts';
import { type SavedWork, UNSAVED } from './saved-work.ts';
import { KEPT_CHARS, type ReadTape, TapeReader } from './tape-reader.ts';

const FETCHES = 4;
const OPEN_TAPES = 8;

const slotOf = (node: string, task: string, run: number): string => `${node} ${run} ${task}`;

const byId = (objects: readonly unknown[] = []): Map<string, string> =>
  new Map(objects.map(canonical).map((body) => [sha256Hex(body), body]));

const readParts = (source: ObjectSource, ids: readonly string[]): Promise<SealedPart[]> =>
  mapConcurrently(ids, FETCHES, (id) => readObject(source, id, SealedPart));

/** A tree's sealed tasks and replies, in the clear. Nothing in here may be printed, logged or posted. */
export class SealedTasks {
  readonly bench: SealedBench;
  readonly #state: TreeState;
  readonly #source: ObjectSource;
  readonly #tapes: TapeReader;
  readonly #saved: SavedWork;
  /** The tape that each trial and object is first on, by its place among the tapes that have been read. */
  readonly #trials = new Map<string, { listed: RecordedRun; tape: number }>();
  readonly #holders = new Map<string, number>();
  readonly #opened: LRUCache<number, { trials: NonNullable<SealedTape['trials']>; objects: Map<string, string> }>;
  #files: Map<string, string> | undefined;
  #indexed = 0;
  #indexing: Promise<void> = Promise.resolve();

  constructor(state: TreeState, source: ObjectSource, identity: string, bench: SealedBench, saved = UNSAVED) {
    this.bench = bench;
    this.#state = state;
    this.#source = source;
    this.#saved = saved;
    const keptChars = KEPT_CHARS * saved.sidesAtOnce;
    const read: ReadTape = async (parts) => {
      // A host cannot refuse a tape that does not open, so such a tape holds no replies and spoils no other.
      const tape = await decryptParts(identity, await readParts(source, parts.split(',')), SealedTape);
      const replies = tape?.replies ?? [];
      // It was compressed, and one that did not fit the cache would be decrypted again for every request.
      return { replies, chars: Math.min(JSON.stringify(replies).length, keptChars) };
    };
    // An opened tape can be ten times the size of a public one, so fewer are read at once.
    this.#tapes = new TapeReader(source, keptChars, read, saved.sidesAtOnce);
    this.#opened = new LRUCache({
      max: OPEN_TAPES,
      ignoreFetchAbort: true,
      async fetchMethod(index) {
        const parts = await readParts(source, requireSealed(state).tapes[index]?.parts ?? []);
        const tape = await decryptParts(identity, parts, SealedTape);
        return { trials: tape?.trials ?? [], objects: byId(tape?.objects) };
      },
    });
  }

  /** The files of its command tasks, and the trials that `trial` has named. None of them is ever asked of the host. */
  readonly objects: ObjectSource = async (id) => {
    this.#files ??= byId(this.bench.objects);
    const tape = this.#holders.get(id);
    return (
      this.#files.get(id) ?? (tape === undefined ? undefined : (await this.#opened.forceFetch(tape)).objects.get(id))
    );
  };

  /** Reads the sealed tapes that are new, so that `trial` knows of them. */
  readTrials(): Promise<void> {
    const read = async (): Promise<void> => {
      for (; this.#indexed < requireSealed(this.#state).tapes.length; this.#indexed++) {
        const tape = this.#indexed;
        const opened = await this.#opened.forceFetch(tape);
        for (const id of opened.objects.keys()) if (!this.#holders.has(id)) this.#holders.set(id, tape);
        for (const { node, ...listed } of opened.trials) {
          const slot = slotOf(node, listed.task, listed.run);
          if (!this.#trials.has(slot)) this.#trials.set(slot, { listed, tape });
        }
      }
    };
    this.#indexing = this.#indexing.then(read, read);
    return this.#indexing;
  }

  /** The recorder's word on a version's run of a task, among the first `count` sealed tapes. The first word stands. */
  trial(node: string, task: string, run: number, count = Number.POSITIVE_INFINITY): RecordedRun | undefined {
    const found = this.#trials.get(slotOf(node, task, run));
    return found && found.tape < count ? found.listed : undefined;
  }

  /** Needs no signer once the key is revealed. */
  static async open(state: TreeState, source: ObjectSource, signer?: Signer, saved?: SavedWork): Promise<SealedTasks> {
    const { set } = requireSealed(state);
    const identity = await sealedKeyOf(state, signer);
    const bench = await decryptParts(identity, await readParts(source, set.parts), SealedBench);
    const ids = new Set(bench?.tasks.map(({ id }) => id));
    if (!bench || contentId(bench) !== set.commitment || bench.tasks.length !== set.tasks || ids.size !== set.tasks)
      throw new PetriError('integrity', "The sealed tasks are not those that the tree's first entry commits to.");
    if (state.settings.engine < 3 && !bench.tasks.every(isCode))
      throw new PetriError('integrity', "The sealed tasks are of a kind that the tree's engine cannot score.");
    return new SealedTasks(state, source, identity, bench, saved);
  }

  /** The replies that stand for these slots' requests, among the first `count` sealed tapes. */
  async replies(slots: readonly Slot[], count?: number): Promise<Reply[]> {
    const tapes = requireSealed(this.#state).tapes.map(({ parts }) => parts.join());
    await this.#tapes.catchUp(tapes, this.#saved, 'sealed-tapes');
    return this.#tapes.find(slots, count);
  }

  /** It replays sealed tapes alone. A reply on the public tape is one that an author could have chosen. */
  async evaluator(sandbox: Sandbox, tapes?: number): Promise<Evaluator> {
    const { settings } = this.#state;
    requireEngine(settings);
    const publicTasks = (await readObject(this.#source, settings.bench, Bench)).tasks.length;
    await this.replies([]);
    return {
      confidential: true,
      sandbox: discreet(sandbox),
      settings: sealedSettings(settings, publicTasks, requireSealed(this.#state).set),
      replies: (slots) => this.replies(slots, tapes),
    };
  }
}

/** A sandbox's error may quote the job that it was given. */
function discreet(sandbox: Sandbox): Sandbox {
  const withheld = (error: unknown): never => {
    const code = error instanceof PetriError ? error.code : 'internal';
    throw new PetriError(
      code,
      `The sandbox failed on a sealed task (${code}). Its message is withheld. Run this again.`,
    );
  };
  return {
    typecheck: (job) => sandbox.typecheck(job),
    solve: (job) => sandbox.solve(job).catch(withheld),
    test: (jobs) => sandbox.test(jobs).catch(withheld),
  };
}
