import type { Entry } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Format } from '../../schema/formats.ts';
import { namedByMessage, namedByObject, type ObjectSource, type Packed, readObject } from '../../schema/objects.ts';
import { BATCH_OBJECTS, firstObjects } from './batched-source.ts';

export type OnObject = (object: Packed) => void | Promise<void>;

/** The objects that an audit has met. A caller with very many may keep them on disk. */
export interface SeenIds {
  has(id: string): boolean;
  add(id: string): void;
}

/** `seq` is that of an entry which names the object, by itself or through others. */
interface Named {
  id: string;
  seq: number;
}

type Read = { seq: number } & ({ object: Packed; names: string[] } | { fault: string });

/** Checks the objects that entries name, and those that these name, each of them once. */
export class ObjectAudit {
  readonly #source: ObjectSource;
  readonly #onObject: OnObject | undefined;
  readonly #seen: SeenIds;
  readonly #bad = new Set<string>();

  /** `onObject` is given each sound object, in an order that depends on the entries alone. */
  constructor(source: ObjectSource, onObject?: OnObject, seen: SeenIds = new Set()) {
    this.#seen = seen;
    this.#source = source;
    this.#onObject = onObject;
  }

  async #read({ id, seq }: Named, body: string | undefined, format: Format): Promise<Read> {
    try {
      const names = namedByObject(await readObject(async () => body, id, format.Object));
      return { seq, object: { id, body: body ?? '' }, names };
    } catch (error) {
      if (!(error instanceof PetriError)) throw error;
      this.#bad.add(id);
      return { seq, fault: error.message };
    }
  }

  /** Whether a message is about an object that has already been found missing or altered. */
  hasFaulted(message: string): boolean {
    return this.#bad.has(/[0-9a-f]{64}/.exec(message)?.[0] ?? '');
  }

  /** What is wrong with each entry's objects, by its seq. */
  async faults(entries: readonly Entry[], format: Format): Promise<Map<number, string[]>> {
    const faults = new Map<number, string[]>();
    const waiting: Named[] = [];
    const meet = (ids: readonly string[], seq: number): void => {
      for (const id of ids) {
        if (this.#seen.has(id)) continue;
        waiting.push({ id, seq });
        this.#seen.add(id);
      }
    };
    for (const { envelope, seq } of entries) meet(namedByMessage(envelope.body), seq);
    while (waiting.length > 0) {
      const bodies = await firstObjects(
        this.#source,
        waiting.slice(0, BATCH_OBJECTS).map(({ id }) => id),
      );
      for (const [i, named] of waiting.splice(0, bodies.length).entries()) {
        const read = await this.#read(named, bodies[i], format);
        if ('fault' in read) faults.set(read.seq, [...(faults.get(read.seq) ?? []), read.fault]);
        else {
          meet(read.names, read.seq);
          await this.#onObject?.(read.object);
        }
      }
    }
    return faults;
  }
}
