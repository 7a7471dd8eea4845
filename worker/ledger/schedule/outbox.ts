// The messages that a tree has in the queue.

import type { LedgerStorage } from '../../db/ledger-storage.ts';
import { processId } from '../../platform/process-id.ts';
import { backOff } from './back-off.ts';
import { Stored } from './stored.ts';

interface Sent {
  id: number;
  lostAt: number;
  /** A local queue dies with its process. A hosted one does not, and then gets a message too many. */
  process: string;
}

interface Messages {
  lastId: number;
  unclaimed: Sent[];
  /** Times that messages were taken as lost, since one last arrived in time. */
  losses: number;
}

/** A message that nobody has picked up by then is taken as lost. */
const PICK_UP_MS = 30_000;

export class Outbox {
  readonly #messages: Stored<Messages>;

  constructor(storage: LedgerStorage) {
    this.#messages = new Stored<Messages>(storage, 'checks/outbox', { lastId: 0, unclaimed: [], losses: 0 });
  }

  #inQueue(now: number): Sent[] {
    return this.#messages.value.unclaimed.filter(({ lostAt, process }) => now < lostAt && process === processId());
  }

  /** When the queue next holds fewer than `wanted`. */
  nextAt(wanted: number, now: number): number {
    const inQueue = this.#inQueue(now);
    return inQueue.length < wanted ? now : Math.min(...inQueue.map(({ lostAt }) => lostAt));
  }

  /** Gives the ids to send, so that the queue holds `wanted`. */
  fill(wanted: number, now: number): number[] {
    const inQueue = this.#inQueue(now);
    if (inQueue.length >= wanted) return [];
    const { lastId, unclaimed, losses: before } = this.#messages.value;
    const losses = before + Number(unclaimed.some(({ lostAt }) => lostAt <= now));
    const ids = Array.from({ length: wanted - inQueue.length }, (_, i) => lastId + 1 + i);
    const sent = ids.map((id) => ({ id, lostAt: now + backOff(losses, PICK_UP_MS), process: processId() }));
    this.#messages.update({ lastId: lastId + ids.length, unclaimed: [...inQueue, ...sent], losses });
    return ids;
  }

  /** The queue refused the message, so there is no use in waiting long for it to be picked up. */
  unsent(id: number, now: number): void {
    const { unclaimed, losses } = this.#messages.value;
    const lostAt = now + backOff(losses);
    this.#messages.update({ unclaimed: unclaimed.map((sent) => (sent.id === id ? { ...sent, lostAt } : sent)) });
  }

  /** A message that is late or repeated makes room for no other, so such messages do not multiply. */
  arrived(id: number): void {
    const { unclaimed } = this.#messages.value;
    const others = unclaimed.filter((sent) => sent.id !== id);
    if (others.length < unclaimed.length) this.#messages.update({ unclaimed: others, losses: 0 });
  }
}
