// The package's main export in Node, Deno and Bun.
import type { CompareOptions, CompareResult } from '../compare/api.ts';

export type * from '../compare/api.ts';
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
