// What the scorers of text share.
import { oneLine } from '../../schema/text.ts';
import type { Score } from '../trial.ts';

export const FULL_BP = 10_000;

/** Text without what no scorer counts: letter case, the space around it, and how its accents, spaces and line ends are encoded. */
export const comparable = (text: string): string =>
  text
    .replaceAll('\u200b', '')
    .trim()
    .replace(/\r\n?/g, '\n')
    .replace(/\p{Zs}/gu, ' ')
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .normalize('NFC');

/** Someone else's text, short enough for a `why`. */
export const quoted = (text: string): string => `"${oneLine(text.slice(0, 1000).toWellFormed(), 80)}"`;

export const allOrNothing = (isRight: boolean, why: () => string): Score =>
  isRight ? { scoreBp: FULL_BP } : { scoreBp: 0, why: why() };
