// What Petri writes on a topic, and how it is told apart from what strangers write there.
import { concatBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';
import { utf8 } from '../../schema/bytes.ts';
import { canonical } from '../../schema/canonical.ts';
import { type Envelope, envelopeFields } from '../../schema/envelope.ts';
import { Checkpoint, KeysChanged } from '../../schema/messages.ts';
import type { TopicMessage } from './mirror.ts';

const MEMO_BYTES = 100;
const MESSAGE_BYTES = 1024;

/** Nobody can change it, and the first entry's chain hash fixes the tree's name, owner and first host. */
export const memoFor = (tree: string, firstChain: string): string =>
  `petri/1 ${firstChain} ${tree}`.slice(0, MEMO_BYTES);

/** Whether it was made for a tree of this name, whatever that tree's first entry was. */
export const memoNames = (memo: string, tree: string): boolean => memo === memoFor(tree, memo.slice(8, 72));

/** An envelope as the messages that carry it. A checkpoint always fits in one. */
export function messagesOf(envelope: Envelope<unknown>): Uint8Array[] {
  const bytes = utf8(canonical(envelope));
  return Array.from({ length: Math.ceil(bytes.length / MESSAGE_BYTES) }, (_, part) =>
    bytes.subarray(part * MESSAGE_BYTES, (part + 1) * MESSAGE_BYTES),
  );
}

const SignedCheckpoint = z.strictObject({ body: Checkpoint, ...envelopeFields });
const Handover = z.strictObject({ body: KeysChanged, ...envelopeFields });

const decoder = new TextDecoder('utf-8', { fatal: false, ignoreBOM: true });

/** Only an envelope's exact canonical bytes are that envelope. Its signature is not checked here. */
function envelopeIn<T>(schema: z.ZodType<T>, bytes: Uint8Array): T | undefined {
  const text = decoder.decode(bytes);
  try {
    const envelope = schema.parse(JSON.parse(text));
    return canonical(envelope) === text ? envelope : undefined;
  } catch {
    return undefined;
  }
}

export function checkpointIn({ bytes }: TopicMessage, tree: string): Envelope<Checkpoint> | undefined {
  const envelope = envelopeIn(SignedCheckpoint, bytes);
  return envelope?.body.tree === tree ? envelope : undefined;
}

/** Reads messages in order, and gives each KeysChanged when its last part arrives. The parts share a payer. */
export function handoverReader(
  tree: string,
): (message: TopicMessage) => { envelope: Envelope<KeysChanged>; parts: number } | undefined {
  const unfinished = new Map<string, Uint8Array[]>();
  return ({ payer, bytes }) => {
    const text = decoder.decode(bytes);
    const starts = text.startsWith('{"body":{');
    const parts = starts ? [] : unfinished.get(payer);
    if (!parts) return undefined;
    parts.push(bytes);
    const envelope = text.endsWith('}') ? envelopeIn(Handover, concatBytes(...parts)) : undefined;
    if (!envelope && bytes.length === MESSAGE_BYTES) unfinished.set(payer, parts);
    else unfinished.delete(payer);
    return envelope?.body.tree === tree ? { envelope, parts: parts.length } : undefined;
  };
}
