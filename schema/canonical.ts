import { PetriError } from './errors.ts';

const KEY = /^[a-z][A-Za-z0-9]*$/;

function refuse(what: string): never {
  throw new PetriError('bad-input', `Canonical JSON cannot hold ${what}.`);
}

/**
 * RFC 8785, narrowed so that every language writes the same bytes: safe integers only, no null, ASCII keys and no
 * lone surrogates. A property whose value is undefined is left out.
 */
export function canonical(value: unknown): string {
  if (typeof value === 'string') return value.isWellFormed() ? JSON.stringify(value) : refuse('a lone surrogate');
  if (typeof value === 'number') return Number.isSafeInteger(value) ? String(value) : refuse(`the number ${value}`);
  if (typeof value === 'boolean') return String(value);
  if (typeof value !== 'object' || value === null) return refuse(value === null ? 'null' : typeof value);
  if (Array.isArray(value)) return `[${Array.from(value, canonical).join(',')}]`;
  if (Object.prototype.toString.call(value) !== '[object Object]') return refuse('anything but plain data');

  const members: string[] = [];
  for (const [key, member] of Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (member === undefined) continue;
    if (!KEY.test(key)) refuse(`the key ${JSON.stringify(key.slice(0, 40))}`);
    members.push(`"${key}":${canonical(member)}`);
  }
  return `{${members.join(',')}}`;
}
