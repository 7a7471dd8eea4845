import type { ModelCall } from '../../schema/tape.ts';
import type { Answer } from './answer.ts';
import type { Send } from './anthropic.ts';
import { type Cap, CapReached, fits, NOTHING, totalOf, type Used, worstCase } from './cap.ts';
import { ProviderError } from './failure.ts';

export const DEFAULT_CONCURRENCY = 8;

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

export interface LiveOptions {
  cap?: Cap;
  concurrency?: number;
  onRetry?(error: ProviderError, pauseMs: number): void;
}

export interface Asking {
  /**
   * Calls that stand or fall together. The first to fail for good aborts it, and no more of them are sent. Those
   * under way go on, because they will be billed.
   */
  group?: AbortController;
  /** Gets the answer before anything else can see that the call is over. */
  keep?(answer: Answer): void;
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
  spent = NOTHING;
  replies = 0;
  readonly #send: Send;
  readonly #onRetry: LiveOptions['onRetry'];
  readonly #underWay = new Set<Used>();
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

  async ask(model: string, call: ModelCall, { group = new AbortController(), keep }: Asking = {}): Promise<Answer> {
    const signal = AbortSignal.any([this.#halt.signal, group.signal]);
    const worst = worstCase(call);
    let replies = this.replies;
    for (let tries = 1; ; tries++) {
      let pauseMs: number;
      try {
        while (!this.#admit(worst, signal)) await this.#ended.promise;
        const answer = await this.#send(model, call);
        this.spent = totalOf([this.spent, answer]);
        this.replies++;
        keep?.(answer);
        return answer;
      } catch (error) {
        const own = error instanceof ProviderError && this.#underWay.has(worst);
        if (own) this.spent = totalOf([this.spent, error.failure.used ?? NOTHING]);
        // Under a rate limit that lets other calls through, this one has only to wait its turn.
        if (own && error.failure.status === 429 && this.replies > replies) tries = 1;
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

  /** Reserves room for a call, or says that it must wait for another to end. */
  #admit(worst: Used, signal: AbortSignal): boolean {
    signal.throwIfAborted();
    if (this.#underWay.size >= this.concurrency) return false;
    if (fits(totalOf([this.spent, worst, ...this.#underWay]), this.cap)) {
      this.#underWay.add(worst);
      return true;
    }
    if (this.#underWay.size === 0) throw new CapReached(this.cap, this.spent, worst);
    return false;
  }

  #release(worst: Used): void {
    if (!this.#underWay.delete(worst)) return;
    this.#ended.resolve();
    this.#ended = Promise.withResolvers();
  }
}
