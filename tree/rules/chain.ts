import { fromHex, sha256Hex } from '../../schema/bytes.ts';
import { canonical } from '../../schema/canonical.ts';
import type { Entry, Envelope } from '../../schema/envelope.ts';

/** Where a ledger ends. */
export type Tip = Omit<Entry, 'envelope'>;

export function emptyTip(tree: string): Tip {
  return { seq: 0, chain: sha256Hex(`petri/chain/1|${tree}`), consensusNanos: '0'.repeat(19) };
}

const link = (previous: string, text: string): string => sha256Hex(fromHex(previous), text);

function chainAfter(previous: string, { consensusNanos, envelope, seq }: Omit<Entry<unknown>, 'chain'>): string {
  return link(previous, canonical({ consensusNanos, envelope, seq }));
}

/** The entry that follows `tip`, and its line in the log. Its time rises even when the clock stands still or goes back. */
export function nextLine<Body>(
  tip: Tip,
  envelope: Envelope<Body>,
  nowMs: number,
): { entry: Entry<Body>; line: string } {
  const clock = BigInt(nowMs) * 1_000_000n;
  const earliest = BigInt(tip.consensusNanos) + 1n;
  const consensusNanos = String(clock > earliest ? clock : earliest).padStart(19, '0');
  const rest = { consensusNanos, envelope, seq: tip.seq + 1 };
  const text = canonical(rest);
  const chain = link(tip.chain, text);
  // `chain` sorts first, so the line is the hashed text with one member put in front.
  return { entry: { chain, ...rest }, line: `{"chain":"${chain}",${text.slice(1)}` };
}

export function nextEntry<Body>(tip: Tip, envelope: Envelope<Body>, nowMs: number): Entry<Body> {
  return nextLine(tip, envelope, nowMs).entry;
}

/** Why `entry` cannot follow `tip`, if it cannot. */
export function brokenLink(tip: Tip, entry: Entry<unknown>): string | undefined {
  if (entry.seq !== tip.seq + 1) return `it is missing or out of order: the entry in its place has seq ${entry.seq}`;
  if (entry.consensusNanos <= tip.consensusNanos) return 'its time is not after that of the entry before it';
  if (entry.chain !== chainAfter(tip.chain, entry)) return 'its chain hash does not follow from the entry before it';
  return undefined;
}

export const millisOf = (consensusNanos: string): number => Number(consensusNanos.slice(0, 13));
export const isoTime = (consensusNanos: string): string => new Date(millisOf(consensusNanos)).toISOString();
