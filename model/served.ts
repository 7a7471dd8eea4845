// A gain must come from the harness. One that came from a better model behind the same id would look the same.
import { PetriError } from '../schema/errors.ts';
import type { Served } from '../schema/messages.ts';
import type { Bought } from './tape.ts';

export class SameServer {
  readonly #names = new Map<string, Set<string>>();
  readonly #allowed: readonly string[];

  /** `allowed` holds names that the user takes for any model. */
  constructor(onTape: readonly Served[], allowed: readonly string[] = []) {
    for (const { model, name } of onTape) this.#names.set(model, (this.#names.get(model) ?? new Set()).add(name));
    this.#allowed = allowed;
  }

  /** Says whether a reply comes from the model that answered before. The first name for a model is taken. */
  admits({ model, reply: { served } }: Bought): boolean {
    if (served === undefined || this.#allowed.includes(served)) return true;
    const names = this.#names.get(model) ?? new Set([served]);
    this.#names.set(model, names);
    return names.has(served);
  }

  require(bought: Bought): void {
    if (this.admits(bought)) return;
    const before = [...(this.#names.get(bought.model) ?? [])].map((name) => JSON.stringify(name)).join(' and ');
    throw new PetriError(
      'environment',
      `The server now answers for ${bought.model} as ${JSON.stringify(bought.reply.served)}, and this tree's replies are from ${before}. Versions that two models answered cannot be compared, so that reply was not taped. Check the server, or make a new tree. If it is one model under two names, pass the new one to \`petri record --allow-served\`.`,
    );
  }
}
