import type { FC } from 'hono/jsx';
import { oneLine, printable } from '../../../../schema/text.ts';
import type { Trace } from '../../../../schema/trace.ts';
import type { TreeView, VersionView } from '../../../../schema/views.ts';
import { conversation, type Passage, type Turn } from '../../../../tree/views/conversation.ts';
import { treeLink, versionLink } from '../links.ts';
import { Layout, Scroller, Section } from '../parts/layout.tsx';
import { Trust } from '../parts/trust.tsx';
import { Words } from '../parts/versions.tsx';
import type { Site } from '../site.ts';
import { Line } from './diff.tsx';

/** How a run ended says most about why it failed. */
const OPEN_TURNS = 3;

type Folded = Omit<Passage, 'kind'> & { open?: boolean };

const Text: FC<{ of: string | undefined }> = ({ of }) => (
  <pre class="text">{printable(of?.trimEnd() || '(empty)')}</pre>
);

const Block: FC<Folded> = ({ title, note, text, result, open }) => (
  <details open={open}>
    <summary>
      {title} <span class="quiet">{note && <Words of={note} />}</span>
      {result && (
        <span class="quiet preview">
          {' '}
          → <Words of={`${result.title}: ${oneLine(result.text ?? '', 60)}`} />
        </span>
      )}
    </summary>
    {(text || !result) && <Text of={text} />}
    {result && (
      <>
        <p class="aside">{result.title}</p>
        <Text of={result.text} />
      </>
    )}
  </details>
);

const Conversation: FC<{ turns: Turn[] }> = ({ turns }) => (
  <>
    {turns.flatMap((turn, i) =>
      turn.map(({ kind, ...passage }) =>
        passage.text?.trim() || passage.result ? (
          <Block
            {...passage}
            open={turns.length > 1 && i >= turns.length - OPEN_TURNS && (i > 0 || kind !== 'request')}
          />
        ) : (
          <p class="aside">
            {passage.title} <span class="quiet">{passage.note && <Words of={passage.note} />}</span>
          </p>
        ),
      ),
    )}
  </>
);

const WorkspaceDiff: FC<{ diff: string }> = ({ diff }) => (
  <details open>
    <summary>The workspace's diff</summary>
    <Scroller class="diff" label="The workspace's diff">
      <pre>
        {diff
          .trimEnd()
          .split('\n')
          .map((text) => (
            <Line text={text} />
          ))}
      </pre>
    </Scroller>
  </details>
);

interface Shown {
  site: Site;
  tree: TreeView;
  version: VersionView;
  trace: Trace;
}

export const TracePage: FC<Shown> = ({ site, tree: { tree, runs, trust }, version: { number }, trace }) => (
  <Layout
    site={site}
    title={`${trace.task} in ${number} · ${tree}`}
    trail={[[tree, treeLink(tree)], [number, `${versionLink(tree, number)}#tasks`], ['trace']]}
  >
    <header class="lead">
      <p class="eyebrow">A task that {number} fails</p>
      <h1>
        <Words of={trace.task} />
      </h1>
      <p class="quiet">Runs that went the same way share one trace. Each lists its steps in order.</p>
    </header>
    <Trust lines={trust} />
    {trace.failures.map((failure, i) => (
      <Section
        id={`failure-${i}`}
        title={`${failure.runs.length === 1 ? 'Run' : 'Runs'} ${failure.runs.map((run) => run + 1).join(', ')} of ${runs}`}
      >
        <div class="groups card">
          <Conversation turns={conversation(failure.events)} />
          {failure.notes && <Block title="Notes" text={failure.notes} />}
          {failure.diff && <WorkspaceDiff diff={failure.diff} />}
          {failure.files.map(({ path, contents }) => (
            <Block title="Solution" note={path} text={contents} open={!failure.diff} />
          ))}
          <Block title="Tests" note={failure.outcome} text={failure.output} open />
        </div>
      </Section>
    ))}
  </Layout>
);
