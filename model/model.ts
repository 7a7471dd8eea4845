import type { Billed } from '../schema/derived.ts';
import type { ModelCall } from '../schema/tape.ts';
import { type Answer, tooLongAnswer } from './answer.ts';
import { type Cap, CapReached, type Cost, costOf, fits, mostCost, type Share, ShareSpent, totalOf } from './cap.ts';
import { ProviderError } from './failure.ts';
import type { Send, Sent } from './send.ts';

export const DEFAULT_CONCURRENCY = 8;

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

export interface LiveOptions {
  cap?: Cap;
  concurrency?: number;
  onRetry?(error: ProviderError, pauseMs: number): void;
}

export interface Asking {
  /** Chooses the endpoint. */
  role?: string;
  /** The run has had no reply yet. */
  first?: boolean;
  /** Gives a request that is refused as too long an answer that says so, in place of an error. */
  answersTooLong?: boolean;
  /** A server's error may quote the request, so its words are left out. */
  confidential?: boolean;
  /**
   * Calls that stand or fall together. The first to fail for good aborts it, and no more of them are sent. Those
   * under way go on, because they will be billed.
   */
  group?: AbortController;
  /** Gets the answer before anything else can see that the call is over. If it throws, the call has failed. */
  keep?(answer: Answer, cost: Cost): void;
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener('abort', end);
  });
}

/**
 * All of one command's calls, under one cap. A call is sent only when the cap would hold even if it, and every call
 * under way, used the most that it can.
 */
export class LiveModel {
  readonly cap: Cap;
  readonly concurrency: number;
  spent = totalOf([]);
  replies = 0;
  /** While it is set, calls must fit this too. */
  share: Share | undefined;
  readonly #send: Send;
  readonly #onRetry: LiveOptions['onRetry'];
  readonly #underWay = new Set<Cost>();
  readonly #halt = new AbortController();
  #ended = Promise.withResolvers<void>();

  constructor(send: Send, { cap = {}, concurrency = DEFAULT_CONCURRENCY, onRetry }: LiveOptions = {}) {
    this.#send = send;
    this.cap = cap;
    this.concurrency = concurrency;
    this.#onRetry = onRetry;
  }

  get callsUnderWay(): number {
    return this.#underWay.size;
  }

  /** Sends nothing more, and waits for the calls under way. Later calls reject with `reason`. */
  async halt(reason: Error): Promise<void> {
    this.#halt.abort(reason);
    while (this.#underWay.size > 0) await this.#ended.promise;
  }

  async ask(model: string, call: ModelCall, asking: Asking = {}): Promise<Answer> {
    const { group = new AbortController(), keep } = asking;
    const signal = AbortSignal.any([this.#halt.signal, group.signal]);
    const worst = mostCost(model, call, this.cap);
    let replies = this.replies;
    for (let tries = 1; ; tries++) {
      let pauseMs: number;
      try {
        while (!this.#admit(worst, signal)) await this.#ended.promise;
        const { answer, billed } = await this.#try(model, call, asking);
        const cost = this.#spend(model, billed);
        this.replies++;
        keep?.(answer, cost);
        return answer;
      } catch (error) {
        const own = error instanceof ProviderError && this.#underWay.has(worst);
        if (own && error.failure.billed) this.#spend(model, error.failure.billed);
        // Under a rate limit that lets other calls through, this one has only to wait its turn.
        if (own && error.failure.meaning === 429 && this.replies > replies) tries = 1;
        replies = this.replies;
        if (!own || tries >= error.tries || signal.aborted) {
          group.abort(error);
          throw error;
        }
        const backOff = FIRST_PAUSE_MS * 2 ** (tries - 1) * (1 - Math.random() / 4);
        pauseMs = Math.min(error.failure.retryAfterMs ?? backOff, LONGEST_PAUSE_MS);
        this.#onRetry?.(error, pauseMs);
      } finally {
        this.#release(worst);
      }
      await pause(pauseMs, signal);
    }
  }

  #try(model: string, call: ModelCall, { role, first, answersTooLong, confidential }: Asking): Promise<Sent> {
    return this.#send(model, call, role, first).catch((error: unknown) => {
      if (!(error instanceof ProviderError)) throw error;
      if (!(answersTooLong && error.tooLong)) throw confidential ? new ProviderError(error.failure, true) : error;
      const answer = tooLongAnswer(error.failure.reason);
      return { answer, billed: answer };
    });
  }

  #spend(model: string, billed: Billed): Cost {
    const cost = costOf(model, billed, this.cap);
    this.spent = totalOf([this.spent, cost]);
    if (this.share) this.share.spent = totalOf([this.share.spent, cost]);
    return cost;
  }

  /** Reserves room for a call, or says that it must wait for another to end. */
  #admit(worst: Cost, signal: AbortSignal): boolean {
    signal.throwIfAborted();
    if (this.#underWay.size >= this.concurrency) return false;
    const over = ({ cap, spent }: Share): boolean => !fits(totalOf([spent, worst, ...this.#underWay]), cap);
    const share = this.share && over(this.share) ? this.share : undefined;
    if (!share && !over(this)) {
      this.#underWay.add(worst);
      return true;
    }
    if (this.#underWay.size > 0) return false;
    throw share ? new ShareSpent(share, worst) : new CapReached(this.cap, this.spent, worst);
  }

  #release(worst: Cost): void {
    if (!this.#underWay.delete(worst)) return;
    this.#ended.resolve();
    this.#ended = Promise.withResolvers();
  }
}
