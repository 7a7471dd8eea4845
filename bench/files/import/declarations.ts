import { type Token, tokenizer, tokTypes } from 'acorn';

export interface Declaration {
  name: string;
  /** Its head, up to the brace that opens its body or to the end of its line. */
  signature: string;
}

const DECLARES = new Set(['const', 'let', 'var', 'function', 'class']);
const OPENERS = [tokTypes.braceL, tokTypes.dollarBraceL, tokTypes.parenL, tokTypes.bracketL];
const CLOSERS = [tokTypes.braceR, tokTypes.parenR, tokTypes.bracketR];

/** Each token outside all brackets, the opening brackets included. A prompt stops in mid-function, so it cannot be parsed. */
function topLevelTokens(source: string): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  for (const token of tokenizer(source, { ecmaVersion: 'latest' })) {
    if (CLOSERS.includes(token.type)) depth--;
    else if (depth === 0) tokens.push(token);
    if (OPENERS.includes(token.type)) depth++;
  }
  return tokens;
}

/** What a script declares at its top level, in order. Throws a SyntaxError on text that is not JavaScript. */
export function topLevelDeclarations(source: string): Declaration[] {
  const tokens = topLevelTokens(source).filter(({ type }) => type !== tokTypes.star);
  const textOf = (token?: Token): string => (token ? source.slice(token.start, token.end) : '');
  return tokens.flatMap((token, i) => {
    const next = tokens[i + 1];
    if (!DECLARES.has(textOf(token)) || next?.type !== tokTypes.name || tokens[i - 1]?.type === tokTypes.eq) return [];
    const start = textOf(tokens[i - 1]) === 'async' ? tokens[i - 1]?.start : token.start;
    const end = tokens
      .slice(i + 2)
      .find(
        (later) => later.type === tokTypes.braceL || later.type === tokTypes.semi || source[later.start - 1] === '\n',
      );
    return [
      {
        name: textOf(next),
        signature: source
          .slice(start, end?.start)
          .trim()
          .replace(/\s*=>?$/, ''),
      },
    ];
  });
}
