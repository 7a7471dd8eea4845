// Gives a comparison's sides the replies that are kept, and buys the rest. Nothing of the scoring is kept, so a changed
// scorer or expected value costs nothing.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { endpointFor, requireEndpoints } from '../../model/endpoint.ts';
import type { Journal } from '../../model/journal.ts';
import { tryLock } from '../../model/lock.ts';
import type { LiveModel } from '../../model/model.ts';
import { Replies } from '../../model/replies.ts';
import { SameServer } from '../../model/served.ts';
import type { Bought, ReplySource } from '../../model/tape.ts';
import { JUDGE_ROLE } from '../../schema/derived.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Served } from '../../schema/messages.ts';
import type { Models } from '../../schema/settings.ts';
import type { Slot } from '../../schema/tape.ts';
import { type Filing, filingOf, hashOf, keptRepliesFolder, NewestFirst } from '../live/kept-replies.ts';
import { compareFolder } from '../trials/kept-trials.ts';
import type { Plan } from './plan.ts';
import { type AnyTask, askedOf, type Contender } from './sides.ts';

/** A server has answered otherwise than the replies used so far say it does, so those no longer stand for it. */
export class ServerChanged extends Error {
  readonly served: Served;
  readonly ofJudge: boolean;

  constructor(served: Served, ofJudge: boolean) {
    super(`The server now answers for ${served.model} as ${JSON.stringify(served.name)}`);
    this.served = served;
    this.ofJudge = ofJudge;
  }
}

class WatchedServer extends SameServer {
  readonly #ofJudge: boolean;

  constructor(changes: readonly ServerChanged[], allowed: readonly string[] | undefined, ofJudge: boolean) {
    super(
      changes.flatMap((change) => (change.ofJudge === ofJudge ? change.served : [])),
      allowed,
    );
    this.#ofJudge = ofJudge;
  }

  override require(bought: Bought): void {
    const { model, reply } = bought;
    if (this.admits(bought)) return;
    if (this.isRenamed(bought)) throw new ServerChanged({ model, name: reply.served ?? model }, this.#ofJudge);
    throw new PetriError(
      'environment',
      `The server's context for ${model} is not what it was for earlier trials, and sides that met two limits cannot be compared. Set it back, or add --fresh.`,
    );
  }
}

/** One task's replies from one party: a side's models, or the judge. */
export interface TaskReplies {
  /** Buys what is not kept. */
  source: ReplySource;
  held: ReplySource;
  isKept(slot: Slot): boolean;
}

/** A command's replies come through the proxy, and are kept with its trials. */
const NO_REPLIES: TaskReplies = { source: async () => [], held: async () => [], isKept: () => false };

export interface SideReplies {
  own(task: AnyTask): TaskReplies;
  judge?(task: AnyTask): TaskReplies;
}

export class Kept {
  readonly folder = compareFolder();
  /** How many replies this command has paid for. */
  calls = 0;
  /** The names that servers gave in the sides' replies. */
  readonly served = new Set<string>();
  readonly #plan: Plan;
  readonly #live: LiveModel;
  readonly #filed: Filing<AnyTask>;
  readonly #journal: NewestFirst;
  /** With `--fresh` each side reads only a journal of its own, which lasts until the comparison has its answer. */
  readonly #fresh: { folder: string; a: Journal; b: Journal; unlock(): void } | undefined;

  constructor(plan: Plan, live: LiveModel) {
    const { a, b, fresh, shard, tasks } = plan;
    const kept = this.folder;
    this.#plan = plan;
    this.#live = live;
    this.#filed = filingOf(tasks);
    this.#journal = new NewestFirst(keptRepliesFolder());
    this.#journal.onSave = () => this.calls++;
    if (!fresh) return;

    const name = hashOf([a, b].map((side) => [side.files, askedOf(side)]));
    const folder = join(kept, `fresh-${name.slice(0, 32)}`);
    // Shards share the folder, and none of them empties it.
    const unlock = shard ? () => {} : tryLock(`${folder}.lock`);
    if (!unlock)
      throw new PetriError('conflict', 'Another command is making this comparison with --fresh. Let it finish first.');
    const ownJournal = (side: string): Journal => {
      const journal = new NewestFirst(join(folder, side));
      journal.onSave = (bought) => this.#journal.save(bought);
      return journal;
    };
    this.#fresh = { folder, unlock, a: ownJournal('a'), b: ownJournal('b') };
  }

  /** Where a side's trials are read from if it is a command, and then where else they are written. */
  trialFolders(side: 'a' | 'b'): [string, string?] {
    const shared = join(this.folder, 'trials');
    return this.#fresh ? [join(this.#fresh.folder, `trials-${side}`), shared] : [shared];
  }

  /** Each side's replies, and what holds both to one server. `changes` says what the servers have turned out to be. */
  sides(changes: readonly ServerChanged[]): [SideReplies, SideReplies, SameServer] {
    const { a, b, judge, allowServed } = this.#plan;
    this.served.clear();
    const server = new WatchedServer(changes, allowServed, false);
    const judgeServer = new WatchedServer(changes, allowServed, true);
    const sideOf = ({ settings, command }: Contender, journal: Journal): SideReplies => ({
      // Engine 1 has no way to make a call reject.
      own: command ? () => NO_REPLIES : this.#party(settings, journal, server, settings.engine > 1),
      judge: judge && this.#party(judge, journal, judgeServer, false),
    });
    if (this.#fresh) return [sideOf(a, this.#fresh.a), sideOf(b, this.#fresh.b), server];
    const ofA = sideOf(a, this.#journal);
    return [
      ofA,
      askedOf(a) === askedOf(b) && !a.command === !b.command ? ofA : { ...sideOf(b, this.#journal), judge: ofA.judge },
      server,
    ];
  }

  #party(models: Models, journal: Journal, server: SameServer, answersTooLong: boolean): SideReplies['own'] {
    const ofJudge = models === this.#plan.judge;
    // A missing key must show before any other party is paid.
    if (ofJudge) endpointFor(models.model, JUDGE_ROLE, process.env);
    else requireEndpoints(models, process.env);
    const replies = new Replies(this.#live, { models, journal, server, answersTooLong });

    return (task) => {
      const filed = <T extends Slot>(slot: T): T => this.#filed(models, task, slot);
      const through =
        (source: ReplySource): ReplySource =>
        async (slots) => {
          const wanted = slots.map(filed);
          const requests = new Map(wanted.map(({ request }, i) => [request, slots[i]?.request]));
          const found = await source(wanted);
          for (const { served } of found) if (served && !ofJudge) this.served.add(served);
          return found.map((reply) => ({ ...reply, request: requests.get(reply.request) ?? '' }));
        };
      return {
        source: through(replies.source),
        held: through(replies.held),
        isKept: (slot) => journal.get(filed(slot)).some((bought) => server.admits(bought)),
      };
    };
  }

  /** After an answer, the next `--fresh` starts from nothing. */
  close(hasAnswered: boolean): void {
    const fresh = this.#fresh;
    for (const journal of [this.#journal, fresh?.a, fresh?.b]) journal?.close();
    if (fresh && hasAnswered) rmSync(fresh.folder, { recursive: true, force: true });
    fresh?.unlock();
  }
}
