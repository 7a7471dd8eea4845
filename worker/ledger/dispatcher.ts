// Keeps one promise: while any check is due, an alarm is set that will move it on.
import { readObject } from '../../schema/objects.ts';
import { Evidence } from '../../schema/report.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import type { LedgerStorage } from '../db/ledger-storage.ts';
import { anyRecorded } from '../db/replies.ts';
import { attemptsResetAt } from '../db/work.ts';
import { logError } from '../platform/log.ts';
import type { CheckKey, CheckMessage } from '../platform/messages.ts';
import type { Platform } from '../platform/platform.ts';
import { Checks, type Holder } from './checks.ts';
import { backOff } from './schedule/back-off.ts';
import { type Indexed, Indexer, isIndexed, type ReadHosted } from './schedule/indexer.ts';
import type { Part, Progress } from './schedule/job.ts';
import { orderFor, type ReplicationOrder, type VersionOrder } from './schedule/orders.ts';
import { Outbox } from './schedule/outbox.ts';
import { Stored } from './schedule/stored.ts';

export interface LedgerRuntime extends Pick<Platform, 'db' | 'objects' | 'config' | 'enqueue'> {
  storage: LedgerStorage;
  /** Has `tick` called at that time or sooner, even if this process has died by then. */
  wakeAt(time: number): Promise<void>;
}

export interface Claim {
  key: CheckKey;
  order: VersionOrder | ReplicationOrder;
  part: Part;
  /** From 1, since the check last saved work. */
  attempt: number;
}

/** A part that did not end its check. It has no `key` if the claim's answer was lost, and no `progress` if it failed. */
export interface Release {
  holder: string;
  key?: CheckKey;
  progress?: Progress;
}

const GUARD_MS = 10_000;

export class Dispatcher {
  readonly checks: Checks;
  readonly #name: string;
  readonly #runtime: LedgerRuntime;
  readonly #read: ReadHosted;
  readonly #outbox: Outbox;
  readonly #indexer: Indexer;
  readonly #ticks: Stored<{ failed: number }>;
  #guarded = 0;
  #recalled = false;

  constructor(name: string, runtime: LedgerRuntime, read: ReadHosted) {
    this.checks = new Checks(runtime.storage);
    this.#name = name;
    this.#runtime = runtime;
    this.#read = read;
    this.#outbox = new Outbox(runtime.storage);
    this.#indexer = new Indexer(runtime, read);
    this.#ticks = new Stored(runtime.storage, 'checks/ticks', { failed: 0 });
  }

  /** For a write that may make a version due. The alarm comes first, so a crash after the commit still finds one set. */
  async guard<T>(write: () => Promise<T>): Promise<T> {
    this.#guarded++;
    try {
      await this.#runtime.wakeAt(Date.now() + GUARD_MS);
      return await write();
    } finally {
      this.#guarded--;
    }
  }

  /** When a tick next has something to do. */
  #nextTick(state: TreeState): number | undefined {
    const now = Date.now();
    this.checks.review(state, now);
    if (this.checks.search.isDue(state)) return now;
    const times = this.checks.deadlines(now);
    const wanted = this.checks.messagesWanted(now);
    if (wanted > 0) times.push(this.#outbox.nextAt(wanted, now));
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  /** Brings the alarm forward. If that fails, a later one is already set. */
  changed(state: TreeState): void {
    const next = this.#nextTick(state);
    if (next === undefined) return;
    this.#runtime.wakeAt(next).catch((error: unknown) => logError('alarm-failed', error, { tree: this.#name }));
  }

  async #searchTapes(indexed: Indexed): Promise<void> {
    const { db, objects } = this.#runtime;
    const batch = await this.#read((state) => isIndexed(state, indexed) && this.checks.search.nextBatch(state));
    if (!batch) return;
    const found: string[] = [];
    for (const { id, check } of batch.versions) {
      const missing = check && (await readObject(objects.get, check.evidence, Evidence)).missing;
      if (missing?.slots.length && (await anyRecorded(db, this.#name, missing.slots))) found.push(id);
    }
    await this.#read((state) => this.checks.finishSearch(state, batch, found));
  }

  async #sendMessages(indexed: Indexed): Promise<void> {
    const ids = await this.#read((state) => {
      const now = Date.now();
      this.checks.review(state, now);
      return isIndexed(state, indexed) ? this.#outbox.fill(this.checks.messagesWanted(now), now) : [];
    });
    const send = (id: number): Promise<void> =>
      this.#runtime.enqueue({ tree: this.#name, id }).catch((error: unknown) => {
        logError('enqueue-failed', error, { tree: this.#name });
        this.#outbox.unsent(id, Date.now());
      });
    await Promise.all(ids?.map(send) ?? []);
  }

  /** It throws only if it cannot set the next alarm, and the runtime then calls it again. */
  async tick(): Promise<void> {
    const guardedAtStart = this.#guarded > 0;
    let next: number | undefined;
    try {
      const indexed = await this.#indexer.step();
      await this.#searchTapes(indexed);
      await this.#sendMessages(indexed);
      next = await this.#read((state) => (isIndexed(state, indexed) ? this.#nextTick(state) : Date.now()));
      this.#ticks.update({ failed: 0 });
    } catch (error) {
      // A runtime retries a failed alarm only a few times, and a database can be down for longer than that.
      logError('tick-failed', error, { tree: this.#name });
      const { failed } = this.#ticks.value;
      this.#ticks.update({ failed: failed + 1 });
      next = Date.now() + backOff(failed);
    }
    // This alarm may be the one that a write which is still under way had counted on.
    if (guardedAtStart || this.#guarded > 0) await this.#runtime.wakeAt(Date.now() + GUARD_MS);
    if (next !== undefined) await this.#runtime.wakeAt(next);
  }

  #change<T>(change: (state: TreeState, now: number) => T): Promise<T | undefined> {
    return this.#read((state) => {
      const now = Date.now();
      this.checks.review(state, now);
      const result = change(state, now);
      this.changed(state);
      return result;
    });
  }

  async claim({ id }: CheckMessage, holder: Holder): Promise<Claim | undefined> {
    const indexed = await this.#indexer.step();
    return this.#change((state, now) => {
      this.#outbox.arrived(id);
      const claimed = isIndexed(state, indexed) && this.checks.claim(state, holder, now);
      if (!claimed) return undefined;
      const { job, part } = claimed;
      const key = { tree: this.#name, node: job.id, tapes: job.tapes };
      return { key, order: orderFor(state, job), part, attempt: job.failures + 1 };
    });
  }

  /** Says whether the check has ended without this part, so that what the part saved is of no use. */
  async release({ holder, key, progress }: Release): Promise<boolean> {
    const isOver = await this.#change((_state, now) => {
      this.checks.release(holder, progress, now);
      return key && !this.checks.isUnderWay(key.node, key.tapes);
    });
    return isOver ?? false;
  }

  retry(time: number): Promise<void> {
    return this.#change(() => this.checks.retry(time));
  }

  /** An operator may reset the attempts of every tree and wake none, so a ledger looks for that once after it wakes. */
  async recallReset(): Promise<void> {
    const resetAt = !this.#recalled && this.checks.mayHaveFailed && (await attemptsResetAt(this.#runtime.db));
    if (resetAt) await this.retry(resetAt);
    this.#recalled = true;
  }
}
