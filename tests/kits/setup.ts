import * as fc from 'fast-check';
import { afterAll, vi } from 'vitest';
import { OFFLINE } from '../../scripts/offline.js';

fc.configureGlobal({ seed: 20261225 });

// A developer's own settings must never point a test at a real account or ledger.
for (const name of Object.keys(process.env)) {
  if (/^(PETRI_|HEDERA_|ANTHROPIC_|CLOUDFLARE_)/.test(name) && name !== 'PETRI_CORPUS') delete process.env[name];
}
Object.assign(process.env, OFFLINE, { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' });

// Test files share a process. Each gets its own copy of Petri's modules, so that their order cannot matter.
vi.resetModules();
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});
