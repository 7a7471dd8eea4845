// A version is named by its number, which no later version can make ambiguous.
import type { VersionView } from '../../../schema/views.ts';
import type { Cursor, Search } from '../../../tree/views/listing.ts';
import type { Window } from '../../../tree/views/overview/fold.ts';

function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const treeLink = (tree: string): string => `/t/${tree}`;
export const apiLink = (tree: string, rest: string): string => `/v1/trees/${tree}/${rest}`;
export const versionLink = (tree: string, number: string): string => `/t/${tree}/v/${number}`;

export const branchLink = (tree: string, { from, skip }: Window): string =>
  `${withQuery(treeLink(tree), { from, skip: skip || undefined })}#tree`;

export const listLink = (tree: string, { q, status, before, from }: Search & Cursor = {}): string =>
  withQuery(`/t/${tree}/versions`, { q, status, before, from });

/**
 * A version's runs of one task, beside its baseline's or those of `against`. With no `run` it opens the one that tells
 * most. A task's id may hold anything, such as `../`, so it goes in the query.
 */
export const traceLink = (
  tree: string,
  { number, baseline }: Pick<VersionView, 'number' | 'baseline'>,
  task: string,
  { against, run }: { against?: Pick<VersionView, 'id' | 'number'>; run?: number } = {},
): string =>
  withQuery(`${versionLink(tree, number)}/trace`, {
    task,
    against: against?.id === baseline ? undefined : against?.number,
    run: run === undefined ? undefined : run + 1,
  });

/** The page that compares version `b` with version `a`. */
export const compareLink = (tree: string, a: string, b: string): string => `/t/${tree}/compare/${a}/${b}`;

/** Leads to a comparison, choosing whichever version is left out: the head for `b`, and for `a` its baseline or the root. */
export const pickerLink = (tree: string, chosen: { a?: string; b?: string } = {}): string =>
  withQuery(`/t/${tree}/compare`, chosen);
