import type { TaskView } from './contract.js';

/** A Python literal, rewritten as JavaScript, and the text after it. */
interface Literal {
  code: string;
  rest: string;
}

const WORDS: Record<string, string> = { True: 'true', False: 'false', None: 'undefined' };
const ATOM = /^(?:-?\d+(?:\.\d+)?|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?:[Tt]rue|[Ff]alse|None|undefined)\b)/;
const CLOSER: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

/** What stands between a call and its value: an arrow, a phrase, or a doctest's line end. */
const GIVES = /^ *(?:#? *(?:=*>|->|➞|==?|returns|should return)|\n)/;
/** A value that goes on, as in `19 - 5 - 6 = 8`, is not the answer. */
const ENDS = /^[ .,]*(?:\n|#|\(|$)/;

function readLiteral(text: string): Literal | undefined {
  const start = text.trimStart();
  const atom = ATOM.exec(start)?.[0];
  if (atom) return { code: WORDS[atom] ?? atom.replace(/^(-?)0+(?=\d)/, '$1'), rest: start.slice(atom.length) };

  const closer = CLOSER[start.charAt(0)];
  if (!closer) return undefined;
  let code = '';
  let rest = start.slice(1).trimStart();
  while (!rest.startsWith(closer)) {
    const item = readLiteral(rest);
    if (!item) return undefined;
    const [gap = '', separator = ''] = /^\s*([,:]?)\s*/.exec(item.rest) ?? [];
    rest = item.rest.slice(gap.length);
    if (!separator && !rest.startsWith(closer)) return undefined;
    code += item.code + separator;
  }
  // A tuple is an array in these tasks.
  return { code: closer === '}' ? `{${code}}` : `[${code}]`, rest: rest.slice(1) };
}

/** A test made of the prompt's examples. With none, it checks only that the draft loads. */
export function exampleTest(task: TaskView): string {
  const name = task.exportedSymbols[0]?.name ?? '';
  const text = task.prompt.replace(/^ *\/\/ ?/gm, '');
  const lines = ["const assert = require('node:assert');", `assert.equal(typeof ${name}, 'function');`];
  for (const after of text.split(new RegExp(`\\b${name}(?=\\()`)).slice(1)) {
    const args = readLiteral(after);
    const gives = args && GIVES.exec(args.rest)?.[0];
    const value = gives ? readLiteral(args.rest.slice(gives.length)) : undefined;
    if (args && value && ENDS.test(value.rest))
      lines.push(`assert.deepEqual(${name}(...${args.code}), ${value.code});`);
  }
  return lines.join('\n');
}
