const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
const round = (value) => Math.round(value * 10) / 10;

export function formatBytes(bytes) {
  if (!Number.isInteger(bytes) || bytes < 0) throw new RangeError('bytes must be a whole number');
  let value = bytes;
  let unit = 0;
  while (round(value) >= 1024 && unit < UNITS.length - 1) {
    value /= 1024;
    unit++;
  }
  return `${round(value)} ${UNITS[unit]}`;
}
