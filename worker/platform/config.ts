import { z } from 'zod';
import { Listed, parseSettings, setting } from '../../schema/environment.ts';
import { Key } from '../../schema/fields.ts';

export const Seed = z.string().regex(/^[0-9a-f]{64}$/, 'must be a secret key: 64 lowercase hex digits');

const Limit = z.string().regex(/^\d+$/, 'must be a whole number').transform(Number);
const Owners = Listed.pipe(z.array(z.union([z.literal('*'), Key], 'must be public keys, separated by commas, or *')));

const Settings = z.object({
  PETRI_HOST_KEY: setting(Seed),
  PETRI_OWNERS: setting(Owners),
  PETRI_ADMIN_TOKEN: setting(z.string()),
  PETRI_READ_TOKEN: setting(z.string()),
  PETRI_PUBLIC: setting(z.stringbool('must be 1 or 0')),
  PETRI_READ_ONLY: setting(z.string()),
  PETRI_REQUESTS_PER_ADDRESS: setting(Limit),
  PETRI_BAD_REQUESTS_PER_ADDRESS: setting(Limit),
  PETRI_WRITES_PER_KEY: setting(Limit),
  PETRI_WRITES_PER_ADDRESS: setting(Limit),
  PETRI_MAX_WAITING: setting(Limit),
  PETRI_VERSIONS_PER_DAY: setting(Limit),
  PETRI_MB_PER_DAY: setting(Limit),
  PETRI_REPLICATIONS_PER_DAY: setting(Limit),
});

export interface Quotas {
  requestsPerAddress: number;
  badRequestsPerAddress: number;
  writesPerKey: number;
  writesPerAddress: number;
  waiting: number;
  versionsPerDay: number;
  mbPerDay: number;
  replicationsPerDay: number;
}

export interface Config {
  hostSeed: string | undefined;
  /** Who may create trees. `*` is any key. */
  owners: string[];
  adminToken: string | undefined;
  readToken: string | undefined;
  /** Who may read, as the operator chose. With no choice made, only this machine may. */
  readers: 'anyone' | 'token' | 'local';
  readOnly: boolean;
  quotas: Quotas;
  /** Every setting as given. A part with settings of its own parses them when used, so a bad one stops only that part. */
  env: object;
}

export const CHOOSE_READERS =
  'Set PETRI_PUBLIC=1 to let anyone read its trees, tasks and tapes, or set PETRI_READ_TOKEN to keep them private.';

export function readConfig(env: object): Config {
  const given = parseSettings(Settings, env);
  return {
    hostSeed: given.PETRI_HOST_KEY,
    owners: given.PETRI_OWNERS ?? [],
    adminToken: given.PETRI_ADMIN_TOKEN,
    readToken: given.PETRI_READ_TOKEN,
    readers: given.PETRI_READ_TOKEN ? 'token' : given.PETRI_PUBLIC ? 'anyone' : 'local',
    readOnly: !['0', 'false', 'no', 'off'].includes(given.PETRI_READ_ONLY?.toLowerCase() ?? '0'),
    quotas: {
      requestsPerAddress: given.PETRI_REQUESTS_PER_ADDRESS ?? 6000,
      badRequestsPerAddress: given.PETRI_BAD_REQUESTS_PER_ADDRESS ?? 300,
      writesPerKey: given.PETRI_WRITES_PER_KEY ?? 60,
      writesPerAddress: given.PETRI_WRITES_PER_ADDRESS ?? 300,
      waiting: given.PETRI_MAX_WAITING ?? 50,
      versionsPerDay: given.PETRI_VERSIONS_PER_DAY ?? 500,
      mbPerDay: given.PETRI_MB_PER_DAY ?? 100,
      replicationsPerDay: given.PETRI_REPLICATIONS_PER_DAY ?? 20,
    },
    env,
  };
}
