import type { Billed, Tariff } from '../schema/derived.ts';
import { PetriError } from '../schema/errors.ts';
import type { ModelCall } from '../schema/tape.ts';
import { oneLine } from '../schema/text.ts';
import { type Answer, tooLongAnswer } from './answer.ts';
import {
  type Cap,
  CapReached,
  type Cost,
  costOf,
  fits,
  mostCost,
  type Share,
  ShareSpent,
  totalOf,
  worstCase,
} from './cap.ts';
import { ProviderError } from './failure.ts';
import type { Send, Sent } from './send.ts';

export const DEFAULT_CONCURRENCY = 8;

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

export interface LiveOptions {
  cap?: Cap;
  concurrency?: number;
  /** Finds the price of a model that `cap.prices` lacks. */
  tariffOf?(model: string): Promise<Tariff | undefined>;
  onRetry?(error: ProviderError, pauseMs: number): void;
}

/** One call, whoever wrote its request. */
export interface Order<T> {
  model: string;
  /** The most that the next try can cost. It is asked again just before that try is sent. */
  worst(): Cost;
  /** Makes one try. */
  send(): Promise<{ answer: T; billed: Billed }>;
  /** Whether a try that failed may be followed by another. */
  mayRetry?(): boolean;
}

export interface Asking<T = Answer> {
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
  keep?(answer: T, cost: Cost): void;
}

/** A command called a model that is not among `commandModels`. */
export class OtherModel extends PetriError {
  constructor(model: string) {
    super(
      'bad-input',
      `It called the model ${oneLine(model)}, which its tree does not use. Only the owner can allow that, with --may-change model.`,
    );
  }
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
  /** While it is set, what a server says of a call that is tried again is left out, since it may quote the request. */
  confidential = false;
  /** While it is set, the proxy passes a command's calls to these models alone. */
  commandModels: ReadonlySet<string> | undefined;
  readonly #send: Send;
  readonly #onRetry: LiveOptions['onRetry'];
  readonly #prices: Map<string, Tariff>;
  readonly #tariffOf: LiveOptions['tariffOf'];
  readonly #unpriced = new Set<string>();
  readonly #underWay = new Set<Cost>();
  readonly #halt = new AbortController();
  #ended = Promise.withResolvers<void>();

  constructor(send: Send, { cap = {}, concurrency = DEFAULT_CONCURRENCY, tariffOf, onRetry }: LiveOptions = {}) {
    this.#send = send;
    this.#prices = new Map(cap.prices);
    this.#tariffOf = tariffOf;
    this.cap = { ...cap, prices: this.#prices };
    this.concurrency = concurrency;
    this.#onRetry = onRetry;
  }

  get callsUnderWay(): number {
    return this.#underWay.size;
  }

  /** It aborts at `halt`. */
  get halted(): AbortSignal {
    return this.#halt.signal;
  }

  /** Looks up the prices of those models that are new. Throws if one has none and the cap is in dollars. */
  async requirePrices(models: readonly string[]): Promise<void> {
    for (const model of models) {
      if (this.#prices.has(model) || this.#unpriced.has(model)) continue;
      const tariff = await this.#tariffOf?.(model);
      if (tariff) this.#prices.set(model, tariff);
      else this.#unpriced.add(model);
    }
    const model = models.find((named) => !this.#prices.has(named));
    if (!this.cap.usd || !model) return;
    const form = this.#prices.size > 0 ? `${model}=IN,OUT` : 'IN,OUT';
    throw new PetriError(
      'bad-input',
      `No price is known for ${model} on its server, so --max-usd needs --price ${form}: the dollars for a million tokens, such as 2,10.`,
    );
  }

  /** Sends nothing more, and waits for the calls under way. Later calls reject with `reason`. */
  async halt(reason: Error): Promise<void> {
    this.#halt.abort(reason);
    while (this.#underWay.size > 0) await this.#ended.promise;
  }

  ask(model: string, call: ModelCall, asking: Asking = {}): Promise<Answer> {
    const worst = mostCost(model, worstCase(call), this.cap);
    return this.buy({ model, worst: () => worst, send: () => this.#try(model, call, asking) }, asking);
  }

  /** Sends an order under the cap, and again for as long as its failure may pass. */
  async buy<T>(order: Order<T>, asking: Pick<Asking<T>, 'group' | 'keep'> = {}): Promise<T> {
    const { model } = order;
    const { group = new AbortController(), keep } = asking;
    const signal = AbortSignal.any([this.#halt.signal, group.signal]);
    let replies = this.replies;
    for (let tries = 1; ; tries++) {
      let pauseMs: number;
      let worst = order.worst();
      try {
        for (; !this.#admit(worst, signal); worst = order.worst()) await this.#turn(signal);
        const { answer, billed } = await order.send();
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
        if (!own || tries >= error.tries || signal.aborted || order.mayRetry?.() === false) {
          group.abort(error);
          throw error;
        }
        const backOff = FIRST_PAUSE_MS * 2 ** (tries - 1) * (1 - Math.random() / 4);
        pauseMs = Math.min(error.failure.retryAfterMs ?? backOff, LONGEST_PAUSE_MS);
        this.#onRetry?.(this.confidential ? new ProviderError(error.failure, true) : error, pauseMs);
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

  /** Waits until a call ends, or the wait is called off. */
  async #turn(signal: AbortSignal): Promise<void> {
    const wake = (): void => this.#wake();
    signal.addEventListener('abort', wake);
    await this.#ended.promise;
    signal.removeEventListener('abort', wake);
  }

  #release(worst: Cost): void {
    if (this.#underWay.delete(worst)) this.#wake();
  }

  #wake(): void {
    this.#ended.resolve();
    this.#ended = Promise.withResolvers();
  }
}
