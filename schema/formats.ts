// A tree's first entry fixes its format, and so its schemas and its rules.

import type { z } from 'zod';
import { canonical } from './canonical.ts';
import { PetriError } from './errors.ts';
import { Message as Message1 } from './format1/messages.ts';
import { PetriObject as Object1, Reply as Reply1 } from './format1/objects.ts';
import { Message as Message2, TAPE_PARTS as TAPE_PARTS_2 } from './format2/messages.ts';
import { PetriObject as Object2, Reply as Reply2 } from './format2/objects.ts';
import { Message } from './messages.ts';
import { type ObjectSource, PetriObject, readObject } from './objects.ts';
import { parseShape } from './parse.ts';
import { TAPE_PARTS } from './sealed.ts';
import { Reply } from './tape.ts';

/** What a format's schemas give is always of the newest format's types, so one reducer reads them all. */
export interface Format {
  number: number;
  Message: z.ZodType<Message>;
  Object: z.ZodType<PetriObject>;
  /** Drops what this format's tapes have no place for. */
  Reply: z.ZodType<Reply>;
  /** The engine that a new tree of this format gets. */
  engine: number;
  /** What a version is measured against. */
  comparesWith: 'parent' | 'baseline';
  /** Whether its messages may carry `genesis`. */
  hasGenesis: boolean;
  /** Whether it has a place for sealed tasks, merges, replications, successors, tools and served names. */
  extended: boolean;
  /** `rounds` is the rule of `petri compare`, on means and on cost as it is billed. `signs` is on medians. */
  rule: 'signs' | 'rounds';
  /** The most parts of one sealed tape. */
  tapeParts: number;
}

export const FORMATS: readonly Format[] = [
  {
    number: 1,
    Message: Message1,
    Object: Object1,
    Reply: Reply1.strip(),
    engine: 1,
    comparesWith: 'parent',
    hasGenesis: false,
    extended: false,
    rule: 'signs',
    tapeParts: 0,
  },
  {
    number: 2,
    Message: Message2,
    Object: Object2,
    Reply: Reply2.strip(),
    engine: 2,
    comparesWith: 'baseline',
    hasGenesis: true,
    extended: true,
    rule: 'signs',
    tapeParts: TAPE_PARTS_2,
  },
  {
    number: 3,
    Message,
    Object: PetriObject,
    Reply,
    engine: 3,
    comparesWith: 'baseline',
    hasGenesis: true,
    extended: true,
    rule: 'rounds',
    tapeParts: TAPE_PARTS,
  },
];

export const NEWEST_FORMAT: number = FORMATS.length;

export function formatOf({ tree, format = 1 }: { tree: string; format?: number }): Format {
  const known = FORMATS.find(({ number }) => number === format);
  if (known) return known;
  throw new PetriError(
    'unknown-format',
    `Tree ${tree} has format ${format}, and this build knows formats up to ${NEWEST_FORMAT}. Upgrade Petri.`,
  );
}

/** Throws unless a message, which the newest format has already read, is of this format too. */
export function requireMessageOf(format: Format, message: Message): void {
  if (format.number === NEWEST_FORMAT) return;
  // What is signed has no field whose value is undefined.
  parseShape(format.Message, JSON.parse(canonical(message)), `In a format ${format.number} tree, the message`);
}

/** A server keeps the objects of all its trees together, so an older tree's reader has to refuse the newer ones. */
export function inFormat(format: Format, source: ObjectSource): ObjectSource {
  if (format.number === NEWEST_FORMAT) return source;
  return async (id) => {
    const body = await source(id);
    await readObject(async () => body, id, format.Object);
    return body;
  };
}
