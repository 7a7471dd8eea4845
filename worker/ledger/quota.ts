// The limits on what keys other than the owner's may add to a tree.
import type { Envelope } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import { barred, matchesHost } from '../../tree/rules/acceptance.ts';
import { millisOf } from '../../tree/rules/chain.ts';
import { replicationId } from '../../tree/rules/replication.ts';
import { openLook } from '../../tree/rules/sealed.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import type { Quotas } from '../platform/config.ts';
import { type Pool, type Shortfall, shortfallOf } from './shares.ts';
import { DAY_MS, dayOf, type Usage, type Use, usageAt } from './usage.ts';

const MB = 1024 * 1024;

export interface Charged {
  envelope: Envelope;
  charge: number;
  /** The other keys that have written from its signer's address. */
  neighbours: readonly string[];
  /** Until a waiting place is free. Nobody knows when a check will end, so this is the one wait that is a guess. */
  waitingSeconds: number;
}

interface Quota extends Pool {
  /** Such as "500 versions a day". */
  name(limit: number): string;
  /** Until it has room again. */
  seconds: number;
}

/** A flood must not keep a waiting version from its verdict, so the few entries that settle one always get in. */
function settles(state: TreeState, { body, pub }: Envelope): boolean {
  if (['NodeChecked', 'StatusChanged', 'ReplicationChecked', 'LookRecorded', 'LookAbandoned'].includes(body.type))
    return true;
  if (body.type === 'LookSigned') return body.earlier < 4;
  if (body.type === 'SealedTapeRecorded') {
    const look = openLook(state.sealed);
    return look !== undefined && look.tapes === undefined;
  }
  const version = body.type === 'VerificationSigned' ? state.byId.get(body.node) : undefined;
  if (!version || body.type !== 'VerificationSigned' || barred(state, version, pub)) return false;
  if (state.keys.verifiers.includes(pub)) return version.votes.filter((vote) => vote.key === pub).length < 4;
  return version.status === 'pending' && !version.counted.has(pub) && matchesHost(version, body);
}

/** A pool in which each of `keys` holds one place. */
const places = (keys: readonly string[], limit: number): Pool => ({
  limit,
  adding: 1,
  total: keys.length,
  spentBy: (key) => keys.filter((other) => other === key).length,
});

/** A check that the host has given up on stops counting after a day, or a few of them would close the tree for good. */
function waitingAuthors({ unchecked, owner }: TreeState, now: number): string[] {
  return [...unchecked].flatMap(({ author, consensusNanos }) =>
    author !== owner && now - millisOf(consensusNanos) < DAY_MS ? [author] : [],
  );
}

function replicatorsToday({ replications, owner }: TreeState, now: number): string[] {
  return [...replications.values()].flatMap(({ key, consensusNanos }) =>
    key !== owner && dayOf(millisOf(consensusNanos)) >= dayOf(now) ? [key] : [],
  );
}

/** The quotas that a write draws on, the longest wait first. */
function* quotasOf(state: TreeState, usage: Usage, write: Charged, quotas: Quotas): Generator<Quota> {
  const { envelope, charge, waitingSeconds } = write;
  const { body, pub } = envelope;
  const now = Date.now();
  const { day, total, byKey } = usageAt(usage, now);
  const seconds = Math.ceil(((day + 1) * DAY_MS - now) / 1000);
  const daily = (field: keyof Use, limit: number, adding: number): Pool => ({
    limit,
    adding,
    total: total[field],
    spentBy: (key) => byKey[key]?.[field] ?? 0,
  });
  if (body.type === 'NodeSubmitted')
    yield { ...daily('versions', quotas.versionsPerDay, 1), name: (limit) => `${limit} versions a day`, seconds };
  if (body.type === 'ReplicationRecorded' && !state.replications.has(replicationId(body.node, pub, body.model))) {
    const pool = places(replicatorsToday(state, now), quotas.replicationsPerDay);
    yield { ...pool, name: (limit) => `${limit} replications a day`, seconds };
  }
  if (!settles(state, envelope))
    yield { ...daily('bytes', quotas.mbPerDay * MB, charge), name: (limit) => `${limit / MB} MB a day`, seconds };
  if (body.type === 'NodeSubmitted') {
    const pool = places(waitingAuthors(state, now), quotas.waiting);
    yield { ...pool, name: (limit) => `${limit} versions waiting for their check`, seconds: waitingSeconds };
  }
}

const WHOSE: Record<Shortfall['of'], (limit: string) => string> = {
  tree: (limit) => `This tree is at its limit of ${limit} from keys other than its owner's.`,
  key: (limit) => `This key has had its share of this tree: ${limit}.`,
  address: (limit) => `The keys from this address have had their share of this tree: ${limit}.`,
  reserve: (limit) => `This tree is at ${limit}, and keeps the rest for listed keys that have used little.`,
};

export function requireQuota(state: TreeState, usage: Usage, write: Charged, quotas: Quotas): void {
  if (write.charge === 0) return;
  const { authors, verifiers, recorders } = state.keys;
  const listed = new Set([...authors, ...verifiers, ...recorders].filter((key) => key !== state.owner));
  const writer = { key: write.envelope.pub, neighbours: write.neighbours, listed };
  for (const quota of quotasOf(state, usage, write, quotas)) {
    const shortfall = shortfallOf(quota, writer);
    if (!shortfall) continue;
    const cause = WHOSE[shortfall.of](quota.name(shortfall.limit));
    if (shortfallOf({ ...quota, total: 0, spentBy: () => 0 }, writer))
      throw new PetriError('quota-exceeded', `${cause} Waiting will not help: only its operator can raise the limit.`);
    throw new PetriError('quota-exceeded', `${cause} Try again in ${quota.seconds} seconds.`, quota.seconds);
  }
}
