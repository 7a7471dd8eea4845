import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { runShell } from '../../../../tests/kits/shell.ts';

/** Runs a line in a real shell, as a new user who has `petri` on their PATH and nothing else: no key and no ledger. */
export function runAsStranger(scratch, line, env = {}) {
  const home = mkdtempSync(join(scratch, 'stranger-'));
  return runShell(['sh', '-c', line], { cwd: home, env: { HOME: home, ...env } });
}
