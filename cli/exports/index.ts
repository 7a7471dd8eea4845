// The package's main export in Node, Deno and Bun.
import type { CompareOptions, CompareResult } from '../compare/api.ts';
import type { Owner, OwnerOptions } from '../owner/api.ts';

export type * from '../compare/api.ts';
export type * from '../owner/api.ts';
export * from './web.ts';

/**
 * Says whether `b` is better than `a`, as `petri compare` does, and prints nothing. Each side is a prompt file, a
 * harness folder, `REF:PATH` in git or a version of a tree. Replies are kept under `PETRI_STATE`, so asking again pays
 * for nothing twice. It rejects with a `PetriError` on bad input, at the cap, and on a provider's or a judge's fault.
 *
 * @example
 * ```ts
 * import { compare } from 'petri';
 *
 * const result = await compare('a.md', 'b.md', { tasks: 'data.csv', model: 'openai:gpt-5-mini', maxUsd: 2 });
 * console.log(result.summary);
 * if (result.verdict === 'worse') process.exit(1);
 * ```
 */
export async function compare(a: string, b: string, options: CompareOptions = {}): Promise<CompareResult> {
  // Loaded here, so that a program which uses only the client does not pay for it.
  return (await import('../compare/called.ts')).compareForProgram(a, b, options);
}

/**
 * Keeps a tree from a program: `init`, `propose`, `submit`, `record`, `verify`, `confirm`, `checkout` and `evolve`, as the
 * commands do them, with the key in `PETRI_HOME`. One cap holds over all its calls. It prints nothing, and a call that
 * fails rejects with a `PetriError`.
 *
 * @example
 * ```ts
 * import { openOwner } from 'petri';
 *
 * const owner = await openOwner({ maxUsd: 5 });
 * try {
 *   await owner.init('support', { bench: 'questions.csv', harness: 'prompt.md', model: 'openai:gpt-5-mini', solo: true });
 *   const { head, carries = [] } = await owner.evolve({ steps: 5 });
 *   console.log(head?.number, carries.map(({ motif }) => motif));
 *   await owner.checkout('head', 'winner');
 * } finally {
 *   await owner.close();
 * }
 * ```
 */
export async function openOwner(options: OwnerOptions = {}): Promise<Owner> {
  return (await import('../owner/library.ts')).ownerFor(options);
}
