import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const tree = 'golden';
export const FOLDER = import.meta.dirname;
export const EXPORT = join(FOLDER, 'export.jsonl');

export const END = JSON.parse(readFileSync(EXPORT, 'utf8').trimEnd().split('\n').at(-1)).end;
export const TOTALS = { versions: 20, accepted: 4, rejected: 2, pending: 4, contested: 1, blocked: 8, withdrawn: 1 };

/** The versions as the release listed them, but for one wrong result: n008 is no repeat, since n007 was never scored. */
export const RELEASED = JSON.parse(readFileSync(join(FOLDER, 'versions.json'), 'utf8'));
for (const field of ['repeatOf', 'repeatOfNumber']) delete RELEASED[8][field];

/** A sentence for people may be reworded. Every other field is a promise. */
export const withoutProse = ({ reason, next, ...fields }) => fields;
