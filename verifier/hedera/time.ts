// Hedera writes a time as SECONDS.NANOS, which does not fit a float, and a transaction id as PAYER@TIME.
export const SECOND = 1_000_000_000n;
export const TIME = /^\d{1,12}\.\d{9}$/;

export const nanosOf = (time: string): bigint => BigInt(time.replace('.', ''));
export const timeOf = (nanos: bigint): string => `${nanos / SECOND}.${String(nanos % SECOND).padStart(9, '0')}`;
export const isoOf = (time: string): string => new Date(Number(nanosOf(time) / 1_000_000n)).toISOString();

/** When a transaction became valid. An id that says no time gives 0. */
export function startOf(transaction: string): bigint {
  const time = transaction.slice(transaction.indexOf('@') + 1);
  return TIME.test(time) ? nanosOf(time) : 0n;
}
