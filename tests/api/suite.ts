import { describe } from 'vitest';
import { keyNamed } from '../kits/host.ts';
import { useHost } from './runtimes.ts';
import { access } from './suites/access.ts';
import { deployment } from './suites/deployment.ts';
import { fuzz } from './suites/fuzz.ts';
import { limits } from './suites/limits.ts';
import { quotas } from './suites/quotas.ts';
import { reads } from './suites/reads.ts';
import { services } from './suites/services.ts';
import { text } from './suites/text.ts';
import { writes } from './suites/writes.ts';

const SHARED_SETTINGS = {
  PETRI_OWNERS: (await keyNamed('owner')).pub,
  PETRI_REQUESTS_PER_ADDRESS: '1000000',
  PETRI_BAD_REQUESTS_PER_ADDRESS: '1000000',
  PETRI_WRITES_PER_KEY: '1000000',
  PETRI_WRITES_PER_ADDRESS: '1000000',
};

/** All that the HTTP API promises, whatever runs it. `start` starts a server with the settings that it is given. */
export function apiSuite(start) {
  // A start takes seconds, so these share a server. The first two look at every tree on it, so they run while it has few.
  describe('on one server', () => {
    const host = useHost(start, SHARED_SETTINGS);
    for (const part of [reads, services, writes, text, access, limits, fuzz])
      describe(part.name, () => part(host, start));
  });
  for (const part of [quotas, deployment]) describe(part.name, () => part(start));
}
