// Puts replies that were paid for on a tree's tapes.

import { postReplies } from '../../client/owner.ts';
import { ServedNames } from '../../model/served.ts';
import type { Bought } from '../../model/tape.ts';
import type { Signer } from '../../schema/keys.ts';
import { slotKey } from '../../schema/slots.ts';
import type { Reply, Slot } from '../../schema/tape.ts';
import { plural } from '../../schema/words.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { note } from '../print/output.ts';
import type { Journal } from './journal.ts';

/** A format 1 tape has no place for the names, so there is nothing to hold a server to. */
export function namesOnTape({ state }: AuditedTree, allowed?: readonly string[]): ServedNames | undefined {
  return state.format.number > 1 ? new ServedNames(state.served, allowed) : undefined;
}

/** Another recorder may have filled some of the slots meanwhile, and the first recording stands. */
export async function upload(tree: AuditedTree, signer: Signer, journal: Journal, allowed?: string[]): Promise<void> {
  const all = journal.read();
  if (all.length === 0) return;
  await tree.sync();
  const names = namesOnTape(tree, allowed);
  const { admitted = [], held = [] } = Object.groupBy(all, (bought) =>
    (names?.admits(bought) ?? true) ? 'admitted' : 'held',
  );
  const saved = [...new Map<string, Bought>(admitted.map((bought) => [slotKey(bought.reply), bought])).values()];
  const onTape = new Set((await tree.replies(all.map(({ reply }) => reply))).map(slotKey));
  const fresh = saved.filter(({ reply }) => !onTape.has(slotKey(reply)));
  for (const [model, ofModel] of Map.groupBy(fresh, (bought) => bought.model)) {
    const replies = ofModel.map(({ reply }) => reply);
    await postReplies(tree.client, signer, { ...tree.state.settings, model }, replies, 'provider');
  }
  const filled = new Set([...onTape, ...saved.map(({ reply }) => slotKey(reply))]);
  journal.keepOnly(held.filter(({ reply }) => !filled.has(slotKey(reply))));
  if (fresh.length < saved.length)
    note(
      `${plural(saved.length - fresh.length, 'reply was', 'replies were')} already on the tape, and the first recording stands.`,
    );
}

/** One reply for each slot that `onTape` has none for. */
export async function notOnTape(
  replies: readonly Reply[],
  onTape: (slots: readonly Slot[]) => Promise<Reply[]>,
): Promise<Reply[]> {
  const taken = new Set((await onTape(replies)).map(slotKey));
  return replies.filter((reply) => !taken.has(slotKey(reply)) && taken.add(slotKey(reply)));
}
