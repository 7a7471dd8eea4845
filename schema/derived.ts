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

/** The model that answers a request. With no role, it is the default one. */
export const modelFor = (
  { model, models = [] }: { model: string; models?: { role: string; model: string }[] },
  role: string | undefined,
): string => models.find((named) => named.role === role)?.model ?? model;

export type Language = 'javascript' | 'typescript' | 'python';

export function languageOf({ format, entry }: { format: string; entry: string }): Language {
  if (format === 'python') return 'python';
  return /\.[cm]?ts$/.test(entry) ? 'typescript' : 'javascript';
}
