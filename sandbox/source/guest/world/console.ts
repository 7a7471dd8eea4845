import { send } from '../host.ts';
import { format } from './inspect.ts';

const MAX_LINE = 4097;
let full = false;

export function log(...values: unknown[]): void {
  if (!full) full = send('log', format(...values).slice(0, MAX_LINE)) === 'full';
}

export const assertionFailed = (values: unknown[]): string =>
  values.length > 0 ? `Assertion failed: ${format(...values)}` : 'Assertion failed';

const PRINTING = ['log', 'info', 'debug', 'warn', 'error', 'trace', 'dir', 'table', 'group', 'groupCollapsed'];
const SILENT = ['groupEnd', 'time', 'timeLog', 'timeEnd', 'count', 'countReset', 'clear'];

export const console = {
  ...Object.fromEntries(PRINTING.map((name) => [name, log])),
  ...Object.fromEntries(SILENT.map((name) => [name, (): void => {}])),
  assert(condition: unknown, ...values: unknown[]): void {
    if (!condition) log(assertionFailed(values));
  },
};
