// Numbers as a comparison shows them.
export const grouped = (count: number): string => count.toLocaleString('en-US');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${grouped(count)} ${count === 1 ? one : many}`;

/** Basis points as percent or points, with one decimal. */
export const tenths = (bp: number): number => (Math.sign(bp) * Math.round(Math.abs(bp) / 10)) / 10;

export const percent = (bp: number): string => `${tenths(bp)}%`;

export const signed = (amount: number): string => (amount === 0 ? '0' : `${amount < 0 ? '-' : '+'}${Math.abs(amount)}`);
