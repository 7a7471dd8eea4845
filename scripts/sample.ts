import { spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasLedger, stateFolder } from '../cli/local/state-folder.ts';
import { tryLock } from '../model/lock.ts';

/** Plain `wrangler dev` has a state folder of its own. The first time, it gets a copy of the sample tree. */
function seedWrangler(): void {
  const target = join('.wrangler', 'state', 'v3');
  if (process.env.PETRI_STATE || process.env.PETRI_URL || existsSync(target)) return;
  const unlock = tryLock(join(stateFolder(), 'lock'));
  if (unlock) cpSync(join(stateFolder(), 'v3'), target, { recursive: true });
  unlock?.();
}

/** Runs `petri demo`, and exits if it fails. */
export function buildSample(args: string[], stdout: 'inherit' | 'ignore'): void {
  // A ledger that was there before may hold the user's own trees, which must not be copied.
  const isFresh = !hasLedger(stateFolder());
  const { status } = spawnSync(process.execPath, ['bin/petri.js', 'demo', ...args], {
    stdio: ['ignore', stdout, 'inherit'],
  });
  if (status !== 0) process.exit(status ?? 130);
  if (isFresh) seedWrangler();
}
