// A tree's jobs, and whose turn it is. Every change is stored at once, so an eviction changes nothing.

import { sum } from '../../stats/statistics.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import type { Version } from '../../tree/rules/version.ts';
import type { LedgerStorage } from '../db/ledger-storage.ts';
import { processId } from '../platform/process-id.ts';
import {
  endLease,
  forgetFailures,
  isStuck,
  type Job,
  type Lease,
  leasePart,
  type Part,
  type Progress,
  partsReady,
} from './schedule/job.ts';
import { isOver, replicationJob, versionJob } from './schedule/orders.ts';
import { missedTapes, missedTrials, type SearchBatch, TapeSearch } from './schedule/tape-search.ts';
import { Turns } from './schedule/turns.ts';

export interface Holder {
  id: string;
  process: string;
}

const JOB_PREFIX = 'checks/job/';

/** A consumer has at most five minutes of CPU for one part. */
const LEASE_MS = 6 * 60_000;

/** A holder that shared its process with an earlier ledger has died with it, as when a local server restarts. */
const endOf = ({ since, process }: Lease): number => (process && process !== processId() ? since : since + LEASE_MS);

export class Checks {
  readonly search: TapeSearch;
  readonly #storage: LedgerStorage;
  readonly #turns: Turns;
  #loaded: Map<string, Job> | undefined;

  constructor(storage: LedgerStorage) {
    this.search = new TapeSearch(storage);
    this.#storage = storage;
    this.#turns = new Turns(storage);
  }

  get #byId(): Map<string, Job> {
    if (this.#loaded) return this.#loaded;
    const jobs: Job[] = this.#storage.list(JOB_PREFIX).map(([, json]) => JSON.parse(json));
    this.#loaded = new Map(jobs.map((job) => [job.id, job]));
    return this.#loaded;
  }

  get #jobs(): Job[] {
    return [...this.#byId.values()];
  }

  get #waitingKeys(): Set<string> {
    return new Set(this.#jobs.flatMap((job) => (isStuck(job) ? [] : job.key)));
  }

  #save(job: Job): void {
    this.#storage.put(JOB_PREFIX + job.id, JSON.stringify(job));
    this.#byId.set(job.id, job);
  }

  #charge(job: Job, { since }: Lease, now: number): void {
    // A clock that has not moved must still end the key's turn.
    const ms = Math.min(Math.max(now - since, 1), LEASE_MS);
    job.ms += ms;
    this.#turns.charge(job.key, ms, this.#waitingKeys);
  }

  #endLease(job: Job, lease: Lease, progress: Progress | undefined, now: number): void {
    this.#charge(job, lease, now);
    endLease(job, lease, progress, now);
    this.#save(job);
  }

  #drop(state: TreeState, job: Job, now: number): void {
    for (const lease of job.leases) this.#charge(job, lease, now);
    if (job.leases.length > 0) this.#turns.noteCheck(job.ms);
    const version = state.byId.get(job.id);
    if (version && missedTapes(state, version)) this.search.addLate(job.id);
    this.#storage.delete(JOB_PREFIX + job.id);
    this.#byId.delete(job.id);
  }

  /** Brings the jobs in line with the log and the clock. Its cost follows the checks that are due, not the tree's size. */
  review(state: TreeState, now: number): void {
    for (const job of this.#jobs) {
      if (isOver(state, job)) this.#drop(state, job, now);
      else for (const lease of job.leases) if (endOf(lease) <= now) this.#endLease(job, lease, undefined, now);
    }
    for (const version of state.unchecked) if (!this.#byId.has(version.id)) this.#save(versionJob(state, version));
    for (const replication of state.uncheckedReplications)
      if (!this.#byId.has(replication.id)) this.#save(replicationJob(state, replication));
  }

  /** `found` holds the ids of those in the batch that a tape has a reply for. */
  finishSearch(state: TreeState, batch: SearchBatch, found: readonly string[]): void {
    const recorded = state.settings.commands ? batch.versions.filter((version) => missedTrials(state, version)) : [];
    for (const version of [...recorded, ...found.flatMap((id) => state.byId.get(id) ?? [])])
      if (!this.#byId.has(version.id)) this.#save(versionJob(state, version));
    this.search.finish(batch);
  }

  /**
   * How many messages the queue should hold: at most one more than the parts that are running. With one consumer a tree
   * then keeps other trees waiting for two parts, and with consumers to spare its parts double at each round.
   */
  messagesWanted(now: number): number {
    const jobs = this.#jobs;
    const ready = sum(jobs.map((job) => (job.heldUntil <= now ? partsReady(job) : 0)));
    return Math.min(ready, 1 + sum(jobs.map(({ leases }) => leases.length)));
  }

  /** The times at which a lease runs out or a back-off ends. */
  deadlines(now: number): number[] {
    return this.#jobs.flatMap((job) => [
      ...job.leases.map(endOf),
      ...(job.heldUntil > now && !isStuck(job) ? [job.heldUntil] : []),
    ]);
  }

  /** The turn goes to the key that holds the fewest consumers, then to the least served, and to its oldest job. */
  claim(state: TreeState, holder: Holder, now: number): { job: Job; part: Part } | undefined {
    const running = new Map<string, number>();
    for (const { key, leases } of this.#jobs) running.set(key, (running.get(key) ?? 0) + leases.length);
    const [job] = this.#jobs
      .filter((other) => other.heldUntil <= now && partsReady(other) > 0)
      .sort(
        (a, b) =>
          (running.get(a.key) ?? 0) - (running.get(b.key) ?? 0) ||
          this.#turns.usedBy(a.key) - this.#turns.usedBy(b.key) ||
          a.seq - b.seq ||
          a.id.localeCompare(b.id),
      );
    if (!job) return undefined;
    // Once it has started, a job keeps its count of tapes, and so the work that it has saved.
    if (job.ms === 0 && job.leases.length === 0 && state.byId.has(job.id)) job.tapes = state.tapes.length;
    const process = holder.process === processId() ? holder.process : undefined;
    const part = leasePart(job, { holder: holder.id, since: now, process });
    this.#save(job);
    return { job, part };
  }

  /** With no `progress`, the part has failed. A lease that has run out is no longer there to release. */
  release(holder: string, progress: Progress | undefined, now: number): void {
    for (const job of this.#jobs)
      for (const lease of job.leases) if (lease.holder === holder) this.#endLease(job, lease, progress, now);
  }

  isUnderWay(id: string, tapes: number): boolean {
    return this.#byId.get(id)?.tapes === tapes;
  }

  /** Whether a check of the version is, or may be, still to come. */
  isDue(state: TreeState, version: Version): boolean {
    const job = this.#byId.get(version.id);
    return job ? !isStuck(job) : this.search.awaits(state, version);
  }

  isStuck({ id }: Version): boolean {
    const job = this.#byId.get(id);
    return job !== undefined && isStuck(job);
  }

  get mayHaveFailed(): boolean {
    return this.#jobs.some(({ failures, leases }) => failures + leases.length > 0);
  }

  /** Forgets the failures of each job whose last one began by then. */
  retry(time: number): void {
    for (const job of this.#jobs.filter(({ failures, failedAt }) => failures > 0 && failedAt <= time)) {
      forgetFailures(job);
      this.#save(job);
    }
  }

  /** About how long until each waiting key has had one check. */
  secondsToWait(): number {
    return Math.ceil((Math.max(1, this.#waitingKeys.size) * this.#turns.checkMs) / 1000);
  }
}
