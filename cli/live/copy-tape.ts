// `init --tape-from` and `succeed`: a new tree keeps the sound replies that another one paid for.

import { postReplies } from '../../client/owner.ts';
import { postSealedReplies, sealedKeyOf } from '../../client/sealing.ts';
import { ReplyIndex } from '../../model/tape.ts';
import type { Sandbox } from '../../sandbox/api.ts';
import { PetriError } from '../../schema/errors.ts';
import { contentId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { tapedModels } from '../../schema/settings.ts';
import { type Reply, servedIn, type TapeSource } from '../../schema/tape.ts';
import { sum } from '../../stats/statistics.ts';
import { type TreeState, tiedTo } from '../../tree/rules/state.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { openTape, publicTapes, sealedTapes, soundReplies } from './tape-faults.ts';

/** A request's id covers the model, so a tape is of no use under another. */
export function modelOf(source: AuditedTree, wanted: string | undefined): string {
  const { model } = source.state.settings;
  if (wanted === undefined || wanted === model) return model;
  throw new PetriError(
    'bad-input',
    `The tape of ${source.name} is of model ${model}, and cannot answer for ${wanted}. Leave out --model or --tape-from.`,
  );
}

/** Format 1 would take a refusal, or a turn of tool calls, for an empty reply. */
const canHold = ({ format }: TreeCreated, { tooLong, toolCalls }: Reply): boolean =>
  format !== undefined || !(tooLong || toolCalls);

/**
 * Each slot gets the reply that stands in the source, still marked with where it came from. Gives their number. The
 * tapes of a model that the new tree does not have are left behind.
 */
export async function copyTape(source: AuditedTree, owner: Signer, to: TreeCreated, sandbox: Sandbox): Promise<number> {
  const keeps = await soundReplies(await publicTapes(source, sandbox), source.state.versions);
  const seen = new ReplyIndex();
  const copies = new Map<string, { model: string; kind: TapeSource; replies: Reply[] }>();
  for (const [i, { source: kind }] of source.state.tapes.entries()) {
    const [tape] = await source.tapes(i, i + 1);
    if (!tape || !tapedModels(to).includes(tape.model)) continue;
    const { model } = tape;
    const standing = tape.replies.filter(
      (reply) => reply.run < to.runs && !seen.has(reply) && canHold(to, reply) && keeps(reply),
    );
    seen.add(standing);
    const replies = [...(copies.get(`${kind} ${model}`)?.replies ?? []), ...standing];
    copies.set(`${kind} ${model}`, { model, kind, replies });
  }
  for (const { model, kind, replies } of copies.values())
    await postReplies(source.client, owner, { ...to, model }, replies, kind);
  return sum([...copies.values()].map(({ replies }) => replies.length));
}

/** Names each tape of a model that is kept, in its order and with its recorder. Gives the number of replies. */
export async function carryTapes(old: AuditedTree, owner: Signer, to: TreeState, sandbox: Sandbox): Promise<number> {
  // A command tree's tapes hold only its judge's replies.
  const keeps = old.state.settings.commands
    ? () => true
    : await soundReplies(await publicTapes(old, sandbox), old.state.versions);
  const models = tapedModels(to.settings);
  const carried = new Map<string, number>();
  for (const [i, { key, source }] of old.state.tapes.entries()) {
    const [whole] = await old.tapes(i, i + 1);
    if (!whole || !models.includes(whole.model)) continue;
    const tape = { ...whole, replies: whole.replies.filter(keeps) };
    const [id, count] = [contentId(tape), tape.replies.length];
    if (count === 0 || carried.has(id)) continue;
    const about = { tape: id, count, source, served: servedIn(tape), recorder: key };
    await old.client.append(
      owner,
      { type: 'TapeRecorded', ...tiedTo(to), ...about },
      count < whole.replies.length ? [tape] : [],
    );
    carried.set(id, count);
  }
  return sum([...carried.values()]);
}

/** A whole tape under the same key is only named again. Any other is opened on this machine and sealed afresh. */
export async function carrySealedTapes(
  old: AuditedTree,
  owner: Signer,
  to: TreeState,
  sandbox: Sandbox,
): Promise<void> {
  const { client, state: from } = old;
  const looked = from.sealed?.looks.flatMap(({ version, against }) => [version, against]) ?? [];
  const keeps = await soundReplies(await sealedTapes(old, sandbox, owner), [...from.versions.slice(0, 1), ...looked]);
  const identity = await sealedKeyOf(from, owner);
  for (const { parts, source } of from.sealed?.tapes ?? []) {
    const replies = await openTape(old, identity, parts);
    if (from.sealed?.set.recipient === to.sealed?.set.recipient && replies.every(keeps))
      await client.append(owner, { type: 'SealedTapeRecorded', ...tiedTo(to), parts, source });
    else await postSealedReplies(client, owner, to, replies.filter(keeps), source);
  }
}
