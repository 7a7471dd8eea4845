// One cap over many pieces of work: all that an MCP server does in its life, or a program does through one `Owner`.
import { DEFAULT_CAP_TOKENS, tokensOf, totalOf } from '../../model/cap.ts';
import type { LiveModel } from '../../model/model.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Models } from '../../schema/settings.ts';
import { type SpendOptions, type Spent, spending } from './spending.ts';

/** Each piece gets what the earlier ones left, so they run one at a time. */
export class Allowance {
  readonly options: SpendOptions;
  readonly #whenSpent: string;
  #cost = totalOf([]);
  #replies = 0;
  #last: Promise<unknown> = Promise.resolve();

  /** `whenSpent` is the error's message at the cap, and says who can raise it. */
  constructor(options: SpendOptions, whenSpent: string) {
    this.options = options;
    this.#whenSpent = whenSpent;
  }

  get spent(): Spent {
    const { inputTokens, outputTokens, cacheRead = 0, cacheWritten = 0, usd } = this.#cost;
    return { replies: this.#replies, inputTokens, outputTokens, cacheRead, cacheWritten, usd };
  }

  /** `most` is a piece's own cap in tokens, which can only lower what it gets. `explain` rewords an error at the cap. */
  spend<T>(
    models: Models | undefined,
    most: number | undefined,
    work: (live: LiveModel, explain: (error: PetriError) => PetriError) => Promise<T>,
  ): Promise<T> {
    const result = this.#last.then(() => {
      const { maxUsd, maxTokens = maxUsd ? Infinity : DEFAULT_CAP_TOKENS } = this.options;
      const left = maxTokens - tokensOf(this.#cost);
      const tokens = Math.min(left, most ?? Infinity);
      const limits = {
        maxTokens: tokens < Infinity ? Math.max(1, tokens) : undefined,
        maxUsd: maxUsd && Math.max(Number.MIN_VALUE, maxUsd - (this.#cost.usd ?? Infinity)),
      };
      const explain = (error: PetriError): PetriError =>
        error.code === 'cap-reached' && tokens === left ? new PetriError('cap-reached', this.#whenSpent) : error;
      // A price may be for a model that another piece calls.
      return spending({ ...this.options, ...limits, anyModel: true }, models, async (live) => {
        try {
          return await work(live, explain);
        } catch (error) {
          throw error instanceof PetriError ? explain(error) : error;
        } finally {
          this.#cost = totalOf([this.#cost, live.spent]);
          this.#replies += live.replies;
        }
      });
    });
    this.#last = result.catch(() => {});
    return result;
  }
}
