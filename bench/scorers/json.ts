// The `json` scorer: the share of the expected fields that an answer's JSON matches.
import { LIMITS } from '../../schema/limits.ts';
import { isRecord } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import type { Score } from '../trial.ts';
import { comparable, FULL_BP, quoted } from './score.ts';

const MAY_BE_JSON = /^(\[|\{\s*["}])/;

/** The outermost JSON objects, or lists, in a text that may have fences and prose around them. */
function valuesIn(text: string, [open, close]: string): object[] {
  const starts: number[] = [];
  const found: { start: number; value: object }[] = [];
  let isQuoted = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (isQuoted) {
      if (char === '\\') at++;
      isQuoted = char !== '"' && char !== '\n';
    } else if (char === '"') isQuoted = starts.length > 0;
    else if (char === open) starts.push(at);
    else if (char === close && starts.length > 0) {
      const start = starts.pop() ?? 0;
      // Each level is parsed again with the one around it, so without a limit the time would grow with the square.
      if (starts.length > LIMITS.jsonDepth || !MAY_BE_JSON.test(text.slice(start, at + 1))) continue;
      try {
        const value: object = JSON.parse(text.slice(start, at + 1));
        found.length = found.findLastIndex((before) => before.start < start) + 1;
        found.push({ start, value });
      } catch {
        // Prose has brackets too.
      }
    }
  }
  return found.map(({ value }) => value);
}

/** The last value of the expected shape, since a model corrects itself downward. What the fields hold has no say. */
function valueGiven(answer: string, expected: object): object | undefined {
  const isList = Array.isArray(expected);
  const values = valuesIn(answer, isList ? '[]' : '{}');
  const keys = Object.keys(expected);
  const shared = values.map((value) => keys.filter((key) => Object.hasOwn(value, key)).length);
  return values[shared.lastIndexOf(shared.reduce((most, count) => Math.max(most, count), 0))];
}

function shown(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  if (typeof value !== 'object' || value === null) return String(value);
  return Array.isArray(value) ? `a list of ${value.length}` : 'an object';
}

/** For a value with no fields or items. Tables often save a number as text, so an expected "12" takes 12 too. */
function isSameLeaf(expected: unknown, given: unknown): boolean {
  if (Array.isArray(expected)) return Array.isArray(given) && given.length === 0;
  if (isRecord(expected)) return isRecord(given);
  if (typeof expected !== 'string') return expected === given;
  return (typeof given === 'string' || typeof given === 'number') && comparable(expected) === comparable(String(given));
}

/** From 0 to 1. The fields of one level weigh alike, so a long list counts for no more than its neighbour. */
function share(expected: unknown, given: unknown, path: string, misses: string[]): number {
  const mean = (shares: number[], count: number): number => shares.reduce((sum, one) => sum + one, 0) / count;
  if (Array.isArray(expected) && Array.isArray(given) && expected.length > 0) {
    if (given.length > expected.length)
      misses.push(`${path || 'the list'} has ${given.length} items, not ${expected.length}`);
    const shares = expected.map((item, i) => share(item, given[i], `${path}[${i}]`, misses));
    return mean(shares, Math.max(expected.length, given.length));
  }
  if (isRecord(expected) && isRecord(given) && Object.keys(expected).length > 0) {
    const shares = Object.entries(expected).map(([key, field]) =>
      share(field, Object.hasOwn(given, key) ? given[key] : undefined, path ? `${path}.${key}` : key, misses),
    );
    return mean(shares, shares.length);
  }
  if (isSameLeaf(expected, given)) return 1;
  misses.push(given === undefined ? `${path} is missing` : `${path} is ${shown(given)}, not ${shown(expected)}`);
  return 0;
}

export function scoreJson(expected: object, answer: string): Score {
  const given = valueGiven(answer, expected);
  if (!given)
    return { scoreBp: 0, why: `Found no JSON ${Array.isArray(expected) ? 'list' : 'object'} in ${quoted(answer)}.` };
  const misses: string[] = [];
  const scoreBp = Math.round(FULL_BP * share(expected, given, '', misses));
  if (misses.length === 0) return { scoreBp };
  const more = misses.length > 3 ? `; and ${misses.length - 3} more` : '';
  return {
    scoreBp: Math.min(scoreBp, FULL_BP - 1),
    why: `${oneLine(misses.slice(0, 3).join('; ').toWellFormed(), 300)}${more}.`,
  };
}
