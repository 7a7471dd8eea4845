import { PetriError } from './errors.ts';

const KEY = /^[a-z][A-Za-z0-9]*$/;

/** Ids, keys and signatures need no escaping, and finding that out costs less than JSON.stringify does. */
const PLAIN = /^[\w./-]*$/;

function refuse(what: string): never {
  throw new PetriError('bad-input', `Canonical JSON cannot hold ${what}.`);
}

function quote(text: string): string {
  if (PLAIN.test(text)) return `"${text}"`;
  return text.isWellFormed() ? JSON.stringify(text) : refuse('a lone surrogate');
}

const isPlainData = (value: object): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === '[object Object]';

/**
 * RFC 8785, narrowed so that every language writes the same bytes: safe integers only, no null, ASCII keys and no
 * lone surrogates. A property whose value is undefined is left out.
 */
export function canonical(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'number') return Number.isSafeInteger(value) ? String(value) : refuse(`the number ${value}`);
  if (typeof value === 'boolean') return String(value);
  if (typeof value !== 'object' || value === null) return refuse(value === null ? 'null' : typeof value);
  if (Array.isArray(value)) return `[${Array.from(value, canonical).join(',')}]`;
  if (!isPlainData(value)) return refuse('anything but plain data');

  let members = '';
  for (const key of Object.keys(value).sort()) {
    const member = value[key];
    if (member === undefined) continue;
    if (!KEY.test(key)) refuse(`the key ${JSON.stringify(key.slice(0, 40))}`);
    members += `${members ? ',' : ''}"${key}":${canonical(member)}`;
  }
  return `{${members}}`;
}
