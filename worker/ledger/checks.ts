// The ledger is the host's to-do list. This keeps only who is working on what, so losing it loses nothing.
import type { TreeCreated } from '../../schema/messages.ts';
import type { TreeState, Version } from '../../tree/state.ts';
import type { CheckKey } from '../db/work.ts';

/** A queue message. Only the holder of a version's latest ticket may work on it. */
export interface CheckMessage extends CheckKey {
  ticket: string;
}

export interface CheckOrder {
  settings: TreeCreated;
  parent: { id: string; report: string } | undefined;
}

interface Job {
  ticket: string;
  tapes: number;
  /** Until then the job is somebody's, or is backing off. */
  notBefore: number;
  sent: number;
  stuck: boolean;
}

/** A message that nobody has picked up by then is taken as lost. */
const PICK_UP_MS = 30_000;

/** A consumer has at most five minutes of CPU for one chunk. */
const WORK_MS = 6 * 60_000;

const LONGEST_BACK_OFF_MS = 60 * 60_000;

const backOff = (base: number, times: number): number => Math.min(base * 2 ** times, LONGEST_BACK_OFF_MS);

export class Checks {
  readonly #jobs = new Map<string, Job>();
  /** For a version that is not scored: how many tapes are known to hold none of its missing replies. */
  readonly #searched = new Map<string, number>();

  /** Whether a check of the version is, or may be, still to come. */
  isDue(state: TreeState, version: Version): boolean {
    if (!state.unscored.has(version) || this.isStuck(version)) return false;
    const { check, id } = version;
    return !check || Math.max(check.tapes, this.#searched.get(id) ?? 0) < state.tapes.length;
  }

  isStuck(version: Version): boolean {
    return this.#jobs.get(version.id)?.stuck ?? false;
  }

  /** Drops the jobs that the ledger shows to be done, and gives the time at which one next needs sending. */
  review(state: TreeState): number | undefined {
    for (const [id, job] of this.#jobs) {
      const version = state.byId.get(id);
      if (!version || !state.unscored.has(version) || (version.check?.tapes ?? -1) >= job.tapes) this.#jobs.delete(id);
    }
    let next: number | undefined;
    for (const version of state.unscored) {
      if (this.isDue(state, version))
        next = Math.min(next ?? Number.POSITIVE_INFINITY, this.#jobs.get(version.id)?.notBefore ?? 0);
    }
    return next;
  }

  ready(state: TreeState, now: number): Version[] {
    return [...state.unscored].filter(
      (version) => this.isDue(state, version) && (this.#jobs.get(version.id)?.notBefore ?? 0) <= now,
    );
  }

  foundNothing(node: string, tapes: number): void {
    this.#searched.set(node, tapes);
  }

  /** A job that is sent again keeps its tapes, and so the work that it has saved. */
  send(tree: string, node: string, latestTapes: number, now: number): CheckMessage {
    const { sent = 0, tapes = latestTapes } = this.#jobs.get(node) ?? {};
    const ticket = crypto.randomUUID();
    this.#jobs.set(node, { ticket, tapes, notBefore: now + backOff(PICK_UP_MS, sent), sent: sent + 1, stuck: false });
    return { tree, node, tapes, ticket };
  }

  /** A ticket from before this ledger last woke is honoured unless a newer one is out. */
  claim({ node, ticket, tapes }: CheckMessage, now: number): boolean {
    const job = this.#jobs.get(node) ?? { ticket, tapes, notBefore: 0, sent: 1, stuck: false };
    if (job.ticket !== ticket) return false;
    this.#jobs.set(node, { ...job, notBefore: now + WORK_MS });
    return true;
  }

  fail({ node, ticket }: CheckMessage, stuck: boolean, now: number): void {
    const job = this.#jobs.get(node);
    if (job?.ticket === ticket) this.#jobs.set(node, { ...job, notBefore: now + backOff(500, job.sent), stuck });
  }

  retry(): void {
    for (const [id, job] of this.#jobs) if (job.stuck) this.#jobs.delete(id);
  }
}
