// Other people's JSON. The proxy passes on what it does not read, in its order, so it takes such JSON apart with no schema.
import { isRecord } from '../../schema/parse.ts';

export type Json = Record<string, unknown>;

/** An empty object for anything else, so that a path can be followed. */
export const objectIn = (value: unknown): Json => (isRecord(value) ? value : {});

/** The objects of a list, or a lone one. */
export const objectsIn = (value: unknown): Json[] => (Array.isArray(value) ? value : [value]).filter(isRecord);

export const stringIn = (value: unknown): string => (typeof value === 'string' ? value : '');
