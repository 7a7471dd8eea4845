// How numbers and names are worded for people, in every view. Scores come in basis points, and leave as percent or points.

export const grouped = (count: number): string => count.toLocaleString('en-US');

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** `plural` for counts that run to thousands. */
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${grouped(count)} ${count === 1 ? one : many}`;

/** Basis points as percent or points, with one decimal. It takes two where one would show some as none, or as all. */
export function tenths(bp: number): number {
  const rounded = Math.round(Math.abs(bp) / 10) * 10;
  return (Math.sign(bp) * (rounded === 0 || rounded === 10_000 ? Math.round(Math.abs(bp)) : rounded)) / 100 || 0;
}

const signed = (amount: number): string => (amount > 0 ? `+${amount}` : String(amount));
const inPoints = (figure: string): string => `${figure} ${/^[+-]?1$/.test(figure) ? 'point' : 'points'}`;

/** A score: `62.5%`. */
export const percent = (bp: number): string => `${tenths(bp)}%`;

/** A change in cost, as a share of what it was: `-30%`. */
export const percentChange = (bp: number): string => `${signed(tenths(bp))}%`;

/** A distance between scores, such as a margin: `5 points`. */
export const points = (bp: number): string => inPoints(String(tenths(bp)));

/** A change in score: `+12.5 points`. */
export const signedPoints = (bp: number): string => inPoints(signed(tenths(bp)));

/** The change between two scores, taken from the scores as they are shown, so that the three figures add up. */
export const pointsBetween = (fromBp: number, toBp: number): string =>
  inPoints(signed(Math.round(100 * (tenths(toBp) - tenths(fromBp))) / 100 || 0));

/** An interval of a change, in points. Its ends are rounded outwards, but never onto zero, which would contradict a verdict. */
export function intervalText([lowBp = -10_000, highBp = 10_000]: readonly number[] = []): string {
  const end = (bp: number, round: (tenths: number) => number): string => signed(round(bp / 10) / 10 || bp / 100);
  return `${end(lowBp, Math.floor)} to ${end(highBp, Math.ceil)}`;
}

export const formatP = (pBp: number): string => (pBp <= 1 ? 'p ≤ 0.0001' : `p = ${pBp / 10_000}`);

/** Text as it must be typed in a shell to stay one word. */
export const shellWord = (text: string): string =>
  /^[\w./@:=+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
