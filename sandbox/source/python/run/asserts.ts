// Rewrites `assert a == b, message` to `assert __holds__((a), '==', (b)), __why__(message)`, on the same lines.
// Doing this on Python's own syntax tree would take longer than most runs.

interface Token {
  text: string;
  start: number;
  end: number;
}

const TOKEN =
  /[ \t\f]+|\\\n|#[^\n]*|(?<quote>(?<prefix>[a-zA-Z]{0,2})(?<mark>"""|'''|"|'))|[\p{ID_Continue}]+|<<|>>|[-=!<>:]=|->|.|\s/uy;
const BLANK = /^([ \t\f#]|\\\n)/;
const COMPARISONS = new Set(['==', '!=', '<', '<=', '>', '>=', 'in', 'is', 'is not', 'not in']);

/** These bind less tightly than a comparison. */
const LOOSER = new Set(['and', 'or', 'not', 'if', 'lambda', ':=']);

/** Deeper than CPython's tokenizer goes. */
const MOST_NESTED_STRINGS = 400;

const OPENING = ['(', '[', '{'];
const CLOSING = [')', ']', '}'];

/** The end of an f-string's field, which is code and then perhaps a format. Either may hold further strings or fields. */
function fieldEnd(source: string, from: number, nesting: number): number {
  let at = from;
  for (let depth = 0; at < source.length && (depth > 0 || !':}'.includes(source.charAt(at))); ) {
    const { text, end } = nextToken(source, at, nesting + 1);
    if (OPENING.includes(text)) depth++;
    if (CLOSING.includes(text)) depth--;
    at = end;
  }
  return textEnd(source, at, '}', true, nesting + 1);
}

/** The end of a string's text, or of a format, which runs from `from` to `mark`. */
function textEnd(source: string, from: number, mark: string, formatted: boolean, nesting: number): number {
  for (let at = from; at < source.length && nesting < MOST_NESTED_STRINGS; ) {
    const character = source[at];
    if (source.startsWith(mark, at)) return at + mark.length;
    if (character === '\n' && (mark === '"' || mark === "'")) return at;
    if (character === '\\' && !(formatted && source[at + 1] === '{')) at += 2;
    else if (!formatted || character !== '{') at++;
    else at = source[at + 1] === '{' && mark !== '}' ? at + 2 : fieldEnd(source, at + 1, nesting);
  }
  return source.length;
}

function nextToken(source: string, start: number, nesting = 0): Token {
  TOKEN.lastIndex = start;
  const match = TOKEN.exec(source);
  const text = match?.[0] ?? ' ';
  const { mark, prefix = '' } = match?.groups ?? {};
  const after = start + text.length;
  return { text, start, end: mark ? textEnd(source, after, mark, /^r?[ft]r?$/i.test(prefix), nesting) : after };
}

/** The statements of a file, each as its tokens outside any brackets. A bracketed part is its two brackets. */
function* statements(source: string): Generator<Token[]> {
  let tokens: Token[] = [];
  let depth = 0;
  for (let at = 0; at < source.length; ) {
    const token = nextToken(source, at);
    const { text } = token;
    at = token.end;
    if (CLOSING.includes(text)) depth = Math.max(0, depth - 1);
    if (depth === 0 && (text === '\n' || text === ';')) {
      yield tokens;
      tokens = [];
    } else if (depth === 0 && !BLANK.test(text)) tokens.push(token);
    if (OPENING.includes(text)) depth++;
  }
  yield tokens;
}

/** Joins `is not` and `not in`. */
function withPairs(tokens: Token[]): Token[] {
  const joined: Token[] = [];
  for (const token of tokens) {
    const last = joined.at(-1);
    const text = `${last?.text} ${token.text}`;
    if (last && COMPARISONS.has(text)) joined[joined.length - 1] = { text, start: last.start, end: token.end };
    else joined.push(token);
  }
  return joined;
}

const lineBreaks = (text: string): string => text.replace(/[^\n]/g, '');

function rewriteCondition(source: string, mayUnwrap = true): string {
  const tokens = withPairs([...statements(source)].flat());
  const [first, second] = tokens;
  // A formatter puts a long condition in brackets.
  if (mayUnwrap && tokens.length === 2 && first?.text === '(' && second) {
    return rewriteCondition(source.slice(first.end, second.start), false);
  }
  const [comparison, ...others] = tokens.filter(({ text }) => COMPARISONS.has(text));
  const loose = tokens.some(({ text }) => LOOSER.has(text) || text === ',' || text === 'for');
  if (!comparison || others.length > 0 || loose) return `__holds__((${source}))`;
  const { text, start, end } = comparison;
  return `__holds__((${source.slice(0, start)}), '${text}', ${lineBreaks(source.slice(start, end))}(${source.slice(end)}))`;
}

export interface Rewritten {
  source: string;
  /** The `test…` functions that the file calls at its top level, which need not be run again. */
  called: string[];
  /** Whether it fails by `raise` or `fail()`, which cannot be counted as assertions when they do not happen. */
  raises: boolean;
}

export function rewriteAsserts(source: string): Rewritten {
  const rewritten: Rewritten = { source: '', called: [], raises: false };
  let copied = 0;
  for (const tokens of statements(source)) {
    const [first, second] = tokens;
    const atMargin = first && (first.start === 0 || source[first.start - 1] === '\n');
    if (atMargin && first.text.startsWith('test') && second?.text === '(') rewritten.called.push(first.text);
    rewritten.raises ||= tokens.some(
      ({ text }, i) => text === 'raise' || (text === 'fail' && tokens[i + 1]?.text === '('),
    );

    const keyword = tokens.findIndex(({ text }) => text === 'assert');
    const rest = tokens.slice(keyword + 1);
    const start = rest[0]?.start;
    const end = rest.at(-1)?.end;
    if (keyword < 0 || start === undefined) continue;
    const comma = rest.find(({ text }) => text === ',');
    const condition = rewriteCondition(source.slice(start, comma?.start ?? end));
    rewritten.source += `${source.slice(copied, start)} ${condition}, __why__(${comma ? source.slice(comma.end, end) : ''})`;
    copied = end ?? start;
  }
  rewritten.source += source.slice(copied);
  return rewritten;
}
