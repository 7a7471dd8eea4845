export function allocate(total, weights) {
  const sum = weights.reduce((a, b) => a + b, 0);
  if (sum === 0) throw new RangeError('at least one weight must be positive');
  const amount = Math.abs(total);
  const shares = weights.map((weight) => Math.floor((amount * weight) / sum));
  const lost = weights.map((weight) => (amount * weight) % sum);
  const left = amount - shares.reduce((a, b) => a + b, 0);
  const order = weights.map((_, i) => i).sort((a, b) => lost[b] - lost[a] || a - b);
  for (const i of order.slice(0, left)) shares[i]++;
  return total < 0 ? shares.map((share) => 0 - share) : shares;
}
