// A user's journals: replies that were paid for and are not on a tape yet.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { jsonIn } from '../../model/history.ts';
import { Journal } from '../../model/journal.ts';
import { tryLock } from '../../model/lock.ts';
import { unanswered } from '../../model/replies.ts';
import type { SameServer } from '../../model/served.ts';
import type { Bought } from '../../model/tape.ts';
import { faultOf } from '../../model/taped.ts';
import { PetriError } from '../../schema/errors.ts';
import { ModelId } from '../../schema/fields.ts';
import { shortId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import { Reply, type Slot } from '../../schema/tape.ts';
import { plural } from '../../schema/words.ts';
import { homeFolder } from '../files/home.ts';
import { note, waitingFor } from '../print/output.ts';

export interface JournalName {
  name: string;
  /** What it is the journal of, for a note that says what is being waited for. */
  of: string;
  /** Encrypts it. */
  secret?: string;
  /** The name of the file that 0.2 kept these replies in, if that was another. */
  was?: string;
  /** The model of the replies in 0.1's file, which names none. */
  model?: string;
}

export function journalsFolder(): string {
  const folder = join(homeFolder(), 'journals');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

const pathTo = (name: string): string => join(journalsFolder(), name);

const OldLine = Reply.extend({ model: ModelId.optional() });

/** Moves in the replies from an earlier release's file. A torn line is left out, and so is what may be a server's fault. */
function takeOver(journal: Journal, name: string, defaultModel?: string): void {
  const path = pathTo(`${name}.jsonl`);
  if (!existsSync(path)) return;
  for (const line of readFileSync(path, 'utf8').split('\n')) {
    const { data } = OldLine.safeParse(jsonIn(line));
    if (!data) continue;
    const { model = defaultModel, ...reply } = data;
    if (model && !faultOf(reply, true)) journal.save({ model, reply });
  }
  for (const old of [path, `${path}.new`]) rmSync(old, { force: true });
}

async function lock(name: string): Promise<() => void> {
  for (; ; await sleep(200)) {
    const unlock = tryLock(pathTo(`${name}.lock`));
    if (unlock) return unlock;
  }
}

/** One command has such a journal at a time, since it empties the journal once the replies are posted. */
export async function withJournal<T>(named: JournalName, work: (journal: Journal) => Promise<T>): Promise<T> {
  const { name, of, secret, was = name, model } = named;
  const unlock = await waitingFor(`another command that buys replies for ${of}`, lock(name));
  const journal = new Journal(pathTo(name), secret);
  try {
    takeOver(journal, was, model);
    const earlier = journal.all().length;
    if (earlier > 0) note(`Resuming with ${plural(earlier, 'reply', 'replies')} already paid for.`);
    return await work(journal);
  } finally {
    journal.close();
    const kept = journal.all().length;
    if (kept > 0)
      note(`${journal.folder} keeps ${plural(kept, 'reply', 'replies')}. Run this again to go on with them.`);
    else rmSync(journal.folder, { recursive: true });
    unlock();
  }
}

/**
 * The journal of all of a tree's looks, so that one look goes on from what an abandoned one paid for. It is encrypted
 * to the user's key, which also opens the sealed tapes.
 */
export function sealedJournal(genesis: string, { pub, seed }: Signer): JournalName {
  if (!seed) throw new PetriError('forbidden', `Key ${shortId(pub)} can only sign, so it cannot keep sealed replies.`);
  return { name: `${genesis}-sealed-${shortId(pub)}`, of: "this tree's looks", secret: seed() };
}

/** 0.2 kept a look's replies in the clear. This encrypts those of every tree. */
export function encryptOldLooks(signer: Signer): void {
  for (const file of readdirSync(journalsFolder())) {
    const [, name, genesis] = /^((\w+)-look-\d+)\.jsonl$/.exec(file) ?? [];
    const unlock = name && genesis && tryLock(pathTo(`${name}.lock`));
    if (!unlock) continue;
    try {
      const sealed = sealedJournal(genesis, signer);
      takeOver(new Journal(pathTo(sealed.name), sealed.secret), name);
    } finally {
      unlock();
    }
  }
}

export interface Unposted {
  /** What to post, by model: one reply for each slot that the tape has none for. */
  fresh: Map<string, Reply[]>;
  /** How many others there are for slots that are filled. */
  late: number;
  /** Replies from another server, for slots that stay empty. The user may yet allow its name. */
  strange: Reply[];
}

export async function notOnTape(
  bought: readonly Bought[],
  onTape: (slots: readonly Slot[]) => Promise<Reply[]>,
  server?: SameServer,
): Promise<Unposted> {
  const all = bought.map(({ reply }) => reply);
  const taped = await onTape(all);
  const admitted = bought.filter((one) => server?.admits(one) ?? true);
  const firsts = new Set(
    unanswered(
      admitted.map(({ reply }) => reply),
      taped,
    ),
  );
  const byModel = Map.groupBy(
    admitted.filter(({ reply }) => firsts.has(reply)),
    ({ model }) => model,
  );
  return {
    fresh: new Map([...byModel].map(([model, ofModel]) => [model, ofModel.map(({ reply }) => reply)])),
    late: admitted.length - firsts.size,
    strange: unanswered(all, [...taped, ...firsts]),
  };
}
