import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { solve } from '../harness/index.ts';
import { buildRequest as firstRequest } from '../sandbox/engine1/harness/prompt.ts';

const TASK = {
  taskId: 'greet',
  prompt: 'Greet someone by name.',
  entryFile: 'solution.mjs',
  exportedSymbols: [{ name: 'greet', signature: 'greet(name: string): string' }],
  starterFiles: [],
  constraints: [],
  format: 'module',
};
const F = '```';
const CODE = "export function greet(name) {\n  return 'Hi ' + name;\n}";
const block = (code, language = 'js') => `${F}${language}\n${code}\n${F}`;

async function ask(text, changes = {}) {
  const requests = [];
  const complete = async (request) => {
    requests.push(request);
    return { text, stopReason: 'end_turn', inputTokens: 1, outputTokens: 1 };
  };
  const { files } = await solve(
    { ...TASK, ...changes },
    { model: { complete }, budget: { state: () => ({ callsLeft: 2 - requests.length }) } },
  );
  return { requests, files, program: files[0].contents.trim() };
}

describe("the baseline's request", () => {
  it('is one call that holds all the task shows, and no temperature', async () => {
    const starterFiles = [{ path: 'notes.md', contents: `Use ${F} for code.` }];
    const { requests, files } = await ask(block(CODE), { constraints: ['No loops.'], starterFiles });
    expect(requests).toHaveLength(1);
    expect(requests[0]).not.toHaveProperty('temperature');
    for (const part of [TASK.prompt, 'greet(name: string): string', 'No loops.', 'notes.md', 'an ES module']) {
      expect(requests[0].messages[0].content).toContain(part);
    }
    expect(requests[0].messages[0].content).toContain(`${F}\`\nUse ${F} for code.\n${F}\``);
    expect(files.map(({ path }) => path)).toEqual(['solution.mjs']);
  });

  it.each([
    { format: 'module' },
    { format: 'module', entryFile: 'solution.ts', language: 'typescript', constraints: ['No loops.'] },
    { format: 'script', starterFiles: [{ path: 'solution.js', contents: F }] },
  ])("is the first release's for %j, so that its tapes still answer", async (changes) => {
    expect((await ask('', changes)).requests).toEqual([firstRequest({ ...TASK, ...changes })]);
  });

  it('asks for a plain script when the task is one', async () => {
    const { requests } = await ask('', { format: 'script', entryFile: 'solution.js' });
    expect(requests[0].messages[0].content).toContain('solution.js as a plain script');
  });
});

describe('the baseline finds the program', () => {
  it.each([
    ['between prose', `Here it is.\n\n${block(CODE, 'javascript')}\n\nIt joins two strings.`],
    ['with CRLF', `Sure.\n${block(CODE)}\n`.replaceAll('\n', '\r\n')],
    ['in a fence that is never closed', `${F}js\n${CODE}`],
    ['in a fence that opens after a sentence', `The code: ${block(CODE)}`],
    ['in a fence that closes on its last line', `${F}js\n${CODE}${F}\nDone.`],
    ['in a fence of tildes with a title', `~~~js title="solution.mjs"\n${CODE}\n~~~`],
    ['in an indented fence', `1. Save this:\n${block(CODE).replace(/^/gm, '   ')}`],
    [
      'before a longer example',
      `${block(CODE)}\n${block(`import { greet } from './solution.mjs';\n${'greet();\n'.repeat(20)}`)}`,
    ],
    ['after a block in another language', `${block('node solution.mjs', 'sh')}\n${block(CODE)}`],
    ['that corrects an earlier one', `${block('export function greet() {}')}\nThat is wrong.\n${block(CODE)}`],
    ['before a rewrite that was cut off', `${block(CODE)}\nOr:\n${F}js\nexport function greet(na`],
    ['with no fence', CODE],
    ['with no fence, between prose', `This will do.\n\n${CODE}\n\nIt joins two strings.`],
    ['with text after the closing fence', `${block(CODE)} That's all.\nDone.`],
    ['with text after a fence that closes on its last line', `${F}js\n${CODE}${F} That is all.`],
    ['before an example that requires it', `${block(CODE)}\n${block("const greet = require('./solution.js');")}`],
    ['before an example that takes its name', `${block(CODE)}\n${block("const greet = greet('Al');")}`],
    [
      'before a variant that leaves out the rest',
      `${block(CODE)}\nOr:\n${block('export function greet(name) {\n  if (!name) return;\n  // the rest as above\n}')}`,
    ],
    ['after a wrong draft in its thinking', `<think>\n${block('export function greet() {}')}\n</think>\n${CODE}`],
    ['after thinking with no opening tag', `${block('export function greet() {}')}\n</think>\n\n${CODE}`],
    ['in its thinking, when nothing follows', `<think>\n${block(CODE)}\n</think>\nThat is all.`],
    ['with only a closing fence, before an example', `${CODE}\n${F}\nFor example:\n${block("greet('Al');")}`],
    ['with no fence, before an example', `${CODE}\n\nFor example:\n${block("greet('Al');", '')}`],
    ['in a fence that closes shorter', `${F}\`js\n${CODE}\n${F}\nDone.`],
    ['in a fence that closes longer', `${F}js\n${CODE}\n${F}\`\nDone.`],
    ['in a fence that the next block ends', `${F}js\n${CODE}\n${block("greet('Al');")}`],
  ])('%s', async (_, reply) => {
    expect((await ask(reply)).program).toBe(CODE);
  });

  it.each([
    ['a string', `export const greet = (name) => '${F}js\\n' + name + "${F}";`],
    ['a template', 'export const greet = () => `\n\\`\\`\\`\nhi\n\\`\\`\\`\n~~~\n`;'],
    ['a comment', `/*\n${F}js\ngreet('Al')\n${F}\n*/\n${CODE}`],
    ['a regular expression', `export const greet = (name) => name.replace(/${F}/g, '');`],
  ])('whole when it has three backticks in %s', async (_, code) => {
    expect((await ask(`Here:\n${block(code)}\nUse it so:\n${block("greet('Al')")}`)).program).toBe(code);
    expect((await ask(code)).program).toBe(code);
  });

  it('whole whatever a string in it holds', async () => {
    const text = fc.string({ unit: fc.constantFrom(F, '`', '\n', '~~~', '/*', '*/', '//', "'", '"', '\\', ';', 'js') });
    await fc.assert(
      fc.asyncProperty(text, async (held) => {
        const code = `export function greet() {\n  return ${JSON.stringify(held)};\n}`;
        expect((await ask(`Here.\n${block(code)}\nAnd:\n${block('greet()')}`)).program).toBe(code);
      }),
    );
  });

  it('with no fence, and a space before its first helper', async () => {
    const code = `function shout(s) {\n  return s;\n}\n${CODE}`;
    expect((await ask(` ${code}`)).program).toBe(code);
  });

  it('when a helper has a block of its own', async () => {
    const [helper, main] = ['const shout = (s) => s.toUpperCase();', 'export const greet = (name) => shout(name);'];
    const reply = [helper, main, "const said = greet('Al');"].map((code) => block(code)).join('\nThen:\n');
    expect((await ask(reply)).program).toBe(`${helper}\n\n${main}`);
  });

  it('when the reply only continues a prompt that ends inside the function', async () => {
    const script = { format: 'script', prompt: '// Greets.\nfunction greet(name){\n' };
    expect((await ask('  return name;\n}', script)).program).toBe(`${script.prompt}  return name;\n}`);
    const local = '  const greet = name;\n  return greet;\n}';
    expect((await ask(local, script)).program).toBe(script.prompt + local);
    expect((await ask(block('function greet(n) { return n; }'), script)).program).toBe(
      'function greet(n) { return n; }',
    );
  });
});

describe('in other languages', () => {
  const PYTHON = { format: 'python', language: 'python', entryFile: 'solution.py' };
  const DEF = `def greet(name):\n    """Like:\n${F}\n    greet('Al')\n${F}\n    """\n    return f'Hi {name}'`;
  const stub = (entryFile, contents) => ({
    entryFile,
    exportedSymbols: [],
    starterFiles: [{ path: entryFile, contents }],
  });

  it.each([
    ['between prose', `It's this:\n${block(DEF, 'python')}\nThat's all.`],
    ['before an example', `${block(DEF, 'py')}\n${block("greet = greet('Al')\nprint(greet)".padEnd(200), 'python')}`],
    ['before a variant', `${block(DEF, 'python')}\n${block('def greet(name):\n    # ... as before', 'python')}`],
    ['with no fence', `Here it is.\n\n ${DEF}\n\nIt joins two strings.\n  - It is short.`],
    ['with only a closing fence', `${DEF}\n${F}\nThen:\n${block("greet('Al')", 'python')}`],
  ])('the baseline finds a Python program %s', async (_, reply) => {
    const { program, requests } = await ask(reply, PYTHON);
    expect(program).toBe(DEF);
    expect(requests[0].system).toContain('Python');
  });

  it.each([
    '    return shout(name)',
    `    return shout(name)\n${F}\nFor example:\n${block("greet('Al')", 'python')}`,
    block('return shout(name)', 'python'),
    block('def greet(name):\n    """Greets."""\n    return shout(name)', 'python'),
  ])('a Python prompt that ends inside the function keeps its imports and helpers, given %j', async (reply) => {
    const prompt = 'import re\n\ndef shout(s):\n    return s\n\ndef greet(name):\n    """Greets."""\n';
    expect((await ask(reply, { ...PYTHON, prompt })).program).toBe(`${prompt}    return shout(name)`);
  });

  it('a task with no exports is asked for, and recognised by, the names in its stub', async () => {
    const code = "export default class Greeter {\n  greet(name: string): string { return 'Hi ' + name }\n}";
    const example = `import Greeter from './greeter'\n${'new Greeter()\n'.repeat(20)}`;
    const task = { format: 'jest', language: 'typescript', ...stub('greeter.ts', 'export default class Greeter {}') };
    const { program, requests } = await ask(`${block(code, 'typescript')}\n${block(example, 'ts')}`, task);
    expect(program).toBe(code);
    expect(requests[0].system).toContain('TypeScript');
    expect(requests[0].messages[0].content).toMatch(/^(?!.*Signatures).*class Greeter \{\}.*keep the names/s);
  });

  it('each solution file is asked for in turn, as far as the budget goes', async () => {
    const helper = 'SIGN = 1';
    const reply = `**lib/signs.py**\n${block(helper, 'python')}\n**solution.py**\n${block(DEF, 'python')}`;
    const solutionFiles = ['solution.py', 'lib/signs.py', 'more.py'];
    const { files, requests } = await ask(reply, { ...PYTHON, solutionFiles });
    expect(files.map(({ path, contents }) => [path, contents.trim()])).toEqual([
      ['solution.py', DEF],
      ['lib/signs.py', helper],
    ]);
    expect(requests[1].messages[0].content).toContain(DEF);
  });
});
