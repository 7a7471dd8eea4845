import type { FC } from 'hono/jsx';
import type { Change } from '../../../../schema/patch.ts';
import { printable } from '../../../../schema/text.ts';
import type { Overview } from '../../../../tree/views/overview/overview.ts';
import { branchLink, pickerLink, treeLink } from '../links.ts';
import { Layout, Section } from '../parts/layout.tsx';
import { Caveats, Hash } from '../parts/trust.tsx';
import { VersionList } from '../parts/versions.tsx';
import { Diff } from './diff.tsx';
import { Experiment, Provenance } from './facts.tsx';
import { ForkIt } from './fork.tsx';
import { Keys } from './keys.tsx';
import { Reproduce } from './reproduce.tsx';
import { Replications, SealedLook } from './sealed.tsx';
import { Tasks } from './tasks.tsx';
import { OnPublicTasks, type Subject, Verdict } from './verdict.tsx';

const LONG_HYPOTHESIS = 200;

export const VersionPage: FC<Subject & { overview: Overview; changes: Change[]; whys: Map<string, string> }> = ({
  overview,
  changes,
  whys,
  ...subject
}) => {
  const { site, tree, version } = subject;
  const { number, motif, hypothesis, blockedBy } = version;
  const scored = version.scoreBp !== undefined;
  const forkable = scored && !site.readOnly;
  const branches = overview.branch?.children ?? [];
  const children = branches.flatMap((child) => ('version' in child ? [child.version] : []));
  return (
    <Layout
      site={site}
      title={`${number} ${motif} · ${tree.tree}`}
      trail={[[tree.tree, treeLink(tree.tree)], [number]]}
    >
      <header class="lead">
        <p class="eyebrow">
          Hypothesis of {number} · <Hash of={version.id} />
          {version.id === tree.head?.id && ' · the head'}
        </p>
        <h1 class={hypothesis.length > LONG_HYPOTHESIS ? 'hypothesis long' : 'hypothesis'} dir="auto">
          {printable(hypothesis)}
        </h1>
      </header>
      <Verdict {...subject} />
      <Caveats of={version.trust} claim={version.status === 'accepted' ? 'verdict' : 'score'} />
      <nav class="legend jumps" aria-label="On this page">
        {version.confirmation && <a href="#look">Sealed look</a>}
        {scored && <a href="#keys">Checks</a>}
        <a href="#diff">Diff</a>
        {scored && <a href="#tasks">Tasks</a>}
        {forkable && <a href="#fork">Fork it</a>}
        <a href="#check">Check it yourself</a>
        {scored && (
          <a class="away" href={pickerLink(tree.tree, { b: number })}>
            Compare with another version
          </a>
        )}
      </nav>
      {blockedBy && blockedBy.trim() !== version.reason && (
        <Section id="evidence" title="What blocked it">
          <pre class="text card">{printable(blockedBy)}</pre>
        </Section>
      )}
      <div class="pair">
        <Experiment {...subject} />
        <Provenance {...subject} />
      </div>
      <SealedLook {...subject} />
      <OnPublicTasks {...subject} />
      {scored && <Keys {...subject} />}
      <Replications {...subject} />
      <Diff version={version} changes={changes} />
      {scored && <Tasks version={version} whys={whys} />}
      {children.length > 0 && (
        <Section
          id="children"
          title="What grew from it"
          note={
            <a href={branchLink(tree.tree, { from: number })}>
              {children.length < branches.length ? 'These and more, in the tree' : 'See them in the tree'}
            </a>
          }
        >
          <VersionList tree={tree} versions={children} />
        </Section>
      )}
      {overview.mergedInto.length > 0 && (
        <Section id="merged" title="Merged into">
          <VersionList tree={tree} versions={overview.mergedInto} idPrefix="merged" />
        </Section>
      )}
      {forkable && <ForkIt {...subject} forks={overview.forks} />}
      <Reproduce {...subject} />
    </Layout>
  );
};
