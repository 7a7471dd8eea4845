import { endsInsideLiteral, type Syntax } from './syntax.js';

export interface Block {
  code: string;
  closed: boolean;
  /** The opening fence's line and the one before it, where a reply names a file. */
  label: string;
}

export interface Layout {
  /** Only those in the task's language. */
  blocks: Block[];
  /** The stretches of text outside any block. */
  unfenced: string[];
}

const OPENING = /^(?:([ \t]*)|[^`]*[:.] *)(`{3,}|~{3,}) *([\w+-]*)[^`]*$/;

/** A fence of any length. One that follows a statement must not have a quote after it, or it may be inside a string. */
const closingOf = (mark: string): RegExp =>
  new RegExp(`^\\s*(?:${mark}{3,}|${mark}{2}$)|(?<=[;})])${mark}{3,}(?=[^'"\`/]*$)`);

/**
 * A fence inside a comment or a template belongs to the code, as long as a later fence can close the block. `rest` is
 * what the closing line has after the fence.
 */
function closeBlock(
  lines: string[],
  mark: string,
  syntax: Syntax,
): { code: string; at: number; rest: string } | undefined {
  const closing = closingOf(mark);
  let first: { code: string; at: number; rest: string } | undefined;
  for (const [at, line] of lines.entries()) {
    const fence = closing.exec(line);
    if (!fence) continue;
    const code = [...lines.slice(0, at), line.slice(0, fence.index)].join('\n');
    const after = line.slice(fence.index + fence[0].length);
    // A fence with a tag opens the next block, and the model forgot to close this one.
    const candidate = { code, at, rest: after && syntax.tag.test(after) ? line : after };
    if (!endsInsideLiteral(code, syntax)) return candidate;
    first ??= candidate;
  }
  return first;
}

/** Whether text ends with code, so that a bare fence after it closes a block that was never opened. */
function endsWithCode(lines: string[], { start, end }: Syntax): boolean {
  const written = lines.filter((line) => line.trim() !== '');
  const isCode = /^[ \t]/.test(written[0] ?? '') || written.some((line) => start.test(line));
  return isCode && written.slice(-1).some((line) => end.test(line) || start.test(line));
}

/** Whether unfenced code has stopped inside a comment or a template, to which the next fence then belongs. */
function holdsFence(lines: string[], syntax: Syntax): boolean {
  const first = lines.findIndex((line) => syntax.start.test(line));
  return first >= 0 && endsInsideLiteral(lines.slice(first).join('\n'), syntax);
}

export function readLayout(reply: string, syntax: Syntax): Layout {
  const lines = reply.split('\n');
  const layout: Layout = { blocks: [], unfenced: [] };
  let outside: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const [, indent = '', fence, tag = ''] = OPENING.exec(line) ?? [];
    if (!fence || holdsFence(outside, syntax)) {
      outside.push(line);
      continue;
    }
    const before = outside.join('\n');
    const onlyCloses = layout.unfenced.length === 0 && /^\s*[`~]+(\s|$)/.test(line) && endsWithCode(outside, syntax);
    layout.unfenced.push(before);
    const label = `${before.trimEnd().split('\n').at(-1)}\n${line}`;
    outside = [];
    if (onlyCloses) continue;

    const inside = lines.slice(at + 1).map((text) => (text.startsWith(indent) ? text.slice(indent.length) : text));
    const end = closeBlock(inside, fence.charAt(0), syntax);
    if (syntax.tag.test(tag)) layout.blocks.push({ code: end?.code ?? inside.join('\n'), closed: !!end, label });
    if (!end) return layout;
    at += end.at;
    lines[at + 1] = end.rest;
  }
  layout.unfenced.push(outside.join('\n'));
  return layout;
}
