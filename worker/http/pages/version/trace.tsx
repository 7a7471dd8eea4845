import type { FC } from 'hono/jsx';
import { printable } from '../../../../schema/text.ts';
import type { Trace, TraceEvent } from '../../../../schema/trace.ts';
import type { TreeView, VersionView } from '../../../../schema/views.ts';
import { plural } from '../../../../tree/views/words.ts';
import { treeLink, versionLink } from '../links.ts';
import { Layout, Section } from '../parts/layout.tsx';
import { Trust } from '../parts/trust.tsx';
import { Words } from '../parts/versions.tsx';
import type { Site } from '../site.ts';

const Block: FC<{ title: string; note?: string; text?: string; open?: boolean }> = ({ title, note, text, open }) => (
  <details open={open}>
    <summary>
      {title} <span class="quiet">{note && <Words of={note} />}</span>
    </summary>
    <pre class="text">{printable(text?.trimEnd() || '(empty)')}</pre>
  </details>
);

const Event: FC<{ event: TraceEvent }> = ({ event }) => {
  if (event.type === 'log') return <Block title="Log" note={event.kind} text={event.data} />;
  if (event.type === 'check') return <Block title="The harness's own check" note={event.outcome} text={event.output} />;
  const label = event.label ? `${event.label}, ` : '';
  return (
    <>
      <Block title="Request" note={label + plural(event.inputTokens, 'token')} text={event.request} />
      <Block title="Reply" note={`${plural(event.outputTokens, 'token')}, ${event.stopReason}`} text={event.reply} />
    </>
  );
};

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
          {failure.events.map((event) => (
            <Event event={event} />
          ))}
          {failure.notes && <Block title="Notes" text={failure.notes} />}
          {failure.files.map(({ path, contents }) => (
            <Block title="Solution" note={path} text={contents} open />
          ))}
          <Block title="Tests" note={failure.outcome} text={failure.output} open />
        </div>
      </Section>
    ))}
  </Layout>
);
