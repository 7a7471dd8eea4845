import * as fc from 'fast-check';
import { afterAll, inject, vi } from 'vitest';
import { OFFLINE } from '../../scripts/offline.js';
import { workerSharing } from './remembering.ts';

fc.configureGlobal({ seed: 20261225 });

// A developer's own settings must never point a test at a real account or ledger.
for (const name of Object.keys(process.env)) {
  if (/^(PETRI_|HEDERA_|ANTHROPIC_|OPENAI_|CLOUDFLARE_)/.test(name) && !/^PETRI_(CORPUS|CHROMIUM)$/.test(name))
    delete process.env[name];
}
Object.assign(process.env, OFFLINE, {
  ANTHROPIC_BASE_URL: 'http://127.0.0.1:9',
  OPENAI_BASE_URL: 'http://127.0.0.1:9',
});

process.env.PETRI_WORKER = workerSharing(inject('runFolder'), 'typechecks');

// A worker that is killed leaves its scratch files, and the run's folder takes them with it.
process.env.TMPDIR = inject('runFolder');

// Test files share a process and its modules, so each leaves the clock and the globals as it found them.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});
