// Finds a tree's versions and pages through them, the newest first.

import type { Status, VersionView } from '../../schema/views.ts';
import type { TreeState } from '../rules/state.ts';
import { headOf } from '../rules/survey.ts';
import type { Version } from '../rules/version.ts';
import { CODE_WORDS } from './explain.ts';

export interface Search {
  /** Words that must all match: a number, the start of an id, `head`, `root`, or text of the idea or the status. */
  q?: string;
  status?: Status;
}

/** A page is placed by the versions beside it, so it stays the same while new ones arrive. */
export interface Cursor {
  /** The page ends just below this version's number. */
  before?: number;
  /** The page starts at this version's number. */
  from?: number;
  /** The page starts just above this entry, as in the API. */
  after?: number;
}

export interface Listing {
  versions: VersionView[];
  /** How many match, and how many of those are newer than this page. */
  total: number;
  skipped: number;
  newer?: Cursor;
  older?: Cursor;
}

export const VERSIONS_A_PAGE = 25;

/** Fewer digits would start some id by chance. */
const SHORTEST_ID = 4;

const folded = (text: string): string => text.normalize('NFKC').toLowerCase();

/** The words of a search. Words in quotes stay together, and an idea may be pasted as views give it: area / motif. */
function termsOf(search: string): string[] {
  const terms = folded(search).matchAll(/(?<!\S)["'`“‘]([^"'`“”‘’]+)["'`”’]|\S+/g);
  return [...terms]
    .map(([word, phrase]) => phrase?.trim() ?? (word.replace(/^["'`“‘(]+|["'`”’),.]+$/g, '') || word))
    .filter((term) => term !== '' && term !== '/');
}

function matches(state: TreeState, version: Version, word: string): boolean {
  if (word === 'head') return version === headOf(state);
  if (word === 'root') return !version.parent;
  if (/^n\d+$/.test(word)) return version.index === Number(word.slice(1));
  if (word.length >= SHORTEST_ID && version.id.startsWith(word)) return true;
  const { about, hypothesis, status, code } = version;
  const idea = version.parent ? `${about?.area}/${about?.motif}` : about?.motif;
  const text = folded([idea, hypothesis, status, code, CODE_WORDS[code]].join(' '));
  if (!/^\d+$/.test(word)) return text.includes(word);
  return version.index === Number(word) || text.split(/\D+/).includes(word);
}

/** A ledger loads a version when any field but `index` is read, so a page with no search reads only its own. */
export function listVersions(
  state: TreeState,
  { q = '', status, before, from, after }: Search & Cursor,
  show: (version: Version) => VersionView,
): Listing {
  const words = termsOf(q);
  const found = state.versions.filter(
    (version) => (!status || version.status === status) && words.every((word) => matches(state, version, word)),
  );
  const countBelow = (index: number): number => found.findLastIndex((version) => version.index < index) + 1;
  let end = found.length;
  if (before !== undefined) end = countBelow(before);
  else if (from !== undefined) end = countBelow(from) + VERSIONS_A_PAGE;
  else if (after) end = found.findLastIndex(({ seq }) => seq <= after) + 1 + VERSIONS_A_PAGE;
  const start = Math.max(0, end - VERSIONS_A_PAGE);
  const [oldest, next] = [found[start], found[end]];
  return {
    versions: found.slice(start, end).reverse().map(show),
    total: found.length,
    skipped: Math.max(0, found.length - end),
    newer: next && (end + VERSIONS_A_PAGE >= found.length ? {} : { from: next.index }),
    older: start > 0 ? { before: oldest?.index } : undefined,
  };
}
