import type { TaskView } from './contract.js';

/** A literal, rewritten in the task's language, and the text after it. */
interface Literal {
  code: string;
  rest: string;
}

/** The prompts write their examples in Python, and sometimes a word of them in JavaScript. */
const JAVASCRIPT: Record<string, string> = { True: 'true', False: 'false', None: 'undefined' };
const PYTHON: Record<string, string> = { true: 'True', false: 'False', undefined: 'None' };
const ATOM = /^(?:-?\d+(?:\.\d+)?|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?:[Tt]rue|[Ff]alse|None|undefined)\b)/;
const CLOSER: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

/** What stands between a call and its value: an arrow, a phrase, or a doctest's line end. */
const GIVES = /^ *(?:#? *(?:=*>|->|➞|==?|returns|should return)|\n)/;
/** A value that goes on, as in `19 - 5 - 6 = 8`, is not the answer. */
const ENDS = /^[ .,]*(?:\n|#|\(|$)/;

function readLiteral(text: string, python: boolean): Literal | undefined {
  const start = text.trimStart();
  const atom = ATOM.exec(start)?.[0];
  const words = python ? PYTHON : JAVASCRIPT;
  if (atom) return { code: words[atom] ?? atom.replace(/^(-?)0+(?=\d)/, '$1'), rest: start.slice(atom.length) };

  const closer = CLOSER[start.charAt(0)];
  if (!closer) return undefined;
  let code = '';
  let rest = start.slice(1).trimStart();
  while (!rest.startsWith(closer)) {
    const item = readLiteral(rest, python);
    if (!item) return undefined;
    const [gap = '', separator = ''] = /^\s*([,:]?)\s*/.exec(item.rest) ?? [];
    rest = item.rest.slice(gap.length);
    if (!separator && !rest.startsWith(closer)) return undefined;
    code += item.code + separator;
  }
  // A tuple is an array in the JavaScript tasks.
  return { code: closer === ')' && !python ? `[${code}]` : start.charAt(0) + code + closer, rest: rest.slice(1) };
}

/** A test made of the prompt's examples. With none, it checks only that the draft loads. */
export function exampleTest(task: TaskView): string {
  const name = task.exportedSymbols[0]?.name ?? '';
  const python = task.entryFile.endsWith('.py');
  const text = task.prompt.replace(python ? /^# ?/gm : /^ *\/\/ ?/gm, '');
  const lines = python
    ? [`assert callable(${name})`]
    : ["const assert = require('node:assert');", `assert.equal(typeof ${name}, 'function');`];
  for (const after of text.split(new RegExp(`\\b${name}(?=\\()`)).slice(1)) {
    const args = readLiteral(after, python);
    const gives = args && GIVES.exec(args.rest)?.[0];
    const value = gives ? readLiteral(args.rest.slice(gives.length), python) : undefined;
    if (!args || !value || !ENDS.test(value.rest)) continue;
    lines.push(
      python
        ? `assert ${name}${args.code} == ${value.code}`
        : `assert.deepEqual(${name}(...${args.code}), ${value.code});`,
    );
  }
  return lines.join('\n');
}
