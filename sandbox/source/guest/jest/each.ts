// The tables and titles of `test.each`.
import { format, inspect } from '../world/inspect.ts';
import { isObject } from '../world/kinds.ts';

/** The arguments for each row of an array, or of a template whose first line names its columns. */
export function rowsOf(table: unknown, cells: unknown[]): unknown[][] {
  if (!Array.isArray(table) || table.length === 0) throw new TypeError('each needs a table with at least one row.');
  if (!('raw' in table)) return table.every(Array.isArray) ? table : table.map((row) => [row]);
  const headings = String(table[0]).replace(/\s/g, '').split('|');
  if (cells.length === 0 || cells.length % headings.length > 0)
    throw new TypeError(`Each row of the table needs ${headings.length} values.`);
  return Array.from({ length: cells.length / headings.length }, (_, row) => [
    Object.fromEntries(headings.map((heading, column) => [heading, cells[row * headings.length + column]])),
  ]);
}

export function titleOf(template: string, row: unknown[], index: number): string {
  const [first] = row;
  let next = 0;
  return template.replace(/%[sdifjoOp#$%]|\$#|\$(\w+(?:\.\w+)*)/g, (found, path?: string) => {
    if (found === '%%') return '%';
    if (found === '%#' || found === '$#') return String(index);
    if (found === '%$') return String(index + 1);
    if (!path) return next < row.length ? format(found === '%p' ? '%o' : found, row[next++]) : found;
    const keys = path.split('.');
    if (!isObject(first) || !Object.hasOwn(first, keys[0] ?? '')) return found;
    const value = keys.reduce<unknown>((owner, key) => Object(owner)[key], first);
    return typeof value === 'string' ? value : inspect(value);
  });
}
