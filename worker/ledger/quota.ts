import type { Entry, Envelope } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import { barred, matchesHost } from '../../tree/rules/acceptance.ts';
import { millisOf } from '../../tree/rules/chain.ts';
import { replicationId } from '../../tree/rules/replication.ts';
import { openLook } from '../../tree/rules/sealed.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import type { Version } from '../../tree/rules/version.ts';
import type { Quotas } from '../platform/config.ts';

const DAY_MS = 86_400_000;

/** An entry is charged at least this, because it stays in the ledger's memory as well as on disk. */
const LEAST_CHARGE = 4096;

/** What keys other than the owner's have added to a tree on one UTC day. It is rebuilt from the entries. */
export interface Usage {
  day: number;
  versions: number;
  bytes: number;
}

export const NO_USAGE: Usage = { day: 0, versions: 0, bytes: 0 };

function usageAt(usage: Usage, ms: number): Usage {
  const day = Math.floor(ms / DAY_MS);
  return day > usage.day ? { ...NO_USAGE, day } : usage;
}

export function addUsage(usage: Usage, entry: Entry, charge: number): Usage {
  if (charge === 0) return usage;
  const { day, versions, bytes } = usageAt(usage, millisOf(entry.consensusNanos));
  return { day, versions: versions + Number(entry.envelope.body.type === 'NodeSubmitted'), bytes: bytes + charge };
}

/** The host's check is charged to the key whose work it scores. */
function payerOf(state: TreeState, { body, pub }: Envelope): string | undefined {
  if (body.type === 'ReplicationChecked') return state.replications.get(body.replication)?.key;
  return body.type === 'NodeChecked' ? state.byId.get(body.node)?.author : pub;
}

export function chargeFor(state: TreeState | undefined, envelope: Envelope, bytes: number): number {
  const free = !state || payerOf(state, envelope) === state.owner || envelope.body.type === 'TopicBound';
  return free ? 0 : Math.max(bytes, LEAST_CHARGE);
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

/** A check that the host has given up on stops counting after a day, or a few of them would close the tree for good. */
const isWaiting = (state: TreeState, version: Version, now: number): boolean =>
  !version.check && version.author !== state.owner && now - millisOf(version.consensusNanos) < DAY_MS;

/** The keys of the replications that were started today, but for the owner's. */
function replicatorsToday({ replications, owner }: TreeState, day: number): string[] {
  return [...replications.values()].flatMap(({ key, consensusNanos }) =>
    key !== owner && millisOf(consensusNanos) >= day * DAY_MS ? [key] : [],
  );
}

export function requireQuota(state: TreeState, usage: Usage, envelope: Envelope, charge: number, quotas: Quotas): void {
  if (charge === 0) return;
  const now = Date.now();
  const today = usageAt(usage, now);
  const refuse = (limit: string, remedy = 'Try again after 00:00 UTC.'): never => {
    throw new PetriError(
      'quota-exceeded',
      `This tree is at its limit of ${limit} from keys other than its owner's. ${remedy}`,
    );
  };
  if (envelope.body.type === 'NodeSubmitted') {
    const waiting = [...state.unscored].filter((version) => isWaiting(state, version, now));
    if (waiting.length >= quotas.waiting)
      refuse(`${quotas.waiting} versions waiting for their check`, 'Try again in a minute.');
    if (today.versions >= quotas.versionsPerDay) refuse(`${quotas.versionsPerDay} versions a day`);
  }
  const { body, pub } = envelope;
  if (body.type === 'ReplicationRecorded' && !state.replications.has(replicationId(body.node, pub, body.model))) {
    const keys = replicatorsToday(state, today.day);
    const share = Math.ceil(quotas.replicationsPerDay / 4);
    if (keys.length >= quotas.replicationsPerDay) refuse(`${quotas.replicationsPerDay} replications a day`);
    if (keys.filter((key) => key === pub).length >= share) refuse(`${share} replications a day for each key`);
  }
  if (today.bytes + charge > quotas.mbPerDay * 1024 * 1024 && !settles(state, envelope))
    refuse(`${quotas.mbPerDay} MB a day`);
}
