// Enough of Python's grammar to find a program's top-level statements and names. A prompt stops in mid-function.

export interface PythonStatement {
  /** From 1. */
  line: number;
  /** With its decorators and its block. */
  text: string;
  /** The same, with its strings and comments blanked. */
  code: string;
}

const STRING_OR_COMMENT =
  /#.*|(?:\b[rbuft]{1,2})?(?:("""|''')(?:\\[\s\S]|[^\\])*?(?:\1|$)|(["'])(?:\\[\s\S]|[^\\\n])*?\2)/gi;
const NAME = /(?<![.\p{ID_Continue}])[\p{ID_Start}_]\p{ID_Continue}*/gu;
const DEFINITION = /^(?:async\s+)?(def|class)\s+(\p{ID_Continue}+)/mu;
const GOES_ON = /^(else|elif|except|finally)\b/;

/** Keeps every offset and line end. A string becomes a run of `"`, and a comment a run of spaces. */
const blanked = (source: string): string =>
  source.replace(STRING_OR_COMMENT, (text) => (text.startsWith('#') ? ' ' : '"').repeat(text.length));

export function topLevelStatements(source: string): PythonStatement[] {
  const code = blanked(source);
  const starts: number[] = [];
  let depth = 0;
  let decorated = false;
  for (const { 0: token, index } of code.matchAll(/(?<=^|(?<!\\)\n)(?=[^\s)\]}])|[()[\]{}]/g)) {
    if (token === '' && depth === 0) {
      if (!decorated && !GOES_ON.test(code.slice(index, index + 8))) starts.push(index);
      decorated = code[index] === '@';
    }
    // An empty match steps over the character that follows it, which may be a bracket.
    const char = code.charAt(index);
    if ('([{'.includes(char)) depth++;
    if (')]}'.includes(char)) depth = Math.max(0, depth - 1);
  }
  let line = 1;
  return starts.map((start, i) => {
    line += source.slice(starts[i - 1] ?? 0, start).split('\n').length - 1;
    const own = code.slice(start, starts[i + 1]).trimEnd();
    return { line, text: source.slice(start, start + own.length), code: own };
  });
}

export const isImport = ({ code }: PythonStatement): boolean => /^(import|from)\s/.test(code);

export function definitionOf({ code }: PythonStatement): { kind: string; name: string } | undefined {
  const [, kind, name] = DEFINITION.exec(code) ?? [];
  return kind && name ? { kind, name } : undefined;
}

/** The names that a `def`, a `class` or an assignment gives. */
export function definedNames(statement: PythonStatement): string[] {
  const definition = definitionOf(statement);
  if (definition) return [definition.name];
  return /^([\p{ID_Continue}, ]+)(?::[^=\n]+)?=(?!=)/u.exec(statement.code)?.[1]?.match(NAME) ?? [];
}

/** A function's or a class's head without its colon, or the first line of any other statement. */
export function headOf({ text, code }: PythonStatement): string {
  const start = DEFINITION.exec(code)?.index;
  if (start === undefined) return text.split('\n', 1)[0]?.trim() ?? '';
  let depth = 0;
  for (const { 0: char, index } of code.slice(start).matchAll(/[()[\]{}:]/g)) {
    if (char === ':' && depth === 0) return text.slice(start, start + index).trim();
    if (char !== ':') depth += '([{'.includes(char) ? 1 : -1;
  }
  return text.slice(start).trim();
}

/** The names that code reads and does not bind itself, in order of first use. Scopes are not told apart. */
export function freeNames(source: string): string[] {
  const code = blanked(source);
  const binders =
    /\b(?:for|lambda)\s([^:\n]{0,200}?)(?:\sin\b|:)|\b(?:def|class|as)\s+(\S+?)\b|^[ \t]*([\w, ]+)=(?!=)/gm;
  const bound = new Set([...code.matchAll(binders)].flatMap(([, ...parts]) => parts.join(' ').match(NAME) ?? []));
  // A keyword argument's name is not read.
  const read = code.replace(/\b\w+\s*=(?!=)/g, '').match(NAME) ?? [];
  return [...new Set(read)].filter((name) => !bound.has(name));
}

/** Every module that a program may import, at any depth. `from a import b` gives `a` and `a.b`. */
export function pythonImports(source: string): string[] {
  const imports = /(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^()]*\)|[^;\n]+)/gm;
  return [...blanked(source).replaceAll('\\\n', ' ').matchAll(imports)].flatMap(([, from, list = '']) => {
    const names = list.split(',').flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
    if (from === undefined) return names;
    return [from, ...names.map((name) => (from.endsWith('.') ? from + name : `${from}.${name}`))];
  });
}
