import type { TaskView } from './contract.js';

/** As much of a language as it takes to tell its code from prose. */
export interface Syntax {
  /** What may follow an opening fence. */
  tag: RegExp;
  /** Comments, strings and the like that are complete. */
  literal: RegExp;
  /** The start of a literal that can span lines. */
  unclosed: RegExp;
  /** A top-level name, and the rest of its line. */
  declaration: RegExp;
  /** A line that can be a program's first, or its last. */
  start: RegExp;
  end: RegExp;
}

const JAVASCRIPT: Syntax = {
  tag: /^(|[mc]?[jt]sx?|javascript|ecmascript|node|typescript)$/i,
  literal:
    /\/\/.*|\/\*[\s\S]*?\*\/|'(?:\\[\s\S]|[^'\\\n])*'|"(?:\\[\s\S]|[^"\\\n])*"|`(?:\\[\s\S]|[^`\\])*`|(?<=[=(,:!&|?] ?|return )\/(?!\*)(?:\\.|\[.*?\]|[^/\\\n])+\//g,
  unclosed: /`|\/\*/,
  declaration:
    /^ ?(?:(?:export|default|abstract|async) +)*(?:function[ *]+|(?:class|const|let|var|enum|interface|type) +)([\w$\u00aa-\uffff]+)(.*)/gm,
  start:
    /^\s*(?:(?:import|export|async|function|class|const|let|var|enum|interface|type|module\.exports)\b|\/[/*]|['"]use strict)/,
  end: /^[})\]]|[;}]\s*$|^\s+[^\s*-].*[)\]]$/,
};

const PYTHON: Syntax = {
  tag: /^(|py|python)3?$/i,
  literal:
    /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|(?<!')'(?!'')(?:\\[\s\S]|[^'\\\n])*'|(?<!")"(?!"")(?:\\[\s\S]|[^"\\\n])*"/g,
  unclosed: /"""|'''/,
  declaration: /^ ?(?:(?:async +)?def +|class +|(?=\w+ *=))([\w\u00aa-\uffff]+)(.*)/gm,
  start: /^\s*(?:(?:async +)?def \w|class \w+ *[(:]|import \w|from \S+ import|@\w|"""|'''|[\w, ]+(?:: [^=]+)? = )/,
  end: /^[})\]]|^\s+[^\s*-]/,
};

export const syntaxOf = ({ format }: TaskView): Syntax => (format === 'python' ? PYTHON : JAVASCRIPT);

export const endsInsideLiteral = (code: string, { literal, unclosed }: Syntax): boolean =>
  unclosed.test(code.replace(literal, ''));

/** The names that code defines. An example's `const f = require(…)` or `f = f(4)` only uses one. */
export function definedIn(code: string, { declaration }: Syntax): string[] {
  return [...code.matchAll(declaration)].flatMap(([, name = '', rest = '']) => {
    const source = /^ *= *(?:await +|new +)?(?:[\w$]+\.)*([\w$]+) *(?:[(;]|$)/.exec(rest)?.[1] ?? '';
    return [name, 'require', 'import'].includes(source) ? [] : [name];
  });
}

/** Unfenced code, without the prose before its first statement and after its last, or a stray space at its start. */
export function withoutProse(text: string, { start, end }: Syntax): string {
  const lines = text.split('\n');
  const first = lines.findIndex((line) => start.test(line));
  const last = lines.map((line) => end.test(line) || start.test(line)).lastIndexOf(true);
  return lines
    .slice(Math.max(0, first), last + 1)
    .join('\n')
    .replace(/^ (?! )/, '');
}
