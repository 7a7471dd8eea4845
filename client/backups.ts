// Reading a whole tree from a server, and putting one on it.

import { ObjectBatch, RESTORE_LINES, RestoreProgress } from '../schema/backup.ts';
import { byteLength } from '../schema/bytes.ts';
import { PetriError } from '../schema/errors.ts';
import { LIMITS } from '../schema/limits.ts';
import type { ObjectSource, Packed } from '../schema/objects.ts';
import { type Log, lineAt } from '../tree/audit/audit.ts';
import { batchedSource } from '../tree/audit/batched-source.ts';
import type { Connection } from './connection.ts';

/** A server's objects, unchecked, for a reader of many. */
export function bulkObjects(connection: Connection): ObjectSource {
  return batchedSource(async (ids) => {
    const { objects } = await connection.json(ObjectBatch, `/v1/objects?ids=${ids.join(',')}`);
    return objects.map(({ body }) => body);
  });
}

/** With one more object or line on top, and its quotes escaped, a request is still inside the limit. */
const PART_BYTES = LIMITS.bodyBytes / 4;

/** Each is a write to the server's bucket, so even a request of tiny ones must end within a minute. */
const PART_OBJECTS = 500;

async function restoreObjects(admin: Connection, objects: AsyncIterable<Packed> | Iterable<Packed>): Promise<void> {
  const part: unknown[] = [];
  let bytes = 0;
  const send = (): Promise<string> => admin.text('/v1/admin/objects', { objects: part.splice(0) });
  for await (const { body } of objects) {
    part.push(JSON.parse(body));
    bytes += byteLength(body);
    if (bytes < PART_BYTES && part.length < PART_OBJECTS) continue;
    await send();
    bytes = 0;
  }
  if (part.length > 0) await send();
}

function partAfter(lines: Log, seq: number): string[] {
  let bytes = 0;
  return lines.slice(seq, seq + RESTORE_LINES).filter((line) => {
    const fits = bytes < PART_BYTES;
    bytes += byteLength(line);
    return fits;
  });
}

export interface Backup {
  tree: string;
  /** The whole log, already audited. */
  lines: Log;
  objects: AsyncIterable<Packed> | Iterable<Packed>;
}

/**
 * Puts a tree on a server, going on from what an interrupted restore left. If the server has the tree already, this
 * only mends its objects, and gives false.
 */
export async function restoreTree(
  admin: Connection,
  { tree, lines, objects }: Backup,
  progress?: (seq: number) => void,
): Promise<boolean> {
  const chainAt = (seq: number): string => JSON.parse(lineAt(lines, seq) ?? '{}').chain ?? '';
  const head = { seq: lines.length, chain: chainAt(lines.length) };
  const send = (after: number, part: string[]): Promise<RestoreProgress> =>
    admin.json(RestoreProgress, `/v1/admin/trees/${encodeURIComponent(tree)}/restore`, { head, after, lines: part });

  const found = await send(0, []);
  await restoreObjects(admin, objects);
  for (let after = found.chain === chainAt(found.seq) ? found.seq : 0, { done } = found; !done; ) {
    const reached = await send(after, partAfter(lines, after));
    if (!reached.done && (reached.seq === after || reached.chain !== chainAt(reached.seq)))
      throw new PetriError('conflict', `Another restore of ${tree} is under way. Let it end, then run this again.`);
    ({ done, seq: after } = reached);
    progress?.(after);
  }
  return !found.done;
}
