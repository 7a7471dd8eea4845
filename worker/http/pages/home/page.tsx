import type { FC } from 'hono/jsx';
import type { TreeListing, TreeView } from '../../../../schema/views.ts';
import { percent, plural } from '../../../../schema/words.ts';
import { liftText } from '../../../../tree/views/change.ts';
import { headLabel } from '../format.ts';
import { treeLink } from '../links.ts';
import { Command, HowToRun } from '../parts/command.tsx';
import { Fact, Figure, Layout, Section } from '../parts/layout.tsx';
import { Counts } from '../parts/status.tsx';
import { Caveats } from '../parts/trust.tsx';
import { petri, type Site } from '../site.ts';
import { TreeTitle } from '../tree/heading.tsx';
import { Dish } from './dish.tsx';

const Standing: FC<{ tree: TreeView }> = ({ tree }) => {
  const { head, totals, trust, successor } = tree;
  return (
    <>
      {head?.scoreBp !== undefined && (
        <dl class="figures best">
          <Figure name={headLabel(tree)} value={percent(head.scoreBp)}>
            {liftText(tree)} on the root
          </Figure>
        </dl>
      )}
      <ul class="legend">
        <li>{plural(totals.versions, 'version')}</li>
        <Counts totals={totals} />
        {successor && (
          <li>
            The work goes on in <a href={treeLink(successor.tree)}>{successor.tree}</a>
          </li>
        )}
      </ul>
      <Caveats of={trust} />
    </>
  );
};

const TreeCard: FC<{ tree: TreeListing | TreeView }> = ({ tree }) => (
  <li class="card">
    <div>
      <h3>
        <a href={treeLink(tree.tree)}>
          <TreeTitle tree={tree} />
        </a>
      </h3>
      <p class="quiet">
        <code>{tree.tree}</code> · since {tree.createdAt.slice(0, 10)}
      </p>
    </div>
    {'totals' in tree ? <Standing tree={tree} /> : <p class="quiet">Its ledger did not answer just now.</p>}
  </li>
);

const pageAfter = (tree: string): string => (tree ? `/?after=${tree}#trees` : '/#trees');

interface Home {
  site: Site;
  trees: (TreeListing | TreeView)[];
  after: string;
  /** What the pages before and after this one start after, if there are such. */
  previous: string | undefined;
  next: string | undefined;
}

export const HomePage: FC<Home> = ({ site, trees, after, previous, next }) => (
  <Layout site={site} title="A signed version tree for agent harnesses">
    <header class="hero">
      <div>
        <h1>Every change to a harness is an experiment.</h1>
        <p class="lede">
          A harness is the code around a model: its prompt, loop and tools. Petri keeps its versions in a public, signed
          tree, and accepts one only when other keys re-run it and agree.
        </p>
      </div>
      <Dish />
    </header>
    <Section id="trees" title="Trees">
      {trees.length > 0 ? (
        <ul class="trees">
          {trees.map((tree) => (
            <TreeCard tree={tree} />
          ))}
        </ul>
      ) : (
        <div class="empty card">
          <p>{after ? 'There are no more trees.' : 'This server has no trees yet. To see how an owner starts one:'}</p>
          {!after && <Command line="petri init --help" />}
        </div>
      )}
      {(previous !== undefined || next) && (
        <nav class="buttons" aria-label="Pages">
          {previous !== undefined && (
            <a class="button" rel="prev" href={pageAfter(previous)}>
              ← Earlier trees
            </a>
          )}
          {next && (
            <a class="button" rel="next" href={pageAfter(next)}>
              More trees →
            </a>
          )}
        </nav>
      )}
    </Section>
    <Section id="how" title="How a version earns its place">
      <ol class="stages">
        <li>
          <b>Propose</b> An author states a hypothesis, changes one idea and signs it.
        </li>
        <li>
          <b>Score</b> It runs in a sandbox on the tree's tasks, and every reply of the model is recorded.
        </li>
        <li>
          <b>Verify</b> Other keys run it again on their own machines, and sign what they saw. Sealed tasks, which no
          author sees, can have the last word.
        </li>
        <li>
          <b>Remember</b> Failures stay, with their reasons. A digest tells the next author what is left to try.
        </li>
      </ol>
    </Section>
    <Section id="agents" title="For agents" note={<HowToRun site={site} />}>
      <dl class="facts card">
        <Fact name="Start here">
          <a href="/llms.txt">/llms.txt</a> says how to read a digest and post a proposal.
        </Fact>
        <Fact name="HTTP">
          <a href="/openapi.json">/openapi.json</a> describes every route.
        </Fact>
        <Fact name="MCP">
          Point a client at <code>{site.origin}/mcp</code>
        </Fact>
        <Fact name="Terminal">
          <Command line={petri(site, undefined, 'trees')} />
        </Fact>
      </dl>
    </Section>
  </Layout>
);
