// A run's turns, or two runs' side by side. What they share is folded, and the lines that set them apart are marked.
import type { Child, FC, PropsWithChildren } from 'hono/jsx';
import { oneLine, printable } from '../../../../schema/text.ts';
import { plural } from '../../../../schema/words.ts';
import type { Passage, Turn } from '../../../../tree/views/conversation.ts';
import {
  areAlike,
  callsIn,
  counterpart,
  partingOf,
  type Row,
  type Stretch,
  stretchesOf,
  type Voice,
  voiceOf,
} from '../../../../tree/views/side-by-side.ts';
import { Words } from '../parts/versions.tsx';

export type SideName = 'a' | 'b';
export const SIDES = ['a', 'b'] as const;

/** A side's name in its colour. */
export const Tag: FC<{ side: SideName; name: string }> = ({ side, name }) => <span class={`tag ${side}`}>{name}</span>;

/** Lines that stay in view on each side of a difference, and the fewest that are worth folding. */
const CONTEXT = 2;
const LEAST_FOLD = 4;

const Plain: FC<{ lines: string[] }> = ({ lines }) =>
  lines.length > 0 ? <pre dir="auto">{`\n${printable(lines.join('\n'))}\n`}</pre> : null;

const Shared: FC<{ lines: string[]; isFirst: boolean; isLast: boolean }> = ({ lines, isFirst, isLast }) => {
  const [from, to] = [isFirst ? 0 : CONTEXT, lines.length - (isLast ? 0 : CONTEXT)];
  if (to - from < LEAST_FOLD) return <Plain lines={lines} />;
  return (
    <>
      <Plain lines={lines.slice(0, from)} />
      <details>
        <summary>{to - from} lines are the same in both</summary>
        <Plain lines={lines.slice(from, to)} />
      </details>
      <Plain lines={lines.slice(to)} />
    </>
  );
};

const Marked: FC<{ stretches: Stretch[] }> = ({ stretches }) => (
  <div class="text marked">
    {stretches.map(({ lines, differs }, i) =>
      differs ? (
        lines.length > 0 && (
          <pre dir="auto">
            <mark>{`${printable(lines.join('\n'))}\n`}</mark>
          </pre>
        )
      ) : (
        <Shared lines={lines} isFirst={i === 0} isLast={i === stretches.length - 1} />
      ),
    )}
  </div>
);

/** Someone else's text. Given the other side's, it marks the lines that only this one has. */
export const Text: FC<{ of: string | undefined; beside?: string; voice?: Voice }> = ({ of = '', beside, voice }) => {
  const stretches = beside ? stretchesOf(of, beside, voice ?? 'model') : undefined;
  if (stretches) return <Marked stretches={stretches} />;
  return (
    <pre class="text" dir="auto">
      {printable(of.trimEnd() || '(empty)')}
    </pre>
  );
};

const GIST = 120;

/** Of a tool's arguments, a path or a command says most. */
const TELLING = /^(?:\w*path|file\w*|command|cmd):\s/im;

function gistOf({ kind, text = '' }: Pick<Passage, 'text'> & Partial<Pick<Passage, 'kind'>>): string {
  const telling = kind === 'tool' ? TELLING.exec(text) : null;
  const start = telling ? telling.index + telling[0].length : 0;
  return oneLine(text.slice(start, start + 10 * GIST), GIST);
}

interface Folded {
  title: Child;
  /** What a closed row shows of its text. */
  gist?: string;
  open?: boolean;
  class?: string;
}

export const Fold: FC<PropsWithChildren<Folded>> = ({ title, gist, children, ...attributes }) => (
  <details {...attributes}>
    <summary>
      <span>{title}</span>{' '}
      {gist && (
        <span class="gist">
          <Words of={gist} />
        </span>
      )}
    </summary>
    {children}
  </details>
);

/** A text that is closed until it is wanted. */
export const FoldedText: FC<{ title: string; text: string; open?: boolean }> = ({ title, text, open }) => (
  <Fold title={title} gist={gistOf({ text })} open={open}>
    <Text of={text} />
  </Fold>
);

/** A reply's note heads its turn, and a request's repeats the turn's number. */
function titleOf({ kind, title, note = '' }: Passage): Child {
  const named = kind === 'reply' ? '' : note.replace(/^turn \d+(, |$)/, '');
  if (kind === 'tool') return <Words of={named || title} />;
  return (
    <>
      {title} <span class="quiet">{named && <Words of={named} />}</span>
    </>
  );
}

const Said: FC<{ passage: Passage; beside: Passage | undefined; open: boolean }> = ({ passage, beside, open }) => {
  const { kind, text, result } = passage;
  if (!text?.trim() && !result) return <p class="aside">{titleOf(passage)}</p>;
  const isAlike = beside !== undefined && areAlike(passage, beside);
  const gist = [gistOf(passage), result && `→ ${result.title === 'Error' ? 'Error: ' : ''}${gistOf(result)}`];
  return (
    <Fold
      title={titleOf(passage)}
      gist={gist.filter(Boolean).join(' ')}
      open={open && !isAlike}
      class={isAlike ? `${kind} alike` : kind}
    >
      {text && <Text of={text} beside={beside?.text} voice={voiceOf(passage)} />}
      {result && (
        <>
          <p class="caption">{result.title}</p>
          <Text of={result.text} beside={beside?.result?.text} voice="machine" />
        </>
      )}
    </Fold>
  );
};

interface Placed {
  turn: Turn;
  beside?: Turn;
  /** Which of its passages start open. */
  opens?(passage: Passage): boolean;
}

const TurnView: FC<PropsWithChildren<Placed>> = ({ turn, beside, opens, children }) => {
  const reply = turn.find(({ kind }) => kind === 'reply');
  const isSilent = (passage: Passage): boolean =>
    passage === reply && !passage.text?.trim() && turn.some(({ kind }) => kind === 'tool');
  return (
    <>
      <p class="caption">
        {children} {reply?.note && <Words of={reply.note} />}
      </p>
      {turn
        .filter((passage) => !isSilent(passage))
        .map((passage) => (
          <Said passage={passage} beside={counterpart(passage, turn, beside)} open={opens?.(passage) ?? false} />
        ))}
    </>
  );
};

/** It needs no script: while it is ticked, the style sheet shows what every fold in its `.turns` holds. */
const OpenAll: FC = () => (
  <label class="open-all">
    <input type="checkbox" /> Open all
  </label>
);

/** One run. Its last turn says most about how it ended, so that is open. */
export const Turns: FC<{ turns: Turn[]; side: SideName }> = ({ turns, side }) => (
  <div class="turns">
    <OpenAll />
    {turns.map((turn, i) => (
      <div class={`side card ${side}`}>
        <TurnView turn={turn} opens={({ kind }) => i === turns.length - 1 && kind !== 'request'} />
      </div>
    ))}
  </div>
);

const SharedTurns: FC<{ turns: Turn[]; isOpening: boolean; isAll: boolean }> = ({ turns, isOpening, isAll }) => {
  const count = callsIn(turns);
  const verb = count > 1 ? 'are' : 'is';
  const first = isAll ? `All ${count} turns` : `The first ${count} turns`;
  const opening = count > 1 ? first : count === 1 ? `The ${isAll ? 'only' : 'first'} turn` : 'The opening';
  return (
    <details class="shared">
      <summary>
        {isOpening ? opening : plural(Math.max(count, 1), 'more turn')} {verb} the same in both
      </summary>
      {turns.map((turn) => (
        <div class="side card">
          <TurnView turn={turn} />
        </div>
      ))}
    </details>
  );
};

/** Two runs. The turns at which they part are open. */
export const TurnsBeside: FC<{ rows: Row[]; names: Record<SideName, string> }> = ({ rows, names }) => {
  const { differs, acts } = partingOf(rows);
  const lastRow = (side: SideName): number => rows.findLastIndex((row) => 'shared' in row || row[side]);
  const ends = { a: lastRow('a'), b: lastRow('b') };
  const flag = (i: number): string | undefined => {
    if (i === differs?.row) return 'First difference';
    return i === acts?.row ? 'First different reply' : undefined;
  };
  return (
    <div class="turns">
      <OpenAll />
      {rows.map((row, i) =>
        'shared' in row ? (
          <SharedTurns turns={row.shared} isOpening={i === 0} isAll={rows.length === 1} />
        ) : (
          <>
            {flag(i) && <p class="parting">{flag(i)}</p>}
            <div class="sides">
              {SIDES.map((side) => {
                const turn = row[side];
                if (!turn) return <p class="absent">{i === ends[side] + 1 && `${names[side]} has ended.`}</p>;
                return (
                  <div class={`side card ${side}`}>
                    <TurnView turn={turn} beside={row[side === 'a' ? 'b' : 'a']} opens={() => flag(i) !== undefined}>
                      <Tag side={side} name={names[side]} />
                    </TurnView>
                  </div>
                );
              })}
            </div>
          </>
        ),
      )}
    </div>
  );
};
