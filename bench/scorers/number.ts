// The `number` scorer: finds the number that an answer gives, and compares it with the expected one.
import { type Amount, amountsIn, amountText, SCALES } from '../files/numbers.ts';
import type { Score } from '../trial.ts';
import { allOrNothing, quoted } from './score.ts';

const UNITS =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const WORD = new RegExp(
  `\\b(?:(${TENS.join('|')})(?:[ -](${UNITS.slice(1, 10).join('|')}))?|(${UNITS.join('|')}))\\b`,
  'g',
);

/** Numbers below a hundred that are spelled out, as digits. Part of a larger one would be misread, so that is left. */
function withDigits(text: string): string {
  if (/hundred|thousand/i.test(text)) return text;
  return text.toLowerCase().replace(WORD, (_, tens?: string, added?: string, alone?: string) => {
    return String((tens ? 10 * TENS.indexOf(tens) + 20 : 0) + UNITS.indexOf(added ?? alone ?? 'zero'));
  });
}

/** The ways to mark a result, the surest first. */
const MARKS = [
  /\\boxed\{((?:[^{}]|\{[^{}]{0,40}\}){1,80})\}/g,
  /(?:\banswer\b[*_ ]{0,3}(?:is\b|[:=])|^####(?= *\S+$))[\s:*_]{0,9}(.{1,200}?)(?=[.!;]\s|,\s|$)/gim,
];
const BOLD = /\*\*(.{1,80}?)\*\*/g;
/** Not a heading, such as "Step 1" or "1. Add". */
const STARTS_WITH_AMOUNT = /^\W{0,3}\d(?!\d*[.):] )/;

const hasDigit = (text: string): boolean => /\d/.test(text);
const lastMarked = (text: string, mark: RegExp): string | undefined =>
  Array.from(text.matchAll(mark), ([, inner = '']) => inner).findLast(hasDigit);

/** What a sentence comes to: its part after any sum, without its asides. */
function resultIn(sentence: string): Amount[] {
  const direct = sentence.replace(/(?<!\\)\([^()]{0,200}\)/g, '');
  const sides = (hasDigit(direct) ? direct : sentence).split(/[=≈]/);
  return amountsIn(sides.findLast(hasDigit) ?? '');
}

/**
 * The number that is marked as the answer, or else the last one, passing over those that only repeat the question. The
 * expected value has no say in this, so an answer gains nothing by listing many.
 */
function amountGiven(answer: string, question: string): Amount | undefined {
  const text = /\p{N}/u.test(answer) ? answer : withDigits(answer);
  for (const mark of MARKS) {
    const [marked] = resultIn(lastMarked(text, mark) ?? '');
    if (marked) return marked;
  }
  const [bold, other] = Array.from(text.matchAll(BOLD), ([, inner = '']) => inner).filter((inner) =>
    STARTS_WITH_AMOUNT.test(inner),
  );
  if (bold && !other) return resultIn(bold)[0];
  const [lead = ''] = text.trim().split('\n', 1);
  const isAlone =
    /^[\s*$-]*\d[\d,.]*[%*]*$/.test(lead) && !/^\d\.$/.test(lead) && /\n.*\p{L}/u.test(text.slice(0, 1000));
  const sentence = isAlone
    ? lead
    : text.split(/\n|(?<=[.!?])\s/).findLast((part) => /\p{N}/u.test(part) && amountsIn(part).length > 0);
  const found = resultIn(lastMarked(sentence ?? '', BOLD) ?? sentence ?? '');
  const amounts = found.length > 0 ? found : amountsIn(sentence ?? '');
  const asked = new Set(amounts.length > 1 ? amountsIn(question).map(({ value }) => value) : []);
  return amounts.findLast(({ value }) => !asked.has(value)) ?? amounts.at(-1);
}

/** Whether `short` is `long`, or is `long` rounded to at least two decimals and three digits. */
function roundsTo(long: number, short: number): boolean {
  if (Number.isInteger(long) && Number.isInteger(short)) return long === short;
  const isNear = (gap: number): boolean => Math.abs(long - short) <= gap + 4 * Number.EPSILON * Math.abs(short);
  const [whole = '', decimals = ''] = String(Number(Math.abs(short).toPrecision(15))).split('.');
  const isRounded = /^\d{2,}$/.test(decimals) && Number(whole + decimals) >= 100;
  return Number.isFinite(short) && isNear(isRounded ? 0.5 / 10 ** decimals.length : 0);
}

function isSame(a: Amount, b: Amount): boolean {
  const agree = (x: number, y: number): boolean => roundsTo(x, y) || roundsTo(y, x);
  const scaled = ({ value, scale = '' }: Amount): number => value * (SCALES[scale] ?? 1);
  if (a.long && b.long) return amountText(a) === amountText(b);
  if (a.scale === b.scale) return agree(a.value, b.value);
  // A question may ask for a percentage, or for millions, and one side then leaves the scale out.
  return agree(scaled(a), scaled(b)) || (!(a.scale && b.scale) && agree(a.value, b.value));
}

export function scoreNumber(expected: Amount, answer: string, question: string): Score {
  const given = amountGiven(answer, question);
  return allOrNothing(
    given !== undefined && isSame(expected, given),
    () => `Expected ${amountText(expected)}, and got ${given ? amountText(given) : `no number in ${quoted(answer)}`}.`,
  );
}
