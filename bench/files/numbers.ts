// Reads numbers as spreadsheets save them and as models write them.

export type DecimalMark = '.' | ',';

export interface Amount {
  /** As it is written, before any scale. */
  value: number;
  /** The digits of a whole number that is too large for `value` to hold exactly. */
  long?: string;
  /** The word or sign that multiplies it, such as `%` or `million`. */
  scale?: string;
  /** The decimal mark that its digits show. In `1,234` and `1.234` the mark may as well part thousands. */
  mark?: DecimalMark | 'either';
}

export const SCALES: Record<string, number> = { '%': 0.01, thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12 };

const SHORT_SCALES: Record<string, string> = { K: 'thousand', M: 'million', B: 'billion', BN: 'billion' };

const GROUPED = String.raw`[1-9]\d{0,2}(?:(?:,\d\d){0,5}(?:,\d{3}){1,9}(?:\.\d+)?|(?:\.\d{3}){1,9},\d+|(?:\.\d{3}){2,9}|(?:[ '’_]\d{3}){1,9}(?:[.,]\d+)?)(?!\d)`;
const PLAIN = String.raw`(?<!\d,)\d+,\d+(?![.,]?\d)|\d+(?:\.\d+)?|\.\d+`;

/** A digit after a letter or a caret is part of a name or a unit, as in CO2 and m^2. A hyphen after one is no sign. */
const AMOUNT = new RegExp(
  String.raw`(?<![a-z\d^]|\^-|\d\.)(?:(?<minus>(?<!\))-|minus |negative )(?:\p{Sc} ?)?)?` +
    String.raw`(?:(?<whole>\d+) (?=\d+/\d))?(?<digits>${GROUPED}|${PLAIN})` +
    String.raw`(?:/(?<under>[1-9]\d*)|(?:e| ?[x×*] ?10\^)(?<power>[+-]?\d{1,3}))?` +
    String.raw`(?: ?(?<scale>%|per ?cent\b|thousand\b|[mb]illion\b|trillion\b))?`,
  'giu',
);

/** Takes out the typography and the LaTeX that may stand inside a number. */
const plainly = (text: string): string =>
  text
    .replace(/[⁻⁰¹²³⁴-⁹]+/g, '^$&')
    .replace(/[¼-¾⅐-⅞]/g, ' $&')
    .normalize('NFKC')
    .replace(/[−–]/g, '-')
    .replaceAll('⁄', '/')
    .replace(/\\[dt]?frac\{(-?\d+)\}\{(\d+)\}/g, '$1/$2')
    .replace(/(?<=\d)(?:[kKMB]|bn)\b/g, (short) => ` ${SHORT_SCALES[short.toUpperCase()]}`)
    .replace(/\\times|\\cdot/g, '×')
    .replace(/\{(,|-?\d+)\}/g, (braced, inner, at, all) => (inner === ',' || all[at - 1] === '^' ? inner : braced))
    .replace(/\\[,!]|\\(?=[$%])/g, '')
    .replace(/\b(?:USD|EUR|GBP|CHF|Rs\.?)(?=\d)/g, '$');

function markOf(digits: string): Amount['mark'] {
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)) return 'either';
  const marks = digits.replace(/[^.,]/g, '');
  if (marks === '') return undefined;
  // A mark that comes twice parts thousands.
  return marks.endsWith(',') === /(,,|\.\.)$/.test(marks) ? '.' : ',';
}

/** The numbers of a text, in their order. `usual` is the decimal mark where the digits leave it open. */
export function amountsIn(text: string, usual: DecimalMark = '.'): Amount[] {
  return Array.from(plainly(text).matchAll(AMOUNT), ({ groups = {} }) => {
    const { minus, whole = '0', digits = '', under = '1', power = '0' } = groups;
    const mark = markOf(digits);
    const isComma = (mark === 'either' ? usual : mark) === ',';
    const numeral = digits.replace(isComma ? /[^\d,]/g : /[^\d.]/g, '').replace(',', '.');
    const size = Number(whole) + Number(`${numeral}e${power}`) / Number(under);
    const scale = groups.scale?.toLowerCase().replace(/^per.*/, '%');
    const isLong = !Number.isSafeInteger(size) && /^\d+$/.test(numeral) && power === '0' && under === '1';
    const long = isLong ? `${minus ? '-' : ''}${numeral}` : undefined;
    return { value: minus && size ? -size : size, long, scale, mark };
  });
}

/** One spelling for every way to write an amount, which reads back the same in any locale. */
export const amountText = ({ value, long, scale = '' }: Amount): string =>
  `${long ?? value}${scale.length > 1 ? ' ' : ''}${scale}`;
