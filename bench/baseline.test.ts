import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { solve } from '../harness/index.ts';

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
  const { files } = await solve({ ...TASK, ...changes }, { model: { complete } });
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

  it('when a helper has a block of its own', async () => {
    const [helper, main] = ['const shout = (s) => s.toUpperCase();', 'export const greet = (name) => shout(name);'];
    const reply = [helper, main, "const said = greet('Al');"].map((code) => block(code)).join('\nThen:\n');
    expect((await ask(reply)).program).toBe(`${helper}\n\n${main}`);
  });

  it('when the reply only continues a prompt that ends inside the function', async () => {
    const script = { format: 'script', prompt: '// Greets.\nfunction greet(name){\n' };
    expect((await ask('  return name;\n}', script)).program).toBe(`${script.prompt}  return name;\n}`);
    expect((await ask(block('function greet(n) { return n; }'), script)).program).toBe(
      'function greet(n) { return n; }',
    );
  });
});
