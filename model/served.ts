// A gain must come from the harness. One that came from a better model behind the same id, or from a larger context,
// would look the same.
import { PetriError } from '../schema/errors.ts';
import type { Served } from '../schema/messages.ts';
import type { Answer } from './answer.ts';
import { contradicts, limitOf } from './taped.ts';
import type { Limit } from './too-long.ts';

/** A reply, and the model that was asked. */
export interface Heard {
  model: string;
  reply: Answer;
}

export const metLimit = (heard: readonly Heard[]): boolean => heard.some(({ reply }) => limitOf(reply));

/** No server's context is smaller, so a shorter prompt says nothing about one. */
const SMALLEST_CONTEXT = 1024;

export function contextChanged(model: string, { tokens, stated }: Limit): PetriError {
  return new PetriError(
    'environment',
    `The server's context for ${model} has changed: the tape has requests refused at ${stated ? '' : 'about '}${tokens.toLocaleString('en-US')} tokens. Versions that met two limits cannot be compared, so nothing more was taped. Set the context back, or go on with \`petri succeed NEW\`, which leaves those refusals behind.`,
  );
}

/** Holds new replies to the server that gave the earlier ones. */
export class SameServer {
  readonly #names = new Map<string, Set<string>>();
  readonly #allowed: readonly string[];
  readonly #limits = new Map<string, Map<number, Limit>>();
  /** Each model's reply to the longest prompt. */
  readonly #longest = new Map<string, Answer>();

  /** `allowed` holds names that the user takes for any model. `taped` shows what context each model had. */
  constructor(names: readonly Served[], allowed: readonly string[] = [], taped: readonly Heard[] = []) {
    for (const { model, name } of names) this.#names.set(model, (this.#names.get(model) ?? new Set()).add(name));
    this.#allowed = allowed;
    this.learn(taped);
  }

  /** Takes earlier replies for what they show of each model's context. */
  learn(earlier: readonly Heard[]): void {
    for (const { model, reply } of earlier) {
      const limit = limitOf(reply);
      if (limit) this.#limits.set(model, (this.#limits.get(model) ?? new Map()).set(limit.tokens, limit));
      else if (reply.inputTokens > (this.#longest.get(model)?.inputTokens ?? SMALLEST_CONTEXT))
        this.#longest.set(model, reply);
    }
  }

  /** The first name for a model is taken. */
  admits(heard: Heard): boolean {
    return this.#objection(heard) === undefined;
  }

  require(heard: Heard): void {
    const objection = this.#objection(heard);
    if (objection) throw objection;
  }

  protected isRenamed(heard: Heard): boolean {
    return this.#otherName(heard) !== undefined;
  }

  #objection(heard: Heard): PetriError | undefined {
    return this.#otherName(heard) ?? this.#otherContext(heard);
  }

  #otherName({ model, reply: { served } }: Heard): PetriError | undefined {
    if (served === undefined || this.#allowed.includes(served)) return undefined;
    const names = this.#names.get(model) ?? new Set([served]);
    this.#names.set(model, names);
    if (names.has(served)) return undefined;
    const before = [...names].map((name) => JSON.stringify(name)).join(' and ');
    return new PetriError(
      'environment',
      `The server now answers for ${model} as ${JSON.stringify(served)}, and the earlier replies are from ${before}. Versions that two models answered cannot be compared, so that reply was not used. Check the server, or start afresh, with a new tree or without the journal. If it is one model under two names, pass the new one to --allow-served.`,
    );
  }

  #otherContext({ model, reply }: Heard): PetriError | undefined {
    const passed = [...(this.#limits.get(model)?.values() ?? [])].find((limit) => contradicts(reply, limit));
    if (passed) return contextChanged(model, passed);
    const now = limitOf(reply);
    const longest = this.#longest.get(model);
    if (!(now?.stated && longest && contradicts(longest, now))) return undefined;
    const [has, took] = [now.tokens, longest.inputTokens].map((tokens) => tokens.toLocaleString('en-US'));
    return new PetriError(
      'environment',
      `The server's context for ${model} has shrunk to ${has} tokens, and the tape has a reply to a prompt of ${took}. That refusal was not taped. Give the server its former context.`,
    );
  }
}
