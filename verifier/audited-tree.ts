import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { TaskSource } from '../bench/evaluate/evaluate.ts';
import { type Evaluator, requireEngine } from '../bench/evaluate/evaluator.ts';
import type { PetriClient } from '../client/client.ts';
import type { Sandbox } from '../sandbox/api.ts';
import { mapConcurrently } from '../schema/concurrent.ts';
import { PetriError } from '../schema/errors.ts';
import { Count, Id, Key, type SourceFile } from '../schema/fields.ts';
import { inFormat } from '../schema/formats.ts';
import { Network, type TopicBound } from '../schema/messages.ts';
import { type ObjectSource, readListedTask, readObject, readVersionFiles } from '../schema/objects.ts';
import { type Reply, type Slot, Tape } from '../schema/tape.ts';
import { Bench } from '../schema/task.ts';
import { type EngineTask, engineTask, type TreeTask } from '../schema/tree-task.ts';
import { auditLine } from '../tree/audit/audit.ts';
import { scoreSide } from '../tree/rules/measure.ts';
import { reduce } from '../tree/rules/reducer.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { headOf, resolveVersion } from '../tree/rules/survey.ts';
import { scoreOf, type Version } from '../tree/rules/version.ts';
import { reportedSide } from './check-entry.ts';
import { type SavedWork, UNSAVED } from './saved-work.ts';
import { KEPT_CHARS, replyTapes, TapeReader } from './tape-reader.ts';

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
const KEPT_TASK_CHARS = 4_000_000;
const LINES_A_SAVE = 1000;

/** Cost settles a tie for the best score, and the log does not hold it. */
async function weighBest(state: TreeState, objects: ObjectSource): Promise<void> {
  const { root, tally } = state;
  const contenders = [...new Set([...(root ? [root] : []), ...tally.accepted.slice(0, tally.accepted.length)])];
  const best = scoreOf(headOf(state))?.candMedianBp;
  const tied = contenders.filter((version) => scoreOf(version)?.candMedianBp === best);
  if (tied.length < 2) return;
  await mapConcurrently(tied, FETCHES, async (version) => {
    if (version.found) return;
    const { tokensPerTask, costPerTask } = scoreSide(
      await reportedSide(objects, scoreOf(version)?.report),
      state.settings,
    );
    tally.set(version, false);
    version.found = { tokensPerTask, costPerTask };
    tally.set(version, true);
  });
}

/** A bench's tasks, fetched a few at a time: all of them together may not fit in memory. */
async function readTasks(source: ObjectSource, bench: string): Promise<TaskSource> {
  const { tasks } = await readObject(source, bench, Bench);
  const kept = new LRUCache<Bench['tasks'][number], TreeTask>({
    maxSize: KEPT_TASK_CHARS,
    sizeCalculation: (task) => JSON.stringify(task).length,
    ignoreFetchAbort: true,
    fetchMethod: (listed) => readListedTask(source, listed),
  });
  return {
    length: tasks.length,
    async at(index) {
      const wanted = tasks.slice(index, index + (index % FETCHES === 0 ? FETCHES : 1));
      return (await Promise.all(wanted.map((listed) => kept.forceFetch(listed))))[0];
    },
  };
}

/** A server's tree, taken on no trust: each entry is audited and each object is hashed. */
export class AuditedTree {
  readonly client: PetriClient;
  readonly name: string;
  /** Every topic that the log has bound, in order, with the time that it gives for that. */
  readonly topics: (TopicBound & { nanos: string })[] = [];
  readonly saved: SavedWork;
  readonly #memory: Memory | undefined;
  readonly #chains: string[] = [];
  readonly #tapeReader: TapeReader;
  #state: TreeState | undefined;
  #lastLine = '';
  readonly #unsavedLines: string[] = [];
  #taskSource: TaskSource | undefined;

  constructor(client: PetriClient, name: string, memory: Memory | undefined, saved = UNSAVED) {
    this.client = client;
    this.name = name;
    this.saved = saved;
    this.#memory = memory;
    this.#tapeReader = new TapeReader((id) => this.objects(id), KEPT_CHARS * saved.sidesAtOnce);
  }

  static async open(client: PetriClient, name: string, memory?: Memory, saved = UNSAVED): Promise<AuditedTree> {
    const tree = new AuditedTree(client, name, memory, saved);
    // Each of these was audited before it was saved.
    for await (const line of saved.read('log')) tree.#add(line, JSON.parse(line));
    if (await tree.#catchUp()) return tree;
    // The saved log is only a cache. What was seen before decides whether the host's other history is refused.
    await saved.discard();
    return AuditedTree.open(client, name, memory, saved);
  }

  /** It is built from the log alone, so it has statuses and scores but no areas or token counts. */
  get state(): TreeState {
    if (!this.#state) throw new PetriError('integrity', `The host serves an empty log for tree ${this.name}.`);
    return this.#state;
  }

  get lastLine(): string {
    return this.#lastLine;
  }

  chainAt(seq: number): string | undefined {
    return this.#chains[seq - 1];
  }

  /** What is saved may be of either history, so only the memory of the last head stays. */
  async #rewritten(seq: number): Promise<PetriError> {
    await this.saved.discard();
    const remedy = this.#memory ? ` ${this.#memory.howToForget}` : '';
    return new PetriError(
      'integrity',
      `The host has rewritten or cut the history of ${this.name}: entry ${seq} is not the one seen before.${remedy}`,
    );
  }

  /** Audits the entries that are new. */
  async sync(): Promise<void> {
    if (!(await this.#catchUp())) throw await this.#rewritten(this.#chains.length);
  }

  /** It asks for the last known entry again, and gives false if the host no longer serves that. */
  async #catchUp(): Promise<boolean> {
    const seen = await this.#memory?.load();
    const known = this.#chains.length;
    let overlapped = known === 0;
    try {
      for await (const line of this.client.log(this.name, Math.max(0, known - 1))) {
        if (overlapped) await this.#audit(line);
        else if (line === this.#lastLine) overlapped = true;
        else break;
      }
    } catch (error) {
      if (!(error instanceof PetriError && error.code === 'not-found' && (seen || known > 0))) throw error;
    }
    if (!overlapped) return false;
    if (seen && this.chainAt(seen.seq) !== seen.chain) throw await this.#rewritten(seen.seq);

    const { settings } = this.state;
    if (settings.tree !== this.name) {
      await this.saved.discard();
      throw new PetriError('integrity', `The host serves the log of ${settings.tree} as ${this.name}.`);
    }
    await this.#saveLines();
    const now = seenNow(this.state, seen);
    if (seen?.seq !== now.seq) await this.#memory?.save(now);
    return true;
  }

  async #audit(line: string): Promise<void> {
    this.#add(line, await auditLine(this.#state, line));
    if (this.#unsavedLines.push(line) < LINES_A_SAVE) return;
    await this.#saveLines();
    this.saved.pauseIfSpent();
  }

  async #saveLines(): Promise<void> {
    await this.saved.write('log', this.#chains.length - this.#unsavedLines.length, this.#unsavedLines);
    this.#unsavedLines.length = 0;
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
    if (ref.trim().toLowerCase() === 'head') await weighBest(this.state, this.objects);
    return resolveVersion(this.state, ref);
  }

  /** The server's objects, as this tree's format allows them. `readObject` checks each against its id. */
  get objects(): ObjectSource {
    return inFormat(this.state.format, this.client.objects);
  }

  files(version: Version): Promise<SourceFile[]> {
    return readVersionFiles(this.objects, version.id);
  }

  async taskSource(): Promise<TaskSource> {
    this.#taskSource ??= await readTasks(this.objects, this.state.settings.bench);
    return this.#taskSource;
  }

  /** For work that an engine does. */
  async engineTasks(): Promise<EngineTask[]> {
    return (await this.tasks()).map(engineTask);
  }

  async tasks(): Promise<TreeTask[]> {
    const source = await this.taskSource();
    const tasks: TreeTask[] = [];
    for (let task = await source.at(0); task; task = await source.at(tasks.length)) tasks.push(task);
    return tasks;
  }

  /** The tapes from place `from` up to `to`, in the log's order. */
  tapes(from = 0, to = this.state.tapes.length): Promise<Tape[]> {
    return mapConcurrently(replyTapes(this.state.tapes.slice(from, to)), FETCHES, (id) =>
      readObject(this.objects, id, Tape),
    );
  }

  #readNewTapes(): Promise<void> {
    return this.#tapeReader.catchUp(replyTapes(this.state.tapes), this.saved);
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
