// What follows from a tree's settings or a task. Apart from their schemas, so that an engine's bundle holds no zod.
import { LIMITS } from './limits.ts';

export interface PatchLimits {
  files: number;
  lines: number;
  addedBytes: number;
}

export function patchLimits(policy: { patchFiles?: number; patchLines?: number }): PatchLimits {
  const { patchFiles = LIMITS.patchFiles, patchLines = LIMITS.patchLines } = policy;
  const addedBytes = Math.ceil((LIMITS.patchAddedBytes * patchLines) / LIMITS.patchLines);
  return { files: patchFiles, lines: patchLines, addedBytes: Math.max(addedBytes, LIMITS.patchAddedBytes) };
}

/** The role in which a judge is asked. It is not among a tree's `models`, so no harness has it. */
export const JUDGE_ROLE = 'judge';

/** How often one command asks for one grade before it stops. */
export const JUDGE_TRIES = 3;

/** A harness in code answers a text task by giving this file as its solution. */
export const ANSWER_FILE = 'answer.txt';

interface Roles {
  model: string;
  models?: { role: string; model: string }[];
  judge?: string;
}

/** Each role with its model, the judge's among them. */
export const rolesOf = ({ models = [], judge }: Roles): NonNullable<Roles['models']> =>
  judge === undefined ? models : [...models, { role: JUDGE_ROLE, model: judge }];

/** The model that answers a request. With no role, it is the default one. */
export const modelFor = (settings: Roles, role: string | undefined): string =>
  rolesOf(settings).find((named) => named.role === role)?.model ?? settings.model;

export type Language = 'javascript' | 'typescript' | 'python';

export function languageOf({ format, entry }: { format: string; entry: string }): Language {
  if (format === 'python') return 'python';
  return /\.[cm]?ts$/.test(entry) ? 'typescript' : 'javascript';
}

/** The tokens of one call. The cached ones are parts of the input. */
export interface Billed {
  inputTokens: number;
  outputTokens: number;
  cacheRead?: number;
  cacheWritten?: number;
}

/** What a token costs, in any one unit. Cached input costs as other input does unless it has a rate of its own. */
export interface Rates {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** A model's rates, and those that replace them for a call with more input tokens than `above`. */
export interface Tariff extends Rates {
  tiers?: (Rates & { above: number })[];
}

/** What a provider bills for one call, in the tariff's unit. The cap and a tree's verdicts both count with this. */
export function charge({ inputTokens, outputTokens, cacheRead = 0, cacheWritten = 0 }: Billed, tariff: Tariff): number {
  const reached = (tariff.tiers ?? []).filter(({ above }) => inputTokens > above).sort((a, b) => b.above - a.above);
  const { input, output, cacheRead: read = input, cacheWrite: write = input } = reached[0] ?? tariff;
  const fromCache = Math.min(cacheRead, inputTokens);
  const toCache = Math.min(cacheWritten, inputTokens - fromCache);
  return (inputTokens - fromCache - toCache) * input + fromCache * read + toCache * write + outputTokens * output;
}

/** How a content filter's refusal begins on a tape. */
export const FILTERED = "The server's content filter refused this request.";

export const isFiltered = ({ text, stopReason }: { text: string; stopReason: string }): boolean =>
  stopReason === 'refusal' && text.startsWith(FILTERED);
