export function ordinal(n) {
  if (!Number.isInteger(n)) throw new TypeError('n must be an integer');
  const lastTwo = Math.abs(n) % 100;
  if (lastTwo >= 11 && lastTwo <= 13) return `${n}th`;
  return n + (['th', 'st', 'nd', 'rd'][lastTwo % 10] ?? 'th');
}
