// `init --tape-from`: a new tree keeps the replies that another one paid for.

import { postReplies } from '../../client/owner.ts';
import { ReplyIndex } from '../../model/tape.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Signer } from '../../schema/keys.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { modelsOf } from '../../schema/settings.ts';
import type { Reply, TapeSource } from '../../schema/tape.ts';
import { sum } from '../../stats/statistics.ts';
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

/** Format 1 would take a refusal, or a turn of tool calls, for an empty reply. */
const canHold = ({ format }: TreeCreated, { tooLong, toolCalls }: Reply): boolean =>
  format !== undefined || !(tooLong || toolCalls);

/**
 * Each slot gets the reply that stands in the source, still marked with where it came from. Gives their number. The
 * tapes of a model that the new tree does not have are left behind.
 */
export async function copyTape(source: AuditedTree, owner: Signer, to: TreeCreated): Promise<number> {
  const seen = new ReplyIndex();
  const copies = new Map<string, { model: string; kind: TapeSource; replies: Reply[] }>();
  for (const [i, { source: kind }] of source.state.tapes.entries()) {
    const [tape] = await source.tapes(i, i + 1);
    if (!tape || !modelsOf(to).includes(tape.model)) continue;
    const { model } = tape;
    const standing = tape.replies.filter((reply) => reply.run < to.runs && !seen.has(reply) && canHold(to, reply));
    seen.add(standing);
    const replies = [...(copies.get(`${kind} ${model}`)?.replies ?? []), ...standing];
    copies.set(`${kind} ${model}`, { model, kind, replies });
  }
  for (const { model, kind, replies } of copies.values())
    await postReplies(source.client, owner, { ...to, model }, replies, kind);
  return sum([...copies.values()].map(({ replies }) => replies.length));
}
