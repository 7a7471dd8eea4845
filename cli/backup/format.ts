// An export is JSON Lines: a header, then objects and entries, then an end marker. docs/backups.md describes it.
import { z } from 'zod';
import { canonical } from '../../schema/canonical.ts';
import { Count, Id, TreeName } from '../../schema/fields.ts';
import type { Packed } from '../../schema/objects.ts';

export const FORMAT = 'petri/export/1';

export const Header = z.object({ protocol: z.string().startsWith('petri/export/'), tree: TreeName.optional() });
export const End = z.object({ end: z.object({ entries: Count, head: Id, objects: Count }) });
export type End = z.infer<typeof End>;

export const headerLine = (tree: string): string => canonical({ protocol: FORMAT, tree });
export const endLine = (end: End['end']): string => canonical({ end });
export const objectLine = ({ id, body }: Packed): string => `{"id":"${id}","object":${body}}`;

/** An object's bytes are cut out of its line and never parsed, so what is audited is what the file holds. */
export const OBJECT_START = /^\{"id":"([0-9a-f]{64})","object":/;
