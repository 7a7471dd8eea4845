const UNITS = { d: 86400000, h: 3600000, m: 60000, s: 1000, ms: 1 };
const PART = /(\d+(?:\.\d+)?)(ms|d|h|m|s)/g;

export function parseDuration(text) {
  const parts = [...text.matchAll(PART)];
  if (parts.length === 0 || text.replace(PART, '').trim() !== '') return null;
  let total = 0;
  let previous = Infinity;
  for (const [, amount, unit] of parts) {
    if (UNITS[unit] >= previous) return null;
    previous = UNITS[unit];
    total += Number(amount) * previous;
  }
  return Math.round(total);
}
