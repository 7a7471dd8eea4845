const PROPERTY = /\\p\{\w+\}/g;
const CLASS_WITH_PROPERTY = /\[[^[\]]*\\p\{[^[\]]*\]/g;

const escaped = (point: number): string => `\\u{${point.toString(16)}}`;

function rangesOf(property: string): string {
  const pattern = new RegExp(property, 'u');
  const has = (point: number): boolean => point <= 0x10ffff && pattern.test(String.fromCodePoint(point));
  let ranges = '';
  for (let point = 0; point <= 0x10ffff; point++) {
    if (!has(point)) continue;
    const first = point;
    while (has(point + 1)) point++;
    ranges += `${escaped(first)}-${escaped(point)}`;
  }
  return ranges;
}

/** Writes out each `\p{…}` as ranges. Unicode gains letters every year, and a verdict must not follow the runtime's tables. */
export function withFixedUnicode(code: string): string {
  const fixed = code.replace(CLASS_WITH_PROPERTY, (members) => members.replace(PROPERTY, rangesOf));
  const [left] = fixed.match(PROPERTY) ?? [];
  if (left) throw new Error(`Put ${left} in a character class, so that it can be written out as ranges.`);
  return fixed;
}
