// Other people's text in a comment on a pull request. It goes only into code spans and fences, where it cannot become a
// link, a mention or HTML, and never into a table, where a `|` would end a span.
import { cutText, oneLine, printable } from '../../schema/text.ts';

/** These keep a comment that lists a few dozen tasks within GitHub's 65,536 characters. */
const SPAN_LENGTH = 160;
const BLOCK_BYTES = 4000;

/** More backticks than any run of them in the text. */
const ticksAround = (text: string, least: number): string =>
  '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));

export function span(text: string): string {
  const line = oneLine(text, SPAN_LENGTH) || ' ';
  const ticks = ticksAround(line, 1);
  const padding = line.includes('`') ? ' ' : '';
  return ticks + padding + line + padding + ticks;
}

export function block(text: string, language: 'text' | 'diff' = 'text'): string {
  const body = cutText(printable(text.trim()), BLOCK_BYTES);
  const fence = ticksAround(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}
