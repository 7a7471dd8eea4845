// A refusal as a page, with the places that its address may have meant.
import type { PetriError } from '../../../schema/errors.ts';
import { treeExists } from '../../db/entries.ts';
import { similarTrees, treeTips } from '../../db/trees.ts';
import type { Database } from '../../platform/database.ts';
import type { AppContext } from '../request/context.ts';
import { problemResponse } from '../request/problem.ts';
import { ErrorPage, Misdirected, type Suggestion } from './error.tsx';
import { treeLink, versionLink } from './links.ts';
import { html, siteOf } from './respond.ts';

/** The versions that a refusal offers in place of the one asked for. */
const OFFERED = /(?<=[0-9a-f]{8} \()n\d+(?=\))|(?<=Did you mean )(?:head|root|n\d+)(?=\?$)/g;
const VERSION = /(?:\/v(?:ersions)?\/(\w{1,64})|\/(n\d{1,6}))(?:\/|$)/;
const TREE = /^\/(?:(?:t|trees?|v1\/trees)\/)?([^/]*)/;
const OFFERED_TREES = 6;

interface Bearings {
  tree?: string;
  suggestions: Suggestion[];
}

async function bearingsOf(db: Database, path: string, { message }: PetriError): Promise<Bearings> {
  const typed = TREE.exec(path)?.[1] ?? '';
  if (/^\/(t|v1\/trees)\//.test(path) && (await treeExists(db, typed))) {
    const numbers = new Set(message.match(OFFERED)?.sort().reverse());
    return { tree: typed, suggestions: [...numbers].map((number) => [`Open ${number}`, versionLink(typed, number)]) };
  }
  const version = VERSION.exec(path)?.slice(1).join('');
  const similar = await similarTrees(db, typed);
  if (!version) return { suggestions: similar.map((tree) => [`Open ${tree}`, treeLink(tree)]) };
  const trees = similar.length > 0 ? similar : (await treeTips(db, '', OFFERED_TREES)).map(([tree]) => tree);
  return { suggestions: trees.map((tree) => [`Open ${version} in ${tree}`, versionLink(tree, version)]) };
}

/** It has the status and the headers that a program would get. */
export async function refusalPage(c: AppContext, error: PetriError): Promise<Response> {
  const headers = Object.fromEntries(problemResponse(error).headers);
  // A page's style sheet, script and icon would be refused too, and each would ask for the password again.
  if (error.code === 'unauthorized' || error.code === 'forbidden')
    return new Response(error.message, { status: error.status, headers: { ...headers, 'content-type': 'text/plain' } });
  const lost: Bearings = { suggestions: [] };
  const misnamed = error.status === 400 || error.status === 404;
  const { tree, suggestions } = misnamed
    ? await bearingsOf(c.env.platform.db, c.req.path, error).catch(() => lost)
    : lost;
  return html(
    <ErrorPage
      site={siteOf(c)}
      error={error}
      tree={tree}
      suggestions={error instanceof Misdirected ? error.suggestions : suggestions}
    />,
    error.status,
    headers,
  );
}

/** Some HTTP libraries accept HTML by default, so under /v1 only a browser's own word will do. */
export function wantsPage({ req }: AppContext): boolean {
  if (req.method !== 'GET') return false;
  if (/^\/(v1\/|mcp$|healthz$)/.test(req.path)) return req.header('sec-fetch-dest') === 'document';
  return req.header('accept')?.includes('text/html') ?? false;
}

/** A page for a browser, and JSON for a program. */
export const refuse = (c: AppContext, error: PetriError): Response | Promise<Response> =>
  wantsPage(c) ? refusalPage(c, error) : problemResponse(error);
