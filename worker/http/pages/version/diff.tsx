// Diffs: between two harnesses, and of a run's workspace.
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

/** Shared between a diff's files. A blocked version can change far more than a page should hold. */
const SHOWN_LINES = 4000;

/** One file's hunks. Its header is left out, so that a line's first character alone says what the line is. */
interface Hunks {
  path: string;
  lines: string[];
}

function hunksOf({ path, before, after }: Change): Hunks {
  const side = (contents: string | undefined): SourceFile[] => (contents === undefined ? [] : [{ path, contents }]);
  const lines = unifiedDiff(side(before), side(after)).split('\n').slice(2, -1);
  // The note that a file has no last newline matters only where that is what changed.
  const endsAlike = before === undefined || after === undefined || before.endsWith('\n') === after.endsWith('\n');
  return { path, lines: endsAlike ? lines.filter((line) => !line.startsWith('\\')) : lines };
}

/** A stored diff may be cut anywhere, which a parser of patches refuses. */
const FILE_HEADER = /^--- ("?a\/.*|\/dev\/null)\n\+\+\+ ("?b\/.*|\/dev\/null)\n(?=@@ |--- |$)/gm;

function hunksIn(diff: string): Hunks[] {
  const headers = [...diff.matchAll(FILE_HEADER)];
  const linesOf = (text: string): string[] => text.replace(/\n$/, '').split('\n');
  if (headers[0]?.index !== 0) return [{ path: 'The diff', lines: linesOf(diff) }];
  return headers.map(({ 0: header, 1: from = '', 2: to = '', index }, i) => ({
    path: (to === '/dev/null' ? from : to).replace(/^("?)[ab]\//, '$1'),
    lines: linesOf(diff.slice(index + header.length, headers[i + 1]?.index)),
  }));
}

const PROSE = /^prompt$|\.(md|txt)$/i;

/** For each line that replaced another or was replaced by it, that other line. */
function partnersOf(lines: string[]): Map<number, string> {
  const partners = new Map<number, string>();
  const signs = lines.map((line) => line[0] ?? ' ').join('');
  for (const { 1: removed = '', 2: added = '', index } of signs.matchAll(/(-+)(\+*)/g)) {
    for (let i = index; removed.length === added.length && i < index + removed.length; i++)
      partners.set(i, lines[i + removed.length] ?? '').set(i + removed.length, lines[i] ?? '');
  }
  return partners;
}

/** A line as the words that it starts with as its partner does, those that changed, and those that both end with. */
function splitAtChange(text: string, partner: string): [string, string, string] | undefined {
  const wordsOf = (line: string): string[] => line.slice(1).match(/[\p{L}\p{M}\p{N}_]+|./gsu) ?? [];
  const [ours, theirs] = [wordsOf(text), wordsOf(partner)];
  const most = Math.min(ours.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && ours[start] === theirs[start]) start++;
  while (start + end < most && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  if (3 * (start + end) < most) return undefined;
  const joined = (from: number, to?: number): string => printable(ours.slice(from, to).join(''));
  return [text.charAt(0) + joined(0, start), joined(start, ours.length - end), joined(ours.length - end)];
}

/** Given another run's diff of the same file, it marks the changed lines that only this one has. */
const Lines: FC<{ lines: string[]; beside: string[] | undefined }> = ({ lines, beside }) => {
  const theirs = beside && new Set(beside);
  const partners = partnersOf(lines);
  return (
    <>
      {lines.map((text, i) => {
        const Tag = text.startsWith('+') ? 'ins' : text.startsWith('-') ? 'del' : 'span';
        const only = Tag !== 'span' && theirs?.has(text) === false ? 'only' : undefined;
        const partner = partners.get(i);
        const [start, changed, end = ''] = (partner && splitAtChange(text, partner)) || [printable(text)];
        return (
          <Tag class={/^[-+ ]/.test(text) ? only : 'hunk'}>
            {start}
            {changed && <b>{changed}</b>}
            {`${end}\n`}
          </Tag>
        );
      })}
    </>
  );
};

const Files: FC<{ files: Hunks[]; beside?: Hunks[]; open: boolean; id?: string }> = ({ files, beside, open, id }) => {
  const most = Math.ceil(SHOWN_LINES / files.length);
  return (
    <>
      {files.map(({ path, lines }, i) => {
        const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
        return (
          <details id={id && `${id}-${i}`} open={open}>
            <summary>
              <code>
                <Words of={path} />
              </code>{' '}
              <span class="quiet">
                +{count('+')} −{count('-')}
              </span>
            </summary>
            <Scroller class={PROSE.test(path) ? 'diff prose' : 'diff'} label={`The diff of ${path}`}>
              <pre>
                <Lines lines={lines.slice(0, most)} beside={beside?.find((file) => file.path === path)?.lines} />
                {lines.length > most && <span class="hunk">And {grouped(lines.length - most)} more lines.</span>}
              </pre>
            </Scroller>
          </details>
        );
      })}
    </>
  );
};

/** A unified diff, file by file. */
export const Patch: FC<{ diff: string; beside?: string }> = ({ diff, beside = '' }) => (
  <Files files={hunksIn(diff)} beside={hunksIn(beside)} open />
);

export const Changes: FC<{ changes: Change[]; open: boolean }> = ({ changes, open }) => (
  <div class="groups card">
    {changes.length === 0 && <p class="empty">Both have the same files.</p>}
    <Files files={changes.map(hunksOf)} open={open} id="file" />
  </div>
);

export const Diff: FC<{ version: VersionView; changes: Change[] }> = ({ version, changes }) => {
  const isRoot = version.parent === 'root';
  const raw = <a href={apiLink(version.tree, `versions/${version.number}/diff`)}>As a plain diff</a>;
  return (
    <Section id="diff" title={isRoot ? 'The harness' : 'The change'} note={raw}>
      <Changes changes={changes} open={!isRoot} />
    </Section>
  );
};
