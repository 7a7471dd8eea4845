// Keeps one promise: while any version is due for a check, an alarm is set that will send it to the queue.
import { type CandidateIds, candidateIds } from '../../bench/evaluate/candidate.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { replicationSettings } from '../../tree/rules/replication.ts';
import { type TreeState, tiedTo } from '../../tree/rules/state.ts';
import type { Replication, Version } from '../../tree/rules/version.ts';
import { scoreOf } from '../../tree/rules/version.ts';
import type { LedgerStorage } from '../db/ledger-storage.ts';
import { readNote, writeNote } from '../db/notes.ts';
import { anyNowRecorded } from '../db/replies.ts';
import type { CheckMessage } from '../platform/check-key.ts';
import { logError } from '../platform/log.ts';
import type { Platform } from '../platform/platform.ts';
import { backOff, Checks } from './checks.ts';

export interface LedgerRuntime extends Pick<Platform, 'db' | 'config' | 'enqueue'> {
  storage: LedgerStorage;
  /** Has `tick` called at that time or sooner, even if this process has died by then. */
  wakeAt(time: number): Promise<void>;
}

export interface CheckOrder extends CandidateIds {
  settings: TreeCreated;
  tapes: number;
  genesis: string | undefined;
  baselineReport: string | undefined;
}

export interface ReplicationOrder extends Pick<CheckOrder, 'settings' | 'tapes'> {
  genesis: string;
  /** The version and its baseline. */
  sides: [string, string];
}

/** `settled` when the version will never be checked again, and `taken` when the message is only one too many. */
export type Claim = CheckOrder | ReplicationOrder | 'settled' | 'taken';

/** Runs a query on committed entries, if the tree exists and this server is the one that checks it. */
type ReadHosted = <T>(query: (state: TreeState) => T) => Promise<T | undefined>;

/** Keeps one tick within hosted D1's 1,000 queries. */
const TICK_VERSIONS = 200;

const GUARD_MS = 10_000;

export class Dispatcher {
  readonly checks = new Checks();
  readonly #name: string;
  readonly #runtime: LedgerRuntime;
  readonly #read: ReadHosted;
  #guarded = 0;
  #failedTicks = 0;
  #recalled = false;

  constructor(name: string, runtime: LedgerRuntime, read: ReadHosted) {
    this.#name = name;
    this.#runtime = runtime;
    this.#read = read;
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

  /** Brings the alarm forward. If that fails, a later one is already set. */
  changed(state: TreeState): void {
    const next = this.checks.review(state);
    if (next === undefined) return;
    this.#runtime
      .wakeAt(Math.max(next, Date.now()))
      .catch((error: unknown) => logError('alarm-failed', error, { tree: this.#name }));
  }

  async #send({ id, check }: Pick<Version, 'id' | 'check'>, tapes: number): Promise<void> {
    const { db, enqueue } = this.#runtime;
    try {
      if (check && !(await anyNowRecorded(db, this.#name, check.evidence))) this.checks.foundNothing(id, tapes);
      else await enqueue(this.checks.send(this.#name, id, tapes, Date.now()));
    } catch (error) {
      logError('enqueue-failed', error, { tree: this.#name, version: id });
      this.checks.unsent(id, tapes, Date.now());
    }
  }

  /** The note spares a ledger that wakes a search for each version that is not scored. Losing it costs only that. */
  async #sendDue(): Promise<void> {
    const { db } = this.#runtime;
    const note = `tapes-searched ${this.#name}`;
    if (!this.#recalled) this.checks.allSearched = Number((await readNote(db, note)) ?? 0);
    this.#recalled = true;
    const due = await this.#read((state) => ({
      versions: this.checks.ready(state, Date.now()).slice(0, TICK_VERSIONS),
      replications: this.checks.readyReplications(state, Date.now()).slice(0, TICK_VERSIONS),
      tapes: state.tapes.length,
    }));
    if (due) for (const version of due.versions) await this.#send(version, due.tapes);
    for (const { id } of due?.replications ?? []) await this.#send({ id, check: undefined }, 0);
    const searched = await this.#read((state) => this.checks.isSearchOver(state) && state.tapes.length);
    if (!searched) return;
    await writeNote(db, note, String(searched));
    this.checks.endSearch(searched);
  }

  /** Sends each version that is due. It throws only if it cannot set the next alarm, and the runtime then calls it again. */
  async tick(): Promise<void> {
    const guardedAtStart = this.#guarded > 0;
    let next: number | undefined;
    try {
      await this.#sendDue();
      next = await this.#read((state) => this.checks.review(state));
      this.#failedTicks = 0;
    } catch (error) {
      // A runtime retries a failed alarm only a few times, and a database can be down for longer than that.
      logError('tick-failed', error, { tree: this.#name });
      next = Date.now() + backOff(this.#failedTicks++);
    }
    // This alarm may be the one that a write which is still under way had counted on.
    if (guardedAtStart || this.#guarded > 0) await this.#runtime.wakeAt(Date.now() + GUARD_MS);
    if (next !== undefined) await this.#runtime.wakeAt(Math.max(next, Date.now()));
  }

  #claimReplication(state: TreeState, replication: Replication, holder: string): Claim {
    const { id, version, model } = replication;
    if (!state.uncheckedReplications.has(replication) || !version.baseline) return 'settled';
    const message = { tree: this.#name, node: id, tapes: 0 };
    if (this.checks.isStuck(replication) || this.checks.claim(message, holder, Date.now()) === undefined)
      return 'taken';
    const settings = replicationSettings(state.settings, model);
    return { settings, tapes: 0, genesis: tiedTo(state).genesis, sides: [version.id, version.baseline.id] };
  }

  async claim(message: CheckMessage, holder: string): Promise<Claim> {
    const claim = await this.#read((state): Claim => {
      const replication = state.replications.get(message.node);
      if (replication) return this.#claimReplication(state, replication, holder);
      const version = state.byId.get(message.node);
      if (!version || !state.unscored.has(version)) return 'settled';
      const stale = (version.check?.tapes ?? -1) >= message.tapes || !this.checks.isDue(state, version);
      const tapes = stale ? undefined : this.checks.claim(message, holder, Date.now());
      if (tapes === undefined) return 'taken';
      const { settings, genesis } = state;
      return {
        settings,
        tapes,
        genesis,
        ...candidateIds(version),
        baselineReport: scoreOf(version.baseline)?.report,
      };
    });
    return claim ?? 'taken';
  }
}
