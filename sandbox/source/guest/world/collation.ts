// QuickJS has no locale data. This gives the order that Node gives in English, for Latin text.

/** The ASCII characters that are not letters or digits, in collation order. */
const MARKS = '\t\n\v\f\r _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$';
/** The common accents, in collation order. */
const ACCENTS = '\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0327\u0328\u0304';

interface Collation {
  numeric?: boolean;
  sensitivity?: string;
  caseFirst?: string;
}

const order = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** Three strings that order text by its letters, then its accents, then its case. */
function sortKeys(text: string, { numeric, caseFirst }: Collation): [string, string, string] {
  const decomposed = text.normalize('NFD').replaceAll('ß', 'ss');
  // A number sorts by its length first, which a run of nines and a zero spells.
  const spelled = numeric
    ? decomposed.replace(/0*(\d+)/g, (_, digits: string) => `${'9'.repeat(digits.length)}0${digits}`)
    : decomposed;
  let letters = '';
  let accents = '';
  let cases = '';
  for (const char of spelled) {
    if (char >= '\u0300' && char <= '\u036f') {
      accents += ACCENTS.includes(char) ? String.fromCharCode(1 + ACCENTS.indexOf(char)) : char;
      continue;
    }
    const lower = char.toLowerCase();
    letters += MARKS.includes(char) ? String.fromCharCode(MARKS.indexOf(char)) : lower;
    accents += '\0';
    cases += (lower === char) === (caseFirst === 'upper') ? '1' : '0';
  }
  return [letters, accents, cases];
}

function isPlain(text: string): boolean {
  return /^[a-zA-Z0-9 ]*$/.test(text);
}

export const stringLocale = {
  localeCompare(this: string, other: unknown, _locales?: unknown, options?: Collation): number {
    const a = String(this);
    const b = String(other);
    const quick = !options && isPlain(a + b) ? order(a.toLowerCase(), b.toLowerCase()) : 0;
    if (quick !== 0 || a === b) return quick;
    const { sensitivity = 'variant' } = options ?? {};
    const left = sortKeys(a, options ?? {});
    const right = sortKeys(b, options ?? {});
    return (
      order(left[0], right[0]) ||
      (sensitivity === 'variant' || sensitivity === 'accent' ? order(left[1], right[1]) : 0) ||
      (sensitivity === 'variant' || sensitivity === 'case' ? order(left[2], right[2]) : 0)
    );
  },
};
