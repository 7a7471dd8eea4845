// Fits the digest's sections into a number of characters.

import { shortId } from '../../../schema/ids.ts';
import { oneLine } from '../../../schema/text.ts';
import type { Version } from '../../rules/version.ts';
import { numberOf } from '../../rules/version.ts';

/** Text that names versions. The key at the digest's end explains every number that is shown. */
export interface Row {
  text: string;
  names?: readonly Version[];
}

export interface Section {
  /** Always shown. */
  fixed: Row[];
  /** Rows that may have to go, most wanted first. They are made only when there is room to try them. */
  optional?: { count: number; row(index: number): Row; noun: string; reversed?: boolean };
}

/** Someone else's words: on one line and in quotes, so that they can forge no heading, row or escape. */
export const quote = (text: string, max?: number): string => JSON.stringify(oneLine(text, max));

export function rowsOf<T>(
  items: { length: number; at(index: number): T | undefined },
  noun: string,
  row: (item: T) => Row,
): NonNullable<Section['optional']> {
  const rowAt = (index: number): Row => {
    const item = items.at(index);
    return item === undefined ? { text: '' } : row(item);
  };
  return { count: items.length, noun, row: rowAt };
}

const keyEntry = (version: Version): string => `${numberOf(version)}=${shortId(version.id)}`;
const leftOut = (count: number, noun: string): string => `(${count} more ${noun} not shown)`;

/** Sections take turns to add a row, so that no one of them crowds out the rest. */
export function layOut(sections: readonly Section[], maxChars: number): string {
  const named = new Set<Version>();
  let room = maxChars - '\nids: \n'.length;
  const costOf = ({ text, names = [] }: Row): number =>
    [...new Set(names)].reduce(
      (cost, version) => cost + (named.has(version) ? 0 : keyEntry(version).length + 1),
      text.length + 1,
    );
  const take = (row: Row): void => {
    room -= costOf(row);
    for (const version of row.names ?? []) named.add(version);
  };

  const parts = sections.map(({ fixed, optional }) => ({
    fixed,
    optional,
    shown: [] as Row[],
    full: !optional?.count,
  }));
  for (const { fixed, optional } of parts) {
    fixed.forEach(take);
    room -= 1 + (optional?.count ? leftOut(optional.count, optional.noun).length + 1 : 0);
  }
  while (parts.some((part) => !part.full)) {
    for (const part of parts) {
      if (part.full || !part.optional) continue;
      const row = part.optional.row(part.shown.length);
      const fits = costOf(row) <= room;
      if (fits) {
        take(row);
        part.shown.push(row);
      }
      part.full = !fits || part.shown.length === part.optional.count;
    }
  }

  const blocks = parts.map(({ fixed, optional, shown }) => {
    const rows = shown.map((row) => row.text);
    if (optional && optional.count > shown.length) rows.push(leftOut(optional.count - shown.length, optional.noun));
    return [...fixed.map((row) => row.text), ...(optional?.reversed ? rows.reverse() : rows)].join('\n');
  });
  const key = [...named].sort((a, b) => a.index - b.index).map(keyEntry);
  return `${blocks.join('\n\n')}\n\nids: ${key.join(' ')}\n`;
}

export const lines = (...texts: string[]): Row[] => texts.map((text) => ({ text }));

/** Pads cells to the given widths. A longer cell pushes the rest along, and is never cut. */
export function columns(widths: readonly number[], cells: readonly (string | number)[]): string {
  return cells
    .map((cell, i) => String(cell).padEnd(widths[i] ?? 0))
    .join(' ')
    .trimEnd();
}
