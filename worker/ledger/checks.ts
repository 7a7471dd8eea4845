// The ledger is the host's to-do list. This keeps only who is working on what, so losing it loses nothing.

import type { TreeState } from '../../tree/rules/state.ts';
import type { Replication, Version } from '../../tree/rules/version.ts';
import type { CheckMessage } from '../platform/check-key.ts';

/** How a claim ended without a check. A check that is `stuck` is not tried again until the operator asks. */
export type Release = 'saved' | 'failed' | 'stuck';

interface Job {
  tapes: number;
  /** When a message is next sent, if nothing has come of the job by then. */
  sendAt: number;
  /** Until then no claim succeeds: the job is its holder's, or is backing off. */
  heldUntil: number;
  holder?: string;
  /** Messages since the last claim. */
  sent: number;
  /** Failures since work was last saved. */
  failures: number;
  stuck: boolean;
}

/** A message that nobody has picked up by then is taken as lost. */
const PICK_UP_MS = 30_000;

/** A consumer has at most five minutes of CPU for one chunk. */
const WORK_MS = 6 * 60_000;

const LONGEST_BACK_OFF_MS = 60 * 60_000;

export const backOff = (times: number, base = 1000): number => Math.min(base * 2 ** times, LONGEST_BACK_OFF_MS);

export class Checks {
  readonly #jobs = new Map<string, Job>();
  /** For a version that is not scored: how many tapes are known to hold none of its missing replies. */
  readonly #searched = new Map<string, number>();
  /** The same, for every such version at once. */
  allSearched = 0;

  /** A job keeps its first count of tapes, and so the work that it has saved. */
  #job(node: string, tapes: number): Job {
    const job = this.#jobs.get(node) ?? { tapes, sendAt: 0, heldUntil: 0, sent: 0, failures: 0, stuck: false };
    this.#jobs.set(node, job);
    return job;
  }

  /** Whether a check of the version is, or may be, still to come. */
  isDue(state: TreeState, version: Version): boolean {
    const { check, id } = version;
    const tapes = state.tapes.length;
    if (check && (Math.max(check.tapes, this.allSearched) >= tapes || this.#searched.get(id) === tapes)) return false;
    return state.unscored.has(version) && !this.isStuck(version);
  }

  isStuck({ id }: Version | Replication): boolean {
    return this.#jobs.get(id)?.stuck ?? false;
  }

  /** A replication's job goes by its own id, and uses none of the tree's tapes. */
  #dueReplications(state: TreeState): Replication[] {
    return [...state.uncheckedReplications].filter((replication) => !this.isStuck(replication));
  }

  readyReplications(state: TreeState, now: number): Replication[] {
    return this.#dueReplications(state).filter(({ id }) => (this.#jobs.get(id)?.sendAt ?? 0) <= now);
  }

  /** Drops the jobs that the ledger shows to be done, and gives the time at which one next needs sending. */
  review(state: TreeState): number | undefined {
    for (const [id, job] of this.#jobs) {
      const replication = state.replications.get(id);
      if (replication && state.uncheckedReplications.has(replication)) continue;
      const version = state.byId.get(id);
      if (!version || !state.unscored.has(version) || (version.check?.tapes ?? -1) >= job.tapes) this.#jobs.delete(id);
    }
    let next: number | undefined;
    const due = [...state.unscored].filter((version) => this.isDue(state, version));
    for (const { id } of [...due, ...this.#dueReplications(state)])
      next = Math.min(next ?? Number.POSITIVE_INFINITY, this.#jobs.get(id)?.sendAt ?? 0);
    return next;
  }

  ready(state: TreeState, now: number): Version[] {
    return [...state.unscored].filter(
      (version) => this.isDue(state, version) && (this.#jobs.get(version.id)?.sendAt ?? 0) <= now,
    );
  }

  foundNothing(node: string, tapes: number): void {
    this.#searched.set(node, tapes);
  }

  /** Whether searches have just shown that no version has a use for any of the tree's tapes. */
  isSearchOver(state: TreeState): boolean {
    return this.#searched.size > 0 && this.review(state) === undefined && this.#jobs.size === 0;
  }

  endSearch(tapes: number): void {
    this.allSearched = tapes;
    this.#searched.clear();
  }

  send(tree: string, node: string, latestTapes: number, now: number): CheckMessage {
    const job = this.#job(node, latestTapes);
    job.sendAt = Math.max(job.heldUntil, now + backOff(job.sent++, PICK_UP_MS));
    return { tree, node, tapes: job.tapes };
  }

  /** The message could not be sent, so there is no use in waiting for it to be picked up. */
  unsent(node: string, latestTapes: number, now: number): void {
    const job = this.#job(node, latestTapes);
    job.sendAt = Math.max(job.heldUntil, now + backOff(job.failures++));
  }

  /** Gives the count of tapes to check against, or nothing while the job is held. */
  claim({ node, tapes }: CheckMessage, holder: string, now: number): number | undefined {
    const job = this.#job(node, tapes);
    if (now < job.heldUntil) return undefined;
    Object.assign(job, { holder, heldUntil: now + WORK_MS, sendAt: now + WORK_MS, sent: 0 });
    return job.tapes;
  }

  /** A claim from before this ledger last woke is honoured, unless the job has been claimed since. */
  release({ node, tapes }: CheckMessage, holder: string, how: Release, now: number): void {
    const job = this.#job(node, tapes);
    if (job.holder !== undefined && job.holder !== holder) return;
    if (how === 'saved') Object.assign(job, { heldUntil: 0, sendAt: now + PICK_UP_MS, failures: 0 });
    else {
      const until = now + backOff(job.failures++);
      Object.assign(job, { heldUntil: until, sendAt: until, stuck: how === 'stuck' });
    }
  }

  retry(): void {
    for (const [id, job] of this.#jobs) if (job.stuck) this.#jobs.delete(id);
  }
}
