// Where objects are kept: compressed, one to a key, in R2 or in files. Write an object before the entry that names it.

import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { utf8 } from '../../schema/bytes.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import type { ObjectSource, Packed } from '../../schema/objects.ts';
import { CALLS_AT_ONCE } from '../../tree/audit/batched-source.ts';
import { lastingFault } from './faults.ts';
import { logError } from './log.ts';

export interface PutOptions {
  /** Leaves a stored body as it is, even if it differs. */
  keep?: boolean;
  /** Spends a second on each megabyte, and not a tenth, to save a twelfth of the room. For new tapes and traces. */
  tight?: boolean;
}

export interface ObjectStore {
  /** An object's text, byte for byte as it was put. */
  get: ObjectSource;
  /** Resolves once all are stored. An id is the hash of its body, so a stored body that differs is damaged, and is mended. */
  put(objects: readonly Packed[], how?: PutOptions): Promise<void>;
  has(id: string): Promise<boolean>;
}

/** What a runtime supplies. A `put` MUST be whole or absent after a kill, and seen by every later `get`. */
export interface Bucket {
  get(key: string): Promise<Uint8Array | undefined>;
  put(key: string, bytes: Uint8Array): Promise<void>;
  has(key: string): Promise<boolean>;
}

const keyOf = (id: string): string => `${id}.br`;

function compress(body: string, quality: number): Uint8Array {
  const bytes = utf8(body);
  // The encoder's memory follows its window, and most objects are small.
  const windowBits = Math.min(Math.max(Math.ceil(Math.log2(bytes.length + 16)), 10), 20);
  return brotliCompressSync(bytes, {
    params: { [constants.BROTLI_PARAM_QUALITY]: quality, [constants.BROTLI_PARAM_LGWIN]: windowBits },
  });
}

/** Bytes that do not open count as a missing object, which an audit reports and the next `put` mends. */
function open(id: string, bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder().decode(brotliDecompressSync(bytes, { maxOutputLength: 2 * LIMITS.objectBytes }));
  } catch (error) {
    logError('object-damaged', error, { id });
    return undefined;
  }
}

export function bucketStore(bucket: Bucket): ObjectStore {
  async function get(id: string): Promise<string | undefined> {
    const bytes = await bucket.get(keyOf(id));
    return bytes && open(id, bytes);
  }

  // R2 takes one write a second to a key, and bills a write as twelve reads. Many writers send the same object.
  async function putOne({ id, body }: Packed, { keep, tight }: PutOptions): Promise<void> {
    const stored = await get(id);
    if (stored === body || (stored !== undefined && keep)) return;
    try {
      await bucket.put(keyOf(id), compress(body, tight ? 10 : 9));
    } catch (error) {
      if ((await get(id)) !== body) throw error;
    }
  }

  return {
    get,
    has: (id) => bucket.has(keyOf(id)),
    async put(objects, how = {}) {
      const distinct = [...new Map(objects.map((object) => [object.id, object])).values()];
      await mapConcurrently(distinct, CALLS_AT_ONCE, (object) => putOne(object, how)).catch((error: unknown) => {
        logError('objects-not-stored', error, { objects: distinct.length });
        throw (
          lastingFault(error) ??
          new PetriError(
            'unavailable',
            'The server could not store objects. Send the same request again. If that fails too, its operator should run `petri doctor`.',
          )
        );
      });
    },
  };
}

/** Which of these ids name no stored object. Each is a subrequest, of which wrangler.toml allows an invocation 100,000. */
export async function absentObjects(store: ObjectStore, ids: readonly string[]): Promise<string[]> {
  const distinct = [...new Set(ids)];
  const found = await mapConcurrently(distinct, CALLS_AT_ONCE, (id) => store.has(id));
  return distinct.filter((_, i) => !found[i]);
}
