// Reads an expected value as its scorer needs it. A task is checked with these when it is read, before anything is spent.
import { messageOf, PetriError } from '../../schema/errors.ts';
import { parseJson } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { type Amount, amountsIn, type DecimalMark } from './numbers.ts';

const unfit = (where: string, expected: string, cause: string): PetriError =>
  new PetriError('bad-input', `${where} expects "${oneLine(expected, 60)}", which ${cause}`);

/** A JavaScript pattern. Its flags may be written as `/yes/i` or as `(?i)yes`. */
export function expectedPattern(expected: string, where: string): RegExp {
  const written =
    /^\/(?<source>.+)\/(?<flags>[gimsu]*)$/s.exec(expected) ?? /^\(\?(?<flags>[ims]+)\)(?<source>.+)/s.exec(expected);
  const { source = expected, flags = '' } = written?.groups ?? {};
  const unescaped = source.replaceAll('\\\\', '');
  // JavaScript would take these for plain letters, and never match.
  const foreign = /\\[AZz]|\[:[a-z]+:\]/.exec(unescaped)?.[0];
  if (foreign)
    throw unfit(where, expected, `uses ${foreign}. JavaScript's patterns lack it: use ^, $ or a class such as [a-z].`);
  try {
    return new RegExp(
      source,
      flags.replace(/[gu]/g, '') + (flags.includes('u') || /\\[pPu]\{/.test(unescaped) ? 'u' : ''),
    );
  } catch (error) {
    throw unfit(where, expected, `is not a valid pattern: ${messageOf(error).split(': ').at(-1)}. Correct it.`);
  }
}

/** An object or a list, with something in it to compare. */
export function expectedJson(expected: string, where: string): object {
  const value = parseJson(expected, `The expected value of ${where}`);
  if (typeof value === 'object' && value !== null && Object.keys(value).length > 0) return value;
  throw unfit(where, expected, 'has no fields for the json scorer to compare. Correct it, or choose another --scorer.');
}

/** One number, with any unit or currency. Accountants write -5 as (5) or 5-, and GSM8K ends with `#### 18`. */
export function expectedAmount(expected: string, where: string, mark?: DecimalMark): Amount {
  const cell = expected.replace(/^.*\n#### /s, '').replace(/^\p{Sc}? *\((.*)\)$|^(.*\d)-$/u, '-$1$2');
  const [amount, other] = amountsIn(cell, mark);
  if (amount && !other && (amount.long || Number.isFinite(amount.value))) return amount;
  throw unfit(where, expected, 'is not one number. Correct it, or choose another --scorer.');
}
