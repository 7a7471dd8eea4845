// Finds replies on a tree's tapes with no trust in the host, and without holding the tapes in memory.
import { LRUCache } from 'lru-cache';
import { ReplyIndex } from '../model/tape.ts';
import { mapConcurrently } from '../schema/concurrent.ts';
import { type ObjectSource, readObject } from '../schema/objects.ts';
import { type Reply, type Slot, Tape } from '../schema/tape.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { type SavedWork, UNSAVED } from './saved-work.ts';

const FETCHES = 4;
/** For each side that is being run. A look has two readers, and an isolate has 128 MB. */
export const KEPT_CHARS = 16_000_000;
const TAPES_A_SAVE = 16;

/** Two requests that share one only cost a needless read. */
const markOf = (request: string): number => Number.parseInt(request.slice(0, 8), 16);

function holds(marks: Uint32Array, mark: number): boolean {
  let low = 0;
  for (let high = marks.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((marks[middle] ?? 0) < mark) low = middle + 1;
    else high = middle;
  }
  return marks[low] === mark;
}

/** The ids of the tapes that hold replies. A command tree's recordings count as tapes, and hold none. */
export const replyTapes = (tapes: TreeState['tapes']): string[] =>
  tapes.flatMap(({ id, harness }) => (harness ? [] : id));

/** Gives a tape's replies, and the length of its text. */
export type ReadTape = (id: string) => Promise<{ replies: Reply[]; chars: number }>;

const readPublicTape =
  (source: ObjectSource): ReadTape =>
  async (id) => {
    const body = await source(id);
    return { replies: (await readObject(async () => body, id, Tape)).replies, chars: body?.length ?? 0 };
  };

/**
 * The first recording of a slot stands, so every tape has to be read once. What stays of it is four bytes for each
 * request. A tape is fetched again when it is needed and is no longer among the most recently used.
 */
export class TapeReader {
  readonly #tapes: { id: string; marks: Uint32Array }[] = [];
  readonly #kept: LRUCache<string, ReplyIndex>;
  readonly #fetches: number;

  constructor(source: ObjectSource, keptChars = KEPT_CHARS, read = readPublicTape(source), fetches = FETCHES) {
    this.#fetches = fetches;
    this.#kept = new LRUCache({
      maxSize: keptChars,
      // A tape that is pushed out while it is being fetched is still wanted by whoever asked for it.
      ignoreFetchAbort: true,
      async fetchMethod(id, _stale, { options }) {
        const { replies, chars } = await read(id);
        const index = new ReplyIndex();
        index.add(replies);
        options.size = chars;
        return index;
      },
    });
  }

  async #marksOf(id: string): Promise<Uint32Array> {
    return Uint32Array.from((await this.#kept.forceFetch(id)).requests(), markOf).sort();
  }

  /** `ids` are all of a tree's tapes so far, in the log's order. One whose marks are saved in `list` is not read. */
  async catchUp(ids: readonly string[], saved: SavedWork = UNSAVED, list = 'tapes'): Promise<void> {
    let known = this.#tapes.length;
    if (known === 0 && ids.length > 0) {
      for await (const text of saved.read(list)) {
        const id = ids[known];
        if (id) this.#tapes[known++] = { id, marks: Uint32Array.from(JSON.parse(text)) };
      }
    }
    for (; known < ids.length; known += TAPES_A_SAVE) {
      const batch = ids.slice(known, known + TAPES_A_SAVE);
      const read = await mapConcurrently(batch, this.#fetches, async (id) => ({ id, marks: await this.#marksOf(id) }));
      await saved.write(
        list,
        known,
        read.map(({ marks }) => `[${marks}]`),
      );
      for (const [i, tape] of read.entries()) this.#tapes[known + i] = tape;
      saved.pauseIfSpent();
    }
  }

  /** The replies that stand for these slots' requests, in any run and repeat, among the first `count` tapes. */
  async find(slots: readonly Slot[], count = this.#tapes.length): Promise<Reply[]> {
    const wanted = slots.map(({ request }) => markOf(request));
    const likely = this.#tapes.filter(({ marks }, i) => i < count && wanted.some((mark) => holds(marks, mark)));
    const found = await mapConcurrently(likely, this.#fetches, async ({ id }) =>
      (await this.#kept.forceFetch(id)).source(slots),
    );
    const standing = new ReplyIndex();
    standing.add(found.flat());
    return standing.source(slots);
  }
}
