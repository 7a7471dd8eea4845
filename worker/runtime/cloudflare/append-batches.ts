// A call to a Durable Object costs more than the append that it carries, so appends that arrive together share one.
import { pause } from '../../../schema/concurrent.ts';

/** Sends appends to a tree's ledger, and gives an answer for each. Both travel as JSON text. */
export type SendAppends = (tree: string, appends: string[]) => Promise<string[]>;

interface Batch {
  appends: string[];
  answer: ((text: string | undefined) => void)[];
}

/** An append this soon after another waits a moment for company. A lone one never waits. */
const CROWDED_MS = 2;
const BATCH_APPENDS = 100;
const SMALL_CHARS = 4096;

/**
 * The first request of a batch makes the call, and dies with it if its client leaves. The others then send their own,
 * which is safe because an envelope is never recorded twice. The timer also tells workerd that they are not hung.
 */
export const PATIENCE_MS = 5000;

export class AppendBatches {
  readonly #send: SendAppends;
  readonly #open = new Map<string, Batch>();
  #lastStart = 0;

  constructor(send: SendAppends) {
    this.#send = send;
  }

  async append(tree: string, append: string): Promise<string> {
    const now = Date.now();
    const crowded = now - this.#lastStart < CROWDED_MS;
    this.#lastStart = now;
    if (append.length > SMALL_CHARS) return this.#alone(tree, append);
    const batch = this.#open.get(tree);
    if (batch) return (await this.#join(tree, batch, append)) ?? this.#alone(tree, append);
    return crowded ? this.#lead(tree, append) : this.#alone(tree, append);
  }

  async #alone(tree: string, append: string): Promise<string> {
    return (await this.#send(tree, [append]))[0] ?? '';
  }

  #close(tree: string, batch: Batch): void {
    if (this.#open.get(tree) === batch) this.#open.delete(tree);
  }

  async #join(tree: string, batch: Batch, append: string): Promise<string | undefined> {
    if (batch.appends.push(append) === BATCH_APPENDS) this.#close(tree, batch);
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    batch.answer.push(resolve);
    const timer = setTimeout(() => resolve(undefined), PATIENCE_MS);
    const text = await promise;
    clearTimeout(timer);
    this.#close(tree, batch);
    return text;
  }

  async #lead(tree: string, append: string): Promise<string> {
    const batch: Batch = { appends: [append], answer: [] };
    this.#open.set(tree, batch);
    await pause(1);
    this.#close(tree, batch);
    let answers: string[] = [];
    try {
      answers = await this.#send(tree, batch.appends);
      return answers[0] ?? '';
    } finally {
      for (const [i, answer] of batch.answer.entries()) answer(answers[i + 1]);
    }
  }
}
