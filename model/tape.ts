import { byteLength } from '../schema/bytes.ts';
import { canonical } from '../schema/canonical.ts';
import { LIMITS } from '../schema/limits.ts';
import { slotKey } from '../schema/slots.ts';
import type { MissingReply, Reply, Slot, Tape } from '../schema/tape.ts';

/** A slot that a harness has reached. */
export interface Wanted extends MissingReply {
  /** Whether the run has had no reply yet. A first request that is too long is the server's fault, not the harness's. */
  first?: boolean;
}

/**
 * Gives what replies it can for slots that a harness reached. A tape may add other replies to the same requests, which
 * saves asking again. A live model answers exactly the slots.
 */
export type ReplySource = (missing: Wanted[]) => Promise<Reply[]>;

/** A reply that was paid for, and the model whose tape it belongs on. */
export interface Bought {
  model: string;
  reply: Reply;
}

/** Replies in memory. The first recording of a slot stands. */
export class ReplyIndex {
  readonly #byRequest = new Map<string, Map<string, Reply>>();

  add(replies: readonly Reply[]): void {
    for (const reply of replies) {
      const slots = this.#byRequest.get(reply.request) ?? new Map<string, Reply>();
      if (!slots.has(slotKey(reply))) slots.set(slotKey(reply), reply);
      this.#byRequest.set(reply.request, slots);
    }
  }

  has(slot: Slot): boolean {
    return this.#byRequest.get(slot.request)?.has(slotKey(slot)) ?? false;
  }

  requests(): Iterable<string> {
    return this.#byRequest.keys();
  }

  readonly source = async (missing: readonly Slot[]): Promise<Reply[]> =>
    [...new Set(missing.map((slot) => slot.request))].flatMap((request) => [
      ...(this.#byRequest.get(request)?.values() ?? []),
    ]);
}

/** Splits replies, in their order, into tapes that each fit an object. */
export function splitTape(model: string, replies: readonly Reply[]): Tape[] {
  const room = LIMITS.objectBytes - 1024;
  const tapes: Tape[] = [];
  let used = room;
  for (const reply of replies) {
    const bytes = byteLength(canonical(reply)) + 1;
    if (used + bytes > room) {
      tapes.push({ protocol: 'petri/tape/1', model, replies: [] });
      used = 0;
    }
    tapes.at(-1)?.replies.push(reply);
    used += bytes;
  }
  return tapes;
}

/** For one task: tells the source which requests a run makes before it has had any reply. */
export function markingFirsts(source: ReplySource): ReplySource {
  const answered = new Set<number>();
  return async (slots) => {
    const replies = await source(slots.map((slot) => ({ ...slot, first: slot.first ?? !answered.has(slot.run) })));
    for (const { run } of replies) answered.add(run);
    return replies;
  };
}
