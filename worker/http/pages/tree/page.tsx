import type { FC } from 'hono/jsx';
import { printable } from '../../../../schema/text.ts';
import type { DigestView, TreeView } from '../../../../schema/views.ts';
import { modelName } from '../../../../tree/views/costs.ts';
import { pairText } from '../../../../tree/views/frontier.ts';
import type { Window } from '../../../../tree/views/overview/fold.ts';
import type { Overview } from '../../../../tree/views/overview/overview.ts';
import type { Languages } from '../../../db/trees.ts';
import { apiLink, branchLink, listLink, pickerLink, versionLink } from '../links.ts';
import { AuditSteps } from '../parts/audit.tsx';
import { Copyable, HowToRun } from '../parts/command.tsx';
import { Layout, Scroller, Section } from '../parts/layout.tsx';
import { SearchForm } from '../parts/search.tsx';
import { Caveats, Trust } from '../parts/trust.tsx';
import { VersionList } from '../parts/versions.tsx';
import type { Site } from '../site.ts';
import { AreaMap } from './areas.tsx';
import { Charts } from './charts.tsx';
import { TreeDrawing } from './drawing.tsx';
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
    return (
      <span>
        Each version changes one idea in its parent, and shows its score. Open one for its record, or{' '}
        <a href={pickerLink(tree)}>compare two versions</a>.
      </span>
    );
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

const Frontier: FC<Shown> = ({ tree, overview: { frontier } }) => {
  const { shown, trades, merges } = frontier;
  if (shown.length === 0) return null;
  const some =
    trades > shown.length ? ` These are ${shown.length} of ${trades}, from the best score to the lowest cost.` : '';
  return (
    <Section
      id="frontier"
      title="Frontier"
      note={`Whatever their verdicts, no other version beats these on both score and cost.${some}`}
    >
      <VersionList tree={tree} versions={shown} idPrefix="frontier" brief />
      {merges.map((pair) => (
        <p class="quiet pairing">Worth merging: {pairText(pair.parent.number, pair.merges.number, pair)}.</p>
      ))}
    </Section>
  );
};

export const TreePage: FC<Shown> = (shown) => {
  const { site, tree, overview, digest } = shown;
  const { branch, plot, latest } = overview;
  const digestPath = apiLink(tree.tree, 'digest');
  return (
    <Layout site={site} title={`${tree.title} × ${modelName(tree)}`} trail={[[tree.tree]]}>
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
      <TreeFigures tree={tree} costChangeBp={overview.costChangeBp} />
      <Caveats of={tree.trust} />
      <Section id="tree" title="The tree" note={<Whereabouts {...shown} />}>
        {branch ? (
          <TreeDrawing tree={tree} branch={branch} />
        ) : (
          <p class="empty card">This tree has no root yet. It appears here when its owner submits one.</p>
        )}
        {plot.points.length > 0 && <Charts tree={tree} plot={plot} />}
      </Section>
      <Looks tree={tree} overview={overview} />
      <Frontier {...shown} />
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
        <AreaMap tree={tree} areas={digest.areas} />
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
        <Trust lines={tree.trust} />
      </Section>
    </Layout>
  );
};
