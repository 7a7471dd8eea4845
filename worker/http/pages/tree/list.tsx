import type { FC } from 'hono/jsx';
import type { Status, TreeView, VersionPage } from '../../../../schema/views.ts';
import { grouped } from '../format.ts';
import { listLink, treeLink } from '../links.ts';
import { Layout, Section } from '../parts/layout.tsx';
import { StatusLinks } from '../parts/status.tsx';
import { Trust } from '../parts/trust.tsx';
import { VersionList } from '../parts/versions.tsx';
import type { Site } from '../site.ts';
import { TreeHeading } from './heading.tsx';

interface List {
  site: Site;
  tree: TreeView;
  status: Status | undefined;
  after: number;
  page: VersionPage;
}

export const ListPage: FC<List> = ({ site, tree, status, after, page: { versions, next } }) => (
  <Layout site={site} title={`Versions of ${tree.tree}`} trail={[[tree.tree, treeLink(tree.tree)], ['versions']]}>
    <TreeHeading tree={tree} />
    <Trust lines={tree.trust} />
    <Section id="versions" title={status ? `Versions that are ${status}` : 'Every version'} note="The oldest is first.">
      <ul class="legend filters" aria-label="Choose a status">
        <li>
          <a href={listLink(tree.tree)} aria-current={!status && 'page'}>
            all <b>{grouped(tree.totals.versions)}</b>
          </a>
        </li>
        <StatusLinks tree={tree.tree} totals={tree.totals} current={status} />
      </ul>
      {versions.length > 0 ? <VersionList versions={versions} /> : <p class="empty card">There are none.</p>}
      <p class="buttons">
        {after > 0 && (
          <a class="button" href={listLink(tree.tree, status)}>
            Back to the first
          </a>
        )}
        {next !== undefined && (
          <a class="button" rel="next" href={listLink(tree.tree, status, next)}>
            Later versions
          </a>
        )}
      </p>
    </Section>
  </Layout>
);
