import { LRUCache } from 'lru-cache';
import { byteLength } from '../../schema/bytes.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import type { ObjectSource } from '../../schema/objects.ts';

/** The bodies of the first of these objects: at least one, and as many as fit an answer. A missing one is undefined. */
export type FetchObjects = (ids: readonly string[]) => Promise<(string | undefined)[]>;

/** As many ids as fit a URL of 8 KB. */
export const BATCH_OBJECTS = 100;

const FETCHES = 4;
const KEPT_CHARS = 16_000_000;

const ANSWER_BYTES = 4 * 1024 * 1024;

/** An invocation on Cloudflare may wait on six connections. */
export const CALLS_AT_ONCE = 6;

/** A source that may have its own way to give `firstObjects`. */
type BulkSource = ObjectSource & { first?: FetchObjects };

/** The bodies of the first of these objects: at least one, and as many as fit an answer of 4 MB. */
export async function firstObjects(source: BulkSource, ids: readonly string[]): Promise<(string | undefined)[]> {
  if (source.first) return source.first(ids);
  const bodies: (string | undefined)[] = [];
  let bytes = 0;
  while (bodies.length < ids.length) {
    const next = ids.slice(bodies.length, bodies.length + CALLS_AT_ONCE);
    for (const body of await Promise.all(next.map((id) => source(id)))) {
      bytes += byteLength(body ?? '');
      if (bytes > ANSWER_BYTES && bodies.length > 0) return bodies;
      bodies.push(body);
    }
  }
  return bodies;
}

/** Reads that are made together share a round trip, and the most recently used objects are not fetched again. */
export function batchedSource(fetchObjects: FetchObjects): BulkSource {
  const kept = new LRUCache<string, { body: string | undefined }>({
    maxSize: KEPT_CHARS,
    sizeCalculation: ({ body = '' }, id) => body.length + id.length,
  });
  const pending = new Map<string, Promise<string | undefined>>();
  let gathering: { ids: string[]; bodies: Promise<Map<string, string | undefined>> } | undefined;

  function keep(id: string, body: string | undefined): string | undefined {
    kept.set(id, { body });
    return body;
  }

  async function first(ids: readonly string[]): Promise<(string | undefined)[]> {
    const found = (await fetchObjects(ids)).slice(0, ids.length);
    if (found.length === 0) throw new Error('A request for objects was answered with none.');
    return found.map((body, i) => keep(ids[i] ?? '', body));
  }

  async function fetchGathered(ids: string[]): Promise<Map<string, string | undefined>> {
    await Promise.resolve();
    gathering = undefined;
    const batches: string[][] = [];
    while (ids.length > 0) batches.push(ids.splice(0, BATCH_OBJECTS));
    const bodies = new Map<string, string | undefined>();
    await mapConcurrently(batches, FETCHES, async (left) => {
      while (left.length > 0) {
        const found = await first(left);
        for (const [i, id] of left.splice(0, found.length).entries()) bodies.set(id, found[i]);
      }
    });
    return bodies;
  }

  function gather(id: string): Promise<string | undefined> {
    const ids = gathering?.ids ?? [];
    gathering ??= { ids, bodies: fetchGathered(ids) };
    ids.push(id);
    const body = gathering.bodies.then((bodies) => bodies.get(id)).finally(() => pending.delete(id));
    pending.set(id, body);
    return body;
  }

  const source: ObjectSource = async (id) => {
    const known = kept.get(id);
    return known ? known.body : (pending.get(id) ?? gather(id));
  };
  return Object.assign(source, { first });
}
