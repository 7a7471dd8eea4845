import { z } from 'zod';
import { reportedSide } from '../bench/evaluate/check-entry.ts';
import { type Evaluator, requireEngine } from '../bench/evaluate/evaluator.ts';
import type { PetriClient } from '../client/client.ts';
import type { Sandbox } from '../sandbox/api.ts';
import { PetriError } from '../schema/errors.ts';
import type { SourceFile } from '../schema/fields.ts';
import { Count, Id, Key } from '../schema/fields.ts';
import { inFormat } from '../schema/formats.ts';
import { Network, type TopicBound } from '../schema/messages.ts';
import type { ObjectSource } from '../schema/objects.ts';
import { readListedTask, readObject, readVersionFiles } from '../schema/objects.ts';
import type { Reply, Slot } from '../schema/tape.ts';
import { Tape } from '../schema/tape.ts';
import { Bench, type Task } from '../schema/task.ts';
import { auditLine } from '../tree/audit/audit.ts';
import { mapConcurrently } from '../tree/audit/concurrent.ts';
import { scoreSide } from '../tree/rules/measure.ts';
import { reduce } from '../tree/rules/reducer.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { headOf, resolveVersion } from '../tree/rules/survey.ts';
import type { Version } from '../tree/rules/version.ts';
import { scoreOf } from '../tree/rules/version.ts';
import { TapeReader } from './tape-reader.ts';

/** A tree as it was last seen. */
export const Seen = z.object({
  seq: Count,
  chain: Id,
  host: Key,
  topic: z.string().optional(),
  network: Network.optional(),
});
export type Seen = z.infer<typeof Seen>;

/** The topic that was seen first is kept, so that binding another cannot hide what the first one holds. */
export function seenNow({ tip, keys, topic }: TreeState, before: Seen | undefined): Seen {
  const first = before?.topic ? before : topic;
  return { seq: tip.seq, chain: tip.chain, host: keys.host, topic: first?.topic, network: first?.network };
}

export interface Memory {
  load(): Promise<Seen | undefined>;
  save(seen: Seen): Promise<void>;
  /** Tells the user how to accept a tree that really was started afresh. */
  howToForget: string;
}

const FETCHES = 6;

/** A server's tree, taken on no trust: each entry is audited and each object is hashed. */
export class AuditedTree {
  readonly client: PetriClient;
  readonly name: string;
  /** Every topic that the log has bound, in order, with the time that it gives for that. */
  readonly topics: (TopicBound & { nanos: string })[] = [];
  readonly #memory: Memory | undefined;
  readonly #chains: string[] = [];
  readonly #tapeReader = new TapeReader((id) => this.objects(id));
  #state: TreeState | undefined;
  #lastLine = '';
  #tasks: Task[] | undefined;

  constructor(client: PetriClient, name: string, memory: Memory | undefined) {
    this.client = client;
    this.name = name;
    this.#memory = memory;
  }

  static async open(client: PetriClient, name: string, memory?: Memory): Promise<AuditedTree> {
    const tree = new AuditedTree(client, name, memory);
    await tree.sync();
    return tree;
  }

  /** It is built from the log alone, so it has statuses and scores but no areas or token counts. */
  get state(): TreeState {
    if (!this.#state) throw new PetriError('integrity', `The host serves an empty log for tree ${this.name}.`);
    return this.#state;
  }

  chainAt(seq: number): string | undefined {
    return this.#chains[seq - 1];
  }

  #rewritten(seq: number): PetriError {
    const remedy = this.#memory ? ` ${this.#memory.howToForget}` : '';
    return new PetriError(
      'integrity',
      `The host has rewritten or cut the history of ${this.name}: entry ${seq} is not the one seen before.${remedy}`,
    );
  }

  /** Audits the entries that are new. It asks for the last known one again, and so notices a history that changed. */
  async sync(): Promise<void> {
    const seen = await this.#memory?.load();
    const known = this.#chains.length;
    let overlapped = known === 0;
    try {
      for await (const line of this.client.log(this.name, Math.max(0, known - 1))) {
        if (overlapped) this.#add(line, await auditLine(this.#state, line));
        else if (line === this.#lastLine) overlapped = true;
        else break;
      }
    } catch (error) {
      if (!(error instanceof PetriError && error.code === 'not-found' && (seen || known > 0))) throw error;
    }
    if (!overlapped) throw this.#rewritten(known);
    if (seen && this.chainAt(seen.seq) !== seen.chain) throw this.#rewritten(seen.seq);

    const { settings } = this.state;
    if (settings.tree !== this.name)
      throw new PetriError('integrity', `The host serves the log of ${settings.tree} as ${this.name}.`);
    const now = seenNow(this.state, seen);
    if (seen?.seq !== now.seq) await this.#memory?.save(now);
  }

  #add(line: string, entry: Awaited<ReturnType<typeof auditLine>>): void {
    this.#state = reduce(this.#state, entry);
    this.#chains.push(entry.chain);
    this.#lastLine = line;
    if (entry.envelope.body.type === 'TopicBound')
      this.topics.push({ ...entry.envelope.body, nanos: entry.consensusNanos });
  }

  /** The host is never asked which version is the head. */
  async resolve(ref: string): Promise<Version> {
    if (ref.trim().toLowerCase() === 'head') await this.#weighBest();
    return resolveVersion(this.state, ref);
  }

  /** Cost settles a tie for the best score, and the log does not hold it. */
  async #weighBest(): Promise<void> {
    const { root, tally } = this.state;
    const contenders = [...new Set([...(root ? [root] : []), ...tally.accepted.slice(0, tally.accepted.length)])];
    const best = scoreOf(headOf(this.state))?.candMedianBp;
    const tied = contenders.filter((version) => scoreOf(version)?.candMedianBp === best);
    if (tied.length < 2) return;
    await mapConcurrently(tied, FETCHES, async (version) => {
      if (version.found) return;
      const { tokensPerTask, costPerTask } = scoreSide(await reportedSide(this.objects, scoreOf(version)?.report));
      tally.set(version, false);
      version.found = { tokensPerTask, costPerTask };
      tally.set(version, true);
    });
  }

  /** The server's objects, as this tree's format allows them. `readObject` checks each against its id. */
  get objects(): ObjectSource {
    return inFormat(this.state.format, this.client.objects);
  }

  files(version: Version): Promise<SourceFile[]> {
    return readVersionFiles(this.objects, version.id);
  }

  async tasks(): Promise<Task[]> {
    const source = this.objects;
    this.#tasks ??= await mapConcurrently(
      (await readObject(source, this.state.settings.bench, Bench)).tasks,
      FETCHES,
      (listed) => readListedTask(source, listed),
    );
    return this.#tasks;
  }

  /** The tapes from place `from` up to `to`, in the log's order. */
  tapes(from = 0, to = this.state.tapes.length): Promise<Tape[]> {
    return mapConcurrently(this.state.tapes.slice(from, to), FETCHES, ({ id }) => readObject(this.objects, id, Tape));
  }

  #readNewTapes(): Promise<void> {
    return this.#tapeReader.catchUp(this.state.tapes.map(({ id }) => id));
  }

  /** The replies that stand on the log's tapes for these slots' requests, in any run and repeat. */
  readonly replies = async (slots: readonly Slot[]): Promise<Reply[]> => {
    await this.#readNewTapes();
    return this.#tapeReader.find(slots);
  };

  /** Replays this tree's tape in the given sandbox. */
  async evaluator(sandbox: Sandbox): Promise<Evaluator> {
    requireEngine(this.state.settings);
    await this.#readNewTapes();
    return { sandbox, settings: this.state.settings, replies: (slots) => this.#tapeReader.find(slots) };
  }
}
