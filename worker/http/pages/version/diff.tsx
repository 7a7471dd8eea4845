import type { FC } from 'hono/jsx';
import { unifiedDiff } from '../../../../schema/diff.ts';
import type { SourceFile } from '../../../../schema/fields.ts';
import type { Change } from '../../../../schema/patch.ts';
import { printable } from '../../../../schema/text.ts';
import type { VersionView } from '../../../../schema/views.ts';
import { grouped } from '../../../../schema/words.ts';
import { apiLink } from '../links.ts';
import { Scroller, Section } from '../parts/layout.tsx';
import { Words } from '../parts/versions.tsx';

/** Shared between a version's files. A blocked version can change far more than a page should hold. */
const SHOWN_LINES = 4000;

/** One file's hunks. Its header is left out, so that a line's first character alone says what the line is. */
function hunkLines({ path, before, after }: Change): string[] {
  const side = (contents: string | undefined): SourceFile[] => (contents === undefined ? [] : [{ path, contents }]);
  const lines = unifiedDiff(side(before), side(after)).split('\n');
  return lines.slice(2, -1);
}

export const Line: FC<{ text: string }> = ({ text }) => {
  const line = `${printable(text)}\n`;
  if (text.startsWith('+')) return <ins>{line}</ins>;
  if (text.startsWith('-')) return <del>{line}</del>;
  return <span class={text.startsWith(' ') ? undefined : 'hunk'}>{line}</span>;
};

export const Diff: FC<{ version: VersionView; changes: Change[] }> = ({ version, changes }) => {
  const isRoot = version.parent === 'root';
  const most = Math.floor(SHOWN_LINES / changes.length);
  const raw = <a href={apiLink(version.tree, `versions/${version.number}/diff`)}>As a plain diff</a>;
  return (
    <Section id="diff" title={isRoot ? 'The harness' : 'The change'} note={raw}>
      <div class="groups card">
        {changes.map((file, i) => {
          const lines = hunkLines(file);
          const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
          return (
            <details id={`file-${i}`} open={!isRoot}>
              <summary>
                <code>
                  <Words of={file.path} />
                </code>{' '}
                <span class="quiet">
                  +{count('+')} −{count('-')}
                </span>
              </summary>
              <Scroller class="diff" label={`The diff of ${file.path}`}>
                <pre>
                  {lines.slice(0, most).map((text) => (
                    <Line text={text} />
                  ))}
                  {lines.length > most && (
                    <span class="hunk">The plain diff has {grouped(lines.length - most)} more lines.</span>
                  )}
                </pre>
              </Scroller>
            </details>
          );
        })}
      </div>
    </Section>
  );
};
