import { LRUCache } from 'lru-cache';
import { sha256Hex } from '../schema/bytes.ts';
import type { Sandbox, TypecheckResult } from './api.ts';

export const TYPECHECKS_KEPT = 64;

/**
 * A typecheck takes a third of a second and is a pure function of the engine and the harness. One harness is checked
 * again and again: for `check`, for `submit`, for each tape that it waits on, and for each local verifier.
 */
export function cacheTypechecks(sandbox: Sandbox): Sandbox {
  const results = new LRUCache<string, TypecheckResult>({ max: TYPECHECKS_KEPT });
  return {
    ...sandbox,
    async typecheck(job) {
      const key = sha256Hex(JSON.stringify([job.engine, job.harness.map(({ path, contents }) => [path, contents])]));
      const result = results.get(key) ?? (await sandbox.typecheck(job));
      results.set(key, result);
      return result;
    },
  };
}
