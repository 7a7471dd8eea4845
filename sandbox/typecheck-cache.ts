import { sha256Hex } from '../schema/bytes.ts';
import type { CheckResult, Sandbox } from './api.ts';

export const CHECKS_KEPT = 64;

/**
 * A typecheck takes a third of a second and is a pure function of the harness. One harness is checked again and again:
 * for `check`, for `submit`, for each tape that it waits on, and for each local verifier.
 */
export function rememberChecks(sandbox: Sandbox): Sandbox {
  const results = new Map<string, CheckResult>();
  return {
    ...sandbox,
    async check(job) {
      const key = sha256Hex(JSON.stringify(job.harness.map(({ path, contents }) => [path, contents])));
      const result = results.get(key) ?? (await sandbox.check(job));
      results.delete(key);
      results.set(key, result);
      const [oldest = key] = results.keys();
      if (results.size > CHECKS_KEPT) results.delete(oldest);
      return result;
    },
  };
}
