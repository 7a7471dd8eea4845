const LONGEST_MS = 60 * 60_000;

export const backOff = (times: number, base = 1000): number => Math.min(base * 2 ** times, LONGEST_MS);
