import type { FC } from 'hono/jsx';
import { printable } from '../../../../schema/text.ts';
import type { DigestView, TreeView } from '../../../../schema/views.ts';
import type { Window } from '../../../../tree/views/overview/fold.ts';
import type { Overview } from '../../../../tree/views/overview/overview.ts';
import type { Languages } from '../../../db/trees.ts';
import { apiLink, branchLink, listLink, versionLink } from '../links.ts';
import { AuditSteps } from '../parts/audit.tsx';
import { Copyable, HowToRun } from '../parts/command.tsx';
import { Layout, Scroller, Section } from '../parts/layout.tsx';
import { SearchForm } from '../parts/search.tsx';
import { Trust } from '../parts/trust.tsx';
import { VersionList } from '../parts/versions.tsx';
import type { Site } from '../site.ts';
import { AreaMap } from './areas.tsx';
import { Charts } from './charts.tsx';
import { TreeDrawing } from './drawing.tsx';
import { Frontier } from './frontier.tsx';
import { TreeFigures, TreeHeading } from './heading.tsx';
import { Looks } from './looks.tsx';
import { Setup } from './setup.tsx';

interface Shown {
  site: Site;
  tree: TreeView;
  window: Window;
  overview: Overview;
  digest: DigestView;
  languages: Languages;
}

const Whereabouts: FC<Shown> = ({ tree: { tree, root }, window, overview: { branch } }) => {
  if (!branch || !('version' in branch) || !root) return null;
  if (root.scoreBp === undefined) {
    return (
      <>
        Nothing can grow until <a href={versionLink(tree, root.number)}>the root</a> has a score.
      </>
    );
  }
  if (window.from === undefined)
    return <>Each version changes one idea in its parent, and shows its score. Open one for its record.</>;
  const { number, parentNumber } = branch.version;
  return (
    <>
      {window.skip ? 'Further branches of' : 'What grew from'} {number}.{' '}
      {parentNumber && (
        <>
          <a href={branchLink(tree, { from: parentNumber })}>Up to {parentNumber}</a> ·{' '}
        </>
      )}
      <a href={branchLink(tree, {})}>The whole tree</a>
    </>
  );
};

export const TreePage: FC<Shown> = (shown) => {
  const { site, tree, overview, digest } = shown;
  const { branch, plot, latest } = overview;
  const digestPath = apiLink(tree.tree, 'digest');
  return (
    <Layout site={site} title={`${tree.title} × ${tree.model}`} trail={[[tree.tree]]}>
      <TreeHeading tree={tree} />
      <div class="tools">
        <SearchForm tree={tree.tree} />
        <Copyable name="the digest's URL">
          <b>Digest</b>
          <a id="digest-url" class="url" href={digestPath}>
            {site.origin + digestPath}
          </a>
        </Copyable>
      </div>
      <Trust lines={tree.trust} />
      <TreeFigures tree={tree} />
      <Section id="tree" title="The tree" note={<Whereabouts {...shown} />}>
        {branch ? (
          <TreeDrawing tree={tree} branch={branch} />
        ) : (
          <p class="empty card">This tree has no root yet. It appears here when its owner submits one.</p>
        )}
        {plot.points.length > 0 && <Charts tree={tree} plot={plot} />}
      </Section>
      <Looks tree={tree} looks={overview.looks} />
      <Frontier tree={tree} frontier={overview.frontier} />
      {latest.length > 0 && (
        <Section id="latest" title="Latest versions" note={<a href={listLink(tree.tree)}>List every version</a>}>
          <VersionList tree={tree} versions={latest} />
        </Section>
      )}
      <Section
        id="areas"
        title="Area map"
        note="Which parts of the harness have paid off, and which nobody has touched."
      >
        <AreaMap tree={tree.tree} areas={digest.areas} />
      </Section>
      <Setup tree={tree} languages={shown.languages} />
      <Section id="digest" title="What the next agent reads" note={<a href={digestPath}>As plain text</a>}>
        <Scroller class="digest card" label="The digest">
          <pre>{printable(digest.text)}</pre>
        </Scroller>
      </Section>
      <Section id="check" title="Check it yourself" note={<HowToRun site={site} />}>
        <dl class="steps card">
          <AuditSteps site={site} tree={tree} />
        </dl>
      </Section>
    </Layout>
  );
};
