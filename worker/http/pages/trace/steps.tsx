import type { FC } from 'hono/jsx';
import { oneLine, printable } from '../../../../schema/text.ts';
import type { RunTrace } from '../../../../schema/trace.ts';
import { conversation, type Passage, type Turn } from '../../../../tree/views/conversation.ts';
import { Scroller } from '../parts/layout.tsx';
import { Words } from '../parts/versions.tsx';
import { Line } from '../version/diff.tsx';

/** How a run ended says most about why it failed. */
const OPEN_TURNS = 3;

type Folded = Omit<Passage, 'kind'> & { open?: boolean };

export const Text: FC<{ of: string | undefined }> = ({ of }) => (
  <pre class="text">{printable(of?.trimEnd() || '(empty)')}</pre>
);

export const Block: FC<Folded> = ({ title, note, text, result, open }) => (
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

/** All that a run did before its tests, in order. */
export const Steps: FC<{ run: RunTrace }> = ({ run: { events, notes, diff, files } }) => (
  <div class="groups card">
    <Conversation turns={conversation(events)} />
    {notes && <Block title="Notes" text={notes} />}
    {diff && <WorkspaceDiff diff={diff} />}
    {files.map(({ path, contents }) => (
      <Block title="Solution" note={path} text={contents} open={!diff} />
    ))}
  </div>
);
