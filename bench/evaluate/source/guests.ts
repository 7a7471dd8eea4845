// Petri's own programs that run in the sandbox, where they have one set of Unicode tables and a limit on fuel whatever
// the host's runtime is.
import type { SourceFile } from '../../../schema/fields.ts';
import { isPrompt, PROMPT_PATH } from '../../../schema/patch.ts';

/** Each program's entry point. The build puts them in `GUESTS`, bundled as ES modules. */
export const GUEST_ENTRIES = { prompt: 'bench/runners/prompt-harness.ts', scorer: 'bench/scorers/match.ts' };

declare const GUESTS: Record<keyof typeof GUEST_ENTRIES, string>;

const PROMPT_INDEX = `import { solveWithPrompt } from './built-in.js';
import system from './prompt.md';
export const solve = (task, ctx) => solveWithPrompt(system, task, (request) => ctx.model.complete(request));
`;

/** What the sandbox runs for a harness. A prompt is only ever imported as text. */
export function runnable(harness: SourceFile[]): SourceFile[] {
  if (!isPrompt(harness)) return harness;
  return [
    { path: 'harness/built-in.ts', contents: GUESTS.prompt },
    { path: 'harness/index.ts', contents: PROMPT_INDEX },
    { path: PROMPT_PATH, contents: harness[0]?.contents ?? '' },
  ];
}

export const scorerModule = (): SourceFile => ({ path: 'scorer.mjs', contents: GUESTS.scorer });
