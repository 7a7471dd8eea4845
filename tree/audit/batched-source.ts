import { LRUCache } from 'lru-cache';
import { mapConcurrently } from '../../schema/concurrent.ts';
import type { ObjectSource } from '../../schema/objects.ts';

/** The bodies of the first of these objects: at least one, and as many as fit an answer. A missing one is undefined. */
export type FetchObjects = (ids: readonly string[]) => Promise<(string | undefined)[]>;

/** As many ids as fit a URL of 8 KB. */
export const BATCH_OBJECTS = 100;

const FETCHES = 4;
const KEPT_CHARS = 16_000_000;

/** Reads that are made together share a round trip, and the most recently used objects are not fetched again. */
export function batchedSource(fetchObjects: FetchObjects): ObjectSource {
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

  async function fetchGathered(ids: string[]): Promise<Map<string, string | undefined>> {
    await Promise.resolve();
    gathering = undefined;
    const batches: string[][] = [];
    while (ids.length > 0) batches.push(ids.splice(0, BATCH_OBJECTS));
    const bodies = new Map<string, string | undefined>();
    await mapConcurrently(batches, FETCHES, async (left) => {
      while (left.length > 0) {
        const found = await fetchObjects(left);
        if (found.length === 0) throw new Error('A request for objects was answered with none.');
        for (const [i, id] of left.splice(0, found.length).entries()) bodies.set(id, found[i]);
      }
    });
    return bodies;
  }

  function gather(id: string): Promise<string | undefined> {
    const ids = gathering?.ids ?? [];
    gathering ??= { ids, bodies: fetchGathered(ids) };
    ids.push(id);
    const body = gathering.bodies.then((bodies) => keep(id, bodies.get(id))).finally(() => pending.delete(id));
    pending.set(id, body);
    return body;
  }

  return async (id) => {
    const known = kept.get(id);
    return known ? known.body : (pending.get(id) ?? gather(id));
  };
}
