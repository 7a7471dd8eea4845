// The one way to get a model's reply: from a tape, else from a journal, else bought once under the cap.
import { JUDGE_ROLE, JUDGE_TRIES } from '../schema/derived.ts';
import { PetriError } from '../schema/errors.ts';
import { type Models, modelFor } from '../schema/settings.ts';
import { requestId, slotKey } from '../schema/slots.ts';
import type { ModelCall, Reply, Slot } from '../schema/tape.ts';
import type { Cost } from './cap.ts';
import type { Journal } from './journal.ts';
import type { Asking, LiveModel } from './model.ts';
import type { SameServer } from './served.ts';
import type { Bought, ReplySource, Wanted } from './tape.ts';

export interface RepliesOptions extends Pick<Asking, 'answersTooLong' | 'confidential'> {
  /** Says which model answers for each role. */
  models: Models;
  /** Its replies come first. */
  tape?: ReplySource;
  /** Without one, replies last only as long as this object. */
  journal?: Journal;
  /** Passes over a journal's replies from another server than the rest, and stops at a new one. */
  server?: SameServer;
}

/** A judge's replies to one answer have all been unreadable. It quotes none, since the task may be sealed. */
export class Ungraded extends PetriError {
  constructor(judge: string) {
    super(
      'provider-refused',
      `The judge ${judge} gave no readable grade to one answer in ${JUDGE_TRIES} tries. Check that model and its server, and run this again to ask anew. An answer that is still not graded the third time scores 0.`,
    );
  }
}

/** Buys each slot at most once. After its first failure it buys nothing more. */
export class Replies {
  /** How many slots it has set out to buy. */
  asked = 0;
  /** Hears of each reply that it has bought. */
  onBought: ((bought: Bought, cost: Cost) => void) | undefined;
  readonly #live: LiveModel;
  readonly #options: RepliesOptions;
  /** What no journal holds. A refusal is never journaled: it was free, and the server may be mended by the next time. */
  readonly #inMemory = new Map<string, Bought>();
  readonly #buying = new Map<string, Promise<Reply>>();
  /** How often a tree's judge has been asked for each grade. */
  readonly #gradings = new Map<string, number>();
  readonly #failed = new AbortController();

  constructor(live: LiveModel, options: RepliesOptions) {
    this.#live = live;
    this.#options = options;
  }

  /** Answers what it can without buying. */
  readonly held: ReplySource = async (slots) => {
    const taped = (await this.#options.tape?.(slots)) ?? [];
    return [...taped, ...unanswered(slots, taped).flatMap((slot) => this.#kept(slot) ?? [])];
  };

  /** Answers every slot. It waits for every call that it started, even when one fails. */
  readonly source: ReplySource = async (slots) => {
    const held = await this.held(slots);
    const calls = unanswered(slots, held).map((slot) => this.#once(slot));
    await Promise.allSettled(calls);
    return [...held, ...(await Promise.all(calls))];
  };

  /** The reply to one request, for a caller that is no harness. The same request in the same run gets the same reply. */
  async ask(call: ModelCall, place: Partial<Omit<Wanted, 'call'>> = {}): Promise<Reply> {
    const { role, run = 0, repeat = 0, request = requestId(modelFor(this.#options.models, role), call) } = place;
    const slot = { ...place, request, run, repeat, call };
    return (await this.held([slot])).find((reply) => slotKey(reply) === slotKey(slot)) ?? this.#once(slot);
  }

  /** Those of the slots that would have to be bought. */
  async lacking(slots: Wanted[]): Promise<Wanted[]> {
    return unanswered(slots, await this.held(slots));
  }

  /** All that it and its journal hold, to put on a tape. */
  bought(): Bought[] {
    return [...(this.#options.journal?.all() ?? []), ...this.#inMemory.values()];
  }

  #kept(slot: Slot): Reply | undefined {
    const { journal, server } = this.#options;
    const admitted = (bought: Bought): boolean => server?.admits(bought) ?? true;
    return (this.#inMemory.get(slotKey(slot)) ?? journal?.get(slot).find(admitted))?.reply;
  }

  #once(slot: Wanted): Promise<Reply> {
    const key = slotKey(slot);
    const buy = async (): Promise<Reply> => this.#kept(slot) ?? this.#buy(slot);
    const buying =
      this.#buying.get(key) ??
      (this.#options.journal?.inTurn(slot, this.#failed.signal, buy) ?? buy())
        .catch((error: unknown) => {
          // The first failure is the cause of the others.
          this.#failed.abort(error);
          throw this.#failed.signal.reason;
        })
        .finally(() => this.#buying.delete(key));
    this.#buying.set(key, buying);
    return buying;
  }

  async #buy({ call, role, first, request, run, repeat }: Wanted): Promise<Reply> {
    const { models, journal, server, answersTooLong, confidential } = this.#options;
    const model = modelFor(models, role);
    const slot = { request, run, repeat };
    if (role === JUDGE_ROLE && models.judge !== undefined) {
      const grading = `${requestId(model, call)}/${run}`;
      const tries = this.#gradings.get(grading) ?? 0;
      if (tries === JUDGE_TRIES) throw new Ungraded(model);
      this.#gradings.set(grading, tries + 1);
    }
    this.asked++;
    const answer = await this.#live.ask(model, call, {
      ...{ role, first, answersTooLong, confidential, group: this.#failed },
      keep: (arrived, cost) => {
        const bought = { model, reply: { ...slot, ...arrived } };
        const journaled = journal && arrived.tooLong === undefined;
        // A reply from another server was still paid for, and the user may yet allow its name.
        if (journaled) journal.save(bought);
        server?.require(bought);
        if (!journaled) this.#inMemory.set(slotKey(slot), bought);
        this.onBought?.(bought, cost);
      },
    });
    return { ...slot, ...answer };
  }
}

/** The first of the wanted for each slot that the replies do not fill. */
export function unanswered<T extends Slot>(wanted: readonly T[], replies: readonly Slot[] = []): T[] {
  const taken = new Set(replies.map(slotKey));
  return wanted.filter((slot) => !taken.has(slotKey(slot)) && taken.add(slotKey(slot)));
}
