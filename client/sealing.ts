// Encrypts tasks and replies, and passes on the key that opens them. Only ciphertext reaches a server.
import { generateX25519Identity, identityToRecipient } from 'age-encryption';
import {
  compress,
  encryptParts,
  identityOfSeed,
  paddedSize,
  recipientOfKey,
  unwrap,
  wrap,
} from '../schema/encryption.ts';
import { PetriError } from '../schema/errors.ts';
import { contentId, shortId } from '../schema/ids.ts';
import { isSoundKey, randomSeed, type Signer } from '../schema/keys.ts';
import { LIMITS } from '../schema/limits.ts';
import {
  DEFAULT_LOOKS,
  DEFAULT_SEALED_RUNS,
  type Grant,
  GrantedKey,
  PART_BYTES,
  SET_PARTS,
  type SealedBench,
  type SealedPart,
  type SealedSet,
  type SealedTape,
} from '../schema/sealed.ts';
import type { Reply, TapeSource } from '../schema/tape.ts';
import type { TreeTask } from '../schema/tree-task.ts';
import { requireSealed } from '../tree/rules/admit-sealed.ts';
import { type TreeState, tiedTo } from '../tree/rules/state.ts';
import type { PetriClient } from './client.ts';
import { patiently } from './connection.ts';

/** The last part holds only what encryption adds. */
const roomIn = (parts: number): number => (parts - 1) * PART_BYTES;

export function grantsOf(granted: Omit<GrantedKey, 'protocol'>, keys: readonly string[]): Promise<Grant[]> {
  return Promise.all(
    keys.map(async (key) => {
      if (!isSoundKey(key))
        throw new PetriError(
          'bad-input',
          `${key} is not a sound Ed25519 public key. Ask its holder for \`petri id show\`.`,
        );
      return { key, wrapped: await wrap(recipientOfKey(key), { protocol: 'petri/grant/1', ...granted }) };
    }),
  );
}

/** The sealed key, from the signer's grant, or from the log once it is revealed. */
export async function sealedKeyOf(state: TreeState, signer?: Signer): Promise<string> {
  const { set, grants, identity: revealed } = requireSealed(state);
  const wrapped = signer && grants.get(signer.pub);
  const seed = signer?.seed?.();
  if (!revealed && !(wrapped && seed)) {
    const who = signer ? `Key ${shortId(signer.pub)} does not hold` : 'This needs';
    throw new PetriError(
      'forbidden',
      `${who} the sealed key of ${state.settings.tree}. Its owner gives it to each verifier and recorder that \`petri keys add\` lists.`,
    );
  }
  const granted = wrapped && seed && !revealed ? await unwrap(identityOfSeed(seed), wrapped, GrantedKey) : undefined;
  const isThisTree = granted?.tree === state.settings.tree && granted.owner === state.owner;
  const identity = revealed ?? (isThisTree ? granted.identity : '');
  if ((await identityToRecipient(identity).catch(() => '')) === set.recipient) return identity;
  throw new PetriError('integrity', `The sealed key that the log gives is not that of tree ${state.settings.tree}.`);
}

/** All of it is public. */
export interface SealedUpload {
  set: SealedSet;
  grants: Grant[];
  parts: SealedPart[];
}

export interface SealedPlan {
  tasks: readonly TreeTask[];
  /** All that its command tasks name. */
  objects?: SealedBench['objects'];
  runs?: number;
  looks?: number;
  /** Those of its looks that other trees have spent. */
  spent?: number;
}

/** Seals tasks under a new key, and grants that to `holders`. */
export async function sealTasks(
  { tasks, objects, runs = DEFAULT_SEALED_RUNS, looks = DEFAULT_LOOKS, spent }: SealedPlan,
  tree: Pick<GrantedKey, 'tree' | 'owner'>,
  holders: readonly string[],
): Promise<SealedUpload> {
  const bench: SealedBench = { protocol: 'petri/sealed-bench/1', salt: randomSeed(), tasks: [...tasks], objects };
  const compressed = await compress(bench);
  if (tasks.length > LIMITS.benchTasks || compressed.length > roomIn(SET_PARTS)) {
    throw new PetriError(
      'too-large',
      `A sealed set holds at most ${LIMITS.benchTasks} tasks, and ${roomIn(SET_PARTS) / 2 ** 20} MB once compressed. Keep a random sample of the tasks.`,
    );
  }
  const identity = await generateX25519Identity();
  const recipient = await identityToRecipient(identity);
  const parts = await encryptParts(recipient, compressed, paddedSize(compressed.length));
  return {
    set: {
      tasks: tasks.length,
      runs,
      looks,
      ...(spent && { spent }),
      commitment: contentId(bench),
      recipient,
      parts: parts.map(contentId),
    },
    grants: await grantsOf({ ...tree, identity }, holders),
    parts,
  };
}

/** The fewest equal shares of the replies, a power of two, that each fit a sealed tape. */
async function shares(replies: readonly Reply[], tapeParts: number): Promise<Uint8Array[]> {
  for (let count = 1; count < 2 * replies.length; count *= 2) {
    const each = Math.ceil(replies.length / count);
    const compressed: Uint8Array[] = [];
    while (compressed.length < count && (compressed.at(-1)?.length ?? 0) <= roomIn(tapeParts)) {
      const start = compressed.length * each;
      compressed.push(await compress({ protocol: 'petri/sealed-tape/1', replies: replies.slice(start, start + each) }));
    }
    if (compressed.every(({ length }) => length <= roomIn(tapeParts))) return compressed;
  }
  throw new PetriError('too-large', 'One reply to a sealed task is larger than a sealed tape.');
}

async function postTape(
  client: PetriClient,
  recorder: Signer,
  state: TreeState,
  tape: Uint8Array,
  size: number,
  source: TapeSource,
): Promise<void> {
  const parts = await encryptParts(requireSealed(state).set.recipient, tape, size);
  const body = { type: 'SealedTapeRecorded', ...tiedTo(state), parts: parts.map(contentId), source } as const;
  await patiently(() => client.append(recorder, body, parts));
}

/** Posts tapes of one size, so that the log shows no more than the power of two that the replies fit in. */
export async function postSealedReplies(
  client: PetriClient,
  recorder: Signer,
  state: TreeState,
  replies: readonly Reply[],
  source: TapeSource,
): Promise<void> {
  if (replies.length === 0) return;
  const tapes = await shares(
    replies.map((reply) => state.format.Reply.parse(reply)),
    state.format.tapeParts,
  );
  const size = paddedSize(Math.max(...tapes.map(({ length }) => length)));
  for (const tape of tapes) await postTape(client, recorder, state, tape, size, source);
}

/** Each of these is a trial with its objects, or some of a judge's replies. */
export type SealedItem = Partial<Omit<SealedTape, 'protocol'>>;

/** Posts a command's look. As with replies, the log shows only the power of two that it fits in. */
export async function postSealedTrials(
  client: PetriClient,
  recorder: Signer,
  state: TreeState,
  items: readonly SealedItem[],
): Promise<void> {
  const room = roomIn(state.format.tapeParts);
  const groups: SealedItem[][] = [];
  let bytes = room;
  for (const item of items) {
    // Together, items compress to no more than they do apart, but for a few bytes.
    const { length } = await compress(item);
    if (bytes + length > 0.95 * room) {
      groups.push([]);
      bytes = 0;
    }
    bytes += length;
    groups.at(-1)?.push(item);
  }
  const count = groups.length && 2 ** Math.ceil(Math.log2(groups.length));
  for (let i = 0; i < count; i++) {
    const group = groups[i] ?? [];
    const tape = await compress({
      protocol: 'petri/sealed-tape/1',
      replies: group.flatMap(({ replies = [] }) => replies),
      trials: group.flatMap(({ trials = [] }) => trials),
      objects: group.flatMap(({ objects = [] }) => objects),
    } satisfies SealedTape);
    await postTape(client, recorder, state, tape, count > 1 ? room : paddedSize(tape.length), 'provider');
  }
}
