// Reads a proposal out of a model's reply, however the model laid it out.
import { z } from 'zod';
import { PetriError } from '../../schema/errors.ts';
import { SourceFile } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { cleanText } from '../../schema/text.ts';

export interface Proposed {
  /** Not yet checked. */
  fields: Record<string, unknown>;
  files: SourceFile[];
  remove: string[];
}

/** The tags stand at the start of a line, so that one inside a line of code is only code. */
const FILE = /^[ \t]*<file +(?:path|name) *= *["']?([^"'\s>]+)["']? *>[ \t]*\n?([\s\S]*?)^[ \t]*<\/file>[ \t]*$/gm;
const UNCLOSED = /^[ \t]*<file +(?:path|name) *=/m;
const FENCED = /^\s*(`{3,}|~{3,})[\w-]*\n([\s\S]*\n)\1\s*$/;
const FENCED_TEXT = /^\s*(`{3,}|~{3,})(?:md|markdown|te?xt)\n([\s\S]*\n)\1\s*$/;

/** The model chooses these. The parent, the metric and the proposer's name are not its to choose. */
const FIELDS = ['area', 'motif', 'hypothesis', 'falsifiedIf', 'predictedDeltaBp', 'whyNotUntested', 'contradicts'];

/** Enough for any reply, and a bound on the search. */
const MOST_OPENINGS = 200;

const Header = z.looseObject({
  files: z
    .union([
      z.array(z.object({ path: z.string(), contents: z.string() })),
      z.array(
        z
          .object({ path: z.string(), content: z.string() })
          .transform(({ path, content }) => ({ path, contents: content })),
      ),
      z
        .record(z.string(), z.string())
        .transform((files) => Object.entries(files).map(([path, contents]) => ({ path, contents }))),
    ])
    .catch([]),
  remove: z.array(z.string()).nullish(),
});

function objectAt(text: string, start: number): object | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(/"(?:\\.|[^"\\\n])*"|[{}]/g)) {
    depth += token === '{' ? 1 : token === '}' ? -1 : 0;
    if (depth > 0) continue;
    try {
      return JSON.parse(text.slice(start, start + index + 1));
    } catch {
      break;
    }
  }
  return undefined;
}

/** The last object with a hypothesis, since a model corrects itself downward. */
function findHeader(text: string): object | undefined {
  const openings = [...text.matchAll(/\{\s*"/g)].slice(0, MOST_OPENINGS);
  return openings.map(({ index }) => objectAt(text, index)).findLast((found) => found && 'hypothesis' in found);
}

function tidy(name: string, value: unknown): unknown {
  if (name === 'predictedDeltaBp') {
    const bp = Math.round(Number.parseFloat(String(value)));
    return Math.abs(bp) <= 10_000 ? bp + 0 : undefined;
  }
  if (typeof value !== 'string' || (name !== 'area' && name !== 'motif')) return value;
  return (value.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-').slice(0, 48);
}

const harnessPath = (path: string): string => path.replace(/^(\.?\/)?(harness\/)?/, 'harness/');

/** A server that does not parse thinking leaves it in the text, and its template may have opened the tag. */
function withoutThinking(reply: string): string {
  const outsideFiles = reply.replace(FILE, (file) => ' '.repeat(file.length));
  const closing = [...outsideFiles.matchAll(/(?:^[ \t]*<\/think(?:ing)?>|<\/think(?:ing)?>(?=\s*$))/gm)].at(-1);
  const opened = /^\s*<think(?:ing)?>/.test(reply) ? /<\/think(?:ing)?>/.exec(outsideFiles) : undefined;
  const end = closing ?? opened;
  const from = end ? end.index + end[0].length : 0;
  const open = outsideFiles.slice(from).search(/^[ \t]*<think(?:ing)?>/m);
  return reply.slice(from, open < 0 ? undefined : from + open);
}

export function readProposed(reply: string, stopReason: string): Proposed {
  const text = withoutThinking(cleanText(reply));
  const rest = text.replace(FILE, '');
  const found = findHeader(rest);
  const refuse = (problem: string): never => {
    const cut = stopReason === 'end_turn' ? '' : ` It stopped with ${stopReason}.`;
    throw new PetriError('bad-input', problem + cut);
  };
  // Whatever looks whole in a reply that ran out of room may be a draft, or lack a file that it needs.
  if (stopReason === 'max_tokens' && !UNCLOSED.test(rest)) refuse('The reply ended before the proposal was finished.');
  if (!found) refuse('The reply has no valid JSON object with a "hypothesis".');
  if (UNCLOSED.test(rest)) refuse('The reply has a <file> with no </file> on a line of its own.');

  const header = parseShape(Header, found, 'The proposal');
  const tagged = [...text.matchAll(FILE)].map(([, path = '', body = '']) => ({
    path,
    // A text file may itself begin and end with a fence.
    contents: (/\.(md|txt)$/.test(path) ? FENCED_TEXT : FENCED).exec(body)?.[2] ?? body,
  }));
  const files = [...header.files, ...tagged].map(({ path, contents }) =>
    parseShape(SourceFile, { path: harnessPath(path), contents: cleanText(contents) }, 'A file'),
  );
  const remove = header.remove?.map(harnessPath) ?? [];
  if (files.length + remove.length === 0) refuse('The reply has no <file path="harness/…"> block.');
  const fields = FIELDS.map((name) => [name, tidy(name, header[name])]).filter(([, value]) => value !== undefined);
  return { fields: Object.fromEntries(fields), files, remove };
}
