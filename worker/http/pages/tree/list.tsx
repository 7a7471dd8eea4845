import type { FC } from 'hono/jsx';
import type { TreeView } from '../../../../schema/views.ts';
import { grouped } from '../../../../schema/words.ts';
import type { Cursor, Listing, Search } from '../../../../tree/views/listing.ts';
import { listLink, treeLink, versionLink } from '../links.ts';
import { Layout } from '../parts/layout.tsx';
import { SearchForm } from '../parts/search.tsx';
import { StatusLinks } from '../parts/status.tsx';
import { Caveats } from '../parts/trust.tsx';
import { VersionList, Words } from '../parts/versions.tsx';
import type { Site } from '../site.ts';

interface List {
  site: Site;
  tree: TreeView;
  search: Search;
  listing: Listing;
}

const Pager: FC<List> = ({ tree: { tree }, search, listing: { newer, older } }) => {
  const steps: [label: string, to: Cursor | undefined, rel?: string][] = [
    ['Newest', newer && {}],
    ['← Newer', newer, 'prev'],
    ['Older →', older, 'next'],
    ['Oldest', older && { from: 0 }],
  ];
  if (!newer && !older) return null;
  return (
    <nav class="buttons pager" aria-label="Pages">
      {steps.map(
        ([label, to, rel]) =>
          to && (
            <a class="button" rel={rel} href={listLink(tree, { ...search, ...to })}>
              {label}
            </a>
          ),
      )}
    </nav>
  );
};

const Count: FC<List> = ({ tree: { tree, head }, search: { q }, listing: { versions, skipped, total } }) => (
  <p id="count" class="quiet count">
    {versions.length < total && versions.length > 0 && `${skipped + 1} to ${skipped + versions.length} of `}
    {grouped(total)} {total === 1 ? 'version' : 'versions'}
    {q && (
      <>
        {' '}
        with “<Words of={q} />”
      </>
    )}
    {total > 1 ? ', the newest first.' : '.'}{' '}
    {head && (
      <>
        The head is <a href={versionLink(tree, head.number)}>{head.number}</a>.
      </>
    )}
  </p>
);

export const ListPage: FC<List> = (list) => {
  const { site, tree, search, listing } = list;
  const { q, status } = search;
  return (
    <Layout site={site} title={`Versions of ${tree.tree}`} trail={[[tree.tree, treeLink(tree.tree)], ['versions']]}>
      <header class="lead">
        <h1>{status ? `Versions that are ${status}` : 'Every version'}</h1>
      </header>
      <div class="tools">
        <SearchForm tree={tree.tree} {...search} />
      </div>
      <ul class="legend filters" aria-label="Choose a status">
        <li>
          <a href={listLink(tree.tree, { q })} aria-current={!status && 'page'}>
            all {!q && <b>{grouped(tree.totals.versions)}</b>}
          </a>
        </li>
        <StatusLinks tree={tree.tree} totals={tree.totals} search={search} />
      </ul>
      <Count {...list} />
      {listing.versions.length > 0 ? (
        <VersionList tree={tree} versions={listing.versions} />
      ) : (
        <div class="empty card">
          <p>There are none here.</p>
          <p class="buttons">
            {q && status && (
              <a class="button" href={listLink(tree.tree, { q })}>
                Search every status
              </a>
            )}
            <a class="button" href={listLink(tree.tree)}>
              {q ? 'Clear the search' : 'List every version'}
            </a>
          </p>
        </div>
      )}
      <Pager {...list} />
      <Caveats of={tree.trust} />
    </Layout>
  );
};
