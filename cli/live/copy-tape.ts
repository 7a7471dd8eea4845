// `init --tape-from`: a new tree keeps the replies that another one paid for.
import { ReplyIndex } from '../../bench/evaluate/tape.ts';
import { postReplies } from '../../client/owner.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Signer } from '../../schema/keys.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import type { Reply, TapeSource } from '../../schema/tape.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';

/** A request's id covers the model, so a tape is of no use under another. */
export function modelOf(source: AuditedTree, wanted: string | undefined): string {
  const { model } = source.state.settings;
  if (wanted === undefined || wanted === model) return model;
  throw new PetriError(
    'bad-input',
    `The tape of ${source.name} is of model ${model}, and cannot answer for ${wanted}. Leave out --model or --tape-from.`,
  );
}

/** Each slot gets the reply that stands in the source, still marked with where it came from. Gives their number. */
export async function copyTape(source: AuditedTree, owner: Signer, to: TreeCreated): Promise<number> {
  const seen = new ReplyIndex();
  const copies = new Map<TapeSource, Reply[]>();
  for (const [i, { source: kind }] of source.state.tapes.entries()) {
    const [tape] = await source.tapes(i, i + 1);
    const standing = tape?.replies.filter((reply) => reply.run < to.runs && !seen.has(reply)) ?? [];
    seen.add(standing);
    copies.set(kind, [...(copies.get(kind) ?? []), ...standing]);
  }
  for (const [kind, replies] of copies) await postReplies(source.client, owner, to, replies, kind);
  return [...copies.values()].flat().length;
}
