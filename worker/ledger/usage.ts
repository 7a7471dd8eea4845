// What keys other than the owner's have added to a tree on one UTC day. It is folded from the stored entries.
import type { Entry, Envelope } from '../../schema/envelope.ts';
import { millisOf } from '../../tree/rules/chain.ts';
import type { TreeState } from '../../tree/rules/state.ts';

export const DAY_MS = 86_400_000;

/** An entry is charged at least this, because it stays in the ledger's memory as well as on disk. */
const LEAST_CHARGE = 4096;

export interface Use {
  versions: number;
  bytes: number;
}

export interface Usage {
  day: number;
  total: Use;
  byKey: Record<string, Use>;
}

export const dayOf = (ms: number): number => Math.floor(ms / DAY_MS);

export const noUsage = (day = 0): Usage => ({ day, total: { versions: 0, bytes: 0 }, byKey: {} });

export const usageAt = (usage: Usage, ms: number): Usage => (dayOf(ms) > usage.day ? noUsage(dayOf(ms)) : usage);

/** The host's check is charged to the key whose work it scores. */
function payerOf(state: TreeState, { body, pub }: Envelope): string {
  if (body.type === 'ReplicationChecked') return state.replications.get(body.replication)?.key ?? pub;
  return body.type === 'NodeChecked' ? (state.byId.get(body.node)?.author ?? pub) : pub;
}

export function chargeFor(state: TreeState | undefined, envelope: Envelope, bytes: number): number {
  const free = !state || payerOf(state, envelope) === state.owner || envelope.body.type === 'TopicBound';
  return free ? 0 : Math.max(bytes, LEAST_CHARGE);
}

/** Adds to `usage` in place, unless the entry starts a new day. */
export function addUsage(usage: Usage, state: TreeState, { envelope, consensusNanos }: Entry, charge: number): Usage {
  if (charge === 0) return usage;
  const today = usageAt(usage, millisOf(consensusNanos));
  const payer = payerOf(state, envelope);
  today.byKey[payer] ??= { versions: 0, bytes: 0 };
  for (const use of [today.total, today.byKey[payer]]) {
    use.versions += Number(envelope.body.type === 'NodeSubmitted');
    use.bytes += charge;
  }
  return today;
}
