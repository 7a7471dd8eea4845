function range(from, to) {
  const step = from <= to ? 1 : -1;
  return Array.from({ length: Math.abs(to - from) + 1 }, (_, i) => String(from + i * step));
}

function expandGroup(parts) {
  if (parts.length > 1) return parts.flatMap(expandBraces);
  const ends = /^(-?\d+)\.\.(-?\d+)$/.exec(parts[0]);
  if (ends) return range(Number(ends[1]), Number(ends[2]));
  return expandBraces(parts[0]).map((inner) => `{${inner}}`);
}

export function expandBraces(pattern) {
  const open = pattern.indexOf('{');
  if (open < 0) return [pattern];
  const parts = [''];
  let at = open + 1;
  for (let depth = 0; depth > 0 || pattern[at] !== '}'; at++) {
    const char = pattern[at];
    if (char === '{') depth++;
    if (char === '}') depth--;
    if (char === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += char;
  }
  const tails = expandBraces(pattern.slice(at + 1));
  return expandGroup(parts).flatMap((middle) => tails.map((tail) => pattern.slice(0, open) + middle + tail));
}
