// Results go to stdout, and everything else to stderr. All text is made printable here, whoever wrote it.
import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { styleText } from 'node:util';
import { printable } from '../../schema/text.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'magenta' | 'cyan';

/** Our own colours pass through `printable` under a mark that no author can guess. */
const MARK = randomUUID();
const ESCAPE = '\u001b';

const listeners = new AsyncLocalStorage<(text: string) => void>();

/** For work that a program has asked for: its notes go to `listener`, and none to stderr. */
export const withListener = <T>(listener: (text: string) => void, work: () => T): T => listeners.run(listener, work);

/** Whether the process is a program's own, and not the CLI's. */
export const hasListener = (): boolean => listeners.getStore() !== undefined;

let printed = 0;
let progressShown = false;

/** How many times this process has printed to stdout. */
export const resultsPrinted = (): number => printed;

/** Colours text for stdout, when that is a terminal. */
export function paint(style: Style, text: string): string {
  const [open = '', close = ''] = styleText(style, '|', { stream: process.stdout }).replaceAll(ESCAPE, MARK).split('|');
  return open + text + close;
}

function clearProgress(): void {
  if (progressShown) process.stderr.write(`\r${ESCAPE}[K`);
  progressShown = false;
}

/** Writes bytes that a program will read, such as log lines, exactly as they are. */
export function printRaw(text: string): void {
  clearProgress();
  printed++;
  process.stdout.write(process.stdout.isTTY ? printable(text) : text);
}

export function printText(text: string): void {
  clearProgress();
  printed++;
  if (text !== '') process.stdout.write(`${printable(text.replace(/\n$/, '')).replaceAll(MARK, ESCAPE)}\n`);
}

export function printJson(value: unknown, indent = 2): void {
  printText(JSON.stringify(value, undefined, indent));
}

export function note(text: string, style: Style = 'dim'): void {
  const listener = listeners.getStore();
  if (listener) {
    listener(printable(text));
    return;
  }
  clearProgress();
  process.stderr.write(`${styleText(style, printable(text), { stream: process.stderr })}\n`);
}

export const warn = (text: string): void => note(`Warning: ${text}`, 'yellow');

const QUIET_MS = 3000;

/** One line that redraws itself in a terminal, and a plain line every few seconds in a pipe. */
export function progress(label: string): (done: number, total: number) => void {
  let last = Date.now();
  return (done, total) => {
    const line = printable(`${label} ${done}/${total}`);
    if (process.stderr.isTTY && !hasListener()) {
      process.stderr.write(`\r${line}${ESCAPE}[K`);
      progressShown = true;
      if (done === total) clearProgress();
    } else if (Date.now() - last >= QUIET_MS) {
      last = Date.now();
      note(line);
    }
  };
}

/** Says what is being waited for, if the wait turns out to be long. */
export async function waitingFor<T>(what: string, work: Promise<T>): Promise<T> {
  const started = Date.now();
  const timer = setInterval(
    () => note(`Waiting for ${what} (${Math.round((Date.now() - started) / 1000)} s)`),
    QUIET_MS * 2,
  );
  return work.finally(() => clearInterval(timer));
}

const visibleLength = (text: string): number => text.replaceAll(new RegExp(`${MARK}\\[\\d+m`, 'g'), '').length;

/** Rows with their columns lined up. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, visibleLength(cell));
  return rows
    .map((row) =>
      row
        .map((cell, i) => cell + ' '.repeat((widths[i] ?? 0) - visibleLength(cell)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export const indent = (text: string, spaces = 2): string => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
