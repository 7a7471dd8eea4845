// What a host does on a topic that was written before it: after a restore, or after the tree has moved.
import { fromHex, toHex } from '../../../schema/bytes.ts';
import { isAuthentic } from '../../../schema/envelope.ts';
import { PetriError } from '../../../schema/errors.ts';
import type { TopicBound } from '../../../schema/messages.ts';
import { Mirror } from '../../../verifier/hedera/mirror.ts';
import { checkpointIn, messagesOf } from '../../../verifier/hedera/topic-format.ts';
import { adoptCheckpoints, type CheckpointRow, keyEntries, noteRecord } from '../../db/anchoring.ts';
import { readNote, writeNote } from '../../db/notes.ts';
import type { Database } from '../../platform/database.ts';
import type { Anchorer } from './anchorer.ts';
import { payOnce } from './transaction.ts';

export type Bound = Omit<TopicBound, 'type'>;

const noteName = (what: string, { network, tree, topic }: Bound): string =>
  `hedera/${what}/${network}/${tree}/${topic}`;

export const markAdopted = (db: Database, bound: Bound): Promise<void> => writeNote(db, noteName('adopted', bound), '');

/** About half a megabyte as one parameter. */
const ROWS_A_QUERY = 2000;

/** A hundred requests to the mirror. A longer topic takes several calls. */
const MESSAGES_A_CALL = 10_000;

async function adopt(db: Database, { tree, topic }: Bound, rows: CheckpointRow[]): Promise<void> {
  const seq = await adoptCheckpoints(db, rows);
  if (seq === undefined) return;
  throw new PetriError(
    'integrity',
    `Topic ${topic} anchors an entry ${seq} that this copy of ${tree} does not have, so nothing was sent. Restore a newer export. If there is none, \`petri topic create --replace ${topic}\` goes on from here, and checks will report the loss.`,
  );
}

/**
 * An export holds no checkpoints, so they are read back from the topic, once. Nothing is sent before that: a checkpoint
 * of a stale export's new entries would contradict the true history for good.
 */
export async function adoptEarlier({ db, operator }: Anchorer, bound: Bound): Promise<void> {
  if ((await readNote(db, noteName('adopted', bound))) !== undefined) return;
  const mirror = new Mirror(operator.mirror);
  // A mirror lists no messages for a topic that it does not know, and that must not pass for an empty one.
  if (!(await mirror.topic(bound.topic))) {
    throw new PetriError(
      'network',
      `The mirror at ${mirror.origin} does not have topic ${bound.topic}, so nothing was sent. Check HEDERA_MIRROR_URL. If the network was reset, run \`petri topic create --replace ${bound.topic}\`.`,
    );
  }
  const hosts = new Set((await keyEntries(db, bound.tree)).map(({ body }) => body.keys.host));
  const placeNote = noteName('adopting', bound);
  const [sequence, hash] = (await readNote(db, placeNote))?.split(' ') ?? [];
  const after = hash ? { sequence: Number(sequence), hash: fromHex(hash) } : undefined;
  const rows: CheckpointRow[] = [];
  for await (const page of mirror.pages(bound.topic, after)) {
    for (const message of page) {
      const envelope = checkpointIn(message, bound.tree);
      if (!envelope || !hosts.has(envelope.pub) || !(await isAuthentic(envelope))) continue;
      const { seq, chain } = envelope.body;
      rows.push({ ...bound, seq, chain, transaction: message.transaction, topicSequence: message.sequence });
    }
    if (rows.length >= ROWS_A_QUERY) await adopt(db, bound, rows.splice(0));
    const last = page.at(-1);
    if (!last || last.sequence - (after?.sequence ?? 0) < MESSAGES_A_CALL) continue;
    await adopt(db, bound, rows);
    await writeNote(db, placeNote, `${last.sequence} ${toHex(last.hash)}`);
    throw new PetriError(
      'unavailable',
      `The host has read back ${last.sequence} messages of topic ${bound.topic}, and there may be more. Push again, or wait for the cron.`,
    );
  }
  await adopt(db, bound, rows);
  await markAdopted(db, bound);
}

/**
 * A later host first puts on the topic the owner's entry that named it. Otherwise a log that is cut just before that
 * entry would make all of this host's checkpoints look like a stranger's.
 */
export async function announceHost({ db, operator, host }: Anchorer, bound: Bound): Promise<void> {
  const name = `${noteName('host', bound)}/${host.pub}`;
  if ((await readNote(db, name)) !== undefined) return;
  const naming = (await keyEntries(db, bound.tree)).find(({ body }) => body.keys.host === host.pub);
  const messages = naming?.body.type === 'KeysChanged' ? messagesOf(naming) : [];
  for (const [part, message] of messages.entries())
    await payOnce(operator, noteRecord(db, `${name}/${part}`), { topic: bound.topic, message });
  await writeNote(db, name, '');
}
