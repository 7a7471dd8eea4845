// Asks a model with no sandbox between, as a prompt harness and the judge do.
import type { ReplySource } from '../../model/tape.ts';
import { PetriError } from '../../schema/errors.ts';
import { slotKey } from '../../schema/slots.ts';
import type { MissingReply, Reply } from '../../schema/tape.ts';

/** The reply in one slot. `asker` begins the error's sentence when the source has none. */
export async function replyTo(missing: MissingReply, replies: ReplySource, asker: string): Promise<Reply> {
  const reply = (await replies([missing])).find((given) => slotKey(given) === slotKey(missing));
  if (reply) return reply;
  throw new PetriError('not-found', `${asker} needs a reply that is not recorded. Run it with a live model.`);
}

/** Some servers leave a model's thinking at the start of its reply, where others keep it apart. */
export const withoutThinking = (text: string): string => text.replace(/^\s*<(think|thinking)>.*?(<\/\1>\s*|$)/s, '');
